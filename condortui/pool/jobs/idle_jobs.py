"""The idle jobs that their schedds list, filed by kind as each is rebuilt, so that nothing has to search for them."""

from collections.abc import Hashable

from condortui.model.condor.codes import JobStatus
from condortui.model.jobs.idle import kind_of
from condortui.model.jobs.job import Job, Status

_WANT_NO_MATCH = (JobStatus.BLOCKED, JobStatus.PREPARING)


class IdleJobs:
    def __init__(self) -> None:
        self.by_kind: dict[Hashable, dict[str, Job]] = {}  # And then by id.

    def add(self, job_id: str, job: Job) -> None:
        if kind := _kind(job):
            self.by_kind.setdefault(kind, {})[job_id] = job

    def remove(self, job_id: str, job: Job) -> None:
        if kind := _kind(job):
            del self.by_kind[kind][job_id]
            if not self.by_kind[kind]:
                del self.by_kind[kind]


def _kind(job: Job) -> Hashable | None:
    if job.status is not Status.IDLE or job.listing is None or job.listing.ad.status in _WANT_NO_MATCH:
        return None
    return job.schedd_id, kind_of(job.listing.ad)
