"""The header of a daemon log line, and the scanner built on it.

A record is a line with the lines that continue it. Its header is a stamp, any tags, and perhaps a slot:

    12/25/26 10:00:00 (pid:81) slot1_3: Changing activity: Idle -> Busy

These patterns run on every record, so they are written for speed. They are loose, and leave it to `Stamps` to reject a
bad time. `*+`, `++` and `(?>...)` never backtrack. `(?:x|)` means `(?:x)?`, and Python runs it faster.
"""

import re
from functools import cache

from condortui.model.logs.blanks import BLANK
from condortui.parse.catalogue import leads
from condortui.parse.catalogue.common import HEADERLESS
from condortui.parse.stamps import LATE_FRACTION, site_pattern

_STAMP = (
    r"../../.. ..:..:..(?= (?!\.))"  # HTCondor's default.
    rf"|[0-9][0-9/-]++[ T][0-9]++:[0-9:.]++(?:Z|[+-][0-9:]{{4,5}}|){LATE_FRACTION}"  # Any other date and time.
    r"|\(?[0-9]{9,10}[0-9.]*+\)?(?= )"  # Seconds since the epoch.
)
_TAG = r"\([^)\n ]*+\)[: ]*+"
_TAGS = rf"{_TAG}(?:{_TAG}(?:{_TAG}(?:{_TAG})*|)|)|"  # Any number of tags. Writing out the first three is faster.
_SLOT = r"(?:(?P<slot>[A-Za-z_-]++[0-9][A-Za-z0-9_-]*+(?<=[0-9]))(?:\[[0-9.]++\]|): [ \t]*+|)"
_NO_SLOT = "(?P<slot>)"
_UNHEADED = "|".join(re.escape(lead) for message in HEADERLESS for lead in leads(message))
_CONTINUATION_LINES = 200  # The most that one record can have.

# A crash writes these two lines. They are one record, because only the second has a time.
CAUGHT = "Caught signal "
DUMP = "Stack dump for "

SHADOW_PREFIX = re.compile(
    rf"\((?:(?P<job>[0-9]{{1,12}}\.[0-9]{{1,12}})|\?\.\?|{BLANK}(?:\.[\dxX*]+)?)\)"
    rf" \((?:(?P<pid>\d+)(?:>\d+)?|{BLANK})\):"
)
"""`(35.0) (4653):`. The job is `?.?` until the shadow knows it, and a forked child adds `>` and its own pid."""


def stamp_pattern(time_format: str | None) -> str:
    return f"{site_pattern(time_format)}{LATE_FRACTION}|{_STAMP}" if time_format else _STAMP


@cache
def record_start(time_format: str | None) -> re.Pattern[str]:
    """Matches where a record starts. The group `stamp` is None for a record that has no header."""
    return re.compile(f"(?P<stamp>{stamp_pattern(time_format)})|{_UNHEADED}")


@cache
def scanner(time_format: str | None, slots: bool) -> re.Pattern[str]:
    """Matches a whole record, from the newline before it.

    It has the groups `stamp`, `tags`, `slot` and `body` or, for a record with no header, only `unheaded`.
    """
    stamp = stamp_pattern(time_format)
    slot = _SLOT if slots else _NO_SLOT
    header = rf"(?P<stamp>(?>{stamp})) *+(?P<tags>(?>{_TAGS}))[ \t]*+{slot}"
    unheaded_start = rf"{CAUGHT}.*\n{DUMP}|{_UNHEADED}|(?!\Z)"

    # The next line nearly always starts with a default stamp, and a quick test for that saves the full one.
    may_continue = r"(?=\n(?!\d\d/\d\d/\d\d \d))"
    continuation = rf"\n(?!{stamp}|{_UNHEADED}|\Z).*+"
    rest = rf".*+(?:{may_continue}(?:{continuation}){{0,{_CONTINUATION_LINES}}}|)"
    return re.compile(rf"\n(?:{header}(?P<body>{rest})|(?P<unheaded>(?:{unheaded_start}){rest}))")
