"""Reads what `condor_q -af:Vt` and its kin print: a row for each ad, with its values in ClassAd syntax."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import isfinite

from condortui.model.answer import Reply, UnreadableReply
from condortui.model.words import brief

# In a string, only quotes are escaped. A tab, a line break or a backslash is printed as it is. So `\"` before a tab may
# end a string or lie inside one, and so may a mask that took the closing quote with it. The next bare quote settles it.
_ESCAPED_QUOTE = '\\"'
_VALUE = re.compile(
    r"""
    (?P<value>
        " (?:[^"]*\\")* [^"]* (?: " | \*\*\* | \#\.\.\. )  # The longest string that has no bare quote inside.
      | [^\t\n]*
    )
    (?P<after> [\t\n] | \Z )
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\.")
_UNESCAPED = {r"\\": "\\", r"\n": " ", r"\t": " ", r"\r": " "}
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

    def expression(self, attribute: str) -> str | None:
        """For a column made by `unparse`, which doubles backslashes. This is the syntax that `-long` prints."""
        return _expression(self._values.get(attribute, _UNDEFINED))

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
    for values in printed_rows(reply.output, len(reply.columns)):
        if len(values) == 1 and not values[0].strip():
            continue
        if len(values) != len(reply.columns):
            raise unexpected(" ".join(values))
        yield Row(dict(zip(reply.columns, values, strict=True)))


def printed_rows(output: str, column_count: int) -> Iterator[list[str]]:
    """The values of each row as they were printed. Joined by tabs, and the rows by line breaks, they are `output`.

    They come one row at a time. Splitting a big reply at once would copy it, and stop every other thread meanwhile.
    """
    start = 0
    while start <= len(output):
        end = output.find("\n", start)
        line = output[start:end] if end >= 0 else output[start:]
        values = line.split("\t")
        if len(values) != column_count or not _closes_its_strings(line):
            values = _values_from(output, start)
            line = "\t".join(values)
        yield values
        start += len(line) + 1


def unexpected(line: str) -> UnreadableReply:
    return UnreadableReply(f"printed something unexpected: {brief(line, 60)}")


def _closes_its_strings(line: str) -> bool:
    strings = f"\t{line}".count('\t"')
    bare_quotes = line.count('"') - line.count(_ESCAPED_QUOTE)
    return bare_quotes == 2 * strings


def _values_from(output: str, start: int) -> list[str]:
    """The slow way to split a row, for one whose strings may hold tabs or line breaks."""
    values = []
    for found in _VALUE.finditer(output, start):
        values.append(found["value"])
        if found["after"] != "\t":
            break
    return values


@lru_cache(_VALUES_KEPT)
def _text(raw: str) -> str | None:
    if not raw.startswith('"'):
        return None
    return raw[1:].removesuffix('"').replace(_ESCAPED_QUOTE, '"').replace("\t", " ").replace("\n", " ")


@lru_cache(_VALUES_KEPT)
def _expression(raw: str) -> str | None:
    text = _text(raw)
    return None if text is None else _ESCAPE.sub(lambda found: _UNESCAPED.get(found[0], found[0]), text)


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
