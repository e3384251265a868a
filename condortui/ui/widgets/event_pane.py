"""The event pane: follows the newest event until the user scrolls up."""

from collections.abc import Callable, Hashable, Sequence

from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import event_line
from condortui.ui.widgets.lines import Line
from condortui.ui.widgets.rows import RowList
from condortui.ui.wiring import console_of
from condortui.views.events.events import EventRow, event_row
from condortui.views.events.feed import Feed, FeedRow
from condortui.views.events.scopes import EventScope

_NEAR_THE_TOP = 60  # Rows. Older events are fetched before the cursor gets there.
_MOST_CACHED = 1000
_BUDGET = 0.006  # Seconds of searching in one update.


class EventPane(RowList[FeedRow]):
    def __init__(self, state: ConsoleState) -> None:
        super().__init__("events", self._lines, lambda row: id(row.event))
        self._state = state
        self._filter = state.filter
        self._drawn: dict[Hashable, list[Line]] = {}
        self.feed = self._new_feed(EventScope())
        self.on_move = self._moved

    @property
    def selected(self) -> EventRow | None:
        row = self.current
        return self._event_row(row) if row else None

    def update(self, scope: EventScope) -> None:
        state = self._state
        if self.feed.scope != scope or self.feed.window != state.window or self._filter is not state.filter:
            self._filter = state.filter
            self.feed = self._new_feed(scope)
        feed = self.feed
        if not state.engine.awaits_zones:
            feed.update(_BUDGET)
            feed.fill(self.row_height)
        self.titled(self._heading(), self._progress())
        self.empty = self._why_empty()
        self.show(feed.rows, None if feed.held else len(feed.rows) - 1)

    def change_view(self) -> None:
        """Takes up the state's choice of main or all events. A paused pane keeps its place."""
        was_held, row = self.feed.held, self.current
        feed = self.feed = self._new_feed(self.feed.scope)
        if was_held and row:
            moment = self._state.pool.time(row.event)
            feed.hold_at(moment)
            self.show(feed.rows, feed.index_near(row.event, moment))
            self.centre()
        self.update(feed.scope)

    def seek(self, test: Callable[[EventRow], bool], forward: bool) -> bool:
        """While the pane follows the newest event nothing is later, so the search goes back, starting there."""
        if self.feed.held:
            found = self._move_to_match(test, forward)
        else:
            newest = self.selected
            found = (newest is not None and test(newest)) or self._move_to_match(test, forward=False)
        if found:
            self.feed.hold()
        return found

    def index_in(self, rows: Sequence[FeedRow]) -> int:
        """A more telling line may have taken the place of the cursor's row. The cursor then keeps its time."""
        row = self.current
        return self.feed.index_near(row.event, row.time) if row else 0

    def do_bottom(self) -> None:
        console_of(self).travel(None)

    def _move_to_match(self, test: Callable[[EventRow], bool], forward: bool) -> bool:
        """Looks among the rows first, and then in the rest of the store."""
        if self.find(lambda row: test(self._event_row(row)), forward):
            return True
        if self.current is None:
            return False
        event = self.feed.seek(test, self.current.time, forward)
        if event is None:
            return False
        self.show(self.feed.rows, self.feed.index_near(event, self._state.pool.time(event)))
        return True

    def _new_feed(self, scope: EventScope) -> Feed:
        state = self._state
        return Feed(state.pool, scope, state.filter, state.window, state.shows_main_events)

    def _why_empty(self) -> str:
        state = self._state
        if state.engine.awaits_zones:
            return "Reading logs, and working out each host's time zone…"
        if self.feed.main_only and state.pool.store.size and not self.feed.is_searching:
            found = "No main event matches the filter" if state.filter else "No main events"
            return f"{found}. {self._view_key} shows all events."
        return "Nothing matches the filter. Esc clears it." if state.filter else "No events yet."

    @property
    def _view_key(self) -> str:
        return console_of(self).keymap.shown("all_events")

    def _heading(self) -> str:
        parts = ["Main events" if self.feed.main_only else "All events"]
        if self.feed.scope.title:
            parts.append(self.feed.scope.title)
        if self._filter:
            parts.append(f"/{self._filter.expression}")
        return " · ".join(parts)

    def _progress(self) -> str:
        if self._state.engine.awaits_zones:
            return "reading…"
        if self.feed.is_searching:
            return "searching…"
        if self.feed.held:
            return f"paused · {self.feed.waiting:,} new · {console_of(self).keymap.shown('bottom')} resumes"
        if self._filter.asks_for_lines:
            return ""
        return f"{self._view_key} shows all" if self.feed.main_only else f"{self._view_key} shows main events"

    def _moved(self) -> None:
        feed = self.feed
        if self.cursor < len(self.rows) - 1:
            feed.hold()
        elif feed.is_anchored or feed.waiting:
            feed.reach_forward()
            feed.waiting = 0
        if self.cursor < _NEAR_THE_TOP:
            feed.reach_back()
        self.update(feed.scope)

    def _event_row(self, row: FeedRow) -> EventRow:
        return event_row(self._state.pool, row.entry, row.time)

    def _lines(self, row: FeedRow, width: int, _has_cursor: bool) -> list[Line]:
        state, event = self._state, row.event
        repeats = _repeats(row)
        key = (event.log, event.seq, row.time, repeats, width, state.columns, state.pool.job_id(row.entry))
        if key not in self._drawn:
            if len(self._drawn) > _MOST_CACHED:
                self._drawn.clear()
            self._drawn[key] = [event_line(self._event_row(row), width, state.columns, repeats, state.labels)]
        return self._drawn[key]


def _repeats(row: FeedRow) -> str:
    if row.repeats == 1:
        return ""
    return f"×{row.repeats:,}+" if row.and_more else f"×{row.repeats:,}"
