"""Reads what `condor_q -af:Vt` and its kin print: a line for each ad, with its values in ClassAd syntax."""

import re
from collections.abc import Iterator
from math import isfinite

from condortui.model.answer import Reply, UnreadableReply
from condortui.model.words import brief

_ESCAPE = re.compile(r"\\(.)")
_SPACES = {"n": " ", "t": " ", "r": " "}
_LARGEST = 1e15
_LATEST_INSTANT = 1e10


class Row:
    """One ad. A value that is undefined, or of the wrong type, reads as None."""

    __slots__ = ("_columns", "_values")

    def __init__(self, columns: dict[str, int], values: list[str]) -> None:
        self._columns, self._values = columns, values

    def text(self, attribute: str) -> str | None:
        value = self._raw(attribute)
        if not value.startswith('"'):
            return None
        value = value[1:].removesuffix('"')  # Masking a secret at the end can take the closing quote with it.
        return _ESCAPE.sub(lambda found: _SPACES.get(found[1], found[1]), value) if "\\" in value else value

    def real(self, attribute: str) -> float | None:
        value = self._raw(attribute)
        if value == "undefined":
            return None
        try:
            number = float(value)
        except ValueError:
            return None
        return number if isfinite(number) and abs(number) < _LARGEST else None

    def integer(self, attribute: str) -> int | None:
        number = self.real(attribute)
        return None if number is None else int(number)

    def instant(self, attribute: str) -> float | None:
        number = self.real(attribute)
        return number if number and 0 < number < _LATEST_INSTANT else None

    def code(self, attribute: str) -> str | None:
        number = self.integer(attribute)
        return None if number is None else str(number)

    def is_true(self, attribute: str) -> bool:
        return self._raw(attribute) == "true"

    def value(self, attribute: str) -> str | float | bool | None:
        """Of whatever type it has."""
        raw = self._raw(attribute)
        if raw in ("true", "false"):
            return raw == "true"
        return self.text(attribute) if raw.startswith('"') else self.real(attribute)

    def unexpected(self) -> UnreadableReply:
        return unexpected(" ".join(self._values))

    def _raw(self, attribute: str) -> str:
        """A bundle from an older release lacks the attributes that were added since."""
        index = self._columns.get(attribute)
        return "undefined" if index is None else self._values[index]


def rows(reply: Reply) -> Iterator[Row]:
    columns = {name: index for index, name in enumerate(reply.columns)}
    for line in reply.output.split("\n"):
        if not line.strip():
            continue
        values = line.split("\t")
        if len(values) != len(reply.columns):
            raise unexpected(line)
        yield Row(columns, values)


def unexpected(line: str) -> UnreadableReply:
    return UnreadableReply(f"printed something unexpected: {brief(line, 60)}")
