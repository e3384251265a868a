"""Reads what `condor_q -af:Vt` and its kin print: a row for each ad, with its values in ClassAd syntax."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import isfinite
from typing import TypeVar

from condortui.model.answer import Reply, UnreadableReply
from condortui.model.words import brief

# In a string, only quotes are escaped. A tab, a line break or a backslash is printed as it is. So `\"` before a tab may
# end a string or lie inside one, and so may a mask that took the closing quote with it.
_ESCAPED_QUOTE = '\\"'
_BARE_QUOTE = re.compile(r'(?<!\\)"')
_UP_TO_A_BARE_QUOTE = re.compile(r'"(?:[^"]*\\")*[^"]*"?')
_MAY_END_A_STRING = re.compile(r'"(?=[\t\n]|\Z)|(?:\*\*\*|#\.\.\.)(?=[\t\n]|\Z)')
_UNQUOTED = re.compile(r'(?:[{\[][^\t\n]*|[^"\t\n]*)(?=[\t\n]|\Z)')  # Only a list or a nested ad has quotes inside.
_ESCAPE = re.compile(r"\\.")
_UNESCAPED = {r"\\": "\\", r"\n": " ", r"\t": " ", r"\r": " "}
_MOST_WAYS = 8  # Of splitting one row. It bounds the work on a string that is made to have very many.
_LARGEST = 1e15
_LATEST_INSTANT = 1e10
_UNDEFINED = "undefined"

# Neighbouring ads have most values in common. Each is read once, and all the ads then share one object.
_VALUES_KEPT = 4096

Ad = TypeVar("Ad")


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


class Table:
    """The ads of one reply. A row that cannot be read costs only itself, since a user can put anything in an ad."""

    def __init__(self, reply: Reply) -> None:
        self.unread: list[str] = []
        self.columns = reply.columns
        self._reply = reply

    def read(self, read_row: Callable[[Row], Ad]) -> Iterator[Ad]:
        """`read_row` may raise `Row.unexpected()`. A reply with no good row at all is no answer."""
        columns, has_a_good_row = self.columns, False
        for values in printed_rows(self._reply.output, len(columns)):
            if len(values) == 1 and not values[0].strip():
                continue
            try:
                if len(values) != len(columns):
                    raise UnreadableReply
                ad = read_row(Row(dict(zip(columns, values, strict=True))))
            except UnreadableReply:
                self.unread.append("\t".join(values))
            else:
                has_a_good_row = True
                yield ad
        if self.unread and not has_a_good_row:
            raise unexpected(self.unread[0].replace("\t", " "))


def rows(reply: Reply) -> Iterator[Row]:
    """The rows that have a value for each column."""
    return Table(reply).read(lambda row: row)


def printed_rows(output: str, column_count: int) -> Iterator[list[str]]:
    """The values of each row as they were printed. Joined by tabs, and the rows by line breaks, they are `output`.

    A line that starts no whole row comes by itself, split at its tabs.

    They come one row at a time. Splitting a big reply at once would copy it, and stop every other thread meanwhile.
    """
    start = 0
    while start <= len(output):
        end = output.find("\n", start)
        line = output[start:end] if end >= 0 else output[start:]
        values = line.split("\t")
        if len(values) != column_count or not _closes_its_strings(line):
            values = _values_from(output, start, column_count) or values
            line = "\t".join(values)
        yield values
        start += len(line) + 1


def unexpected(line: str) -> UnreadableReply:
    return UnreadableReply(f"printed something unexpected: {brief(line, 60)}")


def _closes_its_strings(line: str) -> bool:
    strings = f"\t{line}".count('\t"')
    bare_quotes = line.count('"') - line.count(_ESCAPED_QUOTE)
    return bare_quotes == 2 * strings


def _values_from(output: str, start: int, column_count: int) -> list[str] | None:
    """The slow way to split a row, for one whose strings may hold tabs or line breaks.

    Where a string could end in several places, the right one leaves just enough values for the other columns.
    """
    ways: dict[int, list[str]] = {start: []}  # By where the next value starts.
    for column in range(column_count):
        is_last = column == column_count - 1
        further: dict[int, list[str]] = {}
        for at, values in ways.items():
            for end in _ends_of_value(output, at):
                if (output[end : end + 1] != "\t") == is_last and len(further) < _MOST_WAYS:
                    further.setdefault(end + 1, [*values, output[at:end]])
        ways = further
    if len(ways) > 1:
        ways = {at: values for at, values in ways.items() if not _is_inside_a_string(output, at)} or ways
    return next(iter(ways.values()), None)


def _is_inside_a_string(output: str, at: int) -> bool:
    """Bare quotes open and close strings by turns. One that has a separator on only one side shows which it does."""
    for count, quote in enumerate(_BARE_QUOTE.finditer(output, at)):
        may_open, may_close = output[quote.start() - 1] in "\t\n", output[quote.end() : quote.end() + 1] in "\t\n"
        if may_open != may_close:
            return may_close == (count % 2 == 0)
    return False


def _ends_of_value(output: str, start: int) -> list[int]:
    """The last comes first."""
    if string := _UP_TO_A_BARE_QUOTE.match(output, start):
        ends = _MAY_END_A_STRING.finditer(output, start + 1, string.end() + 1)
        return [end.end() for end in ends if end.end() <= string.end()][::-1]
    return [unquoted.end()] if (unquoted := _UNQUOTED.match(output, start)) else []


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
