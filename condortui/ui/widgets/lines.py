"""Lines of styled text. Nothing here parses markup, so log text is only ever text."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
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
_CLOSING = ".,;:!?) "
_WORD = re.compile(r"\S+ *| +")


class TextSpan(NamedTuple):
    """Text, and its role in the theme."""

    text: str
    role: str = ""


Spans = tuple[TextSpan, ...]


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
    return (TextSpan(text, role),)


def prose(text: str, role: str = "") -> Spans:
    """The commands of an `Advice` stand out. Any other string is plain text, whatever it contains."""
    return tuple(
        TextSpan(part.line, COMMAND) if isinstance(part, Command) else TextSpan(part, role) for part in parts_of(text)
    )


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
    body = tuple(TextSpan(_on_one_line(text), role) for text, role in line.body)
    first, *others = _wrapped(body, room, _MOST_WRAPPED_ROWS if wrap else line.height)
    padding = TextSpan(" " * (room - width_of(first)))
    margin = TextSpan(" " * indent)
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
    row: list[TextSpan] = []
    rows_left, used = most_rows - 1, 0
    for piece in _pieces(spans, room):
        if rows_left and used and used + _inked_width(piece) > room:
            yield _trimmed(row)
            rows_left -= 1
            row, used = [], 0
        row += piece
        used += width_of(piece)
    yield _clipped(_trimmed(row), room)


def _pieces(spans: Spans, room: int) -> Iterator[Spans]:
    """The pieces between which a row may break. None is wider than the room.

    A change of style is no place to break: the full stop after a command stays with it.
    """
    words = (word for span in spans for word in ([span] if span.role == COMMAND else _words(span)))
    for piece in _touching(words):
        if _inked_width(piece) <= room:
            yield piece
            continue
        for smaller in _touching(word for span in piece for word in _words(span)):
            yield from [smaller] if _inked_width(smaller) <= room else _chopped(smaller, room)


def _words(span: TextSpan) -> list[TextSpan]:
    return [TextSpan(word, span.role) for word in _WORD.findall(span.text)]


def _touching(words: Iterable[TextSpan]) -> Iterator[Spans]:
    """Joins the words that have no space between them."""
    piece: list[TextSpan] = []
    for word in words:
        piece.append(word)
        if word.text.endswith(" "):
            yield tuple(piece)
            piece = []
    if piece:
        yield tuple(piece)


def _chopped(piece: Spans, room: int) -> Iterator[Spans]:
    """A word that is wider than the room. Its last letter stays with the punctuation that follows."""
    letters = [TextSpan(letter, role) for text, role in piece for letter in text]
    ending = len("".join(text for text, _ in piece).rstrip(_CLOSING)) - 1
    if ending < 0 or _inked_width(tuple(letters[ending:])) > room:
        ending = len(letters)
    for role, alike in groupby(letters[:ending], lambda letter: letter.role):
        yield from (styled(part, role) for part in chop_cells("".join(text for text, _ in alike), room))
    yield tuple(letters[ending:])


def _inked_width(piece: Spans) -> int:
    """Spaces at the end of a row take no room."""
    return cell_len("".join(text for text, _ in piece).rstrip())


def _trimmed(words: list[TextSpan]) -> Spans:
    kept = list(words)
    while kept and not kept[-1].text.strip():
        kept.pop()
    return (*kept[:-1], *(TextSpan(text.rstrip(), role) for text, role in kept[-1:]))


def _clipped(spans: Spans, room: int) -> Spans:
    if width_of(spans) <= room:
        return spans
    kept: list[TextSpan] = []
    for span in spans:
        if cell_len(span.text) >= room:
            kept.append(TextSpan(set_cell_size(span.text, room - 1) + "…", span.role))
            break
        kept.append(span)
        room -= cell_len(span.text)
    return tuple(kept)
