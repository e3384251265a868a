"""Patterns for log lines as they look after a mail or a terminal has had them. They are stricter than the scanner's,
because they must tell a log line from prose."""

import re
from functools import cache

from condortui.parse.stamps import LATE_FRACTION, site_pattern

DATE = r"(?:\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|\d{4}-\d\d-\d\d)"
STAMP = rf"{DATE}[ T]+\d\d?:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{{4,5}})?{LATE_FRACTION}"
EVENT_ID = r"\d{1,3} \(-?\d{1,12}\.-?\d{1,12}\.-?\d{1,6}\)"  # 012 (001.000.000)

QUOTE = re.compile(r"\A(?:[ \t]{0,8}[>|])+ ?")
"""What a mail program puts in front of a line."""

VERBATIM = re.compile(r"\w+ = |\S+\(\S*\) ?\[0x|Backtrace ")
"""A line that a daemon writes with no header: an attribute of an ad, or a frame of a stack."""

CONTINUATION = re.compile(rf'["\t]|{VERBATIM.pattern}')
"""A line that continues a record in a log that nobody has edited."""

_EPOCH = r"\(?\d{9,10}(?:\.\d+)?\)?(?= )"
_TAG = r"\([^)\s]*\):? ?"
_PADDED_EVENT_ID = r"0\d\d \([-\d]\d{2,11}\.[-\d]\d{2,11}\.[-\d]\d\d\)"
# A date that follows one of these is part of a message, and does not start a record.
_BEFORE_A_DATE_IN_A_MESSAGE = (
    r"\.[-\d]\d\d\) ",
    "touched ",
    " at ",
    "since ",
    "until ",
    "from ",
    " to ",
    " = ",
    "[\"'] ",
)


def _stamp(time_format: str | None) -> str:
    return f"{site_pattern(time_format)}{LATE_FRACTION}|{STAMP}" if time_format else STAMP


@cache
def daemon_header(time_format: str | None) -> re.Pattern[str]:
    """Matches the whole header of a daemon's line. The group `tags` holds what is in brackets after the time."""
    return re.compile(rf"(?:{_stamp(time_format)}|{_EPOCH}) *(?P<tags>(?:{_TAG})*)\s*")


@cache
def lost_line_break(time_format: str | None) -> re.Pattern[str]:
    """Matches the place inside a line where another record starts."""
    not_in_a_message = "".join(f"(?<!{words})" for words in _BEFORE_A_DATE_IN_A_MESSAGE)
    return re.compile(rf"(?<=\s)(?:{not_in_a_message}(?=(?:{_stamp(time_format)})\s)|(?={_PADDED_EVENT_ID}))")
