"""Masks a value that follows a secret's name: `NAME=value`, `Name = "value"`, `--name value` and `"name": "value"`.

Each spelling is found by its punctuation, which a search reaches quickly. Only then are the name and the value read.
A value ends with its line or at a tab, so a row of an answer keeps its columns.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from condortui.sources.secrets.secret_names import ENDINGS, LONGEST_NAME, is_secret, secret_named

MASK = "***"


class _Value(NamedTuple):
    start: int
    end: int
    is_secret: bool


def _colon_after_a_secret_name() -> str:
    """Logs are full of colons. A quick look at two letters rules out most, and the whole ending the rest."""
    second_last, last = ("".join(ending[place] + ending[place].upper() for ending in ENDINGS) for place in (-2, -1))
    endings = "|".join(f"(?<={ending}:)" for ending in ENDINGS)
    return f"(?<=[{second_last}][{last}]:)(?i:{endings})"


# Every name before an `=` is read, because the telling word can be anywhere in it, as in `password_prod`.
_EQUALS = re.compile("=")
_COLON = re.compile(rf""":(?<![\d)]:)(?:(?<=["' ]:)|{_colon_after_a_secret_name()})""")
_OPTION = re.compile(rf"""-(?<![\w-]-)-?(?P<name>[A-Za-z][\w.-]{{0,{LONGEST_NAME}}}+)(?:\\?["'],[ ]?|[ ]+)""")

# This is matched against the text before the punctuation, reversed.
_NAME_BACKWARDS = re.compile(r"""(?P<gap>!?[ ]*)(?P<quote>["']\\*)?(?P<name>[\w.-]+)(?P<before>.{0,3})""")
_REST_OF_OPERATOR = re.compile(r"(?P<comparison>[?!]?=)?>?[ ]*")
_SPACES = re.compile(r"[ ]*")
_SCHEME = re.compile(r"[ ]*(?:(?:Basic|Bearer|Digest|Negotiate|Token)[ ]+)?", re.IGNORECASE)
_HEADER = re.compile(r"(?:[A-Za-z]+-)+[A-Za-z]+|[Aa]uthorization|Cookie")
_YAML_KEY = re.compile(r"[a-z_]*(?:password|passwd|secret|(?:api|access|auth|refresh|secret)_?(?:key|token))")
_NEXT_OPTION = re.compile(r"--|-\w?(?!\S)")
_LOGIN_OPTIONS = ("u", "user", "proxy-user")  # As in `curl -u name:password`.
_LOGIN = re.compile(r"""\\?["']?(?!\d+:)[\w.@-]{1,100}:(?!//)""")

# A quote that is never closed takes the rest of the line.
_QUOTED = (
    re.compile(r"'(?P<value>(?:[^'\t\n\"]|''|\"(?![\t\n]|\Z))*+)"),
    re.compile(r'"(?P<value>(?:[^"\\\t\n]|\\[^\t\n]|"")*+)'),
    # Inside a ClassAd string, a quote has a backslash, and a quote within that quote has three.
    re.compile(r'\\"(?P<value>(?:[^"\\\t\n]|\\\\\\["\\]|\\[^"\t\n])*+)'),
)
# HTCondor writes a space in an argument as `\ ` or as `' '`. It joins the parts of an error with `|`.
_BARE = re.compile(r"(?:\\{1,2}[ ]|'[ ]+'|(?!\|[A-Z_]{1,30}:\d)\S)*+")
_CLOSERS = "\"'\\)]}>,;|"
_REST_OF_LINE = re.compile(r"[^\t\n]*")
_REST_OF_QUOTE = re.compile(r"""[^\t\n"']{0,200}+(?=["'])""")


def without_named_secrets(text: str) -> str:
    text = _masked(text, _EQUALS, _after_equals)
    text = _masked(text, _COLON, _after_colon)
    return _masked(text, _OPTION, _after_option)


def without_closers(word: str) -> str:
    """The quotes and brackets at the end of a word belong to the text around it."""
    return word.rstrip(_CLOSERS)


def _masked(text: str, punctuation: re.Pattern[str], value_after: Callable[[re.Match[str]], _Value | None]) -> str:
    """The search goes on after each value that was read, so the time is linear."""
    kept = []
    copied = position = 0
    while found := punctuation.search(text, position):
        position = found.end()
        if value := value_after(found):
            position = max(position, value.end)
            if value.is_secret:
                kept.append(text[copied : value.start])
                copied = value.end
    return MASK.join([*kept, text[copied:]])


class _Name(NamedTuple):
    text: str
    is_quoted: bool
    has_gap: bool  # A space stands between it and the punctuation.
    before: str  # The few characters before it on its line.


def _secret_name_before(found: re.Match[str]) -> _Name | None:
    before = found.string[max(0, found.start() - LONGEST_NAME) : found.start()]
    name = _NAME_BACKWARDS.match(before[::-1])
    if name is None or not secret_named(name["name"][::-1]):
        return None
    return _Name(name["name"][::-1], bool(name["quote"]), bool(name["gap"]), name["before"][::-1])


def _after_equals(found: re.Match[str]) -> _Value | None:
    name, text = _secret_name_before(found), found.string
    if name is None:
        return None
    start = found.end()
    if name.has_gap or text.startswith(('="', '=\\"'), start):
        start = _end_of(_REST_OF_OPERATOR, text, start)
        if text[found.start() - 1 : start].strip() not in ("=", "=>"):
            return _quoted(name.text, text, start)  # In a comparison, what has no quotes is another attribute.
    if quoted := _quoted(name.text, text, start):
        return quoted
    if name.has_gap and not name.before:  # A line of a config or submit file.
        return _value(name.text, text, start, _end_of(_REST_OF_LINE, text, start))
    return _bare(name, text, start)


def _after_colon(found: re.Match[str]) -> _Value | None:
    """In a sentence such as `Failed to read token: no such file`, no secret follows the colon."""
    name, text = _secret_name_before(found), found.string
    if name is None:
        return None
    start = _end_of(_SPACES, text, found.end())
    if name.is_quoted:
        is_json = name.before.endswith('"') and text[start : start + 1].isdigit()
        return _quoted(name.text, text, start) or (_bare(name, text, start) if is_json else None)
    is_header = _HEADER.fullmatch(name.text) and name.before[-1:] != "/"
    is_yaml = _YAML_KEY.fullmatch(name.text) and ("_" in name.text or not re.search(r"[A-Za-z] $|/$", name.before))
    if not (is_header or is_yaml):
        return None
    start = _end_of(_SCHEME, text, start)
    return _quoted(name.text, text, start) or _bare(name, text, start)


def _after_option(found: re.Match[str]) -> _Value | None:
    name, text, start = found["name"], found.string, found.end()
    if name in _LOGIN_OPTIONS and (login := _LOGIN.match(text, start)):
        return _bare(_Name("password", False, True, text[start : start + 1]), text, login.end())
    if not secret_named(name) or _NEXT_OPTION.match(text, start):
        return None
    return _quoted(name, text, start) or _bare(_Name(name, False, True, ""), text, start)


def _quoted(name: str, text: str, start: int) -> _Value | None:
    for pattern in _QUOTED:
        if found := pattern.match(text, start):
            return _value(name, text, *found.span("value"))
    return None


def _bare(name: _Name, text: str, start: int) -> _Value:
    """In `'NAME=two words'`, the quote before the name says where the value ends."""
    end = start + len(without_closers(text[start : _end_of(_BARE, text, start)]))
    is_in_quotes = name.before.endswith(("'", ' "', ' \\"')) and name.before != '= "'
    if is_in_quotes and (rest := _REST_OF_QUOTE.match(text, end)):
        end += len(rest.group().rstrip("\\"))
    return _value(name.text, text, start, end)


def _value(name: str, text: str, start: int, end: int) -> _Value:
    return _Value(start, end, is_secret(name, text[start:end]))


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
