"""A screen that is one list of items, some of which lead somewhere."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from textual.app import ComposeResult

from condortui.model.logs.event import Event
from condortui.ui.places import Place
from condortui.ui.screens.base.view import Selection, View
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, prose, styled
from condortui.ui.widgets.rows import WORKING, RowList
from condortui.views.events.filters import Filter, Filterable
from condortui.views.steps import Steps

_LABEL_WIDTH = 9
_PARAGRAPH_ROWS = 40


class Item(NamedTuple):
    line: Line
    key: Hashable = None  # Without one, the cursor passes over it.
    place: Place | None = None
    event: Event | None = None
    row: Filterable | None = None  # What a filter judges it by.
    copied: str = ""  # What goes to the clipboard, if not its event or its line.


BLANK = Item(Line())


def heading(text: str) -> list[Item]:
    return [BLANK, Item(Line(styled(text, "heading")))]


def paragraph(label: str, text: str, role: str = "", bullet: str = "") -> Item:
    line = Line(prose(text, role), lead=styled(label.ljust(_LABEL_WIDTH) + bullet, "heading"), height=_PARAGRAPH_ROWS)
    return Item(line, key=label or text, copied=text)


class Page(View):
    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state)
        self.list: RowList[Item] = RowList("page", _lines, lambda item: item.key)
        self.list.can_rest_on = lambda item: item.key is not None
        self._filter = self._shown_filter = Filter()
        self._built_for: object = None

    def items(self, width: int) -> Iterable[Item | None]:
        """A long page also yields None, wherever its building may pause. The pool may change meanwhile."""
        raise NotImplementedError

    def first_choice(self, items: list[Item]) -> int:
        """The cursor starts on the first item that leads somewhere, unless that would scroll the top out of view."""
        return next((index for index, item in enumerate(self.list.fitting(items)) if item.place), 0)

    def start_afresh(self) -> None:
        """Builds the page again now, with the cursor where it starts."""
        self.list.move_to(0, direction=-1)
        self._built_for = None
        self.builder.start_over()
        self.repaint()

    @property
    def caption(self) -> str:
        return self.crumb

    @property
    def filter(self) -> Filter:
        return self._filter

    def apply(self, wanted: Filter) -> None:
        self._filter = wanted
        self.builder.start_over()

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        width = self.list.row_width
        inputs = (self.state.engine.version, int(self.state.moment), width, self._filter)
        if inputs != self._built_for and self.builder.is_due and width >= 1:
            self.builder.begin(self._building(width, inputs))
        else:
            self.list.redraw()
        if self.builder.is_building and (self._built_for is None or self._shown_filter is not self._filter):
            self.list.titled(self._title, WORKING)

    @property
    def _title(self) -> str:
        return f"{self.caption} · /{self._filter.expression}" if self._filter else self.caption

    def _building(self, width: int, inputs: object) -> Steps[None]:
        items = []
        for item in self.items(width):
            if item is None:
                yield
            elif item.row is None or self._filter.admits(item.row):
                items.append(item)
        self.list.show(items, self.first_choice(items) if self._built_for is None else None)
        self.list.titled(self._title)
        self._built_for, self._shown_filter = inputs, self._filter

    def selection(self) -> Selection:
        item = self.list.current
        if item is None:
            return Selection()
        text = item.event.text if item.event else item.line.text
        return Selection(item.copied or text, item.place, item.event)

    def seek(self, test: Callable[[Filterable], bool], forward: bool) -> bool:
        return self.list.find(lambda item: item.row is not None and test(item.row), forward)


def _lines(item: Item, _width: int, _has_cursor: bool) -> list[Line]:
    return [item.line]
