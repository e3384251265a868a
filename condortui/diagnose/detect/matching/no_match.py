from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story, Vagueness
from condortui.diagnose.link.topics import (
    AttributesMissing,
    HostDown,
    JobWaits,
    LacksResource,
    PoolIsShort,
    TakesNoJobs,
    TooFewSlots,
)
from condortui.diagnose.link.waiting import WaitTopic, what_it_waits_for
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.misfit_words import misfit_clause, values_in, what_to_change
from condortui.diagnose.tell.origin_words import added_by_submit, explained
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Account, Job, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_MOMENT
from condortui.model.words import counted, listed
from condortui.state.cores.host_size import last_known_slots
from condortui.state.idle import misfits
from condortui.state.idle.misfits import Conflict, Misfit, NoSuchAttribute, NoSuchValue, Refusal, TooBig, Unmet
from condortui.state.idle.origins import ConfigOrigin, attributes_in
from condortui.state.idle.reasons import FitsNoSlot, Obstacle, StartsLater
from condortui.state.idle.waits import Wait


@dataclass(frozen=True, slots=True)
class Unmatched:
    owner: str | None
    slots_were_read: bool
    misfit: Misfit | None = None  # None if the job was not analysed.
    origin: ConfigOrigin | None = None


@dataclass(kw_only=True, slots=True, eq=False)
class Rejections(Sign[Unmatched]):
    idle_slots: int = 0
    absent: Sequence[str] = ()  # Execute hosts that had no slots in the pool when the job was analysed.
    is_pasted: bool = False


class _Slots(NamedTuple):
    idle: int
    are_all_idle: bool


class NoMatch(Rule[Rejections]):
    """No slot can run a job, and the finding says which clause is why: the job's own, or one of a slot's START.

    It is judged after 3 cycles. A job that could not be analysed must have been rejected in each, while slots sat idle.
    An error if every slot is idle, else a warning. No problem where the schedd flocks or the pool has glideins.
    """

    kind = "no-match"
    symptom = "cycle found no match", "cycles found no match"

    def of_pool(self, scene: Scene) -> Iterator[Rejections]:
        explained: set[str | None] = set()
        severity = Severity.ERROR if _misfits_leave_the_pool_idle(scene) else Severity.WARNING
        for wait in scene.waits:
            if isinstance(wait.why, FitsNoSlot) and not wait.why.may_run_elsewhere:
                yield from _misfitting(wait, wait.why, severity, scene)
            if _explains_rejections(wait):
                explained.update(job.id for job in wait.group.jobs)
        unexplained = [job for job in scene.troubled if job.queue and job.id not in explained]
        yield from self._from_the_logs(unexplained, scene)

    def _from_the_logs(self, jobs: list[Job], scene: Scene) -> Iterator[Rejections]:
        # The negotiator logs only the first of the jobs that are alike.
        like = {group.jobs[0].id: group.jobs[1:] for group, _, _ in scene.waits}
        slots_were_read = any(host.slots for host in scene.pool.hosts.values())
        slots_during: dict[tuple[float, float], _Slots] = {}
        for job in jobs:
            streak = _rejections(job, scene)
            if not streak:
                continue
            start, end = scene.time(streak[-scene.thresholds.no_match_cycles]), scene.time(streak[-1])
            if (start, end) not in slots_during:
                slots_during[start, end] = _slots(start, end, scene)
            slots = slots_during[start, end]
            if slots_were_read and not slots.idle:
                continue
            is_stuck = _still_waits(job, end) and slots.are_all_idle
            yield Rejections(
                key=Unmatched(job.owner, slots_were_read),
                incident=job.schedd,
                evidence=[streak[0], streak[-1]],
                severity=Severity.ERROR if is_stuck else Severity.WARNING,
                peers=[job.schedd] if job.schedd else [],
                job=job,
                like_jobs=like.get(job.id, ()),
                count=len(streak),
                inferred=not slots_were_read,
                idle_slots=slots.idle,
            )

    def identity(self, key: Unmatched) -> Identity:
        variant, subject = misfits.name_of(key.misfit) if key.misfit else ("", ())
        origin = (key.origin.host, key.origin.knob.upper()) if key.origin else ()
        return Identity(self.kind, variant, (key.owner, *subject, *origin))

    def asks(
        self, sign: Rejections, scene: Scene
    ) -> Iterator[TakesNoJobs | JobWaits | WaitTopic | PoolIsShort | AttributesMissing | LacksResource]:
        if misfit := sign.key.misfit:
            if isinstance(misfit, Refusal):
                yield TakesNoJobs(sign.host)
            else:
                lacks = [misfit.lack, *map(Unmet, misfit.clauses)] if isinstance(misfit, Conflict) else [misfit]
                yield from (LacksResource(name.lower()) for lack in lacks for name in attributes_in(lack))
            yield from map(AttributesMissing, _where_an_attribute_is_missing(misfit, sign.host, scene))
            if sign.absent and _may_be_a_missing_host(misfit, sign.absent, scene):
                yield from (topic(host) for host in sign.absent for topic in (HostDown, TooFewSlots))
                yield PoolIsShort()
            return
        if sign.job:
            yield JobWaits(sign.job.id)
            yield from what_it_waits_for(sign.job, scene)
            runs_before = [run for run in sign.job.runs if run.start <= sign.first]
            yield from (HostDown(run.host) for run in runs_before[-1:])
        yield PoolIsShort()

    def vagueness(self, signs: list[Rejections]) -> Vagueness:
        return Vagueness.NONE if any(sign.answers for sign in signs) else Vagueness.BARE_SYMPTOM

    def scope(self, signs: list[Rejections]) -> Scope:
        key = signs[0].key
        return Scope.POOL if key.origin or isinstance(key.misfit, Refusal) else Scope.JOB

    def story(self, signs: list[Rejections], scene: Scene) -> Story:
        who, key = Who(signs, scene), signs[0].key
        if key.misfit:
            return _misfit_story(_misfit_of(signs), signs, scene)
        at_least = "at least " if len(signs) > 1 else ""
        cycles = at_least + counted(min(sign.count for sign in signs), "cycle")
        if key.slots_were_read:
            meanwhile = f"Meanwhile {at_least}{counted(min(sign.idle_slots for sign in signs), 'slot')} sat idle."
        else:
            meanwhile = "No StartLog was read, so the pool may only be full."
        return Story(
            f"No slot matches {who.jobs}" + (f" of {key.owner}" if key.owner else ""),
            f'The negotiator said "no match found" in {cycles} in a row. {meanwhile} The logs do not say which '
            "requirement is not met.",
            Advice("To see which, ", who.run_for_one_job("condor_q", "-better-analyze"), "."),
            names_the_owners=bool(key.owner),
        )

    def verdict(self, signs: list[Rejections], scene: Scene) -> str:
        if signs[0].key.misfit:
            return misfit_clause(_misfit_of(signs), Who(signs, scene).hosts(), scene)
        return "no slot matches it, and the logs do not say which requirement is not met"

    def aftermath(self, signs: list[Rejections], scene: Scene) -> str:
        misfit = signs[0].key.misfit
        if misfit and _where_an_attribute_is_missing(misfit, signs[0].host, scene):
            return f"{self.story(signs, scene).summary}."
        return ""

    def tally(self, signs: list[Rejections]) -> str:
        if signs[0].key.misfit:
            return counted(sum(len(sign.all_jobs) for sign in signs), "job waits", "jobs wait")
        return super().tally(signs)

    def mended(self, sign: Rejections, scene: Scene) -> bool:
        return not sign.is_current and sign.job is not None and not _still_waits(sign.job, sign.last)


