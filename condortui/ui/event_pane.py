"""The event pane: follows the newest event until the user scrolls up."""

from collections.abc import Callable

from condortui.model.words import counted
from condortui.ui.drawing import event_line
from condortui.ui.lines import Line
from condortui.ui.rows import RowList
from condortui.ui.state import State
from condortui.ui.wiring import console_of
from condortui.views.events import EventRow, event_row
from condortui.views.feed import Feed, FeedRow
from condortui.views.scopes import Scope


class EventPane(RowList[FeedRow]):
    def __init__(self, state: State) -> None:
        super().__init__("events", self._lines, lambda row: id(row.entry[0]))
        self._state = state
        self._filter = state.filter
        self._drawn: dict[tuple[object, ...], list[Line]] = {}
        self.feed = Feed(state.pool, Scope(), state.filter, state.window)
        self.on_move = self._moved

    @property
    def selected(self) -> EventRow | None:
        return self._row(row) if (row := self.current) else None

    def update(self, scope: Scope, budget: float = 0.006) -> None:
        state, feed = self._state, self.feed
        if (feed.scope, feed.window) != (scope, state.window) or self._filter is not state.filter:
            feed = self.feed = Feed(state.pool, scope, state.filter, state.window)
            self._filter = state.filter
        feed.update(budget)
        title = " · ".join(filter(None, ("Events", scope.title, f"/{state.filter.expression}" * bool(state.filter))))
        resume = console_of(self).keymap.shown("bottom")
        held = f"held · {counted(feed.waiting, 'new', 'new')} · {resume} resumes" if feed.held else ""
        self.titled(title, "searching…" if feed.is_searching else held)
        self.empty = "Nothing matches the filter. Esc clears it." if state.filter else "No events yet."
        self.show(feed.rows, None if feed.held else len(feed.rows) - 1)

    def seek(self, test: Callable[[EventRow], bool], forward: bool) -> bool:
        """From the live end, the next one is the latest."""
        feed = self.feed
        if not feed.held and (selected := self.selected) and test(selected):
            feed.hold()
            return True
        forward = forward and feed.held
        if self.find(lambda row: test(self._row(row)), forward):
            feed.hold()
            return True
        if not (current := self.current) or not (found := feed.seek(test, current.time, forward)):
            return False
        feed.hold()
        self.show(feed.rows, next((i for i, row in enumerate(feed.rows) if row.entry[0] is found), len(feed.rows) - 1))
        return True

    def do_bottom(self) -> None:
        console_of(self).travel(None)

    def _moved(self) -> None:
        feed, last = self.feed, len(self.rows) - 1
        if self.cursor < last:
            feed.hold()
        elif feed.is_anchored or feed.waiting:
            feed.reach_forward()
            feed.waiting = 0
        if self.cursor < 60:
            feed.reach_back()
        self.update(feed.scope)

    def _row(self, row: FeedRow) -> EventRow:
        return event_row(self._state.pool, row.entry, row.time)

    def _lines(self, row: FeedRow, width: int, _: bool) -> list[Line]:
        state = self._state
        key = row.entry[0].log, row.entry[0].seq, *row[1:], width, state.columns, state.pool.job_id(row.entry)
        if key not in self._drawn:
            if len(self._drawn) > 1000:
                self._drawn.clear()
            repeats = f"×{row.repeats:,}{'+' * row.and_more}" * (row.repeats > 1)
            self._drawn[key] = [event_line(self._row(row), width, state.columns, repeats)]
        return self._drawn[key]
