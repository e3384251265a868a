"""What a match depends on, besides the job. Each answer is worked out once, for all the idle jobs."""

from bisect import bisect_right
from functools import cached_property

from condortui.model.answer import Answer
from condortui.model.condor.ads import JobAd, PoolAds, SlotAd
from condortui.model.jobs.job import Job, Status
from condortui.pool.pool import Pool
from condortui.state.config.changes import readings_of_new_config
from condortui.state.cores.census import Census, census_of
from condortui.state.daemons.lives import Lives
from condortui.state.idle.limits import Limit, limits_of
from condortui.state.idle.shares import Shares

_USUAL_CYCLE = 60  # Seconds.


class Matchmaking:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._reconfigured: dict[str | None, float] = {}

    @cached_property
    def managers(self) -> list[str]:
        return self.pool.collectors()

    @cached_property
    def cycle(self) -> float:
        """The seconds from one negotiation cycle to the next."""
        intervals = (config.number("NEGOTIATOR_INTERVAL") for config in map(self.pool.config, self.managers) if config)
        return next((interval for interval in intervals if interval is not None), _USUAL_CYCLE)

    @cached_property
    def patience(self) -> float:
        """The seconds in which the negotiator has enough cycles to match a job."""
        return self.pool.settings.thresholds.no_match_cycles * self.cycle

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.pool)

    @cached_property
    def limits(self) -> dict[str, Limit]:
        return limits_of((job for job, _ in self.running), self.pool)

    @cached_property
    def _ads(self) -> Answer[PoolAds] | None:
        answers = [answer for host in self.pool.hosts.values() if (answer := host.answers.collector)]
        return max(answers, key=lambda answer: answer.at, default=None)

    @cached_property
    def slots(self) -> list[SlotAd]:
        """As the collector that answered last has them."""
        return list(self._ads.value.slots) if self._ads and self._ads.value else []

    def has_long_been_so(self, slot: SlotAd, at_least: float = 0) -> bool:
        """For enough cycles, when the collector was asked. An answer proves no more by growing old."""
        if self._ads is None or slot.since is None:
            return False
        return self._ads.at - slot.since >= max(self.patience, at_least)

    @cached_property
    def running(self) -> list[tuple[Job, JobAd]]:
        """The jobs that run now and that their schedds listed."""
        jobs = self.pool.jobs.started.values()
        return [(job, job.listing.ad) for job in jobs if job.listing and job.status is Status.RUNNING]

    @cached_property
    def last_starts(self) -> dict[tuple[str | None, str | None], float]:
        """When a job last got a slot, by schedd and owner."""
        starts: dict[tuple[str | None, str | None], float] = {}
        for job in self.pool.jobs.started.values():
            if job.runs and job.runs[-1].slot:
                starts[job.schedd, job.owner] = max(job.runs[-1].start, starts.get((job.schedd, job.owner), 0.0))
        return starts

    @cached_property
    def census(self) -> Census:
        return census_of(self.pool)

    @cached_property
    def has_defrag(self) -> bool:
        return any("defrag" in host.expected_daemons() for host in self.pool.visited.values())

    def started_since(self, instant: float) -> list[Job]:
        """The jobs whose last run began since then, as far as logs tell."""
        return self._by_start[bisect_right(self._by_start, instant, key=_last_start) :]

    @cached_property
    def _by_start(self) -> list[Job]:
        return sorted(
            (job for job in self.pool.jobs.started.values() if job.runs and job.runs[-1].began), key=_last_start
        )

    def last_new_config(self, name: str | None) -> float:
        """When a daemon on that host last started, or read a config that had changed."""
        if name not in self._reconfigured:
            host = self.pool.hosts.get(name or "")
            readings = readings_of_new_config(host, Lives(host, self.pool.now)) if host else []
            self._reconfigured[name] = max((reading.at for reading in readings), default=0.0)
        return self._reconfigured[name]


def _last_start(job: Job) -> float:
    return job.runs[-1].start
