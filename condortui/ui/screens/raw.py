"""A log as it was written, around one line. Scrolling to the top fetches older lines from the host."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult

from condortui.model.intake import FetchOlder
from condortui.model.logs.kinds import Severity
from condortui.pool.raw import RawLog
from condortui.ui.places import AtLine
from condortui.ui.screens.base.view import Selection, View
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import SEVERITY_ROLES
from condortui.ui.widgets.lines import Line, styled
from condortui.ui.widgets.rows import RowList
from condortui.views.events.filters import Filter, Filterable

_REACH = 150_000  # At least this many characters are loaded on each side of the cursor.
_STRIDE = _REACH // 2  # The loaded part moves in steps of this size, so that most moves load nothing.
_NEAR_THE_TOP_ROWS = 5
_NEAR_THE_TOP_CHARACTERS = 5000
_ROWS_UNDER_CURSOR = 8  # A long line wraps while the cursor is on it.


class _Stretch(NamedTuple):
    """Two positions in a log's text."""

    start: int
    end: int


class _RawLine(NamedTuple):
    seq: int
    text: str
    severity: Severity | None

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        return (self.severity,) if name == "severity" else None


class RawView(View):
    ACTIONS = ("back", "filter", "next_match", "next_error", "wrap", "copy")

    def __init__(self, state: ConsoleState, place: AtLine) -> None:
        super().__init__(state)
        self.crumb = f"{state.labels.host(place.host)} {place.file}"
        self.list: RowList[_RawLine] = RowList("raw", self._lines, lambda line: line.seq)
        self._place = place
        self._search = Filter()
        self._loaded: _Stretch | None = None
        self._asked_at: int | None = None  # Where the log started when we last asked for older lines.

    @property
    def filter(self) -> Filter:
        return self._search

    def apply(self, wanted: Filter) -> None:
        """Here a filter marks lines and hides none, because the user came to see a line among its neighbours."""
        self._search = wanted
        line = self.list.current
        if not wanted or line is None or wanted.admits(line):
            return
        if not self.seek(wanted.admits, forward=True):
            self.seek(wanted.admits, forward=False)

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        self.state.look_at(self._place.host)
        place = self._place
        log = self.state.pool.raw.logs.get((place.host, place.file))
        if log is None or (self._loaded is None and place.event and place.event.seq < log.start):
            self._show_only_the_event()
            return
        position = self._position(log)
        wants_older = self._wants_older(log, position)
        if wants_older and self._asked_at != log.start:
            self._asked_at = log.start
            self.state.engine.intake.request(FetchOlder(place.host, place.file))
        start = position - position % _STRIDE - _REACH
        stretch = _Stretch(max(start, log.start), min(start + 3 * _REACH, log.start + log.size))
        if stretch != self._loaded:
            self._load(log, stretch, position)
        self.list.titled(self.crumb, "fetching older lines…" if wants_older else "")
        self.list.redraw()

    def selection(self) -> Selection:
        return Selection(line.text) if (line := self.list.current) else Selection()

    def seek(self, test: Callable[[Filterable], bool], forward: bool) -> bool:
        return self.list.find(test, forward)

    def _show_only_the_event(self) -> None:
        event = self._place.event
        lines = event.text.split("\n") if event else []
        self.list.show([_RawLine(index, text, None) for index, text in enumerate(lines)])
        self.list.titled(self.crumb, "the lines around it are no longer kept; raise caps.raw_text_mib")

    def _position(self, log: RawLog) -> int:
        """Where in the log's text the cursor is, or is to start."""
        if line := self.list.current:
            return line.seq
        if event := self._place.event:
            return event.seq
        return log.start + log.size - 1

    def _wants_older(self, log: RawLog, position: int) -> bool:
        if self.list.current is None or log.exhausted or log.evicted:
            return False
        return self.list.cursor < _NEAR_THE_TOP_ROWS and position - log.start < _NEAR_THE_TOP_CHARACTERS

    def _load(self, log: RawLog, stretch: _Stretch, position: int) -> None:
        troubles = {
            event.seq: event.message.severity
            for event, _ in self.state.pool.hosts[self._place.host].entries
            if event.message.severity is not Severity.INFO and event.log.file == self._place.file
        }
        rows = [_RawLine(seq, text, troubles.get(seq)) for seq, text in log.lines(stretch.start, stretch.end)]
        if self._loaded is None:
            self.list.show(rows, bisect_right(rows, position, key=lambda row: row.seq) - 1)
            self.list.centre()
        else:
            self.list.show(rows)
        self._loaded = stretch

    def _lines(self, line: _RawLine, _width: int, has_cursor: bool) -> list[Line]:
        role = SEVERITY_ROLES[line.severity or Severity.INFO]
        if self._search and self._search.admits(line):
            role = "badge"
        return [Line(styled(line.text, role), height=_ROWS_UNDER_CURSOR if has_cursor else 1)]
