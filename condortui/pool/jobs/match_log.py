"""MatchLog usually repeats NegotiatorLog's matches and rejections, but some may be in MatchLog alone."""

from collections import Counter
from typing import NamedTuple

from condortui.model.logs.event import Event
from condortui.model.logs.files import MATCH_LOG
from condortui.model.logs.kinds import Kind
from condortui.pool.folds.base import forget_oldest

_IN_BOTH = (Kind.MATCHED, Kind.REJECTED)
_UNPAIRED_KEPT = 100_000


class _Line(NamedTuple):
    stamp: float
    kind: Kind
    job: str | None
    owner: str | None


class MatchLog:
    """Lets each line of one host's two logs through once.

    NegotiatorLog's copy is the better one, because that log marks the cycles. So MatchLog's lines wait for `release`.
    """

    def __init__(self) -> None:
        self._waiting: list[Event] = []
        # Lines that were let through from each log, and that the other has not shown yet.
        self._from_negotiator_log = Counter[_Line]()
        self._from_match_log = Counter[_Line]()

    def admit(self, events: list[Event]) -> list[Event]:
        """Takes events of either log, and returns those that can be used now."""
        if events[0].log.file == MATCH_LOG:
            self._waiting += events
            return []
        return [event for event in events if _is_new(event, self._from_negotiator_log, self._from_match_log)]

    def release(self) -> list[Event]:
        """MatchLog's events that NegotiatorLog has not had."""
        waiting, self._waiting = self._waiting, []
        events = [event for event in waiting if _is_new(event, self._from_match_log, self._from_negotiator_log)]
        forget_oldest(self._from_negotiator_log, _UNPAIRED_KEPT)
        forget_oldest(self._from_match_log, _UNPAIRED_KEPT)
        return events


def _is_new(event: Event, own: Counter[_Line], other: Counter[_Line]) -> bool:
    if event.kind not in _IN_BOTH:
        return True
    line = _Line(event.stamp, event.kind, event.job, event.fields.get("owner"))
    if line not in other:
        own[line] += 1
        return True
    other[line] -= 1
    if other[line] == 0:
        del other[line]
    return False
