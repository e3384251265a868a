from collections.abc import Iterator

from condortui.diagnose.detect.policy.policies import makes_way_for_the_owner
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.jobs.job import Job, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity

Suspension = Sign[None]


class JobSuspended(Rule[Suspension]):
    """A host's SUSPEND has kept a job stopped for 3 cycles, or stops it again and again.

    A policy that makes way for the machine's owner, by keyboard or load, is no problem. Nor is `condor_suspend`.
    """

    kind = "job-suspended"
    symptom = "job suspended", "jobs suspended"

    def of_pool(self, scene: Scene) -> Iterator[Suspension]:
        for job in scene.troubled:
            if job.status not in (Status.RUNNING, Status.SUSPENDED) or not job.runs:
                continue
            run = job.runs[-1]
            lines = run.events(Kind.POLICY_SUSPENDS)
            if not lines or not _still_suffers(job, lines, scene):
                continue
            if makes_way_for_the_owner("SUSPEND", run.host, scene) is False:
                yield Sign(
                    key=None,
                    evidence=[lines[0], lines[-1]],
                    severity=Severity.WARNING,
                    host=run.host,
                    job=job,
                    count=len(lines),
                    is_current=True,
                )

    def story(self, signs: list[Suspension], scene: Scene) -> Story:
        who, host = Who(signs, scene), signs[-1].host
        return Story(
            f"{sentence(who.jobs)} {who.by_jobs('is', 'are')} suspended{who.on_hosts} by SUSPEND",
            "A suspended job keeps its slot and does no work, until CONTINUE is true.",
            Advice(
                f"If that is not meant, change SUSPEND and CONTINUE on {who.hosts()}, then run ",
                RECONFIG,
                " there. ",
                where_set("SUSPEND", host, scene, "startd"),
                " ",
                where_set("CONTINUE", host, scene, "startd"),
            ),
            knobs=("SUSPEND", "CONTINUE"),
        )

    def verdict(self, signs: list[Suspension], scene: Scene) -> str:
        return f"SUSPEND{Who(signs, scene).on_hosts} stops it"

    def mended(self, sign: Suspension, scene: Scene) -> bool:
        return False  # A job that goes on is no sign.


def _still_suffers(job: Job, suspensions: list[Event], scene: Scene) -> bool:
    if scene.now - scene.time(suspensions[-1]) >= scene.matchmaking.patience:
        return job.status is Status.SUSPENDED
    return len(suspensions) >= scene.thresholds.restart_loop_runs
