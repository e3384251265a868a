"""Events over time, kept up to date from what arrives."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from condortui.model.event import UNDATED
from condortui.model.job import Entry
from condortui.model.kinds import Severity
from condortui.pool.pool import Pool

_BINS = 1500


class Bar(NamedTuple):
    end: float
    events: int
    errors: int


class Histogram:
    _added: int
    _reading: int
    is_behind: bool

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._restart()

    def update(self, budget: float) -> None:
        store = self._pool.store
        count, deadline = store.added - self._added, time.monotonic() + budget
        if count > len(store.recent) or self._reading != self._pool.reading_version:
            self._restart()
        else:
            self._added = store.added
            self._count(islice(reversed(store.recent), count))
        while self.is_behind and time.monotonic() < deadline:
            self._count(batch := list(islice(self._backlog, 500)))
            self.is_behind = bool(batch)

    def bars(self, width: int, since: float, until: float) -> list[Bar]:
        since = max(since, self._pool.store.horizon or since)
        bins = [at for at in self._events if since - self._step < at * self._step <= until]
        if not bins or width < 1:
            return []
        start = min(bins) * self._step
        size = max(1.0, until - start) / width
        events, errors = [0] * width, [0] * width
        for at in bins:
            index = min(width - 1, int((at * self._step - start) / size))
            events[index] += self._events[at]
            errors[index] += self._errors[at]
        return [Bar(start + size * (index + 1) - 1e-3, events[index], errors[index]) for index in range(width)]

    def _restart(self) -> None:
        pool = self._pool
        self._events, self._errors, self._step = Counter[int](), Counter[int](), 1
        self._added, self._reading = pool.store.added, pool.reading_version
        self.is_behind = True
        copies = [host.entries[:] for host in pool.hosts.values()]
        self._backlog: Iterator[Entry] = (entry for entries in copies for entry in entries)

    def _count(self, entries: Iterable[Entry]) -> None:
        for event, _ in entries:
            if event.basis != UNDATED:
                at = int(self._pool.time(event) // self._step)
                self._events[at] += 1
                if event.message.severity is Severity.ERROR:
                    self._errors[at] += 1
        if len(self._events) > _BINS:
            self._step *= 2
            self._events, self._errors = _halved(self._events), _halved(self._errors)


def _halved(counts: Counter[int]) -> Counter[int]:
    wider = Counter[int]()
    for at, count in counts.items():
        wider[at // 2] += count
    return wider
