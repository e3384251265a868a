"""What each running job has reported while we watched. HTCondor keeps only the latest figure."""

from collections import deque
from itertools import islice

from condortui.pool.pool import Pool
from condortui.state.cores.census import census_of
from condortui.state.jobs.real_use import RealUse, real_use
from condortui.views.steps import Steps, batched

_MOST_JOBS = 10_000
_REPORTS_KEPT = 36  # By default, three hours of them.


class RecentUse:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._reports: dict[str | None, deque[RealUse]] = {}
        self._looked_at: str | None = None

    def of(self, job_id: str | None) -> list[RealUse]:
        """In a pool with too many jobs to keep them all, this one is kept from now on."""
        self._looked_at = job_id
        return list(self._reports.get(job_id, ()))

    def updating(self) -> Steps[None]:
        census, reports = census_of(self._pool), {}
        for some in batched([self._looked_at, *islice(census.slot_of_job, _MOST_JOBS)]):
            for job_id in some:
                job = self._pool.jobs.by_id.get(job_id or "")
                if job and not job.is_finished and (use := real_use(job, self._pool, census)):
                    kept = reports[job_id] = self._reports.get(job_id) or deque(maxlen=_REPORTS_KEPT)
                    if not kept or use.as_of > kept[-1].as_of:
                        kept.append(use)
            yield
        self._reports = reports
