from collections.abc import Iterator
from enum import Enum

from condortui.diagnose.knobs import where_set
from condortui.diagnose.phrases import sentence
from condortui.diagnose.remedies import RECONFIG
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice
from condortui.model.codes import VacateCode
from condortui.model.event import Event
from condortui.model.job import Ending, Job, Run
from condortui.model.kinds import Kind, Severity
from condortui.model.reason import reason_of


class Policy(Enum):
    USER_PRIORITY = "user priority"
    MACHINE_RANK = "machine rank"
    MACHINE_POLICY = "machine policy"


_OF_CODE = {
    VacateCode.USER_PRIORITY: Policy.USER_PRIORITY,
    VacateCode.MACHINE_RANK: Policy.MACHINE_RANK,
    VacateCode.PREEMPT_EXPRESSION: Policy.MACHINE_POLICY,
}
_KNOBS = {
    Policy.USER_PRIORITY: "PREEMPTION_REQUIREMENTS",
    Policy.MACHINE_RANK: "RANK",
    Policy.MACHINE_POLICY: "PREEMPT",
}

Preempted = Sign[Policy]


class Preemption(Rule[Preempted]):
    """A running job lost its slot to priority, rank or machine policy. "Evicted" alone does not show it."""

    kind = "preemption"
    symptom = "preemption", "preemptions"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Preempted]:
        for run in job.runs_with(Kind.PREEMPTION, Kind.JOB_EVICTED):
            events = [event for event in run.events(Kind.PREEMPTION, Kind.JOB_EVICTED) if _is_preemption(event)]
            if events and run.ending not in (Ending.COMPLETED, Ending.HELD) and not _was_stopped_for_a_fault(run):
                yield Sign(_policy(events[0]), events, Severity.WARNING, host=run.host, job=job, run=run)

    def of_pool(self, scene: Scene) -> Iterator[Preempted]:
        """Lines that name no job: the negotiator's, and a startd's whose job started before the log did."""
        for burst in scene.faults.of(Kind.PREEMPTION):
            event = burst.last
            host = scene.peer(event, "name") or event.log.host
            if event.log.daemon == "startd" or not scene.has_log(host, "startd"):
                yield Sign(_policy(event), burst.evidence, Severity.WARNING, host=host, count=burst.count)

    def story(self, signs: list[Preempted], scene: Scene) -> Story:
        who, policy = Who(signs, scene), signs[0].key
        if policy is Policy.USER_PRIORITY:
            host, where = next(iter(scene.collectors), None), CENTRAL_MANAGER
        else:
            host, where = signs[-1].host, who.hosts()
        return Story(
            f"{sentence(who.jobs)} lost {who.by_jobs('its slot', 'their slots')}{who.on_hosts} to {policy.value}",
            f"The pool's policy preempted a running job{who.times}. Work since its last checkpoint is lost.",
            Advice(
                f"If that is not meant, change {_KNOBS[policy]} on {where}, or set MAXJOBRETIREMENTTIME on the execute "
                "hosts to let jobs finish first. Then run ",
                RECONFIG,
                " on each host that you changed. ",
                where_set(_KNOBS[policy], host, scene),
            ),
        )

    def verdict(self, signs: list[Preempted], scene: Scene) -> str:
        return f"it lost its slot to {signs[0].key.value}"


def _was_stopped_for_a_fault(run: Run) -> bool:
    """The startd enforces a hold through PREEMPT too. A hold code shows that it was no preemption."""
    return any(reason_of(event).code for event in run.events(Kind.JOB_ERROR, Kind.JOB_EVICTED))


def _is_preemption(event: Event) -> bool:
    if event.kind is Kind.PREEMPTION or VacateCode.of(event.fields.get("vacate")) in _OF_CODE:
        return True
    return "Preempted for" in event.reason or "PREEMPT expression" in event.reason


def _policy(event: Event) -> Policy:
    if (code := VacateCode.of(event.fields.get("vacate"))) and code in _OF_CODE:
        return _OF_CODE[code]
    reason = event.reason.lower()
    if "preempt expression" in reason:
        return Policy.MACHINE_POLICY
    if "priority" in reason or "victim" in event.fields:
        return Policy.USER_PRIORITY
    return Policy.MACHINE_RANK if "rank" in reason else Policy.MACHINE_POLICY
