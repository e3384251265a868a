"""The one list widget. It draws only the rows in view, so its cost does not depend on how many there are."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import indexOf
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message

from condortui.ui.widgets.canvas import Canvas, Painted
from condortui.ui.widgets.lines import Line, Spans, TextSpan, lay_out, one_row, styled
from condortui.ui.wiring import console_of

Row = TypeVar("Row")

WORKING = "working…"
"""The subtitle of a list whose rows are not yet those that the user asked for."""

_MARK_WIDTH = 1  # The column in which the cursor is drawn.
_NARROWEST = 3
_WHEEL_ROWS = 3
_DOUBLE_CLICK = 2
_NEARBY = 50  # When the rows change, the cursor's row is first looked for within this distance.

_lay_out = lru_cache(2000)(lay_out)


class RowList(Canvas, Generic[Row], can_focus=True):
    class Opened(Message):
        """The user double-clicked a row."""

    def __init__(self, id: str, draw: Callable[[Row, int, bool], list[Line]], key: Callable[[Row], Hashable]) -> None:
        """`draw` gets a row, the width, and whether it is the row under the cursor."""
        super().__init__(id)
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.empty = ""  # What to say when there are no rows.
        self.headings: Line | None = None  # Names of columns. They stay above the rows, and in line with them.
        self.on_move: Callable[[], None] = lambda: None
        self.can_rest_on: Callable[[Row], bool] = lambda _: True
        self._draw, self._key = draw, key
        self._top = 0  # The index of the first row in view.
        self._row_at: list[int] = []  # For each line of the screen below the headings, the index of its row.
        self._titles = ("", "")

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    @property
    def row_width(self) -> int:
        return self.size.width - _MARK_WIDTH

    @property
    def row_height(self) -> int:
        """How many lines of the screen are left for rows."""
        return self.size.height - len(self._heading_lines())

    def show(self, rows: Sequence[Row], cursor: int | None = None) -> None:
        """Unless told otherwise the cursor stays on its row, and that row stays where it is on the screen."""
        if cursor is None:
            cursor = self.index_in(rows) if rows is not self.rows else self.cursor
            self._top += cursor - self.cursor
        self.rows = rows
        self.cursor = self._clamped(cursor)
        self.redraw()

    def titled(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            # Textual's own setters would have every line of the pane drawn again.
            self._border_title, self._border_subtitle = _label(title), _label(subtitle)
            width, height = self.outer_size
            borders = (Region(0, y, width, 1) for y in (0, height - 1))
            self.refresh(*(border.translate(-self.content_offset) for border in borders))

    def move_to(self, index: int, direction: int = 1) -> None:
        """If the cursor cannot rest on that row, it goes on in the given direction to one where it can."""
        index = self._clamped(index)
        onward = self._indices_from(index, forward=direction > 0)
        self.cursor = next((other for other in onward if self.can_rest_on(self.rows[other])), index)
        self.redraw()
        self.on_move()

    def find(self, test: Callable[[Row], bool], forward: bool) -> bool:
        for index in self._indices_from(self.cursor, forward):
            if index != self.cursor and test(self.rows[index]):
                self.move_to(index)
                return True
        return False

    def centre(self) -> None:
        """Puts the cursor's row a third of the way down."""
        self._top = self.cursor - self.row_height // 3
        self.redraw()

    def index_in(self, rows: Sequence[Row]) -> int:
        """Where the row under the cursor is among new rows. If it has gone, the cursor stays where it was."""
        if self.current is None:
            return 0
        wanted = self._key(self.current)
        nearby = range(max(0, self.cursor - _NEARBY), min(len(rows), self.cursor + _NEARBY))
        for index in nearby:
            if self._key(rows[index]) == wanted:
                return index
        try:
            return indexOf(map(self._key, rows), wanted)
        except ValueError:
            return self.cursor

    def lines_of(self, index: int, width: int) -> list[Spans]:
        wrap = console_of(self).wrap
        lines = self._draw(self.rows[index], width - _MARK_WIDTH, index == self.cursor)
        return [spans for line in lines for spans in _lay_out(line, width - _MARK_WIDTH, wrap)]

    def fitting(self, rows: Iterable[Row]) -> Iterator[Row]:
        """As many of the first rows as would be in view together."""
        width, wrap, room = self.row_width, console_of(self).wrap, self.row_height
        for row in rows:
            room -= sum(len(_lay_out(line, width, wrap)) for line in self._draw(row, width, False))
            if room < 0:
                return
            yield row

    def redraw(self) -> None:
        width, height = self.size.width, self.row_height
        self._row_at = []
        if not self.rows or width < _NARROWEST:
            hint = Line(styled(self.empty, "muted"), lead=styled(" "), height=max(1, height))
            self.paint([Painted(spans) for spans in lay_out(hint, max(width, _NARROWEST), wrap=False)])
            return
        drawn: dict[int, list[Spans]] = {}

        def lines(index: int) -> list[Spans]:
            if index not in drawn:
                drawn[index] = self.lines_of(index, width)
            return drawn[index]

        self._keep_cursor_in_view(height, lines)
        painted: list[Painted] = []
        for index in range(self._top, len(self.rows)):
            if len(painted) >= height:
                break
            for number, spans in enumerate(lines(index)):
                painted.append(self._marked(spans, has_cursor=index == self.cursor and number == 0))
                self._row_at.append(index)
        self.paint([*self._heading_lines(), *painted[:height]])

    def do_down(self) -> None:
        self.move_to(self.cursor + 1)

    def do_up(self) -> None:
        self.move_to(self.cursor - 1, direction=-1)

    def do_page_down(self) -> None:
        self._scroll_by(self._rows_in_view())

    def do_page_up(self) -> None:
        self._scroll_by(-self._rows_in_view())

    def do_top(self) -> None:
        self.move_to(0, direction=-1)

    def do_bottom(self) -> None:
        if console_of(self).state.at is not None:
            console_of(self).travel(None)
        else:
            self.move_to(len(self.rows) - 1)

    def on_click(self, click: events.Click) -> None:
        at = click.get_content_offset(self)
        if at is None:
            return
        line = at.y - len(self._heading_lines())
        if 0 <= line < len(self._row_at):
            if click.chain == _DOUBLE_CLICK:
                self.post_message(self.Opened())
            else:
                self.move_to(self._row_at[line])

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self._scroll_by(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self._scroll_by(-_WHEEL_ROWS)

    def on_resize(self) -> None:
        self.redraw()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.redraw()

    def _heading_lines(self) -> list[Painted]:
        if self.headings is None or not self.rows:
            return []
        return [self._marked(one_row(self.headings, self.row_width), has_cursor=False)]

    def _marked(self, spans: Spans, has_cursor: bool) -> Painted:
        if has_cursor and self.has_focus:
            return Painted((TextSpan("▶", "accent"), *spans), has_cursor=True)
        return Painted((TextSpan("›" if has_cursor else " ", "muted"), *spans))

    def _keep_cursor_in_view(self, height: int, lines: Callable[[int], list[Spans]]) -> None:
        """Scrolls as little as it can, and leaves no empty space below the last row."""

        def top_when_at_bottom(index: int) -> int:
            top, used = index, len(lines(index))
            while top > 0:
                used += len(lines(top - 1))
                if used > height:
                    break
                top -= 1
            return top

        self._top = min(self._top, self.cursor)
        self._top = max(self._top, top_when_at_bottom(self.cursor))
        if len(self.rows) - self._top <= height:
            self._top = min(self._top, top_when_at_bottom(len(self.rows) - 1))

    def _rows_in_view(self) -> int:
        return max(1, len(set(self._row_at)))

    def _scroll_by(self, rows: int) -> None:
        self._top += rows
        self.move_to(self.cursor + rows, direction=1 if rows > 0 else -1)

    def _clamped(self, index: int) -> int:
        return max(0, min(index, len(self.rows) - 1))

    def _indices_from(self, index: int, forward: bool) -> range:
        if not self.rows:
            return range(0)
        return range(index, len(self.rows)) if forward else range(index, -1, -1)


def _label(text: str) -> Content:
    """For a border, which has one line."""
    first_line, _, _ = text.partition("\n")
    return Content(first_line.expandtabs(4))
