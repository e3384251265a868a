"""Lines of styled text. Nothing here parses markup, so log text is only ever text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from condortui.model.advice import Command, parts_of
from condortui.ui.themes import Roles

COMMAND = "command"
"""The role of a command. Wrapping keeps one on a single row wherever it fits."""

_LONGEST_SPAN = 6000
_MOST_WRAPPED_ROWS = 60
_NARROWEST_BODY = 3  # The tail is dropped if it would leave the body less room than this.
_WORD = re.compile(r"\S+ *| +")


class Span(NamedTuple):
    """Text, and its role in the theme."""

    text: str
    role: str = ""


Spans = tuple[Span, ...]


class Line(NamedTuple):
    """`body` takes the room that `lead` and `tail` leave, and wraps under itself."""

    body: Spans = ()
    lead: Spans = ()
    tail: Spans = ()
    height: int = 1  # It may wrap to this many rows even when wrapping is off.

    @property
    def text(self) -> str:
        return "".join(text for text, _ in (*self.lead, *self.body, *self.tail)).strip()


def styled(text: str, role: str = "") -> Spans:
    """Text in one role."""
    return (Span(text, role),)


def prose(text: str, role: str = "") -> Spans:
    """The commands of an `Advice` stand out. Any other string is plain text, whatever it contains."""
    return tuple(Span(part.line, COMMAND) if isinstance(part, Command) else Span(part, role) for part in parts_of(text))


def fit(text: str, width: int) -> str:
    """Padded or cut to exactly this many cells."""
    if cell_len(text) <= width or width < 1:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"


def width_of(spans: Spans) -> int:
    return sum(cell_len(text) for text, _ in spans)


def lay_out(line: Line, width: int, wrap: bool) -> list[Spans]:
    """The rows that a line takes on the screen."""
    indent = width_of(line.lead)
    tail = line.tail if width - indent - width_of(line.tail) >= _NARROWEST_BODY else ()
    room = max(1, width - indent - width_of(tail))
    body = tuple(Span(_on_one_line(text), role) for text, role in line.body)
    first, *others = _wrapped(body, room, _MOST_WRAPPED_ROWS if wrap else line.height)
    padding = Span(" " * (room - width_of(first)))
    margin = Span(" " * indent)
    return [(*line.lead, *first, padding, *tail), *((margin, *row) for row in others)]


def one_row(line: Line, width: int) -> Spans:
    """The line, cut to a single row."""
    first, *_ = lay_out(line, width, wrap=False)
    return first


def segments(spans: Spans, roles: Roles, base: Style) -> list[Segment]:
    return [Segment(text, base + roles.get(role)) for text, role in spans if text]


def _on_one_line(text: str) -> str:
    return text[:_LONGEST_SPAN].replace("\t", "  ").replace("\n", " ")


def _wrapped(spans: Spans, room: int, most_rows: int) -> Iterator[Spans]:
    """What does not fit in the last row is cut."""
    if most_rows == 1 or width_of(spans) <= room:
        yield _clipped(spans, room)
        return
    words = [word for span in spans for word in _words(span, room)]
    rows_left = most_rows - 1
    start = used = 0
    for index, word in enumerate(words):
        if used and used + cell_len(word.text.rstrip()) > room:
            if not rows_left:
                break
            yield _trimmed(words[start:index])
            rows_left -= 1
            start, used = index, 0
        used += cell_len(word.text)
    yield _clipped(tuple(words[start:]), room)


def _words(span: Span, room: int) -> Iterator[Span]:
    """The pieces between which a row may break. None is wider than the room."""
    if span.role == COMMAND and cell_len(span.text) <= room:
        yield span
        return
    for word in _WORD.findall(span.text):
        if cell_len(word) <= room:
            yield Span(word, span.role)
        else:
            yield from (Span(piece, span.role) for piece in chop_cells(word, room))


def _trimmed(words: list[Span]) -> Spans:
    *others, last = words
    return (*others, Span(last.text.rstrip(), last.role))


def _clipped(spans: Spans, room: int) -> Spans:
    if width_of(spans) <= room:
        return spans
    kept: list[Span] = []
    for span in spans:
        if cell_len(span.text) >= room:
            kept.append(Span(set_cell_size(span.text, room - 1) + "…", span.role))
            break
        kept.append(span)
        room -= cell_len(span.text)
    return tuple(kept)
