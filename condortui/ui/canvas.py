"""A widget that is a list of lines, and repaints only those that changed."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from condortui.ui.lines import Spans, segments
from condortui.ui.wiring import console_of

Painted = tuple[Spans, bool]
"""A line, and whether the cursor is on it."""


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.painted: list[Painted] = []

    def paint(self, lines: list[Painted]) -> None:
        before, self.painted = self.painted, lines
        changed = [y for y in range(max(len(before), len(lines))) if before[y : y + 1] != lines[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        roles, base, width = console_of(self).roles, self.rich_style, self.size.width
        if y >= len(self.painted):
            return Strip.blank(width, base)
        spans, selected = self.painted[y]
        base = base + roles["cursor"] if selected else base
        return Strip(segments(spans, roles, base)).adjust_cell_length(width, base)
