"""Takes a sample of the pool now, and works out earlier ones from what the schedds remember."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from statistics import median_low

from condortui.answers.job_ads import HISTORY_JOBS
from condortui.model.answer import Question
from condortui.model.condor.ads import SlotAd
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.jobs.job import Job, Listing, Status
from condortui.model.lengths import DAY, HOUR
from condortui.model.past import Figure, Sample, vital_name
from condortui.pool.pool import Pool
from condortui.state.cores.census import census_of
from condortui.state.cores.rows import Unusable
from condortui.state.daemons.vitals import vital_signs
from condortui.state.jobs.real_use import has_reported
from condortui.views.slots.capacity import Capacity
from condortui.views.steps import Steps, batched

_MOST_ESTIMATES = 720
_FINEST = 10  # Seconds between estimates.


def sample_of(pool: Pool, capacity: Capacity, now: float) -> Steps[Sample]:
    """What was not seen is left out, so that a lost connection is a gap and not an empty pool."""
    totals, figures = capacity.totals, dict[str, float]()
    if capacity.knows_the_followed_queues:
        figures |= {Figure.IDLE: totals.idle.seen, Figure.RUNNING: totals.running.seen, Figure.HELD: totals.held.seen}
        figures |= yield from _of_jobs(list(pool.jobs.by_id.values()), now)
    if totals.resources and (cores := totals.resources.cores).unusable[Unusable.UNSEEN] <= cores.total / 2:
        figures |= {Figure.CPUS: cores.total, Figure.IN_USE: cores.in_use, Figure.UNUSABLE: cores.unusable.total()}
        figures |= yield from _of_slots(census_of(pool).ads.slots)
    return Sample(now, figures)


def sample_of_vitals(pool: Pool, now: float) -> Sample:
    signs = ((one, vital, figure) for one in vital_signs(pool) for vital, figure in one.figures.items())
    return Sample(now, {vital_name(one.daemon, one.name, vital): round(figure, 3) for one, vital, figure in signs})


def _of_jobs(jobs: list[Job], now: float) -> Steps[dict[str, float]]:
    waits, failed = list[float](), 0
    for some in batched(jobs):
        listed = [(job, job.listing.since) for job in some if job.listing]
        waits += [now - since for job, since in listed if job.status is Status.IDLE]
        failed += sum(job.status is Status.COMPLETED and since > now - HOUR and job.has_failed for job, since in listed)
        yield
    return {Figure.FAILED: failed, Figure.WAIT: max(0, round(median_low(waits or [0])))}


def _of_slots(slots: tuple[SlotAd, ...]) -> Steps[dict[str, float]]:
    claimed, used = 0, 0.0
    for some in batched(slots):
        for ad in some:
            if ad.global_job_id and ad.cpus and ad.cpus_used is not None and has_reported(ad):
                claimed, used = claimed + ad.cpus, used + min(ad.cpus, ad.cpus_used)
        yield
    return {Figure.USED: round(used, 2), Figure.UNUSED: round(claimed - used, 2)} if claimed else {}


class _Changes:
    """A figure that goes up and down over time."""

    def __init__(self, steps: list[tuple[float, int]]) -> None:
        steps.sort()
        self._times, self._sums = [time for time, _ in steps], [0, *accumulate(step for _, step in steps)]

    def at(self, time: float) -> int:
        return self._sums[bisect_right(self._times, time)]


def estimates(pool: Pool, now: float) -> list[Sample]:
    """An ad tells only of a job's last run and its present hold, so all else counts as idle."""
    jobs = [(job, job.listing) for job in pool.jobs.by_id.values() if job.listing and job.listing.submitted]
    if not jobs or not any(host.answers.to(Question.HISTORY) for host in pool.visited.values()):
        return []
    steps: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for job, listing in jobs:
        for figure, start, end, amount in _spells(job, listing):
            steps[figure] += [(start, amount), (end, -amount)]
    figures = (Figure.IDLE, Figure.RUNNING, Figure.HELD, Figure.FAILED, Figure.IN_USE)
    changes = {figure.value: _Changes(steps[figure]) for figure in figures}
    since = max(now - DAY, min(listing.submitted or now for _, listing in jobs), *_where_histories_stop(jobs))
    times = range(int(since), int(now), max(_FINEST, int(now - since) // _MOST_ESTIMATES))
    return [
        Sample(time, {figure: one.at(time) for figure, one in changes.items()}, is_estimated=True) for time in times
    ]


def _spells(job: Job, listing: Listing) -> Iterator[tuple[Figure, float, float, int]]:
    idle_until = inf if job.status is Status.IDLE else listing.since
    if job.status is Status.HELD:
        yield Figure.HELD, listing.since, inf, 1
    elif job.status in (Status.RUNNING, Status.COMPLETED):
        idle_until, end = listing.started or listing.since, listing.since if job.is_finished else inf
        yield Figure.RUNNING, idle_until, end, 1
        if listing.ad.universe not in NEED_NO_SLOT:
            yield Figure.IN_USE, idle_until, end, listing.ad.request_cpus or 1
        if job.has_failed:
            yield Figure.FAILED, end, end + HOUR, 1
    yield Figure.IDLE, min(listing.submitted or inf, idle_until), idle_until, 1


def _where_histories_stop(jobs: list[tuple[Job, Listing]]) -> list[float]:
    """Of each schedd that has more jobs in its history than were read."""
    ends: defaultdict[str | None, list[float]] = defaultdict(list)
    for job, listing in jobs:
        if job.is_finished:
            ends[job.schedd_id].append(listing.since)
    return [min(times) for times in ends.values() if len(times) >= HISTORY_JOBS]
