"""A widget that is a list of lines, and repaints only those that changed."""

from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from condortui.ui.lines import Spans, segments
from condortui.ui.themes import Roles
from condortui.ui.wiring import console_of

Painted = tuple[Spans, bool]
"""A line, and whether the cursor is on it."""


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.painted: list[Painted] = []
        self._look: tuple[Roles, Style, int] = {}, Style(), 0
        self._strips: dict[Painted, Strip] = {}

    def paint(self, lines: list[Painted]) -> None:
        before, self.painted = self.painted, lines
        changed = [y for y in range(max(len(before), len(lines))) if before[y : y + 1] != lines[y : y + 1]]
        if changed:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        look = console_of(self).roles, self.rich_style, self.size.width
        if look != self._look or len(self._strips) > 500:
            self._look, self._strips = look, {}
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self.painted[y] if y < len(self.painted) else ((), False)
        if line not in self._strips:
            (spans, selected), (roles, base, width) = line, self._look
            base = base + roles["cursor"] if selected else base
            self._strips[line] = Strip(segments(spans, roles, base)).adjust_cell_length(width, base)
        return self._strips[line]
