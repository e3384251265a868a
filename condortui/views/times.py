"""Times as people type and read them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import inf
from typing import NamedTuple

from condortui.model.intake import InputError
from condortui.model.lengths import DAY, HOUR, MINUTE, WEEK
from condortui.model.words import one_line

_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_AGO = re.compile(r"(?:\d{1,6}(?:\.\d+)? ?[smhdw] ?)+")
_AGO_PART = re.compile(r"(?P<count>[\d.]+) ?(?P<unit>[smhdw])")
_TIME_OF_DAY = re.compile(r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?")
_DAYS_BACK = {"today": 0, "yesterday": 1}
_JUST_AFTER = timedelta(hours=2)
_ROUNDING = 0.01  # Milliseconds. A float can hold 0.123 as 0.12299.


class Window(NamedTuple):
    since: float = -inf
    until: float = inf

    def meets(self, first: float | None, last: float | None) -> bool:
        """Whether it overlaps that span. None is an open end."""
        return (first is None or first <= self.until) and (last is None or last >= self.since)


ALWAYS = Window()


def parse_duration(text: str) -> float:
    """The seconds in `90s`, `2h`, `1h 30m` or `2d`."""
    if not _AGO.fullmatch(text.strip()):
        raise InputError(f"'{one_line(text)}' is not a length of time: write 30m, 2h or 2d")
    return sum(float(part["count"]) * _UNITS[part["unit"]] for part in _AGO_PART.finditer(text))


def parse_when(text: str, now: float, latest: float) -> float:
    """`15m` and `yesterday` count back from `now`.

    A bare time of day is its last occurrence in the logs, or just after their end.
    """
    text = text.strip()
    if _AGO.fullmatch(text):
        return now - parse_duration(text)
    day, _, time_of_that_day = text.lower().partition(" ")
    try:
        if day in _DAYS_BACK:
            date = datetime.fromtimestamp(now) - timedelta(days=_DAYS_BACK[day])
            if found := _TIME_OF_DAY.fullmatch(time_of_that_day.strip() or "00:00"):
                return _on_the_day(found, date).timestamp()
        if found := _TIME_OF_DAY.fullmatch(text):
            return _last_occurrence(found, datetime.fromtimestamp(latest or now))
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        forms = "15m, 2h, 2d, yesterday, 11:42 or 2026-12-25T11:42"
        raise InputError(f"'{one_line(text)}' is not a time: write {forms}") from None


def _on_the_day(time: re.Match[str], day: datetime) -> datetime:
    hour, minute, second = int(time["hour"]), int(time["minute"]), int(time["second"] or 0)
    return day.replace(hour=hour, minute=minute, second=second, microsecond=0)


def _last_occurrence(time: re.Match[str], end: datetime) -> float:
    moment = _on_the_day(time, end)
    if moment > end + _JUST_AFTER:
        moment -= timedelta(days=1)
    return moment.timestamp()


@lru_cache(4096)
def _iso_minute(minutes: int) -> str:
    """Formatting is slow and a big export does it for every run, so each minute is formatted once."""
    return datetime.fromtimestamp(minutes * 60, UTC).isoformat(timespec="minutes").removesuffix("+00:00")


@lru_cache(4096)
def iso(instant: float | None) -> str | None:
    if instant is None:
        return None
    whole = int(instant)
    minutes, seconds = divmod(whole, 60)
    fraction = ""
    if instant != whole:
        milliseconds = min(999, int((instant - whole) * 1000 + _ROUNDING))
        fraction = f".{milliseconds:03}"
    return f"{_iso_minute(minutes)}:{seconds:02}{fraction}+00:00"


def time_of_day(instant: float | None) -> str:
    return "--:--:--" if instant is None else f"{datetime.fromtimestamp(instant):%H:%M:%S}"


def day_and_time(instant: float | None) -> str:
    return "---------- --:--:--" if instant is None else f"{datetime.fromtimestamp(instant):%Y-%m-%d %H:%M:%S}"


def short_day_and_time(instant: float) -> str:
    return f"{datetime.fromtimestamp(instant):%m-%d %H:%M}"


def full_time(instant: float | None) -> str:
    if instant is None:
        return "an unknown time"
    return f"{datetime.fromtimestamp(instant).astimezone():%Y-%m-%d %H:%M:%S %Z}"
