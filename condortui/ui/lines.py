"""Lines of styled text. Nothing here parses markup, so log text is only ever text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from condortui.ui.themes import Roles

Span = tuple[str, str]
"""Text, and its role in the theme."""

Spans = tuple[Span, ...]

_LONGEST = 6000


class Line(NamedTuple):
    """`body` takes the room that `lead` and `tail` leave, and wraps under itself."""

    body: Spans = ()
    lead: Spans = ()
    tail: Spans = ()
    height: int = 1  # It may wrap to this many lines even when wrapping is off.

    @property
    def text(self) -> str:
        return "".join(text for text, _ in (*self.lead, *self.body, *self.tail)).strip()


def fit(text: str, width: int) -> str:
    """Padded or cut to exactly this many cells."""
    return set_cell_size(text, width) if cell_len(text) <= width or width < 1 else set_cell_size(text, width - 1) + "…"


def prose(text: str, role: str = "") -> Spans:
    """Commands, which findings put in backticks, stand out."""
    return tuple((part, "command" if index % 2 else role) for index, part in enumerate(text.split("`")))


def width_of(spans: Spans) -> int:
    return sum(cell_len(text) for text, _ in spans)


def lay_out(line: Line, width: int, wrap: bool) -> list[Spans]:
    indent = width_of(line.lead)
    tail = line.tail if width - indent - width_of(line.tail) >= 3 else ()
    room = max(1, width - indent - width_of(tail))
    body = tuple((text[:_LONGEST].replace("\t", "  ").replace("\n", " "), role) for text, role in line.body)
    rows = list(_wrapped(body, room, 60 if wrap else line.height))
    first = (*line.lead, *rows[0], (" " * (room - width_of(rows[0])), ""), *tail)
    return [first, *(((" " * indent, ""), *row) for row in rows[1:])]


def segments(spans: Spans, roles: Roles, base: Style) -> list[Segment]:
    return [Segment(text, base + roles.get(role)) for text, role in spans if text]


def _wrapped(spans: Spans, room: int, most: int) -> Iterator[Spans]:
    if most == 1 or width_of(spans) <= room:
        yield _clipped(spans, room)
        return
    words = [
        (piece, role)
        for text, role in spans
        for word in re.findall(r"\S+ *| +", text)
        for piece in (chop_cells(word, room) if len(word) * 2 > room else [word])
    ]
    start = used = 0
    for index, (word, _) in enumerate(words):
        if used and used + cell_len(word.rstrip()) > room:
            if (most := most - 1) == 0:
                break
            yield _trimmed(words[start:index])
            start, used = index, 0
        used += cell_len(word)
    yield _clipped(tuple(words[start:]), room)


def _trimmed(words: list[Span]) -> Spans:
    return (*words[:-1], (words[-1][0].rstrip(), words[-1][1]))


def _clipped(spans: Spans, room: int) -> Spans:
    if width_of(spans) <= room:
        return spans
    kept: list[Span] = []
    for text, role in spans:
        if cell_len(text) >= room:
            return (*kept, (set_cell_size(text, room - 1) + "…", role))
        kept.append((text, role))
        room -= cell_len(text)
    return tuple(kept)
