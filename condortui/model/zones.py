"""Time zones as people and hosts write them."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from condortui.model.intake import InputError


@cache
def parse_zone(text: str) -> tzinfo:
    if text.upper() in ("UTC", "Z", "GMT"):
        return UTC
    if found := re.fullmatch(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset)
    try:
        return ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"unknown time zone {text!r}: give a name like America/Chicago, or an offset like -06:00"
        ) from None


def offset_text(seconds: float) -> str:
    hours, minutes = divmod(abs(round(seconds / 60)), 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"
