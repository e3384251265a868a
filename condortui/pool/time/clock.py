"""Turns one host's stamps into instants.

A stamp is what the host's clock showed, as seconds since that clock showed 1970. An instant is seconds since the epoch.
"""

import time
from datetime import datetime, timedelta, timezone, tzinfo
from enum import StrEnum
from typing import Final
from zoneinfo import ZoneInfo

from condortui.model.lengths import HALF_HOUR, HOUR
from condortui.model.logs.daylight import changes_between, is_near_a_change
from condortui.model.logs.event import LOCAL, REPEATED, UNDATED, UTC, Event

_STAMP_ZERO = datetime(1970, 1, 1)
_BASES: Final = UNDATED + 1  # How many values `Event.basis` has.

_CORRECTIONS_KEPT = 1000  # There is one for each half hour.


class ZoneSource(StrEnum):
    """How a host's zone is known."""

    GIVEN = "given"  # The user said so.
    HOST = "host"  # The host was asked.
    EPOCH = "epoch"  # One of its logs gives a moment both in local time and as an epoch.
    INFERRED = "inferred"  # It logged the same moments as a host whose zone is known.
    ASSUMED = "assumed"


class Clock:
    """Events keep their own stamps, so a zone that is learned late corrects all of them at once."""

    def __init__(self) -> None:
        self.zone: tzinfo | None = None  # None means this machine's zone.
        self.source = ZoneSource.ASSUMED
        self.skew = 0.0
        self.skew_evidence: tuple[Event, ...] = ()
        self.version = 0
        self._repeated_hour_end: float | None = None  # A stamp, if the logs show daylight saving ending.
        self._corrections: dict[float, float] = {}

    def set(self, zone: tzinfo | None, skew: float) -> None:
        if (zone, skew) != (self.zone, self.skew):
            self.zone, self.skew = zone, skew
            self._changed()

    def saw_repeated_hour(self, stamp: float) -> None:
        end = stamp - stamp % HOUR + HOUR
        if self._repeated_hour_end is None or end > self._repeated_hour_end:
            self._repeated_hour_end = end
            self._changed()

    def utc(self, event: Event) -> float:
        # A zone's offset changes only on the half hour, so one correction is cached for each half hour and basis.
        # The two are packed into one number, because this is called very often and a tuple is slower to look up.
        stamp = event.stamp
        key = stamp // HALF_HOUR * _BASES + event.basis
        try:
            return stamp - self._corrections[key]
        except KeyError:
            correction = 0.0 if event.basis == UNDATED else self.offset(event) + self.skew
            if len(self._corrections) >= _CORRECTIONS_KEPT:
                self._corrections.clear()
            self._corrections[key] = correction
            return stamp - correction

    def offset(self, event: Event) -> float:
        """The offset from UTC that this event's stamp is read in."""
        if event.basis in (UTC, UNDATED):
            return 0.0
        offset = self._zone_offset(event.stamp, second_pass=event.basis == REPEATED)
        if self.has_fallen_back(event) and not self._zone_falls_back():
            return offset - HOUR
        return offset

    def has_fallen_back(self, event: Event) -> bool:
        """Whether the event was logged after the clock was put back at the end of daylight saving."""
        if self._repeated_hour_end is None or (self._has_a_named_zone and not self._zone_falls_back()):
            return False
        return event.basis == REPEATED or event.stamp >= self._repeated_hour_end

    def steady_stamp(self, event: Event) -> float:
        """The stamp that the event would have if the clock had never been put back."""
        return event.stamp + HOUR if self.has_fallen_back(event) else event.stamp

    def may_have_jumped(self, start: float, end: float) -> bool:
        """Whether daylight saving may have begun or ended between two instants, without our having allowed for it."""
        if isinstance(self.zone, timezone):
            offset = self.zone.utcoffset(None).total_seconds()
        elif self.zone is None and not time.daylight:
            offset = -time.timezone
        else:
            return False
        for change in changes_between(start + self.skew + offset, end + self.skew + offset):
            may_be_ours = self.zone is None or offset in change.offsets
            if may_be_ours and change.before != self._repeated_hour_end:
                return True
        return False

    def may_have_jumped_before(self, line: Event, since: float) -> bool:
        if not is_near_a_change(since + self.skew, line.stamp):
            return False
        return line.basis in (LOCAL, REPEATED) and self.may_have_jumped(since, self.utc(line))

    def offset_at(self, instant: float) -> float:
        offset = datetime.fromtimestamp(instant).astimezone(self.zone).utcoffset()
        return offset.total_seconds() if offset else 0.0

    @property
    def _has_a_named_zone(self) -> bool:
        """Such a zone says when the clock is put back, so a log that steps back at another time is not believed."""
        return isinstance(self.zone, ZoneInfo) and self.source in (ZoneSource.GIVEN, ZoneSource.HOST)

    def _zone_offset(self, stamp: float, second_pass: bool) -> float:
        local = _STAMP_ZERO + timedelta(seconds=stamp)
        return round(stamp - local.replace(tzinfo=self.zone, fold=1 if second_pass else 0).timestamp())

    def _zone_falls_back(self) -> bool:
        """Whether the zone already accounts for the repeated hour that the logs show. A fixed offset does not."""
        during = (self._repeated_hour_end or 0) - HALF_HOUR
        return self._zone_offset(during, second_pass=False) != self._zone_offset(during, second_pass=True)

    def _changed(self) -> None:
        self._corrections.clear()
        self.version += 1
