"""The bounded store of events, for looking at. Jobs and findings hold their own."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable

from condortui.model.job import Entry
from condortui.pool.host import Host

_SAMPLE = 16


class Store:
    """Each host's entries are kept apart, so that learning its zone moves nothing."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.size = 0
        self.added = 0
        self.dropped = 0
        self.horizon: float | None = None
        self.recent: deque[Entry] = deque(maxlen=4000)  # In order of arrival.
        self._sorted: dict[Host, tuple[int, int]] = {}  # How many are in order, and by which clock.

    def add(self, host: Host, entries: list[Entry]) -> None:
        host.entries += entries
        self.recent.extend(entries)
        self.size += len(entries)
        self.added += len(entries)

    def of(self, host: Host) -> list[Entry]:
        """In time order. Only the tail that late arrivals disturb is sorted again."""
        entries, time = host.entries, time_key(host)
        count, version = self._sorted.get(host, (0, 0))
        if version != host.clock.version:
            count = 0
        if count < len(entries):
            start = bisect_right(entries, min(map(time, entries[count:])), 0, count, key=time) if count else 0
            entries[start:] = sorted(entries[start:], key=time)
            self._sorted[host] = len(entries), host.clock.version
        return entries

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
        """There is slack, so that evicting is rare."""
        return self.size > self.cap + self.cap // 8

    def cutoff(self, hosts: Iterable[Host]) -> float:
        step = _SAMPLE if self.cap > 20_000 else 1
        times = sorted(time for host in hosts for time in map(time_key(host), host.entries[step // 2 :: step]))
        return times[max(0, len(times) - max(1, self.cap // step))] if times else 0.0

    def evict(self, host: Host, cutoff: float) -> None:
        entries = self.of(host)
        self.drop_oldest(host, bisect_left(entries, cutoff, key=time_key(host)))
        self.horizon = cutoff

    def drop_oldest(self, host: Host, count: int) -> None:
        entries = self.of(host)
        del entries[:count]
        self._sorted[host] = len(entries), host.clock.version
        self.size -= count
        self.dropped += count


def time_key(host: Host) -> Callable[[Entry], float]:
    utc = host.clock.utc
    return lambda entry: utc(entry[0])
