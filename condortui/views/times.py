"""Times as people type and read them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import inf
from typing import NamedTuple

from condortui.model.intake import InputError
from condortui.model.words import one_line

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Window(NamedTuple):
    since: float = -inf
    until: float = inf

    def meets(self, first: float | None, last: float | None) -> bool:
        return (first is None or first <= self.until) and (last is None or last >= self.since)


ALWAYS = Window()


def parse_when(text: str, now: float, latest: float) -> float:
    """`15m` counts back from `now`. A time of day is its last occurrence in the logs, or just after their end."""
    text = text.strip()
    if re.fullmatch(r"(?:\d{1,6}(?:\.\d+)? ?[smhdw] ?)+", text):
        return now - sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"([\d.]+) ?([smhdw])", text))
    try:
        if found := re.fullmatch(r"(\d\d?):(\d\d)(?::(\d\d))?", text):
            end = datetime.fromtimestamp(latest or now)
            moment = end.replace(hour=int(found[1]), minute=int(found[2]), second=int(found[3] or 0), microsecond=0)
            return (moment - timedelta(days=moment > end + timedelta(hours=2))).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"'{one_line(text)}' is not a time: write 15m, 2h, 11:42 or 2026-12-25T11:42") from None


@lru_cache(4096)
def _minute(minute: int) -> str:
    return datetime.fromtimestamp(minute * 60, UTC).isoformat()[:17]


def iso(instant: float | None) -> str | None:
    if instant is None:
        return None
    whole = int(instant)
    fraction = f".{int((instant - whole) * 1000 + 0.01):03}" if instant != whole else ""
    return f"{_minute(whole // 60)}{whole % 60:02}{fraction}+00:00"


def time_of_day(instant: float | None) -> str:
    return "--:--:--" if instant is None else f"{datetime.fromtimestamp(instant):%H:%M:%S}"


def day_and_time(instant: float | None) -> str:
    return "---------- --:--:--" if instant is None else f"{datetime.fromtimestamp(instant):%Y-%m-%d %H:%M:%S}"


def full_time(instant: float | None) -> str:
    return (
        "an unknown time" if instant is None else f"{datetime.fromtimestamp(instant).astimezone():%Y-%m-%d %H:%M:%S %Z}"
    )
