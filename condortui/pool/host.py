"""What is known of one watched host."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.event import UNDATED, UTC, Event, Log
from condortui.model.intake import HostReport, Link
from condortui.model.job import Account, Entry
from condortui.model.kinds import Kind
from condortui.pool.clock import Clock
from condortui.pool.slot import GONE, Slot, Transition

SAMPLES = 30
"""How many recent handshakes of each sort are kept for working out the clock."""

_UP = (Kind.DAEMON_STARTED, Kind.DAEMON_SPAWNED)
_MARKS = 200


class EpochHint(NamedTuple):
    """A local stamp, and about the same moment as an epoch."""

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
    def status(self) -> str:
        """About our view of the host, not about its health."""
        if self.report.link in (Link.LIVE, Link.SAVED):
            return "stale" if self.report.error else "ok"
        return "stale" if self.last or self.report.seen else "failed"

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
        local = (event for basis, event in self.newest.items() if basis < UTC)
        return max(local, key=lambda event: event.stamp + 3600 * self.clock.has_fallen_back(event), default=None)

    @property
    def latest(self) -> float | None:
        return max((self.clock.utc(event) for basis, event in self.newest.items() if basis != UNDATED), default=None)

    def saw(self, first: Event, last: Event) -> None:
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
        return slot.partitionable or f"{slot.name}_1" in self.slots or f"{slot.name}_2" in self.slots

    def mark(self, daemon: str, event: Event) -> None:
        marks = self.lives[daemon]
        marks.append(event)
        if len(marks) > 2 * _MARKS:
            marks[:] = sorted(marks, key=self._mark_order)[-_MARKS:]
        self.board_version += 1

    def life(self, daemon: str) -> list[Event]:
        return sorted(self.lives.get(daemon, ()), key=self._mark_order)

    def _mark_order(self, event: Event) -> tuple[float, bool, int]:
        """Within a second the master has the last word: it sees deaths that a daemon cannot log."""
        return self.clock.utc(event) // 1, event.log.daemon == "master", event.seq

    def ended(self, daemon: str, at: float | None = None) -> Event | None:
        """The line that says the daemon is down, if it is."""
        marks = [m for m in self.life(daemon) if m.kind is not Kind.DAEMON_STOPPING]
        marks = [m for m in marks if at is None or self.clock.utc(m) <= at]
        if not marks or marks[-1].kind in _UP:
            return None
        since = self.clock.utc(marks[-1]) + 2
        later = (self.clock.utc(event) for log, event in self.last.items() if log.daemon == daemon)
        return None if at is None and any(time > since for time in later) else marks[-1]

    def daemons(self) -> dict[str, str]:
        per_job = ("shadow", "starter", "eventlog", "kernel", "census", "xferstats", "daemon", "preen", "procd")
        names = {log.daemon for log in self.last if not log.file.startswith("dprintf")} | set(self.lives)
        return {name: "down" if self.ended(name) else "up" for name in sorted(names) if name not in per_job}

    def board(self, at: float | None = None) -> Iterator[tuple[Slot, Transition]]:
        """The slots that exist at an instant, or now, each with the transition then in force."""
        if not self.slots or self.ended("startd", at):
            return
        utc = self.clock.utc
        starts = (utc(mark) for mark in self.lives.get("startd", ()) if mark.kind in _UP)
        born = max((start for start in starts if at is None or start <= at), default=0.0)
        for slot in self.slots.values():
            now = self.transition(slot, at)
            if now and now.state != GONE and utc(now.event) >= born // 1:
                yield slot, now

    def transition(self, slot: Slot, at: float | None = None) -> Transition | None:
        utc, history, listed = self.clock.utc, slot.history, slot.listed
        count = len(history) if at is None else bisect_right(history, at, key=lambda step: utc(step.event))
        logged = history[count - 1] if count else None
        if listed is None or (at is not None and self.since(listed) > at):
            return logged
        if logged is None or (count == len(history) and utc(listed.event) > utc(logged.event) + 2):
            return listed
        return logged

    def since(self, transition: Transition) -> float:
        entered = transition.event.fields.get("since")
        return float(entered) - self.clock.skew if entered else self.clock.utc(transition.event)
