"""What is known of one watched host."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from enum import StrEnum
from math import floor
from typing import NamedTuple

from condortui.model.event import LOCAL, REPEATED, UNDATED, Event, Log
from condortui.model.intake import HostReport, Link
from condortui.model.job import Account, Entry
from condortui.model.kinds import Kind, Trait
from condortui.model.log_type import Lifetime
from condortui.model.registry import log_type_of
from condortui.pool.clock import Clock
from condortui.pool.slot import GONE, Slot, Transition

SAMPLES = 30
"""How many recent handshakes of each sort are kept for working out the clock."""

_UP = Kind.having(Trait.DAEMON_UP)
_MARKS = 200  # How many starts and ends of each daemon are kept.
_SAME_MOMENT = 2  # Seconds within which the order of lines in two logs proves nothing.


class HostStatus(StrEnum):
    """How well we can see a host. It says nothing about the host's health."""

    OK = "ok"
    STALE = "stale"  # It was read, but is not being read now.
    FAILED = "failed"  # It was never read.


class DaemonState(StrEnum):
    UP = "up"
    DOWN = "down"


class EpochHint(NamedTuple):
    """A line in local time, and the offset from UTC that an epoch for about the same moment shows it to have."""

    event: Event
    offset: float


class Host:
    def __init__(self, name: str) -> None:
        self.name = name
        self.report = HostReport(name, Link.SAVED)
        self.has_lines = False
        self.is_shown = True  # False for a mail whose headings gave every line to other hosts.
        self.clock = Clock()
        self.slots: dict[str, Slot] = {}
        self.board_version = 0
        self.versions: dict[str, str] = {}
        self.first: dict[Log, Event] = {}
        self.last: dict[Log, Event] = {}
        self.newest: dict[int, Event] = {}  # By basis, as stamps of different bases cannot be compared.
        self.writers: set[str] = set()
        self.not_understood: dict[str, int] = {}
        self.entries: list[Entry] = []  # The event store sorts and bounds these.
        self.lives: defaultdict[str, list[Event]] = defaultdict(list)  # Each daemon's starts and ends.
        self.epochs: dict[Log, EpochHint] = {}
        self.clock_reading: Event | None = None
        self.recent_runs: defaultdict[Log, deque[Account]] = defaultdict(lambda: deque(maxlen=SAMPLES))
        self.recent_claims: deque[Event] = deque(maxlen=SAMPLES)

    @property
    def status(self) -> HostStatus:
        if self.report.link in (Link.LIVE, Link.SAVED):
            return HostStatus.STALE if self.report.error else HostStatus.OK
        return HostStatus.STALE if self.last or self.report.seen else HostStatus.FAILED

    @property
    def version(self) -> str | None:
        for daemon in ("master", "startd", "schedd", *sorted(self.versions)):
            if daemon in self.versions:
                return self.versions[daemon]
        return None

    @property
    def utc_offset(self) -> float | None:
        """As of its latest line; None if it has none in local time."""
        return self.clock.offset(event) if (event := self.newest_local) else None

    @property
    def newest_local(self) -> Event | None:
        local = (event for basis, event in self.newest.items() if basis in (LOCAL, REPEATED))
        return max(local, key=self.clock.steady_stamp, default=None)

    @property
    def latest(self) -> float | None:
        return max((self.clock.utc(event) for basis, event in self.newest.items() if basis != UNDATED), default=None)

    def saw(self, first: Event, last: Event) -> None:
        """Notes the first and last of some events that were read from one log."""
        self.first.setdefault(first.log, first)
        self.last[last.log] = last
        self.writers.add(last.log.daemon)
        if last.stamp >= self.newest.get(last.basis, last).stamp:
            self.newest[last.basis] = last

    def writes(self, *daemons: str) -> bool:
        return not self.writers.isdisjoint(daemons)

    def slot(self, name: str) -> Slot:
        if (slot := self.slots.get(name)) is None:
            slot = self.slots[name] = Slot(name)
        return slot

    def is_partitionable(self, slot: Slot) -> bool:
        """If the line that created it was not read, its first dynamic slots show it."""
        return slot.partitionable or f"{slot.name}_1" in self.slots or f"{slot.name}_2" in self.slots

    def mark(self, daemon: str, event: Event) -> None:
        """Notes a line that says a daemon started, is stopping or has ended."""
        marks = self.lives[daemon]
        marks.append(event)
        if len(marks) > 2 * _MARKS:
            marks[:] = sorted(marks, key=self._mark_order)[-_MARKS:]
        self.board_version += 1

    def life(self, daemon: str) -> list[Event]:
        return sorted(self.lives.get(daemon, ()), key=self._mark_order)

    def _mark_order(self, event: Event) -> tuple[float, bool, int]:
        """Within one second the master's lines come last, because it sees deaths that a daemon cannot log."""
        return floor(self.clock.utc(event)), event.log.daemon == "master", event.seq

    def ended(self, daemon: str, at: float | None = None) -> Event | None:
        """The line that says the daemon is down, if it is."""
        utc = self.clock.utc
        marks = [mark for mark in self.life(daemon) if mark.kind is not Kind.DAEMON_STOPPING]
        if at is not None:
            marks = [mark for mark in marks if utc(mark) <= at]
        if not marks or marks[-1].kind in _UP:
            return None
        end = marks[-1]
        if at is None:
            # A daemon that has gone on logging is up, even if the line that says it started was not read.
            for log, last in self.last.items():
                if log.daemon == daemon and utc(last) > utc(end) + _SAME_MOMENT:
                    return None
        return end

    def daemons(self) -> dict[str, str]:
        """Each daemon's `DaemonState`."""
        # A daemon that cannot write its log leaves a dprintf_failure file, which is no sign that it is up.
        names = {log.daemon for log in self.last if not log.file.startswith("dprintf")} | set(self.lives)
        return {
            name: DaemonState.DOWN if self.ended(name) else DaemonState.UP
            for name in sorted(names)
            if log_type_of(name).lifetime is Lifetime.LONG_LIVED
        }

    def board(self, at: float | None = None) -> Iterator[tuple[Slot, Transition]]:
        """The slots that exist at an instant, or now, each with the transition then in force."""
        if not self.slots or self.ended("startd", at):
            return
        utc = self.clock.utc
        starts = (utc(mark) for mark in self.lives.get("startd", ()) if mark.kind in _UP)
        born = max((start for start in starts if at is None or start <= at), default=0.0)
        for slot in self.slots.values():
            now = self.transition(slot, at)
            if now and now.state != GONE and utc(now.event) >= floor(born):
                yield slot, now

    def transition(self, slot: Slot, at: float | None = None) -> Transition | None:
        """The transition in force at an instant, or now: from the log, unless the startd's own answer is newer."""
        utc, history, listed = self.clock.utc, slot.history, slot.listed
        count = len(history) if at is None else bisect_right(history, at, key=lambda step: utc(step.event))
        logged = history[count - 1] if count else None
        if listed is None or (at is not None and self.since(listed) > at):
            return logged
        if logged is None:
            return listed
        if count == len(history) and utc(listed.event) > utc(logged.event) + _SAME_MOMENT:
            return listed
        return logged

    def since(self, transition: Transition) -> float:
        """When the slot entered that state. The startd's own answer says so; a log line is written at the time."""
        entered = transition.event.fields.get("since")
        return float(entered) - self.clock.skew if entered else self.clock.utc(transition.event)