def _explains_rejections(wait: Wait) -> bool:
    """It fits nowhere or not yet, or some slot could run it, so that its requirements are not why it waits."""
    analysis = wait.group.analysis
    if isinstance(wait.why, FitsNoSlot | StartsLater):
        return True
    if analysis is None:
        return False
    if analysis.is_conclusive:
        return True
    # An analysis of a part of the pool is enough if it found a slot, and no slot of the whole pool is free.
    return any(slot.accepts for slot in analysis.suitable) and not wait.group.has_a_free_slot


def _misfitting(wait: Wait, why: FitsNoSlot, severity: Severity, scene: Scene) -> Iterator[Rejections]:
    group, misfit, origin = wait.group, why.misfit, why.origin
    first, *others = group.jobs
    streak = _rejections(first, scene)
    if not (group.answer and group.analysis) or not (streak or group.has_waited_long):
        return
    hosts: Sequence[str | None] = [*wait.refusers] if isinstance(misfit, Refusal) else [origin.host if origin else None]
    slots, suitable = counted(len(group.analysis.slots), "slot"), len(group.analysis.suitable)
    found = f"of {slots}, {suitable} meet the job's requirements, and none would take it"
    excerpt = group.answer.excerpt(found if group.analysis.is_complete else "no slot would take the job")
    if group.analysis.is_pasted:
        hosts, of_how_many = [None], group.analysis.counted
        excerpt = (
            group.answer.excerpt(f"of {counted(of_how_many, 'slot')}, none would take the job")
            if of_how_many is not None
            else excerpt
        )
    judged = {scene.resolve(slot.machine) for slot in group.analysis.slots}
    if not group.analysis.is_complete:
        judged.update(scene.roster.hosts_with("startd"))
    absent = [host.name for host in scene.watched() if host.name not in judged and scene.has_log(host.name, "startd")]
    for host in hosts:
        yield Rejections(
            key=Unmatched(None if host else first.owner, slots_were_read=True, misfit=misfit, origin=origin),
            detail=values_in(misfit, group.analysis),
            incident=None if host else first.schedd,
            evidence=streak[-1:],
            answers=[excerpt],
            severity=severity,
            host=host,
            peers=[first.schedd] if first.schedd else [],
            job=first,
            like_jobs=others,
            first=group.listing.since,
            last=scene.now,
            is_current=True,
            absent=() if group.analysis.is_pasted else absent,
            is_pasted=group.analysis.is_pasted,
        )


