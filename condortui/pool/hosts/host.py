"""What is known of one watched host."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import StrEnum
from math import floor, inf
from typing import NamedTuple

from condortui.model.answer import Question
from condortui.model.condor.ads import SlotAd
from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.processes import Process
from condortui.model.condor.slot_name import OWN_STARTD, slot_of, without_startd
from condortui.model.intake import HostReport, Link
from condortui.model.jobs.job import Account, Entry
from condortui.model.logs.event import LOCAL, REPEATED, UNDATED, UTC, Event, Log
from condortui.model.logs.files import subsystem_of
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import daemon_of_subsystem, log_type_of, program_of
from condortui.model.logs.startd_log import startd_that_writes
from condortui.model.moments import ONE_MOMENT
from condortui.pool.hosts.answers import Answers
from condortui.pool.hosts.slot import GONE, Sighting, Slot, Transition
from condortui.pool.hosts.startds import Startd, renamed, writers_of_logs
from condortui.pool.time.clock import Clock, ZoneSource

SAMPLES = 30
"""How many recent handshakes of each sort are kept for working out the clock."""

_SUBMITS_KEPT = 50
_UP = Kind.having(Trait.DAEMON_UP)
_MARKS = 200  # How many starts and ends of each daemon are kept.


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
        self.last_line: Event | None = None  # Of any of its logs, whether or not that line means anything.
        self.grew_at: float | None = None  # When we last saw its folder get a new line, by our clock.
        self.is_shown = True  # False for a mail whose headings gave every line to other hosts.
        self.is_listed = False  # A collector that answers has its ads. This is kept up only in a big pool.
        self.clock = Clock()
        self.slots: dict[str, Slot] = {}
        self.startds: dict[str, Startd] = {}  # Those whose logs were read.
        self._startd_names: Mapping[str, str] = {}  # From a name in the ads to ours, where they differ.
        self.board_version = 0
        self.versions: dict[str, str] = {}
        self.first: dict[Log, Event] = {}
        self.last: dict[Log, Event] = {}
        self.newest: dict[int, Event] = {}  # By basis, as stamps of different bases cannot be compared.
        self.writers: set[str] = set()  # The daemons whose logs were read.
        self.not_understood: dict[str, int] = {}
        self.entries: list[Entry] = []  # The event store sorts and bounds these.
        self.lives: defaultdict[str, list[Event]] = defaultdict(list)  # Each daemon's starts and ends.
        self.epochs: dict[Log, EpochHint] = {}
        self.clock_reading: Event | None = None
        self.recent_runs: defaultdict[Log, deque[Account]] = defaultdict(lambda: deque(maxlen=SAMPLES))
        self.recent_claims: deque[Event] = deque(maxlen=SAMPLES)
        self.reconfigs: deque[Event] = deque(maxlen=_MARKS)
        self.submits: deque[Event] = deque(maxlen=_SUBMITS_KEPT)  # The latest that its schedd began to take in.
        self.answers = Answers()
        self.sighted_by: str | None = None  # The host whose answer gave this one's slots.
        self.newest_sighting: Sighting | None = None
        self.drain_request: Event | None = None
        self.cycles: deque[Event] = deque(maxlen=4)  # Its negotiator's latest starts and ends of cycles.

    @property
    def is_followed(self) -> bool:
        """Whether we read its logs, or try to. Otherwise it is known only through the collector."""
        return self.report.link is not Link.LISTED

    @property
    def was_understood(self) -> bool:
        return self.has_lines or bool(self.answers.pasted)

    @property
    def status(self) -> HostStatus:
        if self.is_listed and not self.is_followed:
            return HostStatus.OK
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

    def face(self, event: Event) -> float | None:
        """The event's stamp on the one scale that all of this host's are compared on: local time, if it logs any.

        None for an epoch on a host whose zone nothing states.
        """
        if event.basis != UTC or self.newest_local is None:
            return self.clock.steady_stamp(event)
        if self.clock.source in (ZoneSource.GIVEN, ZoneSource.HOST):
            return event.stamp + self.clock.offset_at(event.stamp)
        hint = max(self.epochs.values(), key=lambda hint: (hint.event.stamp, hint.offset), default=None)
        return event.stamp + hint.offset if hint else None

    def saw(self, first: Event, last: Event) -> None:
        """Notes the first and last of some events that were read from one log."""
        self.first.setdefault(first.log, first)
        self.last[last.log] = last
        self.writers.add(last.log.daemon)
        if last.stamp >= self.newest.get(last.basis, last).stamp:
            self.newest[last.basis] = last

    def forget(self, log: Log) -> None:
        for table in (self.first, self.last, self.recent_runs):
            table.pop(log, None)
        if len(self.epochs) > 1:  # The last one may be all that shows the host's zone.
            self.epochs.pop(log, None)

    def writes(self, *daemons: str) -> bool:
        return not self.writers.isdisjoint(daemons)

    def slot(self, name: str) -> Slot:
        if (slot := self.slots.get(name)) is None:
            slot = self.slots[name] = Slot(name)
        return slot

    def slot_called(self, advertised: str) -> str:
        """Our name for the slot that the collector, the negotiator and the schedds know by this one."""
        return renamed(advertised, self._startd_names)

    def is_partitionable(self, slot: Slot) -> bool:
        """If the line that created it was not read, its first dynamic slots show it."""
        if slot.partitionable:
            return True
        name, startd = without_startd(slot.name), slot.startd
        return slot_of(startd, f"{name}_1") in self.slots or slot_of(startd, f"{name}_2") in self.slots

    def startd(self, name: str) -> Startd:
        """For the fold of its log."""
        if name not in self.startds:
            self.startds[name] = Startd()
            self._place([slot.sighting for slot in self.slots.values() if slot.sighting])
        return self.startds[name]

    def is_stopping(self, slot: Slot, at: float | None = None) -> bool:
        """Whether its startd is shutting down. That can take days, and nothing calls it off."""
        mark = self._last_mark(slot.startd, at)
        if mark and mark.kind is Kind.VACATED:
            return True
        ad = self.ad_since(slot, mark) if at is None else None
        return ad is not None and ad.is_stopping

    def _last_mark(self, startd: str, at: float | None) -> Event | None:
        marks = reversed(self.startds[startd].marks) if startd in self.startds else ()
        return next((mark for mark in marks if at is None or self.clock.utc(mark) <= at), None)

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
                is_its_own = log.daemon == daemon and startd_that_writes(log) == OWN_STARTD
                if is_its_own and utc(last) > utc(end) + ONE_MOMENT:
                    return None
        return end

    def last_word(self, daemon: str) -> float:
        """When a log last showed the daemon starting, ending or at work."""
        own = [event for log, event in self.last.items() if log.daemon == daemon and event.basis != UNDATED]
        return max(map(self.clock.utc, [*own, *self.lives.get(daemon, ())]), default=0.0)

    def processes_of(self, daemon: str) -> tuple[Process, ...] | None:
        """None if the host was not asked, a log has said something newer, or we would not know the daemon's process."""
        answer = self.answers.processes
        if answer is None or answer.value is None or self.last_word(daemon) >= floor(answer.at):
            return None
        found = answer.value.of(program_of(daemon))
        if found and daemon == "startd" and any(slot.startd for slot in self.slots.values()) and self.ended(daemon):
            return None  # Those are a glidein's or a second startd's.
        return found if found or daemon_of_subsystem(daemon) else None  # A script may be listed as its interpreter.

    def is_down(self, daemon: str) -> bool:
        if not self.is_followed:
            return False  # It may have been started since its logs were last read.
        processes = self.processes_of(daemon)
        return self.ended(daemon) is not None if processes is None else not processes

    def answers_now(self, question: Question, subject: str = "") -> bool:
        """Whether its last answer still stands: we see the host, the daemon runs, and no later try has failed."""
        if self.answers.to(question, subject) is None or (question, subject) in self.answers.failures:
            return False
        return self.status is HostStatus.OK and not (question.daemon and self.is_down(question.daemon))

    @property
    def has_stopped_answering(self) -> bool:
        """Whether its schedd or collector did answer, and now does not. What they told of cannot be seen to end."""
        asked = (one for one in (Question.QUEUE, Question.COLLECTOR) if self.answers.to(one))
        return any(not self.answers_now(one) or self.is_suspended(one.daemon or "") for one in asked)

    def is_suspended(self, daemon: str) -> bool:
        return any(process.is_frozen for process in self.processes_of(daemon) or ())

    def expected_daemons(self) -> list[str]:
        """Those in its DAEMON_LIST. One under a name of the site's own counts if its program is one that we know."""
        config = self.answers.config
        if config is None:
            return []
        listed = (
            daemon_of_subsystem(name) or daemon_of_subsystem(config.value(name).rpartition("/condor_")[2])
            for name in config.words("DAEMON_LIST")
        )
        return list(dict.fromkeys(["master", *(daemon for daemon in listed if daemon)]))

    def wanted_daemons(self) -> list[str] | None:
        """Those that its config says should run now. None if some of that config is unknown."""
        config = self.answers.config
        if config is None or config.unreadable:
            return None
        wanted = [daemon for daemon in self.expected_daemons() if not _is_standby(daemon, config)]
        # The master adds the shared port to its list by itself.
        if "shared_port" in self.lives and config.value("USE_SHARED_PORT").lower() != "false":
            wanted.append("shared_port")
        return list(dict.fromkeys(wanted))

    def is_off_by_design(self, daemon: str) -> bool:
        """Whether it does not run and is not meant to, like one that left a log behind when the host changed roles."""
        config, wanted = self.answers.config, self.wanted_daemons()
        if config is None or config.fault or wanted is None or daemon in wanted:
            return False
        is_the_sites_own = not daemon_of_subsystem(daemon)
        is_listed = is_the_sites_own and daemon in map(str.lower, config.words("DAEMON_LIST"))
        return not is_listed and self.is_down(daemon)

    def take_sightings(self, sightings: dict[str, Sighting], teller: str) -> None:
        self.sighted_by = teller if sightings else None
        self.newest_sighting = max(sightings.values(), key=lambda sighting: sighting.at, default=None)
        self._place(sightings.values())

    def _place(self, sightings: Collection[Sighting]) -> None:
        """Gives each sighting to the slot that the logs know."""
        self._startd_names = writers_of_logs([one.ad for one in sightings], self.startds, self.answers.config)
        by_slot = {self.slot_called(one.ad.name): one for one in sightings}
        for name in by_slot:
            self.slot(name)
        for name, slot in list(self.slots.items()):
            slot.sighting = by_slot.get(name)
            if slot.sighting and slot.sighting.ad.slot_type == "Partitionable":
                slot.partitionable = True
            elif not slot.sighting and not slot.history and slot.startd != OWN_STARTD:
                del self.slots[name]  # Each glidein has a new name.
        self.board_version += 1

    def daemons(self) -> dict[str, str]:
        """Each daemon's `DaemonState`."""
        if not self.is_followed:
            return {}
        # A daemon that cannot write its log leaves a dprintf_failure file, which is no sign that it is up.
        names = {log.daemon for log in self.last if not log.file.startswith("dprintf")} | set(self.lives)
        if self.answers.processes:
            names.update(self.expected_daemons())
        return {
            name: DaemonState.DOWN if self.is_down(name) else DaemonState.UP
            for name in sorted(names)
            if self._is_meant_to_stay_up(name)
        }

    def _is_meant_to_stay_up(self, daemon: str) -> bool:
        """Tools and helpers write logs too. A name that we do not know is a daemon's only if the master starts it."""
        if daemon_of_subsystem(daemon):
            return log_type_of(daemon).lifetime is Lifetime.LONG_LIVED
        return any(mark.kind is Kind.DAEMON_SPAWNED for mark in self.lives.get(daemon, ()))

    def board(self, at: float | None = None) -> Iterator[tuple[Slot, Transition | Sighting]]:
        """The slots that exist at an instant, or now, each with the transition then in force."""
        births: dict[str, float] = {}
        for slot in self.slots.values():
            if (startd := slot.startd) not in births:
                births[startd] = self._birth(startd, at)
            now = self.transition(slot, at)
            if now and now.state != GONE and self._time_of(now) >= births[startd]:
                yield slot, now

    def _birth(self, startd: str, at: float | None) -> float:
        """What is older than this tells of an earlier startd of that name. If it is down, everything does."""
        marks: Iterable[Event] = self.startds[startd].marks if startd in self.startds else ()
        if startd == OWN_STARTD:
            if self.is_down("startd") if at is None else self.ended("startd", at):
                return inf
            if self.startds.keys() <= {OWN_STARTD}:  # The master does not say which startd it starts.
                marks = self.lives.get("startd", ())
        elif startd in self.startds and at is None and self.processes_of("startd") == ():
            return inf
        starts = (self.clock.utc(mark) for mark in marks if mark.kind in _UP)
        return floor(max((start for start in starts if at is None or start <= at), default=0.0))

    def transition(self, slot: Slot, at: float | None = None) -> Transition | Sighting | None:
        """The transition in force at an instant, or now: from the log, unless an answer is newer."""
        if at is None and not self.is_followed:
            return slot.sighting
        utc, history = self.clock.utc, slot.history
        count = len(history) if at is None else bisect_right(history, at, key=lambda step: utc(step.event))
        logged = history[count - 1] if count else None
        answered = slot.sighting or slot.listed
        if answered is None or (at is not None and self.since(answered) > at):
            return logged
        if logged is None:
            return answered
        is_newer = count == len(history) and self._time_of(answered) > utc(logged.event) + ONE_MOMENT
        # Where the two agree, the log is kept, because it leads to the lines of the run.
        agree = (answered.state, answered.activity) == (logged.state, logged.activity)
        lacks_the_job = logged.account is None and logged.activity != "Idle"
        return answered if is_newer and (not agree or lacks_the_job) else logged

    def ad_since(self, slot: Slot, line: Event | None) -> SlotAd | None:
        """The slot's ad, unless it may be older than that line."""
        if slot.sighting is None or (line and slot.sighting.at <= self.clock.utc(line) + ONE_MOMENT):
            return None
        return slot.sighting.ad

    def since(self, transition: Transition | Sighting) -> float:
        """When the slot entered that state. An answer says so; a log line is written at the time."""
        if isinstance(transition, Sighting):
            return transition.since
        entered = transition.event.fields.get("since")
        return float(entered) - self.clock.skew if entered else self.clock.utc(transition.event)

    def _time_of(self, transition: Transition | Sighting) -> float:
        return transition.at if isinstance(transition, Sighting) else self.clock.utc(transition.event)


def _is_standby(daemon: str, config: HostConfig) -> bool:
    """With high availability, the master or the HAD starts the daemon only on the host that is active."""
    subsystem = subsystem_of(daemon)
    has_controller = bool(config.value(f"MASTER_{subsystem}_CONTROLLER"))
    return has_controller or subsystem in map(str.upper, config.words("MASTER_HA_LIST"))
