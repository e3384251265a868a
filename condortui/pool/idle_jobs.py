"""The idle jobs that their schedds list, filed by kind as each is rebuilt, so that nothing has to search for them."""

from collections.abc import Hashable

from condortui.model.idle import kind_of
from condortui.model.job import Job, Status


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
    return (job.schedd, kind_of(job.listing.ad)) if job.status is Status.IDLE and job.listing else None
