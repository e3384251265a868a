"""The event pane's rows: a window on the store, found a few milliseconds at a time."""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from condortui.model.jobs.job import Entry
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.pool.pool import Pool
from condortui.views.events.events import EventRow, event_row, says
from condortui.views.events.filters import Filter
from condortui.views.events.main_events import happenings, matters
from condortui.views.events.scopes import EventScope
from condortui.views.times import Window

PAGE = 250

_MOST_TO_FILL = 4 * PAGE  # Entries. A storm that folds into one row could otherwise pull in the whole store.
_BATCH = 50  # Entries examined between looks at the clock.
_SPARE = PAGE // 4  # The window may outgrow its size by this much, so that trimming is rare.
_STEP_FORWARD = PAGE // 2
_MOST_COUNTED = 5000  # Counting the new events of a paused view stops here.
_REST_BETWEEN_RESTARTS = 0.25  # Seconds.
_SEEK_BUDGET = 1.0  # Seconds.
_WHOLE_POOL = EventScope()


class FeedRow(NamedTuple):
    entry: Entry
    time: float
    repeats: int
    and_more: bool = False  # The repeats go back beyond the window.

    @property
    def event(self) -> Event:
        event, _ = self.entry
        return event


class Feed:
    """Holds the newest matching events up to some moment, and looks further back as the user scrolls."""

    _older: Iterator[Entry] | None  # The search for older entries, once it has begun.

    def __init__(self, pool: Pool, scope: EventScope, wanted: Filter, window: Window, main_only: bool) -> None:
        """With `main_only`, routine steps are left out and each happening has one row."""
        self.pool, self.scope, self.window, self.main_only = pool, scope, window, main_only
        self.rows: list[FeedRow] = []
        self.held = False  # While true, arrivals are counted but not shown.
        self.waiting = 0  # New since the view was held.
        self._filter = wanted
        self._rows_jobs_version = pool.jobs.version
        self._counted: list[Entry] = []  # The latest arrivals that `waiting` takes in.
        self._restart(window.until)

    @property
    def is_searching(self) -> bool:
        return not self._exhausted and len(self._entries) < self._target_size

    @property
    def is_behind(self) -> bool:
        return self.is_searching or self._bookmark != self.pool.store.added or self._was_reread

    @property
    def is_anchored(self) -> bool:
        """Whether newer events are left out because the user jumped far back."""
        return self._until < self.window.until

    def hold(self) -> None:
        self.held = True

    def resume(self) -> None:
        self.held, self.waiting = False, 0
        self._restart(self.window.until)

    def hold_at(self, moment: float) -> None:
        """Holds the view, with the window around that moment."""
        self.held = True
        self._until = min(moment, self.window.until)
        self.reach_forward()
        self.update(_SEEK_BUDGET)

    def index_near(self, event: Event, moment: float) -> int:
        """The event's row or, if it has none, the last row up to that moment."""
        for index, row in enumerate(self.rows):
            if row.event is event:
                return index
        return max(0, bisect_right(self.rows, moment, key=lambda row: row.time) - 1)

    def reach_back(self) -> None:
        if not self.is_searching:
            self._target_size = len(self._entries) + PAGE

    def fill(self, rows: int) -> None:
        """Several entries make one main event, so a page of them may not be enough for a tall pane."""
        if self.main_only and len(self.rows) < rows and self._target_size < _MOST_TO_FILL and not self._exhausted:
            self.reach_back()

    def reach_forward(self) -> None:
        """Moves the window half a page later, or to the end if that is nearer."""
        newer = takewhile(lambda entry: self._time(entry) > self._until, self._matching(self.window.until))
        nearest = deque(newer, maxlen=_STEP_FORWARD)  # They come newest first, so this keeps the oldest.
        if len(nearest) == _STEP_FORWARD:
            self._restart(self._time(nearest.popleft()))
        else:
            self._restart(self.window.until)

    def update(self, budget: float) -> None:
        changed = self._take_new_reading() or self._take_arrivals()
        deadline = time.monotonic() + budget
        while self.is_searching and time.monotonic() < deadline:
            if self._search_one_batch():
                changed = True
        # Which lines tell of one run is known only once the jobs have been joined.
        if self.main_only and not self.held and self._rows_jobs_version != self.pool.jobs.version and self._entries:
            changed = True
        if changed:
            self._make_rows()

    def seek(self, test: Callable[[EventRow], bool], start: float, forward: bool) -> Event | None:
        """The nearest event beyond the rows that passes the test. The window moves to hold it."""

        def is_hit(entry: Entry) -> bool:
            return _identity(entry) not in self._entries and test(event_row(self.pool, entry))

        if forward:
            hits = list(filter(is_hit, self._matching_since(start)))
            hit = hits[-1] if hits else None
        else:
            hit = next(filter(is_hit, self._matching(start)), None)
        if hit is None:
            return None
        self._restart(min(self._time(hit) + 1, self.window.until))
        self._keep([hit])
        self._older = self.scope.newest_first(self.pool, self._until)
        self.update(_SEEK_BUDGET)
        event, _ = hit
        return event

    @property
    def _was_reread(self) -> bool:
        """Whether a newly learned zone or name has changed events that we already have."""
        return self._reading_version != self.pool.reading_version

    @property
    def _has_new_own_kinds(self) -> bool:
        """The first log that tells of runs makes the negotiator's lines routine."""
        return self.main_only and self.scope == _WHOLE_POOL and self._own_kinds != self.scope.own_kinds(self.pool)

    def _restart(self, until: float) -> None:
        self._until = until
        self._target_size = PAGE
        self._own_kinds = self.scope.own_kinds(self.pool)
        self._counted = []
        self._exhausted = False
        self._entries: dict[int, Entry] = {}
        self._older = None
        self._mark_caught_up()

    def _mark_caught_up(self) -> None:
        self._bookmark = self.pool.store.added
        self._jobs_version = self.pool.jobs.version
        self._reading_version = self.pool.reading_version
        self._caught_up_at = time.monotonic()

    def _search_one_batch(self) -> bool:
        """Returns whether the rows must be made again."""
        if self._older is None:
            oldest = min(map(self._time, self._entries.values()), default=self._until)
            self._older = self.scope.newest_first(self.pool, oldest)
        batch = list(islice(self._older, _BATCH))
        found = list(filter(self._admits, batch))
        self._keep(found)
        self._exhausted = len(batch) < _BATCH or self._time(batch[-1]) < self.window.since
        return bool(found) or self._exhausted

    def _take_new_reading(self) -> bool:
        """Follows a newly learned zone or name at once. Returns whether the rows must be made again."""
        if not self.held:
            if self._was_reread or self._has_new_own_kinds:
                self._restart(self.window.until)
            return False
        if not self._was_reread:
            return False
        # The entries stay, so that the cursor keeps its row. Those that have moved in among them are looked for.
        self._reading_version = self.pool.reading_version
        newest = max(map(self._time, self._entries.values()), default=self._until)
        self._older, self._exhausted = self.scope.newest_first(self.pool, newest), False
        self._target_size = len(self._entries) + PAGE
        return True

    def _take_arrivals(self) -> bool:
        """Returns whether the rows must be made again."""
        store = self.pool.store
        # What belongs to a slot or a problem depends on how jobs were joined, so only a new search can tell.
        can_append = self.scope == _WHOLE_POOL
        arrivals = store.arrivals_since(self._bookmark) if can_append else None
        if arrivals is None:
            self._search_again_if_due()
            return False
        self._bookmark = store.added
        fresh = list(filter(self._admits, arrivals))
        if self.held:
            self._count(fresh)
            return False
        self._keep(fresh)
        if len(self._entries) > self._target_size + _SPARE:
            self._drop_oldest()
        return bool(fresh)

    def _count(self, fresh: list[Entry]) -> None:
        """A line that retells a happening which is already shown or counted is nothing new."""
        if not self.main_only or not fresh:
            self.waiting += len(fresh)
            return
        before = self._counted or sorted(self._entries.values(), key=self._time)[-PAGE:]
        after = [*before, *reversed(fresh)]
        self.waiting = max(0, self.waiting + self._happenings_in(after) - self._happenings_in(before))
        self._counted = after[-PAGE:]

    def _keep(self, entries: list[Entry]) -> None:
        self._entries |= {_identity(entry): entry for entry in entries}

    def _drop_oldest(self) -> None:
        newest = sorted(self._entries.values(), key=self._time)[-self._target_size :]
        self._entries, self._older, self._exhausted = {}, None, False
        self._keep(newest)

    def _search_again_if_due(self) -> None:
        arrived = self.pool.store.added - self._bookmark
        is_outdated = arrived > 0 or self._jobs_version != self.pool.jobs.version
        if not is_outdated or time.monotonic() - self._caught_up_at <= _REST_BETWEEN_RESTARTS:
            return
        if not self.held:
            self._restart(self.window.until)
            return
        if self.scope != _WHOLE_POOL or (self.main_only and not self._filter):
            self.waiting = max(self.waiting, self._count_unshown())
        elif not self._filter:
            self.waiting += arrived
        self._mark_caught_up()

    def _count_unshown(self) -> int:
        newest_shown = self.rows[-1].time if self.rows else 0.0
        newer = islice(self._matching_since(newest_shown), _MOST_COUNTED)
        unshown = [entry for entry in newer if _identity(entry) not in self._entries]
        if not self.main_only:
            return len(unshown)
        shown = list(self._entries.values())
        return self._happenings_in([*shown, *unshown]) - self._happenings_in(shown)

    def _matching(self, until: float) -> Iterator[Entry]:
        """Newest first."""
        return filter(self._admits, self.scope.newest_first(self.pool, until))

    def _matching_since(self, since: float) -> Iterator[Entry]:
        """Newest first."""
        return takewhile(lambda entry: self._time(entry) >= since, self._matching(self.window.until))

    def _admits(self, entry: Entry) -> bool:
        event, _ = entry
        if self.main_only and not (matters(entry) or event.kind in self._own_kinds):
            return False
        if not self.window.since <= self._time(entry) <= self.window.until:
            return False
        return not self._filter or self._filter.admits(event_row(self.pool, entry))

    def _time(self, entry: Entry) -> float:
        event, _ = entry
        return self.pool.time(event)

    def _happenings_in(self, entries: list[Entry]) -> int:
        """For a count, the order of time is enough, and much cheaper than the order of causes."""
        lines = sorted(((self._time(entry), entry) for entry in entries), key=itemgetter(0))
        return len(happenings(self.pool, lines))

    def _make_rows(self) -> None:
        """An event that repeats the one before it is counted in that one's row."""
        rows: list[FeedRow] = []
        lines = self.pool.ordered(self._entries.values())
        for moment, entry in happenings(self.pool, lines) if self.main_only else lines:
            event, _ = entry
            if rows and self._shares_a_row(rows[-1].event, event):
                last = rows[-1]
                may_go_further_back = len(rows) == 1 and not self._exhausted
                rows[-1] = FeedRow(last.entry, moment, last.repeats + 1, may_go_further_back)
            else:
                rows.append(FeedRow(entry, moment, repeats=1))
        self.rows, self._rows_jobs_version = rows, self.pool.jobs.version

    def _shares_a_row(self, one: Event, other: Event) -> bool:
        return _is_repeat(one, other) or (self.main_only and _is_one_submission(one, other))


def _identity(entry: Entry) -> int:
    """An event has no hash, so it is known by its object."""
    event, _ = entry
    return id(event)


def _is_repeat(one: Event, other: Event) -> bool:
    if one.message is not other.message or one.log is not other.log:
        return False
    if one.job != other.job or one.slot != other.slot:
        return False
    return one.fields is other.fields or says(one) == says(other)


def _is_one_submission(one: Event, other: Event) -> bool:
    """An event log has a line for each job of a cluster."""
    if one.kind is not Kind.JOB_SUBMITTED or other.kind is not Kind.JOB_SUBMITTED or one.log is not other.log:
        return False
    cluster, _, _ = (one.job or "").partition(".")
    return (other.job or "").startswith(f"{cluster}.")
