"""When clocks are changed for daylight saving, for a host whose zone has no known name."""

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from condortui.model.lengths import DAY

# One zone for each set of rules and offset that is in use, or was lately. Reading all the world's would be slow.
_ZONES = (
    "Africa/Cairo", "Africa/Casablanca", "America/Adak", "America/Anchorage", "America/Asuncion", "America/Chicago",
    "America/Denver", "America/Halifax", "America/Havana", "America/Los_Angeles", "America/Mexico_City",
    "America/Miquelon", "America/New_York", "America/Nuuk", "America/Santiago", "America/Sao_Paulo", "America/St_Johns",
    "Asia/Amman", "Asia/Beirut", "Asia/Gaza", "Asia/Jerusalem", "Asia/Tehran", "Atlantic/Azores", "Australia/Adelaide",
    "Australia/Sydney", "Europe/Chisinau", "Europe/Helsinki", "Europe/London", "Europe/Moscow", "Europe/Paris",
    "Pacific/Auckland", "Pacific/Easter", "Pacific/Norfolk",
)  # fmt: skip
_FORTNIGHT = 14 * DAY  # No two changes are closer than this.
_YEAR = 26 * _FORTNIGHT


class Change(NamedTuple):
    """The clock jumps from one stamp to another."""

    before: int
    after: int
    offsets: tuple[int, int]  # From UTC, before and after.


def changes_between(start: float, end: float) -> list[Change]:
    """The changes, in any zone, that may have come between two stamps."""
    nearby = _changes_near(start // DAY, end // DAY)
    return [change for change in nearby if start < change.before and end >= change.after]


def is_near_a_change(start: float, end: float) -> bool:
    """Within a day, so it does not matter in which zone the two are given."""
    return bool(_changes_near(start // DAY, end // DAY))


def is_repeated_somewhere(stamp: float) -> bool:
    return bool(changes_between(stamp, stamp))


@lru_cache(1024)
def _changes_near(first_day: float, last_day: float) -> frozenset[Change]:
    """Every run asks this, and on most days there is none."""
    start = int(first_day - 1) * DAY
    end = min(int(last_day + 2) * DAY, start + 2 * _YEAR)  # A damaged stamp must not cost centuries of work.
    years = range(start // _YEAR, end // _YEAR + 1)
    return frozenset(change for year in years for change in _changes_in(year) if start <= change.before <= end)


@lru_cache(256)
def _changes_in(year: int) -> frozenset[Change]:
    """Years are counted from 1970, and overlap so that no change falls between two."""
    instants = range(year * _YEAR - _FORTNIGHT, (year + 1) * _YEAR + 2 * _FORTNIGHT, _FORTNIGHT)
    return frozenset(
        _change(zone, early, late)
        for zone in _zones()
        for early, late in pairwise(instants)
        if _offset(zone, early) != _offset(zone, late)
    )


def _zones() -> Iterator[tzinfo]:
    for name in _ZONES:
        try:
            yield ZoneInfo(name)
        except ZoneInfoNotFoundError:
            continue  # This machine's list of zones is older than the name.


def _change(zone: tzinfo, early: int, late: int) -> Change:
    old, new = _offset(zone, early), _offset(zone, late)
    while late - early > 1:
        middle = (early + late) // 2
        early, late = (middle, late) if _offset(zone, middle) == old else (early, middle)
    return Change(late + old, late + new, (old, new))


def _offset(zone: tzinfo, instant: int) -> int:
    offset = datetime.fromtimestamp(instant, UTC).astimezone(zone).utcoffset()
    return round(offset.total_seconds()) if offset else 0
