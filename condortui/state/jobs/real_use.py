"""What a job really uses, with the age of that figure. What has not been reported yet is unknown, never zero."""

from typing import NamedTuple

from condortui.model.answer import Question
from condortui.model.condor.ads import SlotAd
from condortui.model.condor.codes import JobStatus
from condortui.model.jobs.job import Job, Status
from condortui.model.jobs.progress import Progress
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census, census_of

_FIRST_REPORT = 8  # Seconds into a run. Until the starter has reported, an ad holds zeros.


class RealUse(NamedTuple):
    cpus: float | None
    memory_mb: int | None
    gpus: float | None
    as_of: float


def real_use(job: Job, pool: Pool, census: Census | None = None) -> RealUse | None:
    """Of a job that runs, or of the last run of one that has completed. Give the census when asking of many jobs."""
    if job.status is Status.RUNNING:
        reports = filter(None, (_by_its_slot(job, census or census_of(pool)), _by_its_schedd(job, pool)))
        return max(reports, key=lambda use: use.as_of, default=None)
    if job.listing and job.listing.ad.status is JobStatus.COMPLETED:
        ad = job.listing.ad
        if ad.cpus_used is not None or ad.memory_usage_mb:
            return RealUse(ad.cpus_used, ad.memory_usage_mb or None, None, job.listing.since)
    return None


def progress_of(job: Job, pool: Pool) -> Progress | None:
    host, name = pool.hosts.get(job.schedd or ""), job.other_schedd.name if job.other_schedd else ""
    answer = host.answers.to(Question.PROGRESS, name) if host and job.listing else None
    progress: Progress | None = (
        answer.value.get(job.listing.ad.number) if answer and answer.value and job.listing else None
    )
    return progress


def has_reported(ad: SlotAd) -> bool:
    return ad.last_heard is not None and ad.since is not None and ad.last_heard - ad.since > _FIRST_REPORT


def _by_its_slot(job: Job, census: Census) -> RealUse | None:
    ad = census.slot_of_job.get(job.id)
    if ad is None or not has_reported(ad):
        return None
    memory_mb = -(-ad.resident_set_kb // 1024) if ad.resident_set_kb else None
    if ad.cpus_used is None and memory_mb is None:
        return None
    return RealUse(ad.cpus_used, memory_mb, ad.gpus_used, census.heard(ad) or 0.0)


def _by_its_schedd(job: Job, pool: Pool) -> RealUse | None:
    progress = progress_of(job, pool)
    if not (progress and progress.started and progress.reported_after) or progress.reported_after < _FIRST_REPORT:
        return None
    as_of = progress.started + progress.reported_after - pool.hosts[job.schedd or ""].clock.skew
    if as_of > pool.now:
        return None  # The figures are those of an earlier run.
    cpus = None if progress.cpu_seconds is None else progress.cpu_seconds / progress.reported_after
    return RealUse(cpus, progress.memory_mb or None, progress.gpus_used, as_of)


def used_little_memory(job: Job | None) -> bool:
    """Whether its ad shows that it used less than half of its request."""
    ad = job.listing.ad if job and job.listing else None
    return bool(ad and ad.memory_usage_mb and ad.request_memory_mb and ad.memory_usage_mb < ad.request_memory_mb / 2)
