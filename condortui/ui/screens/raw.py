"""A log as it was written, around one line. Scrolling to the top fetches older lines from the host."""

from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult

from condortui.model.intake import FetchOlder
from condortui.model.kinds import Severity
from condortui.ui.drawing import SEVERITY_ROLES
from condortui.ui.lines import Line
from condortui.ui.places import AtLine
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.views.filters import Filter, Row

_REACH = 150_000  # Characters on each side of the cursor.


class _RawLine(NamedTuple):
    seq: int
    text: str
    severity: Severity | None

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        return (self.severity,) if name == "severity" else None


class RawView(View):
    ACTIONS = ("back", "filter", "next_match", "next_error", "wrap", "copy")

    def __init__(self, state: State, place: AtLine) -> None:
        super().__init__(state)
        self.crumb = f"{place.host} {place.file}"
        self.list: RowList[_RawLine] = RowList("raw", self._lines, lambda line: line.seq)
        self._place = place
        self._search = Filter()
        self._built: object = None
        self._asked_at: int | None = None

    @property
    def filter(self) -> Filter:
        return self._search

    def apply(self, wanted: Filter) -> None:
        """Here a filter marks lines, and hides none: their neighbours are the point."""
        self._search = wanted
        if wanted and (line := self.list.current) and not wanted.admits(line) and not self.seek(wanted.admits, True):
            self.seek(wanted.admits, False)

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        host, file, event = self._place
        log, current = self.state.pool.raw.logs.get((host, file)), self.list.current
        if log is None or (self._built is None and event and event.seq < log.start):
            lines = event.text.split("\n") if event else []
            self.list.show([_RawLine(index, text, None) for index, text in enumerate(lines)])
            self.list.titled(self.crumb, "the lines around it are no longer kept: caps.raw_text_mib")
            return
        here = current.seq if current else event.seq if event else log.start + log.size - 1
        at_top = self.list.cursor < 5 and here - log.start < 5000 and not log.exhausted and not log.evicted
        if at_top and current and self._asked_at != log.start:
            self._asked_at = log.start
            self.state.engine.intake.request(FetchOlder(host, file))
        start = here - here % (_REACH // 2) - _REACH
        if (inputs := (max(start, log.start), min(start + 3 * _REACH, log.start + log.size))) != self._built:
            entries = self.state.pool.hosts[host].entries
            marks = {
                e.seq: e.message.severity
                for e, _ in entries
                if e.message.severity is not Severity.INFO and e.log.file == file
            }
            rows = [_RawLine(seq, text, marks.get(seq)) for seq, text in log.lines(*inputs)]
            self.list.show(rows, None if self._built else sum(row.seq <= here for row in rows) - 1)
            if not self._built:
                self.list.centre()
            self._built = inputs
        self.list.titled(self.crumb, "fetching older lines…" if at_top and current else "")
        self.list.redraw()

    def selection(self) -> Selection:
        return Selection(line.text) if (line := self.list.current) else Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        return self.list.find(test, forward)

    def _lines(self, line: _RawLine, width: int, selected: bool) -> list[Line]:
        role = (
            "badge"
            if self._search and self._search.admits(line)
            else SEVERITY_ROLES[line.severity]
            if line.severity
            else ""
        )
        return [Line(((line.text, role),), height=8 if selected else 1)]
