"""A screen that is one list of items, some of which lead somewhere."""

import time
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from textual.app import ComposeResult

from condortui.model.event import Event
from condortui.ui.lines import Line, prose
from condortui.ui.places import Place
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.views.filters import Filter, Row


class Item(NamedTuple):
    line: Line
    key: Hashable = None  # Without one, the cursor passes over it.
    place: Place | None = None
    event: Event | None = None
    row: Row | None = None  # What a filter judges it by.
    copied: str = ""


BLANK = Item(Line())


def heading(text: str) -> list[Item]:
    return [BLANK, Item(Line(((text, "heading"),)))]


def paragraph(label: str, text: str, role: str = "") -> Item:
    return Item(Line(prose(text, role), ((f"{label:<9}", "heading"),), height=40), label or text, copied=text)


class Page(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.list: RowList[Item] = RowList("page", lambda item, _, __: [item.line], lambda item: item.key)
        self.list.can_rest_on = lambda item: item.key is not None
        self._filter = Filter()
        self._built: object = None
        self._due = 0.0

    def items(self, width: int) -> Iterable[Item]:
        raise NotImplementedError

    def first_choice(self, items: list[Item]) -> int:
        return next((index for index, item in enumerate(items) if item.place), 0)

    @property
    def filter(self) -> Filter:
        return self._filter

    def apply(self, wanted: Filter) -> None:
        self._filter, self._due = wanted, 0

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        """A page that is slow to build is built less often."""
        began, width = time.monotonic(), self.list.size.width - 1
        inputs = self.state.engine.version, self.state.moment // 1, width, self._filter
        if inputs == self._built or began < self._due or width < 1:
            self.list.redraw()
            return
        items = [item for item in self.items(width) if item.row is None or self._filter.admits(item.row)]
        self.list.show(items, self.first_choice(items) if self._built is None else None)
        self.list.titled(self.crumb + f" · /{self._filter.expression}" * bool(self._filter))
        self._built, self._due = inputs, began + 20 * (time.monotonic() - began)

    def selection(self) -> Selection:
        if (item := self.list.current) is None:
            return Selection()
        return Selection(item.copied or (item.event.text if item.event else item.line.text), item.place, item.event)

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        return self.list.find(lambda item: item.row is not None and test(item.row), forward)
