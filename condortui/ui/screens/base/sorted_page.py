"""A page with a table that the user can sort."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from condortui.ui.screens.base.page import Page
from condortui.ui.state import ConsoleState
from condortui.views import steps
from condortui.views.steps import Steps

_KEYS_PER_STEP = 500

Row = TypeVar("Row")

Order = Callable[[Row], Any]
"""A row's sort key, or None if the figure is not known."""


def most_first(figure: float | None) -> float | None:
    return None if figure is None else -figure


class SortedPage(Page, Generic[Row]):
    def __init__(self, state: ConsoleState, orders: Mapping[str, Order[Row]]) -> None:
        super().__init__(state)
        self._orders = orders
        self._order, self._reversed = next(iter(orders)), False

    @property
    def caption(self) -> str:
        caption = f"{self.crumb} · by {self._order}"
        return f"{caption}, reversed" if self._reversed else caption

    def in_order(self, rows: Sequence[Row]) -> Steps[list[Row]]:
        """Rows without the figure come last either way, because unknown is neither the least nor the most."""
        keys = yield from steps.mapped(self._orders[self._order], rows, _KEYS_PER_STEP)
        known = [index for index, key in enumerate(keys) if key is not None]
        unknown = [index for index, key in enumerate(keys) if key is None]
        known = yield from steps.in_order(known, keys.__getitem__, self._reversed)
        return [rows[index] for index in known + unknown]

    def do_sort(self) -> None:
        names = list(self._orders)
        self._order = names[(names.index(self._order) + 1) % len(names)]
        self.start_afresh()

    def do_reverse(self) -> None:
        self._reversed = not self._reversed
        self.start_afresh()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def right_aligned(cells: Sequence[str], widths: Sequence[int]) -> list[str]:
    """Each cell with the gap that follows it."""
    return [f"{cell:>{width}}  " for cell, width in zip(cells, widths, strict=True)]
