"""Timestamps, as seconds on the face of the clock that wrote them."""

import re
from calendar import isleap
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from condortui.model.lengths import DAY
from condortui.model.logs.daylight import is_repeated_somewhere
from condortui.model.logs.event import LOCAL, NO_STAMP, REPEATED, UNDATED, UTC

_MINUTE = 60
_HOUR = 3600
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

# Each group is named after its strftime directive, so that a site's own format is read in the same way.
_TIME = r"[ T]+(?P<H>\d\d?):(?P<M>\d\d):(?P<S>\d\d(?:[.,]\d+)?)(?P<z>Z|[+-]\d\d:?\d\d)?"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"(?P<m>\d\d?)/(?P<d>\d\d?)(?:/(?P<Y>\d\d|\d{{4}}))?{_TIME}",  # 12/25/26 10:00:00
        r"\(?(?P<s>\d{9,10}(?:\.\d+)?)\)?",  # 1798199883
        rf"(?P<Y>\d{{4}})[-/](?P<m>\d\d)[-/](?P<d>\d\d){_TIME}",  # 2026-12-25T10:00:00Z
        rf"(?:\w{{3}} )?(?P<b>[A-Z][a-z]{{2}}) +(?P<d>\d\d?){_TIME}(?: (?P<Y>\d{{4}}))?",  # Fri Dec 25 10:00:00 2026
    )
]
_DIRECTIVES = {
    "Y": r"\d{4}", "y": r"\d\d", "m": r"\d\d?", "d": r"\d\d?", "e": r" ?\d\d?", "H": r"\d\d?", "I": r"\d\d?",
    "M": r"\d\d", "S": r"\d\d(?:\.\d+)?", "s": r"\d{9,10}(?:\.\d+)?", "b": "[A-Za-z]{3}", "B": "[A-Za-z]{3,9}",
    "a": "[A-Za-z]{3}", "A": "[A-Za-z]{6,9}", "p": "[AP]M", "z": r"[+-]\d{4}", "Z": r"[A-Z+\d-]{1,6}",
}  # fmt: skip
_SAME_AS = {"y": "Y", "e": "d", "B": "b", "I": "H"}
_SHORTHAND = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%D": "%m/%d/%y", "%R": "%H:%M", "%h": "%b"}

LATE_FRACTION = r"(?: ?\.[0-9]{3,6}(?= )|)"
"""D_SUB_SECOND puts its digits after the whole format, even if that ends in a space or a zone: `10:00:00 .123`."""

_WITH_LATE_FRACTION = re.compile(r"(?P<time>[^\n]*?) ?(?P<fraction>\.[0-9]{3,6})")

_LEAST_STEP_BACK = 120  # Seconds. Shadows share one log, so its times often step back by less than this.
_FIRST_SHORT_YEAR = 90  # Two-digit years stand for 1990 to 2089.
_PLAUSIBLE_YEARS = range(1971, 2201)
_LONGEST_LEAP_GAP = 8  # Years between one 29 February and the next.


class Stamp(NamedTuple):
    seconds: float
    basis: int  # LOCAL, REPEATED, UTC or UNDATED.


@lru_cache(16)
def site_pattern(time_format: str, named: bool = False) -> str:
    """A regex for a site's DEBUG_TIME_FORMAT. ValueError if it cannot give a date and a time."""
    time_format = re.sub("%[FTDRh]", lambda found: _SHORTHAND[found.group()], time_format.strip('"').strip())
    pattern = ""
    seen: set[str] = set()
    for piece in re.findall(r"%.?|[^%]+", time_format):
        if not piece.startswith("%"):
            pattern += re.escape(piece)
            continue
        letter = piece.removeprefix("%")
        if letter not in _DIRECTIVES:
            raise ValueError(f"{piece} is not supported")
        name = _SAME_AS.get(letter, letter)
        if named and name not in seen:
            pattern += f"(?P<{name}>{_DIRECTIVES[letter]})"
        else:
            pattern += _DIRECTIVES[letter]
        seen.add(name)
    has_month = "m" in seen or "b" in seen
    has_date_and_time = has_month and seen.issuperset({"d", "H", "M"})
    if not has_date_and_time and "s" not in seen:
        raise ValueError("it needs a month, a day, an hour and a minute, or %s")
    return pattern


