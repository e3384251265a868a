"""Events over time, kept up to date from what arrives."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from condortui.model.jobs.job import Entry
from condortui.model.logs.event import UNDATED
from condortui.model.logs.kinds import Severity
from condortui.pool.pool import Pool

JUST_BEFORE = 0.001
"""A bar ends this many seconds before the next begins, so that no event is in both."""

_MOST_BINS = 1500
_BATCH = 500  # Entries counted between looks at the clock.


class Bar(NamedTuple):
    end: float
    events: int
    errors: int


class Histogram:
    """Counts events in bins of equal length. When there are too many bins, their length doubles."""

    _bookmark: int
    _reading_version: int
    is_behind: bool

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._restart()

    def update(self, budget: float) -> None:
        deadline = time.monotonic() + budget
        store = self._pool.store
        arrivals = store.arrivals_since(self._bookmark)
        if arrivals is None or self._reading_version != self._pool.reading_version:
            self._restart()
        else:
            self._bookmark = store.added
            self._count(arrivals)
        while self.is_behind and time.monotonic() < deadline:
            batch = list(islice(self._backlog, _BATCH))
            self._count(batch)
            self.is_behind = bool(batch)

    def bars(self, width: int, since: float, until: float) -> list[Bar]:
        """`width` bars, from the first event in that time up to `until`."""
        if horizon := self._pool.store.horizon:
            since = max(since, horizon)
        length = self._bin_seconds
        bins = [number for number in self._events if since - length < number * length <= until]
        if not bins or width < 1:
            return []
        start = min(bins) * length
        bar_seconds = max(1.0, until - start) / width
        events, errors = [0] * width, [0] * width
        for number in bins:
            index = min(width - 1, int((number * length - start) / bar_seconds))
            events[index] += self._events[number]
            errors[index] += self._errors[number]
        return [
            Bar(start + bar_seconds * (index + 1) - JUST_BEFORE, events[index], errors[index]) for index in range(width)
        ]

    def _restart(self) -> None:
        pool = self._pool
        self._events, self._errors = Counter[int](), Counter[int]()
        self._bin_seconds = 1
        self._bookmark, self._reading_version = pool.store.added, pool.reading_version
        self.is_behind = True
        # The store sorts and trims its lists while we work through them, so we take copies.
        copies = [host.entries.copy() for host in pool.visited.values()]
        self._backlog: Iterator[Entry] = chain.from_iterable(copies)

    def _count(self, entries: Iterable[Entry]) -> None:
        for event, _ in entries:
            if event.basis != UNDATED:
                number = int(self._pool.time(event) // self._bin_seconds)
                self._events[number] += 1
                if event.message.severity is Severity.ERROR:
                    self._errors[number] += 1
        if len(self._events) > _MOST_BINS:
            self._bin_seconds *= 2
            self._events, self._errors = _in_pairs(self._events), _in_pairs(self._errors)


def _in_pairs(counts: Counter[int]) -> Counter[int]:
    """Joins each two neighbouring bins into one."""
    wider = Counter[int]()
    for number, count in counts.items():
        wider[number // 2] += count
    return wider
