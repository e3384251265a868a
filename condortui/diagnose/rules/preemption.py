import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of, on_hosts, sentence, times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.event import Event
from condortui.model.job import Ending, Job
from condortui.model.kinds import Kind, Severity

_VACATE_CODES = {"1011": "PREEMPT is true", "1018": "machine rank", "1019": "user priority"}
_SAYS_SO = re.compile(r"Preempted for|PREEMPT expression")


class Preemption(Rule):
    """A running job lost its slot to priority, rank or machine policy. "Evicted" alone does not show it."""

    kind = "preemption"
    symptom = "preemption", "preemptions"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run in job.runs:
            events = [
                event
                for event in run.events(Kind.PREEMPTION, Kind.JOB_EVICTED)
                if event.kind is Kind.PREEMPTION
                or event.fields.get("vacate") in _VACATE_CODES
                or _SAYS_SO.search(event.reason)
            ]
            if events and run.ending not in (Ending.COMPLETED, Ending.HELD):
                sort = _sort(events[0])
                yield Sign(sort, events, Severity.WARNING, run.host, job=job, run=run, detail=sort)

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        """Lines that name no job: the negotiator's, and a startd's whose job started before the log did."""
        for burst in scene.faults.of(Kind.PREEMPTION):
            event = burst.last
            host = scene.peer(event, "name") or event.log.host
            if event.log.daemon == "startd" or not scene.has_log(host, "startd"):
                yield Sign(_sort(event), burst.evidence, Severity.WARNING, host, count=burst.count, detail=_sort(event))

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sort, host = signs[-1].detail, hosts_of(signs)
        knob, where = {
            "user priority": ("PREEMPTION_REQUIREMENTS", "the central manager"),
            "machine rank": ("RANK", host),
        }.get(sort, ("PREEMPT", host))
        return Story(
            f"{sentence(jobs_of(signs))} lost a slot{on_hosts(signs)} to {sort}",
            f"The pool's policy preempted a running job{times(signs)}. Work since its last checkpoint is lost.",
            f"If that is not meant, `condor_config_val -v {knob}` on {where} shows the rule. MAXJOBRETIREMENTTIME lets "
            "jobs finish first. Run `condor_reconfig` after a change.",
        )


def _sort(event: Event) -> str:
    text = f"{_VACATE_CODES.get(event.fields.get('vacate', ''), '')} {event.reason}".lower()
    if "priority" in text or "victim" in event.fields:
        return "user priority"
    return "machine rank" if "rank" in text else "machine policy"