class Stamps:
    """Reads one log's timestamps in order. The order tells a missing year, and shows when an hour repeats."""

    def __init__(self, time_format: str | None = None) -> None:
        self._forms = [re.compile(site_pattern(time_format, named=True)), *_FORMS] if time_format else _FORMS
        self.written = 0.0  # About when the text being read was written.
        self.repeated = (0.0, 0.0)  # The start and end of the hour that the clock is passing for the second time.
        self.last: Stamp | None = None
        self._minute_text = ""  # The last stamp that was parsed in full, without its seconds.
        self._minute_start = 0.0

    def read(self, text: str) -> Stamp | None:
        """None if the text is not a time."""
        # Most stamps differ from the one before only in their last two digits, and need no parsing.
        if text[:-2] == self._minute_text and text[-2:].isdigit():
            seconds = self._minute_start + int(text[-2:])
        else:
            parsed = self.peek(text)
            if parsed is None:
                return self.undated() if text == NO_STAMP else None
            if parsed.basis == UTC:
                self.last = parsed
                return parsed
            seconds = parsed.seconds
            ends_in_whole_seconds = text[-3] == ":" and text.count(":") == 2
            if ends_in_whole_seconds:
                self._minute_text = text[:-2]
                self._minute_start = seconds - seconds % _MINUTE
            self._watch_for_step_back(seconds)
        start, end = self.repeated
        basis = REPEATED if start <= seconds < end else LOCAL
        self.last = tuple.__new__(Stamp, (seconds, basis))  # This is faster than Stamp(...), and runs very often.
        return self.last

    def undated(self) -> Stamp:
        """The stamp for a line that has no time of day."""
        return Stamp(self.written, UNDATED)

    def _watch_for_step_back(self, seconds: float) -> None:
        """Notices the clock going back at the end of daylight saving. A log can step back for other reasons too."""
        if self.last is None or not _LEAST_STEP_BACK < self.last.seconds - seconds <= _HOUR:
            return
        hour_start = seconds - seconds % _HOUR
        hour_end = hour_start + _HOUR
        if self.last.seconds < hour_end and is_repeated_somewhere(seconds):
            self.repeated = hour_start, hour_end

    def peek(self, text: str) -> Stamp | None:
        """Reads a stamp, even out of order, and changes nothing."""
        for form in self._forms:
            if found := form.fullmatch(text):
                try:
                    return self._stamp(found.groupdict(default=""))
                except ValueError:
                    return None
        if (late := _WITH_LATE_FRACTION.fullmatch(text)) and (whole := self.peek(late["time"])):
            return Stamp(whole.seconds + float(late["fraction"]), whole.basis)
        return None

    def _stamp(self, parts: dict[str, str]) -> Stamp:
        """ValueError if there is no such date or time."""
        if epoch := parts.get("s"):
            return Stamp(float(epoch), UTC)
        seconds = self._day(parts.get("Y"), _month(parts), int(parts["d"])) + _time_of_day(parts)
        if zone := parts.get("z"):
            return Stamp(seconds - _utc_offset(zone), UTC)
        return Stamp(seconds, LOCAL)

    def _day(self, year: str | None, month: int, day: int) -> int:
        """The day's midnight. With no year, it is the one nearest to the last line, or the latest that has come."""
        if year:
            return _midnight(_full_year(year), month, day)
        near = self.last.seconds if self.last else self.written
        near_year = date.fromordinal(_EPOCH_DAY + int(near // DAY)).year
        years = range(near_year - _LONGEST_LEAP_GAP, near_year + 2)
        is_leap_day = month == 2 and day == 29
        midnights = [_midnight(each, month, day) for each in years if not is_leap_day or isleap(each)]
        if self.last:
            return min(midnights, key=lambda midnight: abs(midnight - near))
        # The writer's zone may be up to a day ahead of the file's time.
        return max(midnight for midnight in midnights if midnight <= near + DAY)


def _full_year(text: str) -> int:
    year = int(text)
    if len(text) == 2:
        year += 1900 if year >= _FIRST_SHORT_YEAR else 2000
    if year not in _PLAUSIBLE_YEARS:
        raise ValueError(text)
    return year


def _month(parts: dict[str, str]) -> int:
    if name := parts.get("b"):
        return _MONTHS.index(name[:3].lower()) + 1
    return int(parts["m"])


def _time_of_day(parts: dict[str, str]) -> float:
    hour, minute = int(parts["H"]), int(parts["M"])
    second = float(parts["S"].replace(",", ".")) if parts.get("S") else 0.0
    if parts.get("p") == "AM":
        hour = hour % 12
    elif parts.get("p") == "PM":
        hour = hour % 12 + 12
    if hour > 23 or minute > 59 or second >= 61:  # A leap second is numbered 60.
        raise ValueError("no such time of day")
    return hour * _HOUR + minute * _MINUTE + second


def _utc_offset(zone: str) -> float:
    """The seconds in `Z`, `+02:00` or `-0600`. An impossible offset counts as none."""
    try:
        offset = datetime.strptime(zone, "%z").utcoffset()
    except ValueError:
        return 0
    return offset.total_seconds() if offset else 0


def _midnight(year: int, month: int, day: int) -> int:
    return (date(year, month, day).toordinal() - _EPOCH_DAY) * DAY
