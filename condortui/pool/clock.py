"""Turns one host's stamps into instants."""

from datetime import datetime, timedelta, tzinfo

from condortui.model.event import REPEATED, UNDATED, UTC, Event

_FACE_ZERO = datetime(1970, 1, 1)


class Clock:
    """Events keep their own stamps, so a zone that is learned late corrects all of them at once."""

    def __init__(self) -> None:
        self.zone: tzinfo | None = None  # None is this machine's.
        self.source = "assumed"  # given | host | epoch | inferred | assumed
        self.skew = 0.0
        self.skew_evidence: tuple[Event, ...] = ()
        self.version = 0
        self._fell_back: float | None = None
        self._corrections: dict[float, float] = {}

    def set(self, zone: tzinfo | None, skew: float) -> None:
        if (zone, skew) != (self.zone, self.skew):
            self.zone, self.skew = zone, skew
            self._changed()

    def saw_repeated_hour(self, stamp: float) -> None:
        end = stamp - stamp % 3600 + 3600
        if self._fell_back is None or end > self._fell_back:
            self._fell_back = end
            self._changed()

    def utc(self, event: Event) -> float:
        stamp = event.stamp
        key = stamp // 1800 * 4 + event.basis
        try:
            return stamp - self._corrections[key]
        except KeyError:
            correction = 0.0 if event.basis == UNDATED else self.offset(event) + self.skew
            self._corrections[key] = correction
            return stamp - correction

    def offset(self, event: Event) -> float:
        """The offset from UTC that this event's stamp is read in."""
        if event.basis >= UTC:
            return 0.0
        offset = self._zone_offset(event.stamp, event.basis == REPEATED)
        return offset - 3600 * (self.has_fallen_back(event) and not self._zone_falls_back())

    def has_fallen_back(self, event: Event) -> bool:
        return self._fell_back is not None and (event.basis == REPEATED or event.stamp >= self._fell_back)

    def offset_at(self, instant: float) -> float:
        offset = datetime.fromtimestamp(instant).astimezone(self.zone).utcoffset()
        return offset.total_seconds() if offset else 0.0

    def _zone_offset(self, stamp: float, second_pass: bool) -> float:
        face = _FACE_ZERO + timedelta(seconds=stamp)
        return round(stamp - face.replace(tzinfo=self.zone, fold=int(second_pass)).timestamp())

    def _zone_falls_back(self) -> bool:
        """Whether the zone already accounts for the step that the logs show."""
        during = (self._fell_back or 0) - 1800
        return self._zone_offset(during, False) != self._zone_offset(during, True)

    def _changed(self) -> None:
        self._corrections.clear()
        self.version += 1
