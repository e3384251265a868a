"""The one list widget. It draws only the rows in view, so its cost does not depend on how many there are."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.message import Message

from condortui.ui.canvas import Canvas, Painted
from condortui.ui.lines import Line, Spans, lay_out
from condortui.ui.wiring import console_of

Row = TypeVar("Row")

_lay_out = lru_cache(2000)(lay_out)


class RowList(Canvas, Generic[Row], can_focus=True):
    class Opened(Message):
        pass

    def __init__(self, id: str, draw: Callable[[Row, int, bool], list[Line]], key: Callable[[Row], Hashable]) -> None:
        """`draw` gets a row, the width, and whether it is the row under the cursor."""
        super().__init__(id)
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.empty = ""
        self.on_move: Callable[[], None] = lambda: None
        self.can_rest_on: Callable[[Row], bool] = lambda _: True
        self._draw, self._key = draw, key
        self._top = 0
        self._row_at: list[int] = []
        self._titles = ("", "")

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    def show(self, rows: Sequence[Row], cursor: int | None = None) -> None:
        """Unless told otherwise the cursor stays on its row, and that row stays where it is on the screen."""
        if cursor is None:
            cursor = self._index_in(rows) if rows is not self.rows else self.cursor
            self._top += cursor - self.cursor
        self.rows, self.cursor = rows, max(0, min(cursor, len(rows) - 1))
        self.redraw()

    def titled(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = Content(title), Content(subtitle)

    def move_to(self, index: int, direction: int = 1) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        onward = range(index, len(self.rows) if direction > 0 else -1, direction) if self.rows else ()
        self.cursor = next((i for i in onward if self.can_rest_on(self.rows[i])), index)
        self.redraw()
        self.on_move()

    def find(self, test: Callable[[Row], bool], forward: bool) -> bool:
        onward = range(self.cursor + 1, len(self.rows)) if forward else range(self.cursor - 1, -1, -1)
        found = next((index for index in onward if test(self.rows[index])), None)
        if found is not None:
            self.move_to(found)
        return found is not None

    def centre(self) -> None:
        self._top = self.cursor - self.size.height // 3
        self.redraw()

    def lines_of(self, index: int, width: int) -> list[Spans]:
        wrap = console_of(self).wrap
        lines = self._draw(self.rows[index], width - 1, index == self.cursor)
        return [spans for line in lines for spans in _lay_out(line, width - 1, wrap)]

    def redraw(self) -> None:
        width, height = self.size
        if not self.rows or width < 3:
            self._row_at = []
            hint = Line(((self.empty, "muted"),), ((" ", ""),), height=height or 1)
            self.paint([(spans, False) for spans in lay_out(hint, max(width, 3), False)])
            return
        drawn: dict[int, list[Spans]] = {}

        def lines(index: int) -> list[Spans]:
            return drawn.get(index) or drawn.setdefault(index, self.lines_of(index, width))

        def highest_top(last: int) -> int:
            """The first row, when `last` is at the bottom."""
            room = height - len(lines(last))
            while last > 0 and (room := room - len(lines(last - 1))) >= 0:
                last -= 1
            return last

        self._top = max(min(self._top, self.cursor), highest_top(self.cursor))
        if len(self.rows) - self._top <= height:
            self._top = min(self._top, highest_top(len(self.rows) - 1))
        painted: list[Painted] = []
        self._row_at = []
        for index in range(self._top, min(len(self.rows), self._top + height)):
            if len(painted) >= height:
                break
            for count, spans in enumerate(lines(index)):
                here = index == self.cursor and not count
                mark = ("▶", "accent") if here and self.has_focus else ("›" if here else " ", "muted")
                painted.append(((mark, *spans), here and self.has_focus))
                self._row_at.append(index)
        self.paint(painted[:height])

    def do_down(self) -> None:
        self.move_to(self.cursor + 1)

    def do_up(self) -> None:
        self.move_to(self.cursor - 1, -1)

    def do_page_down(self) -> None:
        self._top += len(set(self._row_at))
        self.move_to(self.cursor + max(1, len(set(self._row_at))))

    def do_page_up(self) -> None:
        self._top -= len(set(self._row_at))
        self.move_to(self.cursor - max(1, len(set(self._row_at))), -1)

    def do_top(self) -> None:
        self.move_to(0, -1)

    def do_bottom(self) -> None:
        if console_of(self).state.at is not None:
            console_of(self).travel(None)
        else:
            self.move_to(len(self.rows) - 1)

    def on_click(self, click: events.Click) -> None:
        if (at := click.get_content_offset(self)) and at.y < len(self._row_at):
            if click.chain == 2:
                self.post_message(self.Opened())
            else:
                self.move_to(self._row_at[at.y])

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self._top += 3
        self.move_to(self.cursor + 3)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self._top -= 3
        self.move_to(self.cursor - 3, -1)

    def on_resize(self) -> None:
        self.redraw()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.redraw()

    def _index_in(self, rows: Sequence[Row]) -> int:
        if (current := self.current) is None:
            return 0
        key, wanted = self._key, self._key(current)
        nearby = range(max(0, self.cursor - 50), min(len(rows), self.cursor + 50))
        return next(
            (index for indices in (nearby, range(len(rows))) for index in indices if key(rows[index]) == wanted),
            self.cursor,
        )
