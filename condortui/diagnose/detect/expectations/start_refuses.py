from collections.abc import Iterator
from dataclasses import dataclass, replace

from condortui.diagnose.detect.expectations.expectation import (
    Breach,
    Expectation,
    ExpectationRule,
    a_warning_if_jobs_wait,
    always,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.topics import AttributesMissing, TakesNoJobs
from condortui.diagnose.tell.core_words import cores_on_hosts, jobs_that_wait
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.misfit_words import clause_in_words, misfit_clause, value_in_words, what_to_change
from condortui.diagnose.tell.phrases import opening, quoted, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.start import Closure
from condortui.model.words import brief, listed
from condortui.state.cores.idle_cores import IdleCores
from condortui.state.idle.misfits import Refusal, name_of, refusal_by
from condortui.state.idle.reasons import FitsNoSlot
from condortui.state.measured import Measured

_MOST_VALUES = 3
_OF_THE_STARTD = {"disk", "totaldisk", "totalslotdisk", "memory", "totalmemory", "virtualmemory", "totalgpus"}


@dataclass(frozen=True, kw_only=True)
class Refusing(Measured):
    refusal: Refusal


def _closed(scene: Scene) -> Iterator[IdleCores]:
    """No ad says when START became false, only that a startd that has just started has yet to run its checks."""
    for one in scene.idle_cores.closed():
        if one.slots[0].started is None or one.slots[0].started < scene.now - scene.matchmaking.patience:
            yield replace(one, since=None)


def _is_no_policy(one: IdleCores, scene: Scene) -> bool:
    return not _closure(one).is_a_policy


def _closure(one: IdleCores) -> Closure:
    return one.slots[0].closure or Closure("false")


def _closed_story(found: list[IdleCores], who: Who, scene: Scene) -> Story:
    host, closure = found[0].host, _closure(found[0])
    what, start = f"{cores_on_hosts(found, who, 'takes', 'take')} no jobs", where_set("START", host, scene, "startd")
    if not closure.values:
        advice = Advice(f"If that is no longer meant, change START on {who.hosts()} and run ", RECONFIG, " there. ")
        return Story(what, jobs_that_wait(who), Advice(advice, start), "START is false", names_the_owners=True)
    values = (
        f"{name} is {'undefined' if value is None else value_in_words(value)}"
        for name, value in closure.values[:_MOST_VALUES]
    )
    where = f"On {scene.name(host, 'one host')}, " if len(found) > 1 else "There, "
    beside = f"The slots also say {quoted(closure.beside, 200)}" if closure.beside else ""
    source, advice, knobs = _source_of(closure, scene.config(host) or HostConfig(), who)
    cause = sentences(f"{where}{listed(values)}.", beside, source, jobs_that_wait(who))
    why = f"START needs {clause_in_words(closure.clause)}"
    return Story(what, cause, advice, why, knobs=(*knobs, "START"), names_the_owners=True)


def _source_of(closure: Closure, config: HostConfig, who: Who) -> tuple[str, Advice, list[str]]:
    """A sentence on where the attributes get their values, the advice that follows, and the knobs that it names."""
    names = [name for name, _ in closure.values]
    if knobs := [name for name in names if config.source_of(name, "startd")]:
        change = f"If that is no longer meant, change {listed(knobs)} on {who.hosts()} and run "
        return "", Advice(change, RECONFIG, " there."), knobs
    jobs = config.words("STARTD_CRON_JOBLIST", "startd")
    prefixes = {job: config.value(f"STARTD_CRON_{job}_PREFIX", "startd").lower() for job in jobs}
    jobs = [job for job in jobs if any(name.lower().startswith(prefixes[job]) for name in names)]
    jobs = [job for job in jobs if prefixes[job]] or jobs
    if not jobs or _OF_THE_STARTD.issuperset(map(str.lower, names)):
        return "", Advice(f"On {who.hosts()}, put right what that measures. The slots then take jobs again."), []
    knobs = [f"STARTD_CRON_{job}_EXECUTABLE" for job in jobs]
    programs = (f"{job} ({brief(config.value(knob, 'startd'), 80)})" for job, knob in zip(jobs, knobs, strict=True))
    which = "the cron job" if len(jobs) == 1 else "one of the cron jobs"
    advice = f"On {who.hosts()}, put right what that check finds. The slots take jobs again after its next run."
    return f"No config file sets that, so it comes from {which} {listed(programs)}.", Advice(advice), knobs


def _refusing(scene: Scene) -> Iterator[Refusing]:
    """Hosts whose START refuses the jobs that wait, by what looks like a mistake."""
    told = {wait.why.misfit for wait in scene.waits if isinstance(wait.why, FitsNoSlot)}  # As `no-match`.
    for group, why, refusers in scene.waits:
        if isinstance(why, FitsNoSlot) or not (group.has_waited_long and group.answer and group.analysis):
            continue
        for host, slot in refusers.items():
            refusal, idle = refusal_by(slot, group.analysis), scene.census.without_a_job.get(host, [])
            is_told = refusal in told or any(ad.closure for ad in idle) or scene.is_transient(host)
            if slot.state == "Unclaimed" and refusal.looks_unintended and not is_told:
                said = f"{slot.machine} meets the job's requirements, and its START is {slot.start}"
                yield Refusing(
                    host=host,
                    excerpt=group.answer.excerpt(said),
                    subject=name_of(refusal)[1],
                    part=group.jobs[0].id or "",
                    since=group.listing.since,
                    jobs=group.jobs,
                    refusal=refusal,
                )


def _refusing_story(found: list[Refusing], who: Who, scene: Scene) -> Story:
    refusal = found[0].refusal
    return Story(
        f"{opening(who.hosts())} {who.by_hosts('sits', 'sit')} idle",
        f"Its slots meet the requirements of {who.jobs}, which {who.by_jobs('waits', 'wait')} for other hosts.",
        Advice(what_to_change(refusal, who), " ", where_set("START", found[0].host, scene, "startd")),
        why=misfit_clause(refusal, who.hosts(), scene, "jobs"),
    )


class StartRefuses(ExpectationRule):
    """A host's START is false for any job, or misspells a job attribute. Information while no job waits for the host.

    A START that keeps a host for some jobs, or that waits for a desktop's owner or a time of day, is no problem.
    """

    kind = "start-refuses"
    symptom = "host refuses jobs", "hosts refuse jobs"
    expectations = (
        Expectation("closed", _closed, _is_no_policy, _closed_story, patience=3, severity=a_warning_if_jobs_wait),
        Expectation("refused", _refusing, always, _refusing_story),
    )

    def explains(self, sign: Breach, scene: Scene) -> Iterator[TakesNoJobs]:
        yield TakesNoJobs(sign.host)

    def asks(self, sign: Breach, scene: Scene) -> Iterator[AttributesMissing]:
        if isinstance(sign.measured, IdleCores) and any(value is None for _, value in _closure(sign.measured).values):
            yield AttributesMissing(sign.host)
