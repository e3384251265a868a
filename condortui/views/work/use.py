"""What jobs ask for against what they really use. Only the runs whose use has been reported count."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from math import ceil
from typing import NamedTuple, TypeVar

from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.jobs.job import Job
from condortui.model.words import brief, counted, memory_in_words
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census, census_of
from condortui.state.jobs.real_use import real_use
from condortui.views.labels import Labels
from condortui.views.steps import Steps, batched
from condortui.views.table import UNKNOWN, FigureTable

_FEWEST_RUNS = 3
_HEADROOM = 1.25
_MEMORY_STEP = 128  # MB
_A_LITTLE_OVER = 0.2  # Of a core. A busy process with a helper thread needs no second one.
_LONGEST_NAME = 24
_USUAL_MB_FOR_A_CORE = 2048
_CORES_FOR_A_GPU = 8

_FIGURES = ("Cores used", "Memory used", "GPUs used", "Lost")

Subject = TypeVar("Subject")

ABOUT_LOST = "Lost is what was asked for and not used, times the length of the run, for the resource that lost most."


@dataclass(slots=True)
class Amount:
    """Of one resource. Each sum is weighted by the seconds of the run."""

    seconds: float = 0
    asked: float = 0
    used: float = 0
    lost: float = 0

    def add(self, asked: float | None, used: float | None, seconds: float) -> None:
        if asked and used is not None:
            self.seconds += seconds
            self.asked += asked * seconds
            self.used += used * seconds
            self.lost += max(0, asked - used) * seconds


class Fit(NamedTuple):
    """A request that would have done for every run of a batch that ended well."""

    cpus: int
    memory_mb: int
    runs: int

    @property
    def words(self) -> str:
        runs = counted(self.runs, "past run")
        return f"request_cpus = {self.cpus} and request_memory = {self.memory_mb}M would fit its {runs}"


@dataclass(slots=True)
class Use:
    jobs: int = 0
    cores: Amount = field(default_factory=Amount)
    memory: Amount = field(default_factory=Amount)
    gpus: Amount = field(default_factory=Amount)

    @property
    def lost(self) -> tuple[float, str]:
        """In core-seconds, so that resources can be compared, and in words."""
        in_cores, seconds, unit = max(
            (self.cores.lost, self.cores.lost, "core"),
            (self.memory.lost / _USUAL_MB_FOR_A_CORE, self.memory.lost / 1024, "GB"),
            (self.gpus.lost * _CORES_FOR_A_GPU, self.gpus.lost, "GPU"),
        )
        return in_cores, f"{seconds / 3600:,.0f} {unit}-h" if seconds >= 7200 else f"{seconds / 60:,.0f} {unit}-min"

    @property
    def cells(self) -> tuple[str, ...]:
        cores, gpus = (
            f"{one.used / one.seconds:.1f} of {round(one.asked / one.seconds, 1):g}" if one.seconds else UNKNOWN
            for one in (self.cores, self.gpus)
        )
        memory = self.memory
        share = (
            f"{memory.used / memory.asked:.0%} of {memory_in_words(round(memory.asked / memory.seconds))}"
            if memory.seconds
            else UNKNOWN
        )
        return cores, share, gpus, self.lost[1]


class Uses:
    def __init__(self) -> None:
        self.by_user: defaultdict[str | None, Use] = defaultdict(Use)
        self.by_batch: defaultdict[Batch, Use] = defaultdict(Use)
        self.by_running_job: defaultdict[str | None, Use] = defaultdict(Use)
        self._peaks: dict[Batch, Fit] = {}

    def fit_for(self, batch: Batch) -> Fit | None:
        """None if it would ask for no less than the batch does."""
        fit, use = self._peaks.get(batch), self.by_batch.get(batch)
        if not (fit and use and use.cores.seconds and use.memory.seconds) or fit.runs < _FEWEST_RUNS:
            return None
        cpus, memory_mb = round(use.cores.asked / use.cores.seconds), round(use.memory.asked / use.memory.seconds)
        return fit if fit.cpus < cpus or fit.memory_mb < memory_mb else None

    def add(self, job: Job, pool: Pool, census: Census) -> None:
        listing = job.listing
        if listing is None or listing.ad.universe in NEED_NO_SLOT or not (use := real_use(job, pool, census)):
            return
        ad, batch = listing.ad, batch_of(job)
        seconds = (listing.since if job.is_finished else pool.now) - (listing.started or listing.since)
        if seconds <= 0:
            return
        for sums in (
            self.by_user[job.owner],
            self.by_batch[batch],
            *(() if job.is_finished else [self.by_running_job[job.id]]),
        ):
            sums.jobs += 1
            sums.cores.add(ad.request_cpus, use.cpus, seconds)
            sums.memory.add(ad.request_memory_mb, use.memory_mb, seconds)
            sums.gpus.add(ad.request_gpus, use.gpus, seconds)
        if use.cpus is not None and use.memory_mb:
            before = self._peaks.get(batch, Fit(1, 0, 0))
            self._peaks[batch] = Fit(
                cpus=max(before.cpus, ceil(use.cpus - _A_LITTLE_OVER)),
                memory_mb=max(before.memory_mb, ceil(use.memory_mb * _HEADROOM / _MEMORY_STEP) * _MEMORY_STEP),
                runs=before.runs + (job.is_finished and not job.has_failed),
            )


def uses_in(pool: Pool) -> Steps[Uses]:
    uses, census = Uses(), census_of(pool)
    for some in batched(list(pool.jobs.by_id.values())):
        for job in some:
            uses.add(job, pool, census)
        yield
    return uses


def most_lost(uses: Mapping[Subject, Use], most: int) -> list[Subject]:
    return nlargest(most, uses, key=lambda subject: uses[subject].lost[0])


def use_by_user(uses: Uses, users: list[str | None]) -> FigureTable:
    rows = [
        (brief(user or UNKNOWN, _LONGEST_NAME), f"{uses.by_user[user].jobs:,}", *uses.by_user[user].cells)
        for user in users
    ]
    return FigureTable("Use of an average job, by user", "user", ("User", "Jobs", *_FIGURES), rows, note=ABOUT_LOST)


def use_by_batch(uses: Uses, batches: list[Batch]) -> FigureTable:
    rows = [(brief(one.name, _LONGEST_NAME), one.owner or UNKNOWN, *uses.by_batch[one].cells) for one in batches]
    remarks = [fit.words if (fit := uses.fit_for(one)) else "" for one in batches]
    return FigureTable("Use by batch", "batch", ("Batch", "Owner", *_FIGURES), rows, 2, remarks)


def use_by_job(uses: Uses, job_ids: list[str | None], pool: Pool, labels: Labels) -> FigureTable:
    owners = (job.owner if (job := pool.jobs.by_id.get(one or "")) else None for one in job_ids)
    rows = [
        (labels.job(one), owner or UNKNOWN, *uses.by_running_job[one].cells)
        for one, owner in zip(job_ids, owners, strict=True)
    ]
    return FigureTable("Use by running job", "job", ("Job", "Owner", *_FIGURES), rows, names=2)
