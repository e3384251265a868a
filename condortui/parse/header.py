"""The header of a daemon log line, and the scanner built on it."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from condortui.parse.catalogue import leads, messages_of
from condortui.parse.catalogue.common import HEADERLESS
from condortui.parse.stamps import site_pattern

# These run on every line, so they are loose (`Stamps` is strict) and never backtrack. `(?:x|)` is a faster `(?:x)?`.
_STAMP = (
    r"../../.. ..:..:..(?= )"
    r"|[0-9][0-9/-]++[ T][0-9]++:[0-9:.]++(?:Z|[+-][0-9:]{4,5}|)"
    r"|\(?[0-9]{9,10}[0-9.]*+\)?(?= )"
)
_TAG = r"\([^)\n ]*+\)[: ]*+"
_TAGS = rf"{_TAG}(?:{_TAG}(?:{_TAG}(?:{_TAG})*|)|)|"
_SLOT = r"(?:([A-Za-z_-]++[0-9][0-9_]*+)(?:\[[0-9.]++\]|): [ \t]*+|)"
_UNHEADED = "|".join(re.escape(lead) for message in HEADERLESS for lead in leads(message))
_CONTINUATION_LINES = 200

CAUGHT, DUMP = "Caught signal ", "Stack dump for "  # Two lines of one record; the second has its time.

SHADOW_PREFIX = re.compile(r"\((?:(\d{1,12}\.\d{1,12})|\?\.\?)\) \((\d+)(?:>\d+)?\):")


def stamp_pattern(time_format: str | None) -> str:
    return f"{site_pattern(time_format)}|{_STAMP}" if time_format else _STAMP


@cache
def record_start(time_format: str | None) -> re.Pattern[str]:
    """Matches where a record starts. Group 1 is its stamp, if it has one."""
    return re.compile(f"({stamp_pattern(time_format)})|{_UNHEADED}")


@cache
def scanner(daemon: str | None, time_format: str | None, slots: bool) -> re.Pattern[str]:
    """Finds, in one pass, the records whose first words are in this daemon's catalogue; with None, every record.

    A match starts at the newline before a record. Its groups are the stamp, the tags, the slot and the body or, for
    a record with no header, only a fifth: its text.
    """
    stamp = stamp_pattern(time_format)
    words = _trie(lead[:24] for message in messages_of(daemon) for lead in leads(message)) if daemon else ""
    header = rf"((?>{stamp})) *+((?>{_TAGS}))[ \t]*+{_SLOT if slots else '()'}"
    rest = rf".*+(?:(?=\n(?!\d\d/\d\d/\d\d \d))(?:\n(?!{stamp}|{_UNHEADED}|\Z).*+){{0,{_CONTINUATION_LINES}}}|)"
    unheaded = rf"{CAUGHT}.*\n{DUMP}|{_UNHEADED}" + ("" if daemon else r"|(?!\Z)")
    return re.compile(rf"\n(?:{header}({words}{rest})|((?:{unheaded}){rest}))")


def _trie(words: Iterable[str]) -> str:
    """An alternation in which no letter is tested twice."""
    branches = []
    for letter, group in groupby(sorted(set(words)), lambda word: word[:1]):
        if not letter:
            return ""
        rests = [word[1:] for word in group]
        branches.append(re.escape(letter + rests[0]) if len(rests) == 1 else re.escape(letter) + _trie(rests))
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
