"""Faults that belong to a host rather than a job, folded so that a storm costs no more than a trickle."""

import re
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.templates import template_of
from condortui.model.moments import ONE_MESSAGE

QUIET = 600
"""Seconds of silence that end a burst."""

FOLDED = Kind.having(Trait.HOST_FAULT)
_ASIDES = Kind.having(Trait.ASIDE)

# Lines that differ in any field do not say the same thing, except in these, which change with every occurrence.
_INCIDENTAL = frozenset({"pid", "sender", "job", "seconds", "victim", "winner", "reason", "peer", "client"})
_CLIENT_PORT = re.compile(r"(?<=[\d\]]):\d{5}\b")
_VARYING = re.compile(r"<[^>\s]*>|FS_\w+|\d+")  # Addresses, the temporary files of FS authentication, and numbers.
_LONGEST_REASON = 600

_BY_LOG = attrgetter("first.log.host", "first.log.file")
_HOST = attrgetter("first.log.host")

_BURSTS_KEPT = 100  # Of lines that say the same thing.
_SORTS_KEPT = 20_000  # Different things said, for each kind.
_LATELY_KEPT = 3
_BESIDE_KEPT = 20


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


@lru_cache(1024)
def shape(reason: str) -> str:
    """A reason without what differs from one occurrence to the next."""
    return _VARYING.sub("#", " ".join(reason[:_LONGEST_REASON].split()))


class Faults:
    def __init__(self) -> None:
        self._bursts: dict[Kind, dict[Hashable, deque[Burst]]] = {kind: {} for kind in FOLDED}
        self._lately: dict[Log, deque[tuple[Event, Burst | None]]] = {}
        self._by_host: dict[Kind, dict[str, list[Burst]]] = {}  # Made when it is needed, and dropped by a new burst.

    def add(self, event: Event, fold: bool) -> None:
        """An event that is not folded into a burst of its own is still noted beside the bursts around it."""
        burst = self._burst(event) if fold else None
        if event.kind in _ASIDES:
            return
        if (lately := self._lately.get(event.log)) is None:
            lately = self._lately[event.log] = deque(maxlen=_LATELY_KEPT)
        for earlier, its_burst in lately:
            if earlier.message is not event.message and abs(event.stamp - earlier.stamp) <= ONE_MESSAGE:
                _relate(its_burst, event)
                _relate(burst, earlier)
        lately.append((event, burst))

    def of(self, *kinds: Kind) -> Iterator[Burst]:
        """The bursts as they are now, so that more may be added while the caller works through them.

        They are sorted by log, so that no tie between two is decided by which log arrived first.
        """
        found = [burst for kind in kinds for bursts in self._bursts[kind].values() for burst in bursts]
        return iter(sorted(found, key=_BY_LOG))

    def on(self, host: str | None, kind: Kind) -> list[Burst]:
        if kind not in self._by_host:
            self._by_host[kind] = {name: list(bursts) for name, bursts in groupby(self.of(kind), _HOST)}
        return self._by_host[kind].get(host or "", [])

    def forget(self, log: Log) -> None:
        """Its bursts stay, because findings rest on them."""
        self._lately.pop(log, None)

    def _burst(self, event: Event) -> Burst:
        key = _what_it_says(event)
        sorts = self._bursts[event.kind]
        if (bursts := sorts.get(key)) is None:
            if len(sorts) >= _SORTS_KEPT:
                oldest = next(iter(sorts))
                del sorts[oldest]
            bursts = sorts[key] = deque(maxlen=_BURSTS_KEPT)
        if not bursts or event.stamp - bursts[-1].last.stamp > QUIET:
            bursts.append(Burst(event, event))
            self._by_host.pop(event.kind, None)
        burst = bursts[-1]
        burst.last = event
        if burst.count == 0 or not _is_an_echo(event):
            burst.count += 1
        return burst


def _what_it_says(event: Event) -> Hashable:
    """This is equal for lines of one log that say the same thing."""
    fields = event.fields
    if event.kind in (Kind.UNFAMILIAR_ERROR, Kind.HINT):
        return event.log, template_of(fields["reason"])
    client = fields.get("peer") or fields.get("client") or ""
    if ":" in client:
        client = _CLIENT_PORT.sub("", client)  # A client connects from a new port each time.
    telling = [value for name, value in fields.items() if name not in _INCIDENTAL]
    return (event.log, event.message, client, event.slot, shape(fields.get("reason", "")), *telling)


def _is_an_echo(event: Event) -> bool:
    """A client logs one refusal twice, the second time with this code."""
    return event.kind is Kind.DENIED_BY_PEER and "SECMAN:2010" in event.text


def _relate(burst: Burst | None, event: Event) -> None:
    if burst and len(burst.beside) < _BESIDE_KEPT:
        key = (
            event.message,
            event.job,
            event.fields.get("server"),
            event.fields.get("startd"),
            event.fields.get("command"),
        )
        burst.beside.setdefault(key, event)
