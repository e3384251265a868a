"""The bounded store of events that the user can browse. Jobs and findings keep their own events."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, MutableSequence
from itertools import islice
from typing import NamedTuple

from condortui.model.jobs.job import Entry
from condortui.model.logs.event import Event
from condortui.pool.hosts.host import Host
from condortui.pool.time.clock import Clock

_MOST_RECENT = 4000
_SLACK = 1 / 8  # The store may outgrow its cap by this share, so that evicting is rare.
_LARGE_CAP = 20_000  # Above this, the cutoff is estimated from a sample.
_SAMPLE_STEP = 16


class _SortedPart(NamedTuple):
    """How many of a host's entries are in time order, and the version of its clock that ordered them."""

    length: int
    clock_version: int


class _Stamps(NamedTuple):
    example: Event  # One of the events, which all have the same basis.
    seconds: MutableSequence[float]


class Store:
    """Each host's entries are kept in a list of their own, so a change to one host's clock reorders no other."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.size = 0
        self.added = 0  # Never goes down, so a reader can use it as a bookmark.
        self.horizon: float | None = None  # Entries before this time were evicted.
        self.recent: deque[Entry] = deque(maxlen=_MOST_RECENT)  # In order of arrival.
        self._sorted: dict[Host, _SortedPart] = {}

    def add(self, host: Host, entries: list[Entry]) -> None:
        host.entries += entries
        self.recent.extend(entries)
        self.size += len(entries)
        self.added += len(entries)

    def arrivals_since(self, bookmark: int) -> list[Entry] | None:
        """What came after `added` had this value, newest first. None if that is more than the store remembers."""
        count = self.added - bookmark
        if count > len(self.recent):
            return None
        return list(islice(reversed(self.recent), count))

    def of(self, host: Host) -> list[Entry]:
        """The host's entries in time order. Only the tail that late arrivals disturb is sorted again."""
        entries, time = host.entries, time_key(host)
        in_order = self._count_in_order(host)
        if in_order < len(entries):
            start = 0
            if in_order:
                earliest_new = min(map(time, entries[in_order:]))
                start = bisect_right(entries, earliest_new, hi=in_order, key=time)
            entries[start:] = sorted(entries[start:], key=time)
            self._mark_sorted(host)
        return entries

    def last_time_before(self, host: Host, moment: float) -> float | None:
        """When the host last logged an event before that moment."""
        times = map(time_key(host), reversed(self.of(host)))
        return next((time for time in times if time < moment), None)

    def drain(self, hosts: Iterable[Host]) -> list[Entry]:
        taken: list[Entry] = []
        for host in hosts:
            taken += host.entries
            host.entries = []
        self._sorted.clear()
        self.size = 0
        return taken

    @property
    def is_over(self) -> bool:
        """Whether it is time to evict."""
        return self.size > self.cap + int(self.cap * _SLACK)

    def cutoff(self, hosts: Iterable[Host]) -> float:
        """The time after which there are about `cap` entries."""
        step = _SAMPLE_STEP if self.cap > _LARGE_CAP else 1
        times: list[float] = []
        for host in hosts:
            times += map(time_key(host), host.entries[step // 2 :: step])
        if not times:
            return 0.0
        times.sort()
        kept = max(1, self.cap // step)
        return times[max(0, len(times) - kept)]

    def evict(self, host: Host, cutoff: float) -> None:
        entries = self.of(host)
        self.drop_oldest(host, bisect_left(entries, cutoff, key=time_key(host)))
        self.horizon = cutoff

    def drop_oldest(self, host: Host, count: int) -> None:
        entries = self.of(host)
        del entries[:count]
        self._mark_sorted(host)
        self.size -= count

    def _count_in_order(self, host: Host) -> int:
        part = self._sorted.get(host)
        if part is None or part.clock_version != host.clock.version:
            return 0
        return part.length

    def _mark_sorted(self, host: Host) -> None:
        self._sorted[host] = _SortedPart(len(host.entries), host.clock.version)


class TimesOnly(Store):
    """For a report, in which nobody browses. It keeps when each host logged, and lets a storm's repeats go."""

    def __init__(self) -> None:
        super().__init__(cap=0)
        self._stamps: defaultdict[Host, dict[int, _Stamps]] = defaultdict(dict)  # By their basis.

    def add(self, host: Host, entries: list[Entry]) -> None:
        by_basis = self._stamps[host]
        distinct = {(event.basis, event.stamp): event for event, _ in entries}
        for event in distinct.values():
            if event.basis not in by_basis:
                by_basis[event.basis] = _Stamps(event, array("d"))
            by_basis[event.basis].seconds.append(event.stamp)

    def last_time_before(self, host: Host, moment: float) -> float | None:
        times = [_last_before(stamps, moment, host.clock) for stamps in self._stamps[host].values()]
        return max((time for time in times if time is not None), default=None)


def _last_before(stamps: _Stamps, moment: float, clock: Clock) -> float | None:
    def time(stamp: float) -> float:
        return clock.utc(stamps.example._replace(stamp=stamp))

    in_order = sorted(stamps.seconds)
    earlier = bisect_left(in_order, moment, key=time)
    return time(in_order[earlier - 1]) if earlier else None


def time_key(host: Host) -> Callable[[Entry], float]:
    """A sort key for this host's entries."""
    utc = host.clock.utc

    def time(entry: Entry) -> float:
        event, _ = entry
        return utc(event)

    return time
