"""Timestamps, as seconds on the face of the clock that wrote them."""

import re
from datetime import date, datetime
from functools import lru_cache

from condortui.model.event import LOCAL, REPEATED, UTC

DAY = 86400
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = r"[ T]+(?P<H>\d\d?):(?P<M>\d\d):(?P<S>\d\d(?:[.,]\d+)?)(?P<z>Z|[+-]\d\d:?\d\d)?"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"(?P<m>\d\d?)/(?P<d>\d\d?)(?:/(?P<Y>\d\d|\d{{4}}))?{_TIME}",
        r"\(?(?P<s>\d{9,10}(?:\.\d+)?)\)?",
        rf"(?P<Y>\d{{4}})[-/](?P<m>\d\d)[-/](?P<d>\d\d){_TIME}",
        rf"(?:\w{{3}} )?(?P<b>[A-Z][a-z]{{2}}) +(?P<d>\d\d?){_TIME}(?: (?P<Y>\d{{4}}))?",
    )
]
_DIRECTIVES = {
    "Y": r"\d{4}", "y": r"\d\d", "m": r"\d\d?", "d": r"\d\d?", "e": r" ?\d\d?", "H": r"\d\d?", "I": r"\d\d?",
    "M": r"\d\d", "S": r"\d\d(?:\.\d+)?", "s": r"\d{9,10}(?:\.\d+)?", "b": "[A-Za-z]{3}", "B": "[A-Za-z]{3,9}",
    "a": "[A-Za-z]{3}", "A": "[A-Za-z]{6,9}", "p": "[AP]M", "z": r"[+-]\d{4}", "Z": r"[A-Z+\d-]{1,6}",
}  # fmt: skip
_SAME_AS = {"y": "Y", "e": "d", "B": "b", "I": "H"}
_SHORTHAND = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%D": "%m/%d/%y", "%R": "%H:%M", "%h": "%b"}


@lru_cache(16)
def site_pattern(time_format: str, named: bool = False) -> str:
    """A regex for a site's DEBUG_TIME_FORMAT. ValueError if it cannot give a date and a time."""
    time_format = re.sub("%[FTDRh]", lambda found: _SHORTHAND[found[0]], time_format.strip('"').strip())
    pattern, seen = "", set[str]()
    for piece in re.findall(r"%.?|[^%]+", time_format):
        if not piece.startswith("%"):
            pattern += re.escape(piece)
        elif (letter := piece[1:]) not in _DIRECTIVES:
            raise ValueError(f"{piece} is not supported")
        else:
            name = _SAME_AS.get(letter, letter)
            pattern += f"(?P<{name}>{_DIRECTIVES[letter]})" if named and name not in seen else _DIRECTIVES[letter]
            seen.add(name)
    if "s" not in seen and not (seen >= {"d", "H", "M"} and seen & {"m", "b"}):
        raise ValueError("it needs a month, a day, an hour and a minute, or %s")
    return pattern


class Stamps:
    """Reads one log's timestamps in order, which is what places missing years and the repeated hour."""

    def __init__(self, time_format: str | None = None) -> None:
        self._forms = [re.compile(site_pattern(time_format, named=True)), *_FORMS] if time_format else _FORMS
        self.written = 0.0
        self.repeated = (0.0, 0.0)
        self.last: tuple[float, int] | None = None
        self._minute = ("", 0.0)

    def read(self, text: str) -> tuple[float, int] | None:
        """The stamp and its basis; None if the text is no time."""
        minute, start = self._minute
        if text[:-2] == minute and text[-2:].isdigit():
            stamp = start + int(text[-2:])
        elif (parsed := self._parse(text)) is None:
            return None
        elif parsed[1] == UTC:
            self.last = parsed
            return parsed
        else:
            stamp = parsed[0]
            if text[-3] == ":" and text.count(":") == 2:
                self._minute = text[:-2], stamp - stamp % 60
            self._watch_for_step_back(stamp)
        self.last = stamp, REPEATED if self.repeated[0] <= stamp < self.repeated[1] else LOCAL
        return self.last

    def _watch_for_step_back(self, stamp: float) -> None:
        """Daylight saving ends at night. Shadows also step back, by seconds, as they share a log."""
        if self.last and 120 < self.last[0] - stamp <= 3600 and (stamp % DAY < 4 * 3600 or stamp % DAY >= 23 * 3600):
            hour = stamp - stamp % 3600
            if self.last[0] < hour + 3600:
                self.repeated = hour, hour + 3600

    def _parse(self, text: str) -> tuple[float, int] | None:
        found = next(filter(None, (form.fullmatch(text) for form in self._forms)), None)
        if found is None:
            return None
        part = found.groupdict().get
        if epoch := part("s"):
            return float(epoch), UTC
        hour, minute, second = int(found["H"]), int(found["M"]), float((part("S") or "0").replace(",", "."))
        if half := part("p"):
            hour = hour % 12 + 12 * (half == "PM")
        if hour > 23 or minute > 59 or second >= 61:
            return None
        try:
            month = _MONTHS.index(name[:3].lower()) + 1 if (name := part("b")) else int(found["m"])
            day = self._day(part("Y"), month, int(found["d"]))
        except ValueError:
            return None
        stamp = day + hour * 3600 + minute * 60 + second
        if zone := part("z"):
            offset = datetime.strptime(zone, "%z").utcoffset() if zone == "Z" or zone[1:3] < "24" else None
            return stamp - (offset.total_seconds() if offset else 0), UTC
        return stamp, LOCAL

    def _day(self, year: str | None, month: int, day: int) -> int:
        if year:
            number = int(year) if len(year) > 2 else int(year) + (2000 if int(year) < 90 else 1900)
            if not 1971 <= number <= 2200:
                raise ValueError(year)
            return _midnight(number, month, day)
        near = self.last[0] if self.last else self.written
        around = date.fromordinal(_EPOCH_DAY + int(near // DAY)).year
        years = range(around - 8, around + 2)  # Far enough back to find a 29 February.
        days = [_midnight(y, month, day) for y in years if (month, day) != (2, 29) or y % 4 == 0]
        if self.last:
            return min(days, key=lambda midnight: abs(midnight - near))
        return max(midnight for midnight in days if midnight <= near + DAY)


def _midnight(year: int, month: int, day: int) -> int:
    return (date(year, month, day).toordinal() - _EPOCH_DAY) * DAY
