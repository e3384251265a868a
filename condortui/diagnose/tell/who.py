"""The hosts and jobs of a finding, as words for its story. Whatever these say is true of all its signs together."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from condortui.diagnose.detect.policy.holds import is_held_by
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, jobs_by_id
from condortui.diagnose.tell.job_commands import change_jobs, look_at_job
from condortui.diagnose.tell.phrases import quoted
from condortui.model.advice import Advice
from condortui.model.jobs.job import Job, Status, is_numbered, job_order
from condortui.model.words import counted, listed, natural

EXECUTE_HOST = "the execute host"
ACCESS_POINT = "the access point"
CENTRAL_MANAGER = "the central manager"


class Who:
    def __init__(self, signs: Sequence[AnySign], scene: Scene) -> None:
        self._signs, self._scene = signs, scene

    def hosts(self, otherwise: str = EXECUTE_HOST) -> str:
        """Where the fault is. `otherwise` stands in if the logs do not name the host."""
        return self._scene.names((sign.host for sign in self._signs), otherwise)

    def peers(self, otherwise: str) -> str:
        return self._scene.names((peer for sign in self._signs for peer in sign.peers), otherwise)

    @property
    def on_hosts(self) -> str:
        """As in " on ep2", or nothing if the logs do not name the host."""
        hosts = self.hosts("")
        return f" on {hosts}" if hosts else ""

    @property
    def access_points(self) -> str:
        return self._scene.names((job.schedd for job in self._jobs), ACCESS_POINT)

    @property
    def jobs(self) -> str:
        """As in "job ap1#1.0", or "3 jobs"."""
        if len(self._jobs) == 1 and is_numbered(self._jobs[0].id):
            return f"job {self._scene.pool.names.job(self._jobs[0].id or '')}"
        return counted(len(self._jobs), "job") if len(self._jobs) > 1 else "a job"

    @property
    def owners(self) -> str:
        return listed(sorted({job.owner for job in self._jobs if job.owner}, key=natural)) or "an unknown user"

    @property
    def job_count(self) -> int:
        return len(self._jobs)

    @property
    def times(self) -> str:
        """As in " 3 times", or nothing if it happened once."""
        count = sum(sign.count for sign in self._signs)
        if count == 2:
            return " twice"
        return f" {count:,} times" if count > 2 else ""

    def quote(self, lead: str) -> str:
        """A sentence that gives the latest sign's own words, and says so if the others' differ."""
        details = [sign.detail for sign in self._signs if sign.detail]
        if not details:
            return ""
        differ = any(detail != details[-1] for detail in details)
        return f"{lead}{', for example' if differ else ''}: {quoted(details[-1])}"

    @cached_property
    def held(self) -> list[Job]:
        """The jobs that this very fault holds now."""
        return _jobs_of(sign for sign in self._signs if is_held_by(sign, self._scene))

    @cached_property
    def suffering(self) -> list[Job]:
        """The jobs that are still in the queue, and have not run well since."""
        jobs = _jobs_of(sign for sign in self._signs if sign.is_current or not self._has_recovered(sign))
        return [job for job in jobs if not job.is_finished]

    @property
    def looping(self) -> list[Job]:
        """Those of `suffering` that HTCondor will try again."""
        return [job for job in self.suffering if job.status is not Status.HELD]

    def by_jobs(self, one: str, many: str) -> str:
        """The form of a word that agrees with `jobs`."""
        return many if len(self._jobs) > 1 else one

    def by_hosts(self, one: str, many: str) -> str:
        """The form of a word that agrees with `hosts`."""
        return many if len({sign.host for sign in self._signs if sign.host}) > 1 else one

    def log(self, daemon: str) -> str:
        """The log to read next. If there are several, it is that of the latest sign."""
        sign = self._signs[-1]
        return self._scene.look_in(sign.host, daemon, sign.run.slot if sign.run else None)

    def run_for(self, jobs: Sequence[Job], program: str, *arguments: str) -> Advice:
        """A clause with a command that changes these jobs, which are some of `held` or `suffering`."""
        return change_jobs(jobs, self._scene, program, *arguments)

    def run_for_one_job(self, program: str, *options: str) -> Advice:
        """For a command that looks at a job, where one will do for all. A job is in the queue or in the history."""
        is_past = program == "condor_history"
        job = min(self._jobs, key=lambda job: (job.is_finished != is_past, job_order(job.id or "")), default=None)
        if job and job.is_finished != is_past:
            return look_at_job(job, self._scene, "condor_history" if job.is_finished else "condor_q", "-long")
        return look_at_job(job, self._scene, program, *options)

    def _has_recovered(self, sign: AnySign) -> bool:
        since = sign.run.start if sign.run else sign.last - 1
        return sign.job is not None and self._scene.job_recovered(sign.job, since)

    @cached_property
    def _jobs(self) -> list[Job]:
        return list(jobs_by_id(self._signs).values())


def _jobs_of(signs: Iterable[AnySign]) -> list[Job]:
    by_id = jobs_by_id(signs)
    return [by_id[job_id] for job_id in sorted(by_id, key=job_order)]
