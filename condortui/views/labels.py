"""How hosts, jobs and slots are named for a person to read. JSON and Prometheus use whole names instead."""

from collections.abc import Iterable

from condortui.model.finding import Finding
from condortui.model.jobs.job import Job, Run
from condortui.model.logs.address import short_name
from condortui.model.words import listed
from condortui.pool.pool import Pool
from condortui.views.problems.verdicts import place, verdict


class Labels:
    """Leaves every name whole. Subclasses shorten them."""

    def host(self, name: str) -> str:
        return name

    def is_host(self, name: str) -> bool:
        """False for a source that is known only by a file's name, such as a pasted mail."""
        return True

    def job(self, job_id: str | None) -> str:
        schedd, _, number = (job_id or "").rpartition("#")
        return f"{self.host(schedd)}#{number}" if schedd and self.is_host(schedd) else number

    def slot(self, name: str, host: str) -> str:
        return f"{name}@{self.host(host)}" if self.is_host(host) else f"{name} in {host}"

    def where(self, sources: Iterable[str], most: int = 3) -> str:
        """`on ep1 and ep2`, or `in mail.txt`: a file is never spoken of as a host."""
        names = list(sources)
        hosts = [self.host(name) for name in names if self.is_host(name)]
        files = [name for name in names if not self.is_host(name)]
        phrases = []
        if hosts:
            phrases.append(f"on {listed(hosts, most)}")
        if files:
            phrases.append(f"in {listed(files, most)}")
        return ", and ".join(phrases)

    def noun_for(self, sources: Iterable[str]) -> str:
        """What to call these when counting them."""
        return "host" if all(map(self.is_host, sources)) else "source"

    def place(self, run: Run) -> str:
        """Where a run took place."""
        if run.host is None:
            return place(run)
        host = self.host(run.host) if self.is_host(run.host) else None
        return place(run._replace(host=host))

    def verdict(self, job: Job, blame: Finding | None, wait: str = "") -> str:
        return verdict(job, blame, wait=wait)


class ShortLabels(Labels):
    """Drops every domain, for a caller that has no pool to ask."""

    def host(self, name: str) -> str:
        return short_name(name)


class PoolLabels(Labels):
    """Drops a host's domain unless another host of the pool has the same short name."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def host(self, name: str) -> str:
        return self._pool.names.host(name) if self.is_host(name) else name

    def is_host(self, name: str) -> bool:
        host = self._pool.hosts.get(name)
        return host is None or host.report.named

    def verdict(self, job: Job, blame: Finding | None, wait: str = "") -> str:
        return verdict(job, blame, self._pool.names, wait or self._pool.why_idle(job.id))


WHOLE_NAMES = Labels()
SHORT_NAMES = ShortLabels()
