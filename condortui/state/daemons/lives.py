"""When one host's daemons stopped and started, and which should run: from its logs, processes and config."""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

from condortui.model.answer import Excerpt
from condortui.model.condor.codes import DaemonStatus, Signal
from condortui.model.condor.processes import ASK_THE_MASTER
from condortui.model.finding import Downtime
from condortui.model.logs.event import SYSTEMD, Event
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of, program_of
from condortui.model.moments import ONE_MOMENT
from condortui.pool.hosts.host import Host

STARTS = Kind.having(Trait.DAEMON_UP)
STOP_SIGNALS = (Signal.TERM, Signal.QUIT, Signal.KILL)


GRACE = 10
"""Seconds for which a daemon that has stopped is taken to be restarting."""


class Stop(NamedTuple):
    """An orderly stop of one daemon."""

    daemon: str
    line: Event
    began: float
    back: float  # Infinity if it has not started again.
    last_line: Event
    start_line: Event | None = None

    @property
    def lines(self) -> list[Event]:
        return [self.line, self.start_line] if self.start_line else [self.line]


class Restart(NamedTuple):
    """A start of the master, other than the first in the logs."""

    line: Event
    at: float
    last_known: float  # The last start or end of any daemon before it.
    was_clean: bool


class Reading(NamedTuple):
    """A daemon read its config, because it started or was reconfigured."""

    at: float
    daemon: str
    is_a_start: bool


