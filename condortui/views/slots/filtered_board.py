"""The board through a filter."""

from itertools import chain
from typing import NamedTuple

from condortui.views.events.filters import Filter
from condortui.views.slots.board import Board
from condortui.views.slots.slot_row import SlotRow
from condortui.views.steps import Steps

_SLOTS_PER_STEP = 500


class _Part(NamedTuple):
    """One host's rows."""

    filter: Filter
    rows: list[SlotRow]
    admitted: list[SlotRow]


class FilteredBoard:
    """Only hosts whose rows changed are filtered again."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._parts: dict[str, _Part] = {}
        self._built_for: object = None
        self.rows: list[SlotRow] = []
        self.by_host: dict[str, list[SlotRow]] = {}  # Only the hosts that have any.

    def updating(self, wanted: Filter) -> Steps[None]:
        """The board must be up to date."""
        inputs = (self._board.version, wanted)
        if inputs == self._built_for:
            return
        if wanted:
            by_host = yield from self._admitted(wanted)
            self.rows, self.by_host = list(chain.from_iterable(by_host.values())), by_host
        else:
            self.rows, self.by_host = self._board.rows, {host: rows for host, rows in self._board.by_host() if rows}
        self._built_for = inputs

    def _admitted(self, wanted: Filter) -> Steps[dict[str, list[SlotRow]]]:
        by_host = {}
        slots_in_step = 0
        for host, rows in self._board.by_host():
            part = self._parts.get(host)
            if part is None or part.rows is not rows or part.filter is not wanted:
                part = self._parts[host] = _Part(wanted, rows, list(filter(wanted.admits, rows)))
                slots_in_step += len(rows)
            if part.admitted:
                by_host[host] = part.admitted
            if slots_in_step > _SLOTS_PER_STEP:
                slots_in_step = 0
                yield
        return by_host
