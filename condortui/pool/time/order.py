"""Puts events from many logs in one order, with no effect before its cause."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, pairwise
from math import inf
from operator import attrgetter

from condortui.model.jobs.job import Entry
from condortui.model.logs.event import Event, Log
from condortui.model.moments import ONE_MOMENT

_LONGEST_CHAIN = 20  # Of logs that wait for each other.
_LOOK_AHEAD = 40  # How many of a job's events are searched for causes.

_PROGRESS = attrgetter("progress")

Timed = tuple[float, Entry]


@dataclass(slots=True, eq=False)
class _Row:
    entry: Entry
    log: Log
    seq: int
    time: float
    rank: int  # Orders rows that have the same time.
    job: str | None = None  # Only for an event that is one of a job's steps.
    progress: tuple[int, int] = (0, 0)  # How far that job has come: which run, and which step of it.
    done: bool = False


def ordered(
    entries: Iterable[Entry], time: Callable[[Event], float], job: Callable[[Entry], str | None]
) -> list[Timed]:
    """Time order, except that each log keeps its own order and a job's steps keep theirs.

    An event that had to wait for its cause is given the cause's time.
    """
    by_log: defaultdict[Log, list[_Row]] = defaultdict(list)
    for entry in entries:
        event, account = entry
        step = event.kind.step
        row = _Row(entry, event.log, event.seq, time(event), step or 0)
        if step is not None and account:
            row.job = job(entry)
            row.progress = account.turn, step
        by_log[event.log].append(row)
    rows: list[_Row] = []
    for own in by_log.values():
        own.sort(key=attrgetter("seq"))
        _keep_file_order(own)
        rows += own
    rows.sort(key=attrgetter("time", "rank", "log.host", "log.file", "seq"))
    return _Walk(rows).causes_first()


def _keep_file_order(rows: list[_Row]) -> None:
    """A row that would sort just before the line above it is made to sort with that line.

    A bigger step back in time is left alone, because then the clock really was changed.
    """
    for above, row in pairwise(rows):
        if (row.time, row.rank) < (above.time, above.rank) and above.time - row.time <= ONE_MOMENT:
            row.time, row.rank = above.time, above.rank


class _Walk:
    """Goes through the sorted rows, and lets a row's causes, and their logs' earlier lines, go before it."""

    def __init__(self, rows: list[_Row]) -> None:
        self._rows = rows
        self._of_log: defaultdict[Log, deque[_Row]] = defaultdict(deque)
        self._of_job: defaultdict[str, deque[_Row]] = defaultdict(deque)
        for row in rows:
            self._of_log[row.log].append(row)
            if row.job:
                self._of_job[row.job].append(row)
        self._waiting_logs: set[Log] = set()
        self._now = -inf
        self._out: list[Timed] = []

    def causes_first(self) -> list[Timed]:
        for row in self._rows:
            self._emit_through(row)
        return self._out

    def _emit_through(self, target: _Row) -> None:
        """Emits the target's log up to and including the target."""
        log = target.log
        if log in self._waiting_logs or len(self._waiting_logs) > _LONGEST_CHAIN:
            return  # Logs that wait for each other in a circle would wait for ever.
        self._waiting_logs.add(log)
        while not target.done:
            row = self._of_log[log].popleft()
            if row.job:
                for cause in self._causes(row, self._of_job[row.job]):
                    self._emit_through(cause)
            row.done = True
            self._now = max(row.time, self._now)
            self._out.append((self._now, row.entry))
        self._waiting_logs.remove(log)

    def _causes(self, row: _Row, of_job: deque[_Row]) -> list[_Row]:
        """Earlier steps of the same job, close in time, that other logs have not told yet."""
        while of_job[0].done:
            of_job.popleft()
        causes = []
        caught_up = {row.log}  # Logs that have reached this step, so that their later lines cannot be its causes.
        for other in islice(of_job, _LOOK_AHEAD):
            if other.time > row.time + ONE_MOMENT:
                break
            if other.done or other.log in caught_up:
                continue
            if other.progress < row.progress:
                causes.append(other)
            else:
                caught_up.add(other.log)
        return sorted(causes, key=_PROGRESS)