class Lives:
    def __init__(self, host: Host, now: float) -> None:
        self.host, self.now, self.time = host, now, host.clock.utc
        self.marks = {
            daemon: host.life(daemon) for daemon in host.lives if log_type_of(daemon).lifetime is Lifetime.LONG_LIVED
        }

    def started(self, daemon: str) -> float | None:
        """When the daemon that runs now started."""
        starts = [self.time(mark) for mark in self.marks.get(daemon, ()) if mark.kind in STARTS]
        answer = self.host.answers.processes
        ages = [process.age for process in self.host.processes_of(daemon) or () if process.age is not None]
        if answer and ages:
            starts.append(answer.at - max(ages))
        return max(starts, default=None)

    def uptime(self, daemon: str) -> float:
        """Infinity if it started before anything that we know."""
        started = self.started(daemon)
        return inf if started is None else self.now - started

    @cached_property
    def booted(self) -> float | None:
        answer = self.host.answers.processes
        return answer.at - answer.value.uptime if answer and answer.value and answer.value.uptime is not None else None

    @cached_property
    def stops(self) -> list[Stop]:
        return [stop for daemon, marks in self.marks.items() for stop in self._stops_of(daemon, marks)]

    @cached_property
    def restarts(self) -> list[Restart]:
        starts = [mark for mark in self.marks.get("master", ()) if mark.kind in STARTS]
        return [restart for start in starts if (restart := self._restart(start))]

    @cached_property
    def config_readings(self) -> list[Reading]:
        starts = [
            Reading(self.time(mark), daemon, is_a_start=True)
            for daemon, marks in self.marks.items()
            for mark in marks
            if mark.kind in STARTS
        ]
        reconfigs = [Reading(self.time(line), line.log.daemon, is_a_start=False) for line in self.host.reconfigs]
        return sorted([*starts, *reconfigs])

    @cached_property
    def last_clean_start(self) -> float:
        return max((restart.at for restart in self.restarts if restart.was_clean), default=0.0)

    @cached_property
    def should_run(self) -> list[str]:
        """By its config. Where that is unknown, whatever the master that ran last has started."""
        if (wanted := self.host.wanted_daemons()) is not None:
            return wanted
        master_start = self.started("master") or 0.0
        spawned = [
            daemon
            for daemon, marks in self.marks.items()
            if any(mark.log.daemon in ("master", SYSTEMD) for mark in marks)
            and (daemon == "master" or not self.predates_the_master(daemon, master_start))
        ]
        return list(dict.fromkeys(["master", *spawned] if self.host.answers.processes else spawned))

    @cached_property
    def has_orphans(self) -> bool:
        """Whether daemons still run there, although their master does not."""
        return self.host.is_down("master") and any(self.host.processes_of(other) for other in self.host.daemons())

    def open_stop(self, daemon: str) -> Stop | None:
        """Its orderly stop, if it has not started since."""
        return next((stop for stop in self.stops if stop.daemon == daemon and stop.back == inf), None)

    def downtime_of(self, stop: Stop) -> Downtime | None:
        """None if the daemon is still down, or was only restarting, or nobody would have missed it."""
        down = self.time(stop.last_line)
        was_missed = stop.start_line and stop.daemon in self.should_run and stop.back - down > GRACE
        return Downtime(self.host.name, down, stop.back) if was_missed else None

    def past_stops(self, daemon: str) -> Iterator[tuple[Stop, Downtime]]:
        for stop in self.stops:
            if stop.daemon == daemon and (downtime := self.downtime_of(stop)):
                yield stop, downtime

    def was_down(self, daemon: str, during: Downtime) -> bool:
        """Whether that daemon had a downtime too, at some moment of this one."""
        return any(other.began < during.ended and during.began < other.ended for _, other in self.past_stops(daemon))

    def process_excerpts(self, daemon: str) -> list[Excerpt]:
        """What the host said of the daemon's process, unless a log has said something newer."""
        answer = self.host.answers.processes
        if answer is None or answer.value is None or self.host.processes_of(daemon) is None:
            return []
        excerpt = answer.excerpt(answer.value.words_on(program_of(daemon)))
        return [excerpt._replace(command=ASK_THE_MASTER) if answer.value.asked_the_master else excerpt]

    def predates_the_master(self, daemon: str, master_start: float) -> bool:
        """Whether all that is known of the daemon comes from before its master last started."""
        last_word = self.host.last_word(daemon)
        starts = [mark for mark in self.marks.get("master", ()) if mark.kind in STARTS]
        if starts and abs(last_word - master_start) <= ONE_MOMENT:
            # A restart can fit into one second, so the order of the master's own lines decides.
            return all(mark.seq < starts[-1].seq for mark in self.marks.get(daemon, ()) if mark.log is starts[-1].log)
        return last_word < master_start - ONE_MOMENT

    def _stops_of(self, daemon: str, marks: list[Event]) -> Iterator[Stop]:
        first: Event | None = None  # The first line of the stop that is under way.
        has_died = False  # A startd cleans up after a fatal error, and may then exit with status 0.
        for index, mark in enumerate(marks):
            if mark.kind in STARTS:
                if first:
                    yield Stop(daemon, first, self.time(first), self.time(mark), marks[index - 1], mark)
                first, has_died = None, False
            elif _is_orderly(mark):
                first = None if has_died else first or mark
            elif mark.fields.get("signal") not in STOP_SIGNALS:
                first, has_died = None, mark.kind is Kind.FATAL_ERROR and first is None
        if first:
            yield Stop(daemon, first, self.time(first), inf, marks[-1])

    def _restart(self, start: Event) -> Restart | None:
        at, last_marks = self.time(start), {}
        for daemon, marks in self.marks.items():
            # Its own daemons start within the same second, after it in the same log.
            earlier = [m for m in marks if (m.seq < start.seq if m.log is start.log else self.time(m) < at)]
            if earlier:
                last_marks[daemon] = earlier[-1]
        if not last_marks:
            return None
        # A master that restarts itself logs no exit of its own.
        master = last_marks.pop("master", None)
        left_running = any(mark.kind in STARTS for mark in last_marks.values())
        said_goodbye = master is not None and _is_orderly(master)
        had_died = master is not None and master.kind not in STARTS and not said_goodbye
        was_clean = said_goodbye or (bool(last_marks) and not left_running and not had_died)
        last_known = max(self.time(mark) for mark in (*last_marks.values(), master) if mark)
        return Restart(start, at, last_known, was_clean)


def _is_orderly(mark: Event) -> bool:
    if mark.kind is Kind.DAEMON_EXITED:
        return mark.fields["status"] in (DaemonStatus.CLEAN, DaemonStatus.NO_RESTART)
    return mark.kind in (Kind.DAEMON_STOPPING, Kind.DAEMON_REAPED)
