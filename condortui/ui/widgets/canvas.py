"""A widget that is a list of lines, and repaints only those that changed."""

from itertools import zip_longest
from typing import NamedTuple, Self

from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from condortui.ui.themes import Roles
from condortui.ui.widgets.lines import Spans, segments
from condortui.ui.wiring import console_of

_MOST_CACHED = 500


class Painted(NamedTuple):
    """One row of the screen."""

    spans: Spans = ()
    has_cursor: bool = False


class _Look(NamedTuple):
    """Everything but its text that decides how a row is drawn."""

    roles: Roles
    base: Style
    width: int


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.painted: list[Painted] = []
        self._look = _Look({}, Style(), width=0)
        self._strips: dict[Painted, Strip] = {}
        self._rendered: dict[Region, list[Strip]] = {}  # What Textual last got, until anything changes.

    def paint(self, lines: list[Painted]) -> None:
        changed = [y for y, (old, new) in enumerate(zip_longest(self.painted, lines)) if old != new]
        self.painted = lines
        if changed:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        self._rendered = {}
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Whenever any widget has changed, Textual asks all of them for their lines."""
        look = _Look(console_of(self).roles, self.rich_style, self.size.width)
        if look != self._look or len(self._strips) > _MOST_CACHED:
            self._look, self._strips, self._rendered = look, {}, {}
        if crop not in self._rendered:
            self._rendered = {crop: super().render_lines(crop)}
        return self._rendered[crop]

    def render_line(self, y: int) -> Strip:
        line = self.painted[y] if y < len(self.painted) else Painted()
        if line not in self._strips:
            self._strips[line] = self._strip_for(*line)
        return self._strips[line]

    def _strip_for(self, spans: Spans, has_cursor: bool) -> Strip:
        look = self._look
        base = look.base + look.roles["cursor"] if has_cursor else look.base
        return Strip(segments(spans, look.roles, base)).adjust_cell_length(look.width, base)
