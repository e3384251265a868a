"""Time zones as people and hosts write them."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from condortui.model.intake import InputError

_OFFSET = re.compile(r"(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?")


@cache
def parse_zone(text: str) -> tzinfo:
    """Reads a name such as America/Chicago, or an offset such as -06:00."""
    if text.upper() in ("UTC", "Z", "GMT"):
        return ZoneInfo("UTC")  # It never changes its clocks. A host that is at +00:00 may be in London.
    if found := _OFFSET.fullmatch(text):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(offset if found["sign"] == "+" else -offset)
    try:
        return ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"unknown time zone {text!r}: give a name like America/Chicago, or an offset like -06:00"
        ) from None


def offset_text(seconds: float) -> str:
    hours, minutes = divmod(abs(round(seconds / 60)), 60)
    sign = "-" if seconds < 0 else "+"
    return f"{sign}{hours:02}:{minutes:02}"
