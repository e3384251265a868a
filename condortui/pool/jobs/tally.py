"""Running sums over every job, so that nothing has to go through all the jobs to count them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.exits import Exit
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.jobs.job import Ending, Job, Run, Status
from condortui.model.lengths import HOUR

_HOST = attrgetter("host")
_CUT_SHORT = (Ending.FAILED, Ending.VACATED, Ending.HELD)


class Submitter(NamedTuple):
    """One user at one schedd. Logs may name neither."""

    owner: str | None
    schedd: str | None


@dataclass(slots=True)
class Tally:
    jobs: int = 0
    idle: int = 0
    running: int = 0
    held: int = 0
    completed: int = 0  # With status 0, as far as is known.
    failed: int = 0
    removed: int = 0
    requested_cpus: int = 0  # By the jobs that are in a slot now.
    runs: int = 0
    ended_runs: int = 0  # Those of which we know how they ended.
    failed_runs: int = 0
    wasted: int = 0  # Seconds. They are whole, so that taking a job out undoes putting it in exactly.

    @property
    def other(self) -> int:
        """The jobs that are suspended, or of which nothing says how they ended."""
        return self.jobs - self.idle - self.running - self.held - self.completed - self.failed - self.removed

    def add(self, other: "Tally") -> None:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))


_COUNTS = [field.name for field in fields(Tally)]


class Tallies:
    def __init__(self) -> None:
        self.by_submitter: defaultdict[Submitter, Tally] = defaultdict(Tally)
        self.by_batch: defaultdict[Batch, Tally] = defaultdict(Tally)  # These count only jobs.
        self.failures: defaultdict[Batch, Counter[Exit | None]] = defaultdict(Counter)
        self.by_host: defaultdict[str | None, Tally] = defaultdict(Tally)  # These count only runs.

    def add(self, job: Job) -> None:
        self._count(job, 1)

    def remove(self, job: Job) -> None:
        self._count(job, -1)

    def _count(self, job: Job, step: int) -> None:
        submitter = Submitter(job.owner, job.schedd_id)
        tally, batch, row = self.by_submitter[submitter], batch_of(job), _row_of(job)
        for one in (tally, self.by_batch[batch]):
            one.jobs += step
            if row:
                setattr(one, row, getattr(one, row) + step)
        if row == "failed":
            self.failures[batch][job.exit] += step
        if not self.by_batch[batch].jobs:
            self.failures.pop(batch, None)
            del self.by_batch[batch]
        if job.status in (Status.RUNNING, Status.SUSPENDED):
            tally.requested_cpus += step * _requested_cpus(job)
        for host, runs in groupby(job.runs, _HOST):
            _count_runs(list(runs), job, step, (tally, self.by_host[host]))
            if not self.by_host[host].runs:
                del self.by_host[host]
        if not tally.jobs:
            del self.by_submitter[submitter]


def _row_of(job: Job) -> str | None:
    """The count that the job is in."""
    if job.status in (Status.SUSPENDED, Status.UNKNOWN):
        return None
    return "failed" if job.has_failed else job.status.value


def _count_runs(runs: list[Run], job: Job, step: int, tallies: tuple[Tally, ...]) -> None:
    endings = [run.ending for run in runs]
    ended, failed = len(runs) - endings.count(None) - endings.count(Ending.UNKNOWN), endings.count(Ending.FAILED)
    wasted = sum([_wasted(run, was_repeated=run is not job.runs[-1]) for run in runs if run.end != run.start])
    for tally in tallies:
        tally.runs += step * len(runs)
        tally.wasted += step * wasted
        tally.ended_runs += step * ended
        tally.failed_runs += step * failed


def _wasted(run: Run, was_repeated: bool) -> int:
    """A run is lost if its job has to start again. Where no log says how it ended, a later run shows that."""
    is_lost = run.ending in _CUT_SHORT or (was_repeated and run.ending is Ending.UNKNOWN)
    if not is_lost or run.end is None:
        return 0
    return max(0, round(run.end - run.start) - (HOUR if run.may_be_an_hour_off else 0))


def _requested_cpus(job: Job) -> int:
    if job.listing is None or job.listing.ad.universe in NEED_NO_SLOT:
        return 0
    return job.listing.ad.request_cpus or 0
