"""Faults that belong to a host rather than a job, folded so that a storm costs no more than a trickle."""

import re
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from condortui.model.event import Event, Log
from condortui.model.kinds import Kind

QUIET = 600
"""Seconds of silence that end a burst."""

FOLDED = frozenset(
    {
        Kind.PERMISSION_DENIED, Kind.DENIED_BY_PEER, Kind.AUTHENTICATION_FAILED, Kind.CONNECT_FAILED,
        Kind.NAME_RESOLUTION, Kind.COLLECTOR_UNREACHABLE, Kind.DAEMON_CRASH, Kind.DAEMON_HUNG, Kind.FATAL_ERROR,
        Kind.STACK_DUMP, Kind.KERNEL_FAULT, Kind.KERNEL_KILL, Kind.CLOCK_SKEW, Kind.DISK_FULL,
        Kind.FD_EXHAUSTION, Kind.CANNOT_LOG, Kind.MATCH_TIMEOUT, Kind.CLAIM_REFUSED, Kind.PREEMPTION, Kind.AD_EXPIRED,
    }
)  # fmt: skip
_TELLING = ("user", "level", "command", "daemon", "process", "name", "status", "signal", "epoch")
_PORT = re.compile(r"(?<=[\d\]]):\d{5}\b")
_VARYING = re.compile(r"<[^>\s]*>|FS_\w+|\d+")
_BURSTS_KEPT = 100
_SORTS_KEPT = 20_000


@dataclass(slots=True, eq=False)
class Burst:
    """Lines of one log that say the same thing, with no long silence between."""

    first: Event
    last: Event
    count: int = 0
    beside: dict[Hashable, Event] = field(default_factory=dict)  # Other trouble that the log told in the same moment.

    @property
    def evidence(self) -> tuple[Event, ...]:
        return (self.first,) if self.last is self.first else (self.first, self.last)

    def near(self, *kinds: Kind) -> list[Event]:
        return [event for event in self.beside.values() if event.kind in kinds]


@lru_cache(4096)
def shape(reason: str) -> str:
    """A reason without what differs from one occurrence to the next."""
    return _VARYING.sub("#", " ".join(reason[:600].split()))


class Faults:
    def __init__(self) -> None:
        self._bursts: dict[Kind, dict[Hashable, deque[Burst]]] = {kind: {} for kind in FOLDED}
        self._lately: dict[Log, deque[tuple[Event, Burst | None]]] = {}

    def add(self, event: Event, fold: bool) -> None:
        burst = self._burst(event) if fold else None
        lately = self._lately.setdefault(event.log, deque(maxlen=3))
        for earlier, its_burst in lately:
            if abs(event.stamp - earlier.stamp) <= 1 and earlier.message is not event.message:
                _relate(its_burst, event)
                _relate(burst, earlier)
        lately.append((event, burst))

    def of(self, *kinds: Kind) -> Iterator[Burst]:
        return iter([burst for kind in kinds for bursts in self._bursts[kind].values() for burst in bursts])

    def _burst(self, event: Event) -> Burst:
        get = event.fields.get
        peer = get("peer") or get("client") or get("server") or ""
        if ":" in peer and "server" not in event.fields:
            peer = _PORT.sub("", peer)
        key = (event.log, event.message, peer, event.slot, shape(get("reason", "")), *map(get, _TELLING))
        sorts = self._bursts[event.kind]
        if (bursts := sorts.get(key)) is None:
            if len(sorts) >= _SORTS_KEPT:
                del sorts[next(iter(sorts))]
            bursts = sorts[key] = deque(maxlen=_BURSTS_KEPT)
        if not bursts or event.stamp - bursts[-1].last.stamp > QUIET:
            bursts.append(Burst(event, event))
        burst = bursts[-1]
        burst.last = event
        # A client logs one refusal twice.
        burst.count += not (burst.count and event.kind is Kind.DENIED_BY_PEER and "SECMAN:2010" in event.text)
        return burst


def _relate(burst: Burst | None, event: Event) -> None:
    if burst and len(burst.beside) < 20:
        burst.beside.setdefault(
            (event.message, event.job, event.fields.get("server"), event.fields.get("startd")), event
        )
