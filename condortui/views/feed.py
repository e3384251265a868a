"""The event pane's rows: a window on the store, found a few milliseconds at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from condortui.model.event import Event
from condortui.model.job import Entry
from condortui.pool.pool import Pool
from condortui.views.events import EventRow, event_row, says
from condortui.views.filters import Filter
from condortui.views.scopes import Scope
from condortui.views.times import Window

PAGE = 250


class FeedRow(NamedTuple):
    entry: Entry
    time: float
    repeats: int
    and_more: bool = False  # The repeats go back beyond the window.


class Feed:
    _older: Iterator[Entry] | None

    def __init__(self, pool: Pool, scope: Scope, wanted: Filter, window: Window) -> None:
        self.pool, self.scope, self.window = pool, scope, window
        self.rows: list[FeedRow] = []
        self.held = False
        self.waiting = 0  # New since the view was held.
        self._wanted = wanted
        self._restart(window.until)

    @property
    def is_searching(self) -> bool:
        return not self._exhausted and len(self._entries) < self._want

    @property
    def is_behind(self) -> bool:
        return self.is_searching or self._added != self.pool.store.added or self._reading != self.pool.reading_version

    @property
    def is_anchored(self) -> bool:
        """Whether newer events are left out because the user jumped far back."""
        return self._until < self.window.until

    def hold(self) -> None:
        self.held = True

    def resume(self) -> None:
        self.held, self.waiting = False, 0
        self._restart(self.window.until)

    def reach_back(self) -> None:
        if not self.is_searching:
            self._want = len(self._entries) + PAGE

    def reach_forward(self) -> None:
        newer = deque(
            takewhile(lambda entry: self._time(entry) > self._until, self._matching(self.window.until)), PAGE // 2
        )
        self._restart(self._time(newer[0]) if len(newer) == PAGE // 2 else self.window.until)

    def update(self, budget: float) -> bool:
        """Returns whether the rows changed."""
        changed = self._take_arrivals()
        deadline = time.monotonic() + budget
        while self.is_searching and time.monotonic() < deadline:
            if self._older is None:
                self._older = self.scope.newest_first(
                    self.pool, min(map(self._time, self._entries.values()), default=self._until)
                )
            batch = list(islice(self._older, 50))
            self._exhausted = len(batch) < 50
            found = {id(entry[0]): entry for entry in batch if self._admits(entry)}
            self._entries |= found
            changed = changed or bool(found) or self._exhausted
            if batch and self._time(batch[-1]) < self.window.since:
                self._exhausted = changed = True
        if changed:
            self._fold()
        return changed

    def seek(self, test: Callable[[EventRow], bool], start: float, forward: bool) -> Event | None:
        """The nearest event beyond the rows that passes the test. The window moves to hold it."""
        beyond = self._matching(self.window.until if forward else start)
        beyond = takewhile(lambda entry: self._time(entry) >= start, beyond) if forward else beyond
        hits = (entry for entry in beyond if id(entry[0]) not in self._entries and test(event_row(self.pool, entry)))
        if (hit := next(iter(deque(hits, 1)) if forward else hits, None)) is None:
            return None
        self._restart(min(self._time(hit) + 1, self.window.until))
        self._entries[id(hit[0])] = hit
        self._older = self.scope.newest_first(self.pool, self._until)
        self.update(1)
        return hit[0]

    def _restart(self, until: float) -> None:
        self._until, self._want, self._exhausted = until, PAGE, False
        self._entries: dict[int, Entry] = {}
        self._older = None
        self._mark_caught_up()

    def _mark_caught_up(self) -> None:
        pool = self.pool
        self._added, self._version, self._reading = pool.store.added, pool.jobs.version, pool.reading_version
        self._restarted = time.monotonic()

    def _take_arrivals(self) -> bool:
        store = self.pool.store
        count = store.added - self._added
        if self.scope != Scope() or count > len(store.recent) or self._reading != self.pool.reading_version:
            stale = count or self._reading != self.pool.reading_version or self._version != self.pool.jobs.version
            if stale and time.monotonic() - self._restarted > 0.25:
                self._start_again(count)
            return False
        self._added = store.added
        fresh = [entry for entry in islice(reversed(store.recent), count) if self._admits(entry)]
        if self.held:
            self.waiting += len(fresh)
            return False
        self._entries |= {id(entry[0]): entry for entry in fresh}
        if len(self._entries) > self._want + PAGE // 4:
            newest = sorted(self._entries.values(), key=self._time)[-self._want :]
            self._entries, self._older, self._exhausted = {id(entry[0]): entry for entry in newest}, None, False
        return bool(fresh)

    def _start_again(self, arrived: int) -> None:
        if not self.held:
            self._restart(self.window.until)
            return
        newest = self.rows[-1].time if self.rows else 0.0
        newer = takewhile(lambda entry: self._time(entry) >= newest, self._matching(self.window.until))
        unseen = sum(id(entry[0]) not in self._entries for entry in islice(newer, 5000)) if self.scope != Scope() else 0
        self.waiting = unseen or self.waiting + arrived * (self.scope == Scope() and not self._wanted)
        self._mark_caught_up()

    def _matching(self, until: float) -> Iterator[Entry]:
        return filter(self._admits, self.scope.newest_first(self.pool, until))

    def _admits(self, entry: Entry) -> bool:
        in_time = self.window.since <= self._time(entry) <= self.window.until
        return in_time and (not self._wanted or self._wanted.admits(event_row(self.pool, entry)))

    def _time(self, entry: Entry) -> float:
        return self.pool.time(entry[0])

    def _fold(self) -> None:
        rows: list[FeedRow] = []
        for moment, entry in self.pool.ordered(self._entries.values()):
            if rows and _repeats(rows[-1].entry[0], entry[0]):
                rows[-1] = rows[-1]._replace(
                    time=moment, repeats=rows[-1].repeats + 1, and_more=len(rows) == 1 and not self._exhausted
                )
            else:
                rows.append(FeedRow(entry, moment, 1))
        self.rows = rows


def _repeats(one: Event, other: Event) -> bool:
    same = one.message is other.message and one.log is other.log and (one.job, one.slot) == (other.job, other.slot)
    return same and (one.fields is other.fields or says(one) == says(other))
