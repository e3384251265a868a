"""The filter language of the console and of `events --filter`. All terms must hold."""

import re
from collections.abc import Callable
from fnmatch import translate
from typing import NamedTuple, Protocol

from condortui.model.address import short_name
from condortui.model.intake import InputError
from condortui.model.kinds import Kind, Severity
from condortui.model.words import one_line
from condortui.views.jobs import JobName

FIELDS = ("host", "job", "slot", "user", "daemon", "kind", "state", "severity")

_TERM = re.compile(
    r'\s*(?P<no>!?)(?:(?P<field>[a-z]+):(?!//))?(?:/(?P<regex>(?:\\.|[^/\\])+)/(?!\S)|"(?P<quoted>[^"]*)"|(?P<word>\S*))'
)
_CHOICES: dict[str, list[str]] = {"severity": list(Severity), "kind": list(Kind)}

Test = Callable[[str], object]


class Row(Protocol):
    @property
    def text(self) -> str: ...

    def facet(self, name: str) -> tuple[str | None, ...] | None: ...


class _Term(NamedTuple):
    field: str | None
    test: Test
    wanted: bool


class Filter:
    def __init__(self, expression: str = "") -> None:
        self.expression = expression.strip()
        terms = [_term(found) for found in _TERM.finditer(self.expression) if found[0].strip()]
        self._terms = sorted(terms, key=lambda term: term.field is None)  # Fields are cheaper than text.

    def __bool__(self) -> bool:
        return bool(self._terms)

    def admits(self, row: Row) -> bool:
        """A term about something that the row cannot have, such as a slot's severity, lets it through."""
        for field, test, wanted in self._terms:
            values = row.facet(field) if field else (row.text,)
            if values is not None and any(value and test(value) for value in values) != wanted:
                return False
        return True


def _term(found: re.Match[str]) -> _Term:
    field, wanted = found["field"], not found["no"]
    text = found["quoted"] or found["word"] or ""
    if field and field not in FIELDS:
        raise InputError(f"no field '{field}:'; use {' '.join(f'{name}:' for name in FIELDS)} or quote it")
    if found["regex"]:
        try:
            return _Term(field, re.compile(found["regex"], re.IGNORECASE).search, wanted)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"bad regex /{one_line(found['regex'])}/: {error}") from None
    if not text:
        raise InputError(f"{field}: needs a value" if field else "! needs something to leave out")
    if found["word"] and (text[0] == '"' or (text[0] == "/" and text.count("/") == 1)):
        raise InputError(f"{text[0]} is not closed")
    if not field:
        return _Term(None, re.compile(re.escape(text), re.IGNORECASE).search, wanted)
    tests = [_value_test(field, value) for value in text.split(",") if value]
    return _Term(field, lambda value: any(test(value) for test in tests), wanted)


def _value_test(field: str, wanted: str) -> Test:
    if field == "job":
        return JobName(wanted).matches
    whole = re.compile(translate(wanted), re.IGNORECASE).match
    if field == "host":
        return lambda host: whole(host) or whole(short_name(host)) or ("." not in host and short_name(wanted) == host)
    if field == "slot":
        return lambda slot: whole(slot) or whole(slot.partition("@")[0]) or whole(slot.partition(".")[0])
    if field in ("user", "daemon"):
        return whole
    start = re.compile(translate(f"{wanted}*"), re.IGNORECASE).match
    if field in _CHOICES and not any(map(start, _CHOICES[field])):
        near = [choice for choice in _CHOICES[field] if field == "severity" or wanted.lower()[:4] in choice][:4]
        raise InputError(f"no {field} '{one_line(wanted)}'" + (f"; try {', '.join(near)}" if near else ""))
    return start
