from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from math import inf

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.policies import makes_way_for_the_owner
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import VacateCode
from condortui.model.jobs.job import Ending, Job, Run, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.reason import reason_of
from condortui.model.words import length_of_time


class Preemptor(StrEnum):
    USER_PRIORITY = "user-priority"
    MACHINE_RANK = "machine-rank"
    MACHINE_POLICY = "machine-policy"


_OF_CODE = {
    VacateCode.USER_PRIORITY: Preemptor.USER_PRIORITY,
    VacateCode.MACHINE_RANK: Preemptor.MACHINE_RANK,
    VacateCode.PREEMPT_EXPRESSION: Preemptor.MACHINE_POLICY,
}
_WORDS_AND_KNOB = {
    Preemptor.USER_PRIORITY: ("user priority", "PREEMPTION_REQUIREMENTS"),
    Preemptor.MACHINE_RANK: ("machine rank", "RANK"),
    Preemptor.MACHINE_POLICY: ("machine policy", "PREEMPT"),
}

_OUTLASTS = 1.5  # A run this many times as long as the longest that was preempted has got past the policy.
_TIME_TO_PREEMPT = 10  # Seconds. The startd looks at its policy only now and then.


@dataclass(kw_only=True, slots=True, eq=False)
class Preempted(Sign[Preemptor]):
    in_a_row: int = 1  # Both are set only for the last of a job's preemptions.
    longest_run: float = 0.0


class Preemption(Rule[Preempted]):
    """A running job lost its slot to priority, rank or machine policy. "Evicted" alone does not show it.

    A job that made way for another job or for the machine's owner, and is back in the queue, only waits its turn. One
    that is preempted 3 times in a row, or 6 times for other jobs, has not recovered until a run lasts longer, or the
    host reads a new config.
    """

    kind = "preemption"
    symptom = "preemption", "preemptions"
    needs = Kind.PREEMPTION, Kind.JOB_EVICTED

    def of_job(self, job: Job, scene: JobScene) -> list[Preempted]:
        signs = []
        for run in job.runs_with(Kind.PREEMPTION, Kind.JOB_EVICTED):
            events = [event for event in run.events(Kind.PREEMPTION, Kind.JOB_EVICTED) if _is_preemption(event)]
            if events and run.ending not in (Ending.COMPLETED, Ending.HELD) and not _was_stopped_for_a_fault(run):
                signs.append(
                    Preempted(_preemptor(events[0]), events, Severity.WARNING, host=run.host, job=job, run=run)
                )
        preempted = {sign.run.start for sign in signs if sign.run}
        ended = [run for run in reversed(job.runs) if run.began and run.end]
        if streak := list(takewhile(lambda run: run.start in preempted, ended)):
            signs[-1].in_a_row = len(streak)
            signs[-1].longest_run = max(run.end - run.start for run in streak if run.end)
        return signs

    def of_pool(self, scene: Scene) -> Iterator[Preempted]:
        """Lines that name no job: the negotiator's, and a startd's whose job started before the log did."""
        for burst in scene.faults.of(Kind.PREEMPTION):
            event = burst.last
            host = scene.peer(event, "name") or event.log.host
            if event.log.daemon == "startd" or not scene.has_log(host, "startd"):
                yield Preempted(_preemptor(event), burst.evidence, Severity.WARNING, host=host, count=burst.count)

    def is_a_policy(self, signs: list[Preempted]) -> bool:
        return True

    def can_be_a_race(self, sign: Preempted) -> bool:
        return True

    def story(self, signs: list[Preempted], scene: Scene) -> Story:
        who = Who(signs, scene)
        words, knob = _WORDS_AND_KNOB[signs[0].key]
        if signs[0].key is Preemptor.USER_PRIORITY:
            host, where = next(iter(scene.collectors), None), CENTRAL_MANAGER
        else:
            host, where = signs[-1].host, who.hosts()
        worst, loop = max(signs, key=lambda sign: sign.in_a_row), ""
        if _is_in_a_loop(worst, scene):
            loop = (
                f"{who.by_jobs('It', 'One')} was preempted {worst.in_a_row:,} times in a row, each time within "
                f"{length_of_time(worst.longest_run)}, so it may never finish."
            )
        return Story(
            f"{sentence(who.jobs)} lost {who.by_jobs('its slot', 'their slots')}{who.on_hosts} to {words}",
            sentences(
                f"The pool's policy preempted a running job{who.times}. Work since its last checkpoint is lost.", loop
            ),
            Advice(
                f"If that is not meant, change {knob} on {where}, or set MAXJOBRETIREMENTTIME on the execute "
                "hosts to let jobs finish first. Then run ",
                RECONFIG,
                " on each host that you changed. ",
                where_set(knob, host, scene),
            ),
            knobs=(knob, "MAXJOBRETIREMENTTIME"),
        )

    def verdict(self, signs: list[Preempted], scene: Scene) -> str:
        words, _ = _WORDS_AND_KNOB[signs[0].key]
        return f"it lost its slot to {words}"

    def mended(self, sign: Preempted, scene: Scene) -> bool:
        job = sign.job
        if job and not job.is_finished and _is_in_a_loop(sign, scene):
            has_outlasted = scene.now - job.runs[-1].start > _OUTLASTS * sign.longest_run + _TIME_TO_PREEMPT
            if not has_outlasted and scene.next_new_config(sign.evidence[0]) == inf:
                return False
        elif job and job.listing and job.status in (Status.IDLE, Status.RUNNING) and _made_way_for_someone(sign, scene):
            return True
        return super().mended(sign, scene)


def _made_way_for_someone(sign: Preempted, scene: Scene) -> bool:
    return sign.key is not Preemptor.MACHINE_POLICY or makes_way_for_the_owner("PREEMPT", sign.host, scene) is True


def _is_in_a_loop(sign: Preempted, scene: Scene) -> bool:
    """A guest on a busy host is often sent away a few times, and then finds room."""
    is_for_another_job = sign.key is not Preemptor.MACHINE_POLICY
    return sign.in_a_row >= scene.thresholds.restart_loop_runs * (2 if is_for_another_job else 1)


def _was_stopped_for_a_fault(run: Run) -> bool:
    """The startd enforces a hold through PREEMPT too. A hold code shows that it was no preemption."""
    return any(reason_of(event).code for event in run.events(Kind.JOB_ERROR, Kind.JOB_EVICTED))


def _is_preemption(event: Event) -> bool:
    if event.kind is Kind.PREEMPTION or VacateCode.of(event.fields.get("vacate")) in _OF_CODE:
        return True
    return "Preempted for" in event.reason or "PREEMPT expression" in event.reason


def _preemptor(event: Event) -> Preemptor:
    if (code := VacateCode.of(event.fields.get("vacate"))) and code in _OF_CODE:
        return _OF_CODE[code]
    reason = event.reason.lower()
    if "preempt expression" in reason:
        return Preemptor.MACHINE_POLICY
    if "priority" in reason or "victim" in event.fields:
        return Preemptor.USER_PRIORITY
    return Preemptor.MACHINE_RANK if "rank" in reason else Preemptor.MACHINE_POLICY
