from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import TroubleOn
from condortui.diagnose.tell.who import ACCESS_POINT, Who
from condortui.model.jobs.job import Job
from condortui.model.logs.kinds import Kind

_CANNOT_SUBMIT = "failed to submit job"


class JobNotRouted(Rule[Sign[None]]):
    """A job router could not submit a job's routed copy. Near another problem on its host, it hangs beneath that."""

    kind = "job-not-routed"
    symptom = "job not routed", "jobs not routed"
    needs = (Kind.JOB_ERROR,)

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Sign[None]]:
        lines = [line for line in job.queue_events(Kind.JOB_ERROR) if line.reason.startswith(_CANNOT_SUBMIT)]
        if lines:
            host = lines[0].log.host
            yield Sign(None, [lines[0], *lines[1:][-1:]], host=host, incident=host, job=job, detail=lines[-1].body)

    def asks(self, sign: Sign[None], scene: Scene) -> Iterator[TroubleOn]:
        yield TroubleOn(sign.host)

    def is_unexplained(self, signs: list[Sign[None]]) -> bool:
        return True

    def story(self, signs: list[Sign[None]], scene: Scene) -> Story:
        who = Who(signs, scene)
        return Story(
            f"The job router on {who.hosts(ACCESS_POINT)} cannot submit {who.jobs}",
            who.quote("The schedd that should take routed jobs was not reached, or refused. The router says"),
            f"The lines above that in {who.log('jobrouter')} say which. The schedd must run, must let the router act "
            "for the job's owner, and must find its submit requirements met.",
            knobs=("JOB_ROUTER_SCHEDD2_NAME", "JOB_ROUTER_SCHEDD2_POOL", "QUEUE_SUPER_USER_MAY_IMPERSONATE"),
        )
