"""The filter language of the console and of `events --filter`. All terms must hold."""

import re
from collections.abc import Callable, Iterable
from fnmatch import translate
from typing import NamedTuple, Protocol

from condortui.model.condor.slot_name import without_startd
from condortui.model.finding import Scope
from condortui.model.intake import InputError
from condortui.model.logs.address import short_name
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import one_line
from condortui.views.jobs import JobName

FIELDS = ("host", "job", "batch", "slot", "user", "schedd", "daemon", "kind", "state", "severity", "scope")

_ABOUT_WHOM = ("host", "job", "batch", "slot", "user", "severity", "scope")  # These leave the choice of events alone.
_TERM = re.compile(
    r"""
    \s*
    (?P<no>!?)
    (?:(?P<field>[a-z]+):(?!//))?               # The scheme of a URL is not a field.
    (?:
        /(?P<regex>(?:\\.|[^/\\])+)/(?!\S)      # A path such as /var/log is not a regex.
      | "(?P<quoted>[^"]*)"
      | (?P<word>\S*)
    )
    """,
    re.VERBOSE,
)
_PLAIN_NAME = re.compile(r"[\w.@-]+")
_PLAIN_WORDS = re.compile(r"[\w.@: +-]+")
_MOST_SUGGESTIONS = 4
_LETTERS_COMPARED = 4  # A suggestion contains this many of the first letters of what was typed.

Test = Callable[[str], object]
_Choices = dict[str, list[str]]
"""For each field that has a fixed set of values, those values."""


class Filterable(Protocol):
    """Anything that can be filtered. `facet` gives its values for a field, or None if it has no such field."""

    @property
    def text(self) -> str: ...

    def facet(self, name: str) -> tuple[str | None, ...] | None: ...


class _Term(NamedTuple):
    field: str | None
    test: Test
    wanted: bool


class Filter:
    def __init__(self, expression: str = "", finding_kinds: Iterable[str] = ()) -> None:
        """`kind:` takes the kinds of events, and those of `finding_kinds` where problems are filtered too."""
        kinds = list(dict.fromkeys([*Kind, *finding_kinds]))
        choices: _Choices = {"severity": list(Severity), "scope": list(Scope), "kind": kinds}
        self.expression = expression.strip()
        terms = [_term(found, choices) for found in _TERM.finditer(self.expression) if found.group().strip()]
        self._terms = sorted(terms, key=lambda term: term.field is None)  # Fields are cheaper than text.

    def __bool__(self) -> bool:
        return bool(self._terms)

    @property
    def asks_for_lines(self) -> bool:
        """Whether it looks for what a line says or who wrote it, and not only for whom it is about."""
        return any(term.wanted and term.field not in _ABOUT_WHOM for term in self._terms)

    def admits(self, row: Filterable) -> bool:
        """A term about something that the row cannot have, such as a slot's severity, lets it through."""
        for field, test, wanted in self._terms:
            values = row.facet(field) if field else (row.text,)
            if values is not None and any(value and test(value) for value in values) != wanted:
                return False
        return True


def exactly(field: str, name: str) -> str:
    """The term for one name, whatever characters it has."""
    if _PLAIN_NAME.fullmatch(name):
        return f"{field}:{name}"
    if _PLAIN_WORDS.fullmatch(name):
        return f'{field}:"{name}"'
    pattern = re.escape(name).replace("/", "\\/")
    return f"{field}:/^{pattern}$/"


def _term(found: re.Match[str], choices: _Choices) -> _Term:
    field = found["field"]
    if field and field not in FIELDS:
        known = " ".join(f"{name}:" for name in FIELDS)
        raise InputError(f"no field '{field}:'; use {known} or quote it")
    return _Term(field, _test(found, choices), wanted=not found["no"])


def _test(found: re.Match[str], choices: _Choices) -> Test:
    if found["regex"]:
        return _regex_test(found["regex"])
    field, word = found["field"], found["word"] or ""
    text = found["quoted"] or word
    if not text:
        raise InputError(f"{field}: needs a value" if field else "! needs something to leave out")
    if word.startswith('"'):
        raise InputError('" is not closed')
    if word.startswith("/") and word.count("/") == 1:
        raise InputError("/ is not closed")
    if not field:
        return re.compile(re.escape(text), re.IGNORECASE).search
    tests = [_value_test(field, value, choices) for value in text.split(",") if value]
    return lambda value: any(test(value) for test in tests)


def _regex_test(pattern: str) -> Test:
    try:
        return re.compile(pattern, re.IGNORECASE).search
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"bad regex /{one_line(pattern)}/: {error}") from None


def _value_test(field: str, wanted: str, choices: _Choices) -> Test:
    match field:
        case "job":
            return JobName(wanted).matches
        case "host" | "schedd":
            return _host_test(wanted)
        case "slot":
            return _slot_test(wanted)
        case "user" | "daemon" | "batch":
            return _glob(wanted)
    starts_so = _glob(f"{wanted}*")
    if field in choices and not any(map(starts_so, choices[field])):
        raise InputError(_no_such_value(field, wanted, choices[field]))
    return starts_so


def _glob(pattern: str) -> Test:
    return re.compile(translate(pattern), re.IGNORECASE).match


def _host_test(wanted: str) -> Test:
    """The user may give a domain that the logs lack, or leave out one that they have."""
    fits = _glob(wanted)
    return lambda host: fits(host) or fits(short_name(host)) or ("." not in host and short_name(wanted) == host)


def _slot_test(wanted: str) -> Test:
    fits = _glob(wanted)

    def test(full_name: str) -> object:
        slot, _, host = full_name.rpartition("@")
        without_domain, _, _ = host.partition(".")
        return fits(full_name) or fits(slot) or fits(without_startd(slot)) or fits(f"{slot}@{without_domain}")

    return test


def _no_such_value(field: str, wanted: str, choices: list[str]) -> str:
    if len(choices) > _MOST_SUGGESTIONS:
        start = wanted.lower()[:_LETTERS_COMPARED]
        choices = [choice for choice in choices if start in choice][:_MOST_SUGGESTIONS]
    complaint = f"no {field} '{one_line(wanted)}'"
    return f"{complaint}; try {', '.join(choices)}" if choices else complaint
