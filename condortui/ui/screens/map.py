"""One cell for each slot. Hosts with trouble get a line each; the rest are folded into one block."""

import time
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from condortui.model.address import short_name
from condortui.model.kinds import Severity
from condortui.model.words import counted
from condortui.ui.drawing import state_span
from condortui.ui.lines import Line, Span, fit
from condortui.ui.places import AtHost, AtSlot
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.ui.time_bar import TimeBar
from condortui.views.board import SlotRow
from condortui.views.hosts import shown_hosts

STUCK = "!"


class _Strip(NamedTuple):
    key: object
    label: Span
    cells: list[SlotRow | None]  # None parts two hosts.
    remark: str = ""
    host: str | None = None


class MapView(View):
    ACTIONS = ("open", "back", "filter", "earlier", "later")

    crumb = "Map"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.list: RowList[_Strip] = RowList("map", self._lines, lambda strip: strip.key)
        self.list.can_rest_on = lambda strip: bool(strip.cells or strip.host)
        self.list.on_move = self._describe
        self._column = 0
        self._built: object = None
        self._due = 0.0

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        state, began, width = self.state, time.monotonic(), self.list.size.width - 2
        inputs = width, state.filter, state.at
        if width > 20 and (inputs != self._built or began >= self._due):
            self.list.empty = "Nothing matches the filter." if state.filter else "No slots yet."
            self.list.show(list(self._strips(width)))
            if self._built is None:
                self.list.move_to(0)
            self._built, self._due = inputs, began + max(0.3, 30 * (time.monotonic() - began))
        self._describe()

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
        self.app.screen_stack[0].query_one(TimeBar).do_left()

    def do_later(self) -> None:
        self.app.screen_stack[0].query_one(TimeBar).do_right()

    def on_click(self, click: events.Click) -> None:
        if strip := self.list.current:
            self._column = max(0, click.screen_x - self.list.content_region.x - 1 - len(strip.label[0]))
            self._step(0)

    def _step(self, direction: int) -> None:
        cells = strip.cells if (strip := self.list.current) else []
        column = min(self._column, len(cells) - 1) + direction
        self._column = max(0, column + direction * (0 <= column < len(cells) and cells[column] is None))
        self.list.redraw()
        self._describe()

    def _slot(self) -> SlotRow | None:
        cells = strip.cells if (strip := self.list.current) else []
        return next(filter(None, reversed(cells[: self._column + 1])), None)

    def _describe(self) -> None:
        legend = f"Map · ○ Unclaimed ● Claimed ◐ Matched ◆ Preempting {STUCK} stuck in Matched ? not seen"
        self.list.titled(legend, " ".join(slot.text.split()) if (slot := self._slot()) else "")

    def _strips(self, width: int) -> Iterator[_Strip]:
        state, pool = self.state, self.state.pool
        by_host = {host: list(rows) for host, rows in groupby(state.slots(), lambda row: row.host)}
        roots = [f for f in pool.findings if f.caused_by is None and f.active and f.severity is not Severity.INFO]
        reasons = {host.name: f"not seen: {host.report.error}" for host in shown_hosts(pool) if host.report.error}
        for root in roots:
            reasons |= {host: root.summary for host in root.hosts if host in by_host and host not in reasons}
        reasons |= {
            host: "stuck in Matched"
            for host, rows in by_host.items()
            if host not in reasons and any(r.is_stuck for r in rows)
        }
        label = state.columns.host + 3
        for host, reason in reasons.items():
            cells: list[SlotRow | None] = [*by_host.pop(host, ())]
            for at in range(0, len(cells) or 1, width - label):
                name = fit(f"✖ {short_name(host)} " if not at else "", label), "error"
                yield _Strip((host, at), name, cells[at : at + width - label], reason * (not at), host)
        if by_host:
            slots = sum(map(len, by_host.values()))
            yield from [_Strip("gap", ("", ""), [])] * bool(reasons)
            yield _Strip(
                "healthy", (f"{counted(len(by_host), 'host')} with no problem, {counted(slots, 'slot')}", "heading"), []
            )
            folded = [cell for rows in by_host.values() for cell in (*rows, None)]
            yield from (_Strip(at, ("", ""), folded[at : at + width]) for at in range(0, len(folded) - 1, width))

    def _lines(self, strip: _Strip, width: int, selected: bool) -> list[Line]:
        chosen = self._slot() if selected else None
        cells = (_cell(slot, slot is chosen) for slot in strip.cells)
        runs = tuple(("".join(text for text, _ in run), role) for role, run in groupby(cells, lambda cell: cell[1]))
        return [Line(((f"  {strip.remark}" * bool(strip.remark), "muted"),), (strip.label, *runs))]


def _cell(slot: SlotRow | None, chosen: bool) -> Span:
    if slot is None:
        return " ", ""
    glyph, role = (STUCK, "alert") if slot.is_stuck and not slot.stale else state_span(slot, "")
    return glyph[0], "badge" if chosen else role