def _misfits_leave_the_pool_idle(scene: Scene) -> bool:
    """If jobs that would fit do not start either, then misfits are not why the pool does nothing."""
    whys = [wait.why for wait in scene.waits]
    if not any(isinstance(why, FitsNoSlot) for why in whys) or any(isinstance(why, Obstacle) for why in whys):
        return False
    return scene.can_measure and all(slot.state == "Unclaimed" for slot in scene.matchmaking.slots)


def _where_an_attribute_is_missing(misfit: Misfit, host: str | None, scene: Scene) -> list[str | None]:
    """A name that is near one that slots have is the job's own misspelling."""
    match misfit:
        case Refusal(undefined=str()):
            return [host]
        case Conflict(lack=NoSuchAttribute(nearest=None) | Unmet()):
            return [scene.resolve(machine) for machine in misfit.machines]
    return []


def _may_be_a_missing_host(misfit: Misfit, absent: Sequence[str], scene: Scene) -> bool:
    """A misspelling and a refusal would probably be the same with every host there."""
    if isinstance(misfit, TooBig):
        sizes = (size for host in absent for size in last_known_slots(scene.pool.hosts[host]))
        amounts = ({"cpus": size.cpus, "memory": size.memory_mb, "gpus": size.gpus} for size in sizes)
        return any(amount.get(misfit.resource, 0) >= misfit.asked for amount in amounts)
    if isinstance(misfit, NoSuchAttribute):
        return misfit.nearest is None
    if isinstance(misfit, NoSuchValue) and misfit.name.lower() in ("machine", "name"):
        return scene.resolve(misfit.asked.rpartition("@")[2]) in absent
    return not isinstance(misfit, Refusal)


def _misfit_of(signs: list[Rejections]) -> Misfit:
    return misfits.in_common([sign.key.misfit for sign in signs if sign.key.misfit])


def _misfit_story(misfit: Misfit, signs: list[Rejections], scene: Scene) -> Story:
    who, owner = Who(signs, scene), signs[0].key.owner
    jobs = sentence(who.jobs) + (f" of {owner}" if owner else "")
    why = misfit_clause(misfit, who.hosts(), scene, who.by_jobs("it", "each"))
    if isinstance(misfit, Refusal):
        cause = "Every slot that meets the requirements refuses."
        advice = Advice(what_to_change(misfit, who), " ", where_set("START", signs[0].host, scene, "startd"))
    else:
        cause = "No slot in the pool meets the requirements, even when it is empty."
        if signs[0].is_pasted:
            cause = "No slot met the requirements when condor_q looked. It counts only what is free of a slot in use."
        advice = what_to_change(misfit, who)
        if absent := signs[0].absent:
            cause += f" That leaves out {listed(scene.name(one, 'a host') for one in absent)}, with no slots there now."
    if len({sign.detail for sign in signs}) == 1:
        cause = sentences(cause, signs[0].detail)
    origin = signs[0].key.origin
    for explanation in filter(None, (added_by_submit(misfit), explained(origin, scene) if origin else None)):
        cause, advice = sentences(cause, explanation.cause), explanation.advice
    return Story(f"{jobs} cannot start", cause, advice, why, names_the_owners=bool(owner))


def _still_waits(job: Job, since: float) -> bool:
    return job.status is Status.IDLE and not any(run.start >= since for run in job.runs[-1:])


def _rejections(job: Job, scene: Scene) -> list[Event]:
    """The latest long enough streak of cycles in which the job was rejected and not matched."""
    offers = [account for account in job.queue if account.log.daemon == "negotiator"]
    latest: list[Event] = []
    streak: list[Event] = []
    previous_cycle = None
    for (cycle, _), accounts in groupby(offers, _cycle_of):
        events = [account.events[0] for account in accounts]
        was_rejected = all(event.kind is Kind.REJECTED and "no match found" in event.reason for event in events)
        skipped_a_cycle = cycle is not None and previous_cycle is not None and cycle != previous_cycle + 1
        if skipped_a_cycle or not was_rejected:
            streak = []
        if was_rejected:
            streak.append(events[0])
        if len(streak) >= scene.thresholds.no_match_cycles:
            latest = streak
        previous_cycle = cycle
    return latest


def _cycle_of(account: Account) -> tuple[int | None, float | None]:
    """MatchLog does not mark its cycles, but each of them has its own time."""
    return (account.cycle, None) if account.cycle else (None, account.events[0].stamp)


def _slots(start: float, end: float, scene: Scene) -> _Slots:
    """A slot is idle if it was Unclaimed throughout. A partitionable slot with children may be full, so it is not."""
    idle = known = 0
    busy_hosts = []  # Most of a big pool. The collector says that they have no idle slot, which saves looking at each.
    for name, host in scene.pool.hosts.items():
        if name not in scene.pool.visited and name not in scene.roster.with_unused_slots:
            busy_hosts.append(host)
            continue
        board = list(host.board(end))
        parents = {slot.parent for slot, _ in board if slot.parent != slot.name}
        known += len(board)
        for slot, step in board:
            if step.state == "Unclaimed" and host.since(step) <= start + ONE_MOMENT and slot.name not in parents:
                idle += 1
    return _Slots(idle, are_all_idle=idle == known > 0 and not any(any(host.board(end)) for host in busy_hosts))
