"""Why a job is idle, as a clause to follow a colon, and when it may start."""

from dataclasses import replace
from functools import partial
from typing import assert_never

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.misfit_words import amount, misfit_clause
from condortui.diagnose.tell.phrases import clock_time
from condortui.model.condor.codes import Universe
from condortui.model.jobs.idle import Waiting
from condortui.model.jobs.job import Job
from condortui.model.words import brief, length_of_time
from condortui.state.idle import reasons
from condortui.state.idle.line import WaitingLine
from condortui.state.idle.misfits import Refusal, Unmet
from condortui.state.idle.waits import Wait

_USERS_NAMED = 2
_LONGEST_VALUE = 80


def verdicts_of_idle_jobs(scene: Scene) -> dict[str | None, Waiting]:
    """By job id."""
    told = ((wait, _waiting(wait, scene)) for wait in scene.waits)
    return {job.id: waiting for wait, waiting in told for job in wait.group.jobs}


def _waiting(wait: Wait, scene: Scene) -> Waiting:
    outlook = partial(_outlook, wait, WaitingLine(wait.group))
    why = _why(wait, scene)
    return Waiting(why, outlook, _without_other_users(wait, scene) or why)


def _without_other_users(wait: Wait, scene: Scene) -> str | None:
    """None if the reason cannot name any. A knob's value or a clause of START can."""
    match wait.why:
        case reasons.SlotsFull() as full:
            return _why(wait._replace(why=replace(full, holders=())), scene)
        case reasons.FitsNoSlot(misfit=Refusal()):
            return f"START on {scene.names(wait.refusers, 'the hosts that suit it')} refuses it"
        case reasons.Obstacle() if not isinstance(wait.why, reasons.QuotaReached):
            return "the pool's config or state holds it back"
    return None


def _outlook(wait: Wait, line: WaitingLine, job: Job) -> str:
    place = f"number {line.place_of(job):,} of {line.length:,} like it" if line.length > 1 else "no other is like it"
    if not isinstance(wait.why, reasons.SlotsFull | reasons.SlotsLack | None):
        return f"{place}. No estimate: it waits for more than its turn"
    if (estimate := line.estimate_for(job)) is None:
        return f"{place}. No estimate: too few like it have started lately"
    earliest, latest = length_of_time(estimate.earliest), length_of_time(estimate.latest)
    return f"{place}. It may start in {earliest} to {latest}, to judge by {estimate.starts:,} recent starts"


def _behind(behind: reasons.BehindInPriority | reasons.GroupHasItsShare) -> str:
    if isinstance(behind, reasons.GroupHasItsShare):
        group = behind.group
        return f"{brief(group.name, 60)} has {group.cores_used or 0:,.0f} cores on a quota of {group.quota:.4g}"
    own, rival = behind.own, behind.rival
    words = f"{own.user}'s priority ({own.priority:,.0f}) is behind {rival.user}'s ({rival.priority:,.0f})"
    if own.factor and rival.factor and own.factor > rival.factor:
        words += f", with a factor of {own.factor:,.0f} to {rival.factor:,.0f}"
    return words


def obstacle_clause(obstacle: reasons.Obstacle, scene: Scene) -> str:
    if isinstance(obstacle, reasons.QuotaReached):
        return _at_its_quota(obstacle.subject, obstacle.quota)
    if not obstacle.knob:
        return f"it is not started, although {although(obstacle)}"
    config = scene.config(obstacle.host)
    found = config.get(obstacle.knob, obstacle.daemon) if config else None
    value = brief(found.shown if found else "", _LONGEST_VALUE)
    setting = f"{obstacle.knob} on {scene.name(obstacle.host, 'its host')} is {value}"
    return setting if obstacle.is_certain else f"probably because {setting}"


def although(obstacle: reasons.Obstacle, it: str = "it") -> str:
    """Why the job should have started. `it` is the word for the job."""
    if isinstance(obstacle, reasons.IdleClaims):
        return f"the slots that {brief(obstacle.subject)} has claimed run nothing"
    if isinstance(obstacle, reasons.PassedOver):
        return f"{brief(obstacle.rival)}, whose priority is worse, starts jobs"
    if isinstance(obstacle, reasons.ScheddPolicy):
        return f"the {obstacle.subject} universe needs no slot"
    return f"slots that would take {it} are unused"


def _at_its_quota(group: str, quota: float) -> str:
    return f"{brief(group, 60)} is at its quota of {quota:.4g}"


def _why(wait: Wait, scene: Scene) -> str:
    why, refusers = wait.why, scene.names(wait.refusers, "its hosts")
    otherwise = f"START on {refusers} refuses it; otherwise " if wait.refusers else ""
    match why:
        case None:
            return ""
        case reasons.FitsNoSlot(misfit=Unmet("false"), may_run_elsewhere=True):
            return "its Requirements are false, so only a job router can start it"
        case reasons.FitsNoSlot(misfit):
            elsewhere = ". It may still run in another pool, or on a glidein" if why.may_run_elsewhere else ""
            return misfit_clause(misfit, refusers, scene) + elsewhere
        case reasons.Obstacle():
            return obstacle_clause(why, scene)
        case reasons.StartsLater(at):
            return f"its own start time is in {length_of_time(at - scene.now)}"
        case reasons.CoolsDown(until):
            return f"it cools down after its last run, until {clock_time(until)}"
        case reasons.NeedsNoSlot(universe):
            if universe == Universe.GRID:
                return "it waits for its grid resource to run it"
            knob = "START_LOCAL_UNIVERSE" if universe == Universe.LOCAL else "START_SCHEDULER_UNIVERSE"
            return f"it needs no slot, and starts when the schedd's {knob} allows"
        case reasons.AtItsLimit(rejection):
            return brief(rejection).rstrip(". ")
        case reasons.LimitIsUsedUp(name, most):
            return f"running jobs have used up the concurrency limit {brief(name, 60)}, which is {most:,}"
        case reasons.AtItsQuota(group, quota):
            return f"{_at_its_quota(group, quota)}, and may take no surplus"
        case reasons.HostsAreDown(hosts):
            return f"{otherwise}it fits only on {scene.names(hosts, 'hosts')}, where the startd is down"
        case reasons.SlotsWithheld():
            return f"{otherwise}the slots that suit it are drained, or in use by their owners"
        case reasons.SlotsLack(resource, asked):
            of_what = " of memory" if resource == "memory" else ""
            return f"{otherwise}no slot with free cores has {amount(resource, asked)}{of_what} free"
        case reasons.SlotsFull(holders=()):
            return f"{otherwise}the slots that suit it are full"
        case reasons.SlotsFull(cores, holders, is_the_whole_pool, behind):
            (first, most), *others = holders[:_USERS_NAMED]
            full = "the pool is full" if is_the_whole_pool else "the slots that suit it are full"
            more = "".join(f", and {user} {count:,}" for user, count in others)
            more += f"; {_behind(behind)}" if behind else ""
            return f"{otherwise}{full}: {first} holds {most:,} of {cores:,} cores{more}"
        case _:
            assert_never(why)
