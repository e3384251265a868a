"""The hosts and jobs of a finding, as words for its story. Whatever these say is true of all its signs together."""

from collections.abc import Sequence
from functools import cached_property

from condortui.diagnose.phrases import quoted
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import AnySign, jobs_by_id
from condortui.model.advice import Advice, Command
from condortui.model.job import Job, Status, job_order
from condortui.model.words import counted, listed, natural

EXECUTE_HOST = "the execute host"
ACCESS_POINT = "the access point"
CENTRAL_MANAGER = "the central manager"

_JOBS_IN_A_COMMAND = 4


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
        if len(self._jobs) == 1:
            return f"job {self._scene.pool.names.job(self._jobs[0].id or '')}"
        return counted(len(self._jobs), "job") if self._jobs else "a job"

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

    @property
    def any_job_is_held(self) -> bool:
        return any(job.status is Status.HELD for job in self._jobs)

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

    def run_for_jobs(self, program: str, *arguments: str) -> Advice:
        """As in "run condor_release 1.0 1.1 on ap1". Job numbers mean something only to their own schedd."""
        together = [job for job in self._jobs if job.schedd == self._jobs[0].schedd][:_JOBS_IN_A_COMMAND]
        others = len(self._jobs) - len(together)
        rest = f" (and the same for {counted(others, 'more job')})" if others else ""
        return Advice(self._run(together, program, (), arguments), rest)

    def run_for_one_job(self, program: str, *options: str) -> Advice:
        """For a command that looks at a job, where one will do for all."""
        return self._run(self._jobs[:1], program, options, ())

    def _run(self, jobs: list[Job], program: str, options: Sequence[str], arguments: Sequence[str]) -> Advice:
        numbers = [(job.id or "").rpartition("#")[2] for job in jobs] or ["JOB"]
        where = self._scene.name(jobs[0].schedd if jobs else None, ACCESS_POINT)
        return Advice("run ", Command(program, *options, *numbers, *arguments), f" on {where}")

    @cached_property
    def _jobs(self) -> list[Job]:
        by_id = jobs_by_id(self._signs)
        return [by_id[job_id] for job_id in sorted(by_id, key=job_order)]
