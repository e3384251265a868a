"""Reads what `condor_q -af:Vt` and its kin print: a line for each ad, with its values in ClassAd syntax."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import isfinite

from condortui.model.answer import Reply, UnreadableReply
from condortui.model.words import brief

_ESCAPE = re.compile(r"\\(.)")
_SPACES = {"n": " ", "t": " ", "r": " "}
_LARGEST = 1e15
_LATEST_INSTANT = 1e10
_UNDEFINED = "undefined"

# Neighbouring ads have most values in common. Each is read once, and all the ads then share one object.
_VALUES_KEPT = 4096


class Row:
    """One ad. A value that is undefined, or of the wrong type, reads as None.

    So does an attribute that was not asked for: a bundle from an older release lacks those that were added since.
    """

    __slots__ = ("_values",)

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def text(self, attribute: str) -> str | None:
        return _text(self._values.get(attribute, _UNDEFINED))

    def real(self, attribute: str) -> float | None:
        return _real(self._values.get(attribute, _UNDEFINED))

    def integer(self, attribute: str) -> int | None:
        return _integer(self._values.get(attribute, _UNDEFINED))

    def instant(self, attribute: str) -> float | None:
        return _instant(self._values.get(attribute, _UNDEFINED))

    def code(self, attribute: str) -> str | None:
        number = self.integer(attribute)
        return None if number is None else str(number)

    def is_true(self, attribute: str) -> bool:
        return self._values.get(attribute) == "true"

    def value(self, attribute: str) -> str | float | bool | None:
        """Of whatever type it has."""
        raw = self._values.get(attribute, _UNDEFINED)
        if raw in ("true", "false"):
            return raw == "true"
        return _text(raw) if raw.startswith('"') else _real(raw)

    def unexpected(self) -> UnreadableReply:
        return unexpected(" ".join(self._values.values()))


def rows(reply: Reply) -> Iterator[Row]:
    lines = _lines(reply.output)
    for line in lines:
        if not line.strip():
            continue
        values = line.split("\t")
        if len(values) != len(reply.columns) or line.count('"') % 2:
            values = _with_whole_strings(values, lines)
        if len(values) != len(reply.columns):
            raise unexpected(line)
        yield Row(dict(zip(reply.columns, values, strict=True)))


def unexpected(line: str) -> UnreadableReply:
    return UnreadableReply(f"printed something unexpected: {brief(line, 60)}")


def _with_whole_strings(pieces: list[str], lines: Iterator[str]) -> list[str]:
    """A tab or a line break inside a string is printed as it is, so one value may lie in pieces on several lines."""
    values: list[str] = []
    string: list[str] = []
    while True:
        for piece in pieces:
            if string:
                string.append(piece)
                if _ends_a_string(piece):
                    values.append(" ".join(string))
                    string = []
            elif _is_open(piece):
                string = [piece]
            else:
                values.append(piece)
        if not string or (line := next(lines, None)) is None:
            return values
        pieces = line.split("\t")


def _is_open(piece: str) -> bool:
    return piece.startswith('"') and not _ends_a_string(piece[1:])


def _ends_a_string(piece: str) -> bool:
    """Masking a secret at the end can take the closing quote with it."""
    return piece.endswith(('"', "***", "#..."))


def _lines(text: str) -> Iterator[str]:
    """One at a time. Splitting a big reply at once would copy it, and stop every other thread meanwhile."""
    start = 0
    while (end := text.find("\n", start)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


@lru_cache(_VALUES_KEPT)
def _text(raw: str) -> str | None:
    if not raw.startswith('"'):
        return None
    text = raw[1:].removesuffix('"')
    return _ESCAPE.sub(lambda found: _SPACES.get(found[1], found[1]), text) if "\\" in text else text


@lru_cache(_VALUES_KEPT)
def _real(raw: str) -> float | None:
    try:
        number = float(raw)
    except ValueError:
        return None
    return number if isfinite(number) and abs(number) < _LARGEST else None


@lru_cache(_VALUES_KEPT)
def _integer(raw: str) -> int | None:
    number = _real(raw)
    return None if number is None else int(number)


@lru_cache(_VALUES_KEPT)
def _instant(raw: str) -> float | None:
    number = _real(raw)
    return number if number and 0 < number < _LATEST_INSTANT else None
