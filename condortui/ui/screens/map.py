"""One cell for each slot. Hosts with trouble get a line each; so do the rest, or else they share a block."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from condortui.model.finding import Finding
from condortui.model.words import counted, natural
from condortui.ui.builder import Builder
from condortui.ui.places import AtHost, AtSlot
from condortui.ui.screens.base.view import Selection, View
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import slot_mark
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.ui.widgets.rows import RowList
from condortui.ui.widgets.time_bar import TimeBar
from condortui.views.hosts import away_hosts
from condortui.views.problems.problems import troubled_hosts
from condortui.views.slots.board import GLYPHS
from condortui.views.slots.slot_row import ROOM_GLYPHS, SPLIT, SlotRow
from condortui.views.steps import Steps, mapped

STUCK = "!"

_MEANINGS = {
    STUCK: "stuck in Matched",
    "?": "not seen",
    ROOM_GLYPHS[SPLIT]: SPLIT,
    **{glyph: state for state, glyph in reversed(GLYPHS.items())},
}
"""The unusual come first, because a narrow screen cuts the end of the legend."""

_BUILDING_SHARE = 1 / 20  # Of the processor's time.
_BUILD_EVERY = 0.3  # Seconds, at the fastest.
_SLOTS_PER_STEP = 1000
_LINES_PER_STEP = 200
_NARROWEST = 21
_ROWS_BETWEEN = 2  # The gap and the heading below the hosts with trouble.
_GAP = TextSpan(" ")
_STUCK_MARK = TextSpan(STUCK, "alert")


class _Strip(NamedTuple):
    """One line of the map."""

    key: Hashable
    label: TextSpan = TextSpan("")
    cells: Sequence[SlotRow | None] = ()  # None is the gap between two hosts.
    remark: str = ""
    host: str | None = None


class MapView(View):
    ACTIONS = ("open", "back", "filter", "earlier", "later")

    crumb = "Map"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state)
        self.list: RowList[_Strip] = RowList("map", self._lines, lambda strip: strip.key)
        self.list.can_rest_on = lambda strip: bool(strip.cells or strip.host)
        self.list.on_move = self._describe
        self._column = 0
        self._legend = self.crumb
        self._built_for: object = None
        self._drawn: dict[Hashable, list[Line]] = {}  # By key, the strips that were drawn without the cursor.
        self.builder = Builder(_BUILDING_SHARE, shortest=_BUILD_EVERY)

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        state = self.state
        width = self.list.row_width - 1  # A full line of cells would leave the remark no room at all.
        inputs = (width, self.list.row_height, state.choices_shown)
        if width >= _NARROWEST and (inputs != self._built_for or self.builder.is_due):
            self._built_for = inputs
            self.builder.begin(self._building(width))
        self._describe()

    def _building(self, width: int) -> Steps[None]:
        by_host = self.state.slots_by_host
        marks = yield from mapped(_mark_of, self.state.slots(), _SLOTS_PER_STEP)
        strips = yield from self._strips(by_host, width)
        is_first = not self.list.rows
        self._legend, self._drawn = _legend(set(marks)), {}
        self.list.empty = "Nothing matches the filter." if self.state.filter else "No slots yet."
        self.list.show(strips)
        if is_first:
            self.list.move_to(0)

    def selection(self) -> Selection:
        if slot := self._slot():
            return Selection(slot.text.strip(), AtSlot(slot.host, slot.name))
        strip = self.list.current
        return Selection(strip.remark, AtHost(strip.host)) if strip and strip.host else Selection()

    def do_left(self) -> None:
        self._step(-1)

    def do_right(self) -> None:
        self._step(1)

    def do_earlier(self) -> None:
        self._time_bar().do_left()

    def do_later(self) -> None:
        self._time_bar().do_right()

    def on_click(self, click: events.Click) -> None:
        if strip := self.list.current:
            first_cell = self.list.content_region.right - self.list.row_width + len(strip.label.text)
            self._column = max(0, click.screen_x - first_cell)
            self._step(0)

    def _time_bar(self) -> TimeBar:
        overview = self.app.screen_stack[0]
        return overview.query_one(TimeBar)

    def _cells(self) -> Sequence[SlotRow | None]:
        """Those of the line that the cursor is on."""
        strip = self.list.current
        return strip.cells if strip else ()

    def _step(self, direction: int) -> None:
        cells = self._cells()
        column = min(self._column, len(cells) - 1) + direction
        if 0 <= column < len(cells) and cells[column] is None:
            column += direction
        self._column = max(0, column)
        self.list.redraw()
        self._describe()

    def _slot(self) -> SlotRow | None:
        """The slot under the cursor, or else the nearest to its left."""
        for cell in reversed(self._cells()[: self._column + 1]):
            if cell is not None:
                return cell
        return None

    def _describe(self) -> None:
        slot, labels = self._slot(), self.state.labels
        if slot is None:
            self.list.titled(self._legend)
            return
        name = labels.slot(slot.name, slot.host)
        words = [name, slot.shown_state, labels.job(slot.job), slot.owner, slot.offer]
        self.list.titled(self._legend, " ".join(filter(None, words)))

    def _strips(self, by_host: dict[str, list[SlotRow]], width: int) -> Steps[list[_Strip]]:
        problems = troubled_hosts(self.state.pool.findings)
        troubles = self._troubles(by_host, problems)

        def strips_of(host: str) -> list[_Strip]:
            return list(self._host_strips(host, by_host.get(host, []), width, troubles.get(host, "")))

        of_each_host = yield from mapped(strips_of, list(troubles), _LINES_PER_STEP)
        strips = list(chain.from_iterable(of_each_host))
        others = {host: rows for host, rows in by_host.items() if host not in troubles}
        if not others:
            return strips
        has_room = len(others) <= self.list.row_height - len(strips) - _ROWS_BETWEEN
        if troubles:
            strips.append(_Strip("gap"))
        what = "no problem" if problems.keys().isdisjoint(others) else "no problem or a silenced one"
        title = f"{counted(len(others), 'host')} with {what}, {counted(sum(map(len, others.values())), 'slot')}"
        strips.append(_Strip("healthy", TextSpan(title, "heading")))
        if has_room:
            return strips + [strip for host in others for strip in strips_of(host)]
        block = yield from self._block(list(others.values()), width)
        return strips + block

    def _troubles(self, by_host: dict[str, list[SlotRow]], problems: dict[str, Finding]) -> dict[str, str]:
        """For each host with trouble, the worst of it."""
        pool = self.state.pool
        away = away_hosts(pool)
        failing = [host for host in pool.visited.values() if host.report.error and host.is_shown]
        unseen = sorted((host for host in failing if host.name not in away), key=lambda host: natural(host.name))
        troubles = {host.name: f"not seen: {host.report.error}" for host in unseen}
        for host, problem in problems.items():
            if host in by_host and not problem.silenced:
                troubles.setdefault(host, problem.summary)
        for host in self.state.board.stuck_hosts():
            if host not in problems and any(row.is_stuck for row in by_host.get(host, ())):
                troubles.setdefault(host, "stuck in Matched")
        return troubles

    def _label(self, host: str, is_troubled: bool = False) -> TextSpan:
        mark, role = ("✖", "error") if is_troubled else (" ", "muted")
        return TextSpan(f"{mark} {fit(self.state.labels.host(host), self.state.columns.host)} ", role)

    def _host_strips(self, host: str, slots: list[SlotRow], width: int, trouble: str) -> Iterator[_Strip]:
        label = self._label(host, is_troubled=bool(trouble))
        room = max(1, width - len(label.text))
        yield _Strip((host, 0), label, slots[:room], trouble, host)
        for start in range(room, len(slots), room):
            yield _Strip((host, start), TextSpan(" " * len(label.text)), slots[start : start + room], host=host)

    def _block(self, hosts: list[list[SlotRow]], width: int) -> Steps[list[_Strip]]:
        """Hosts side by side. Each line has the name of its first."""
        cells: list[SlotRow | None] = []
        for slots in hosts:
            if cells:
                cells.append(None)
            cells += slots
        room = max(1, width - len(self._label("").text))

        def strip_from(start: int) -> _Strip:
            line = cells[start : start + room]
            return _Strip(start, self._label(next((slot.host for slot in line if slot), "")), line)

        return mapped(strip_from, range(0, len(cells), room), _LINES_PER_STEP)

    def _lines(self, strip: _Strip, _width: int, has_cursor: bool) -> list[Line]:
        if has_cursor:
            return [_line(strip, self._slot())]
        if strip.key not in self._drawn:
            self._drawn[strip.key] = [_line(strip, chosen=None)]
        return self._drawn[strip.key]


def _line(strip: _Strip, chosen: SlotRow | None) -> Line:
    cells = [_cell(slot, slot is chosen) for slot in strip.cells]
    lead = [strip.label]
    for role, alike in groupby(cells, lambda cell: cell.role):  # Few long spans draw faster than many short ones.
        lead.append(TextSpan("".join(cell.text for cell in alike), role))
    remark = styled(f"  {strip.remark}", "muted") if strip.remark else ()
    return Line(remark, tuple(lead))


def _mark_of(slot: SlotRow) -> str:
    return _cell(slot, is_chosen=False).text


def _legend(marks: set[str]) -> str:
    """It explains these marks, and no others."""
    words = " ".join(f"{mark} {meaning}" for mark, meaning in _MEANINGS.items() if mark in marks)
    return f"Map · {words}" if words else "Map"


def _cell(slot: SlotRow | None, is_chosen: bool) -> TextSpan:
    if slot is None:
        return _GAP
    mark = _STUCK_MARK if slot.is_stuck and not slot.stale else slot_mark(slot)
    return TextSpan(mark.text, "badge") if is_chosen else mark
