"""An idle job's place among the jobs that are like it, and when it may start, to judge by those that have started."""

from functools import cached_property
from math import sqrt
from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.jobs.job import Job, Listing
from condortui.model.lengths import DAY
from condortui.state.idle.idle_groups import IdleGroup

_FEWEST_STARTS = 5
_MOST_STARTS = 50


class Estimate(NamedTuple):
    earliest: float  # Both are seconds from now.
    latest: float
    starts: int  # The size of the sample.


class WaitingLine:
    def __init__(self, group: IdleGroup) -> None:
        self._group, self._now = group, group.pool.now
        self.length = len(group.jobs)

    def place_of(self, job: Job) -> int:
        """From 1."""
        return self._places.get(job.id, self.length)

    def estimate_for(self, job: Job) -> Estimate | None:
        return self._by_the_rate_of_starts(self.place_of(job)) or self._by_earlier_waits(job)

    def _by_the_rate_of_starts(self, place: int) -> Estimate | None:
        """Only the time in which jobs have waited tells how fast the line moves."""
        since = min(job.listing.since for job in self._group.jobs if job.listing)
        starts = [one.started for one in self._started if one.started and one.started >= since]
        if len(starts) < _FEWEST_STARTS:
            return None
        seconds = self._now - (starts[0] if len(starts) == _MOST_STARTS else since)
        likely, doubt = place * seconds / len(starts), 1 + 2 / sqrt(min(place, len(starts)))
        return Estimate(likely / doubt, likely * doubt, len(starts))

    def _by_earlier_waits(self, job: Job) -> Estimate | None:
        """A job far back in a line is not like those that started."""
        waited = self._now - job.listing.since if job.listing else 0
        waits = [one.started - one.submitted for one in self._started if one.started and one.submitted]
        left = [wait - waited for wait in waits if wait > waited]
        return Estimate(min(left), max(left), len(left)) if len(left) >= max(_FEWEST_STARTS, self.length) else None

    @cached_property
    def _places(self) -> dict[str | None, int]:
        jobs = sorted(self._group.jobs, key=lambda job: -(job.listing.ad.priority or 0) if job.listing else 0)
        return {job.id: place for place, job in enumerate(jobs, 1)}

    @cached_property
    def _started(self) -> list[Listing]:
        """The latest of the owner's jobs of that size, in the order in which they started."""
        alike = _likeness(self._group.ad)
        listings = (job.listing for job in self._group.pool.jobs.by_id.values() if job.owner == self._group.ad.owner)
        started = [
            one for one in listings if one and (one.started or 0) > self._now - DAY and _likeness(one.ad) == alike
        ]
        return sorted(started, key=lambda one: one.started or 0)[-_MOST_STARTS:]


def _likeness(ad: JobAd) -> object:
    return ad.universe, ad.accounting_group, ad.request_cpus, ad.request_memory_mb, ad.request_gpus
