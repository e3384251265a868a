"""When one host's daemons stopped and started, and which are down now and how: from its logs and its processes."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from math import inf
from typing import NamedTuple

from condortui.answers.reading import has_timed_out
from condortui.model.answer import Excerpt
from condortui.model.condor.codes import DaemonStatus, Signal
from condortui.model.condor.processes import ASK_THE_MASTER
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of, program_of
from condortui.pool.hosts.host import Host

_STARTS = Kind.having(Trait.DAEMON_UP)
_DEATHS = (Kind.DAEMON_CRASH, Kind.DAEMON_HUNG, Kind.FATAL_ERROR)
SLACK = 2
"""Stamps and the ages of processes are whole seconds, so times this close prove nothing."""

_TIME_TO_START = 20  # Seconds that a master may take to start its daemons.


class How(Enum):
    STOPPED = auto()  # In good order.
    CRASHED = auto()  # A line tells of its death, and another rule tells that story.
    VANISHED = auto()
    NEVER_STARTED = auto()  # By the master that runs now.
    FROZEN = auto()
    STUCK = auto()  # Its process is there, and waits for something that does not come.


class Outage(NamedTuple):
    """A daemon that is down now."""

    how: How
    since: float  # If it vanished, the last time that it is known to have run.
    lines: list[Event]
    answers: list[Excerpt]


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
        self._host, self._now, self._time = host, now, host.clock.utc
        self._marks = {
            daemon: host.life(daemon) for daemon in host.lives if log_type_of(daemon).lifetime is Lifetime.LONG_LIVED
        }

    def started(self, daemon: str) -> float | None:
        """When the daemon that runs now started."""
        starts = [self._time(mark) for mark in self._marks.get(daemon, ()) if mark.kind in _STARTS]
        answer = self._host.answers.processes
        ages = [process.age for process in self._host.processes_of(daemon) or () if process.age is not None]
        if answer and ages:
            starts.append(answer.at - max(ages))
        return max(starts, default=None)

    def uptime(self, daemon: str) -> float:
        """Infinity if it started before anything that we know."""
        started = self.started(daemon)
        return inf if started is None else self._now - started

    @cached_property
    def booted(self) -> float | None:
        answer = self._host.answers.processes
        return answer.at - answer.value.uptime if answer and answer.value and answer.value.uptime is not None else None

    @cached_property
    def stops(self) -> list[Stop]:
        return [stop for daemon, marks in self._marks.items() for stop in self._stops_of(daemon, marks)]

    @cached_property
    def restarts(self) -> list[Restart]:
        starts = [mark for mark in self._marks.get("master", ()) if mark.kind in _STARTS]
        return [restart for start in starts if (restart := self._restart(start))]

    @cached_property
    def config_readings(self) -> list[Reading]:
        starts = [
            Reading(self._time(mark), daemon, is_a_start=True)
            for daemon, marks in self._marks.items()
            for mark in marks
            if mark.kind in _STARTS
        ]
        reconfigs = [Reading(self._time(line), line.log.daemon, is_a_start=False) for line in self._host.reconfigs]
        return sorted([*starts, *reconfigs])

    @cached_property
    def last_clean_start(self) -> float:
        return max((restart.at for restart in self.restarts if restart.was_clean), default=0.0)

    @cached_property
    def should_run(self) -> list[str]:
        """By its config. Where that is unknown, whatever the master that ran last has started."""
        if (wanted := self._host.wanted_daemons()) is not None:
            return wanted
        master_start = self.started("master") or 0.0
        spawned = [
            daemon
            for daemon, marks in self._marks.items()
            if any(mark.log.daemon == "master" for mark in marks)
            and (daemon == "master" or not self._predates_the_master(daemon, master_start))
        ]
        return list(dict.fromkeys(["master", *spawned] if self._host.answers.processes else spawned))

    def outage(self, daemon: str) -> Outage | None:
        processes = self._host.processes_of(daemon)
        answer = self._host.answers.processes
        if answer and processes and all(process.is_frozen for process in processes):
            return Outage(How.FROZEN, answer.at, [], self.process_excerpts(daemon))
        if not self._host.is_down(daemon):
            return None
        answers = self.process_excerpts(daemon)
        marks, last_word = self._marks.get(daemon, []), self._host.last_word(daemon)
        master_start = self.started("master")
        if daemon != "master" and master_start and self._predates_the_master(daemon, master_start):
            is_starting = self._now - master_start < _TIME_TO_START
            return (
                None if is_starting else Outage(How.NEVER_STARTED, master_start, [], answers or self._config_excerpt())
            )
        if not last_word:
            return Outage(How.NEVER_STARTED, self._now, [], answers)
        stop = next((stop for stop in self.stops if stop.daemon == daemon and stop.back == inf), None)
        if stop:
            return Outage(How.STOPPED, self._time(marks[-1]), [marks[-1]], answers)
        end = self._host.ended(daemon)
        since_its_start = takewhile(lambda mark: mark.kind not in _STARTS, reversed(marks))
        if end and any(mark.kind in _DEATHS for mark in since_its_start):
            return Outage(How.CRASHED, self._time(end), [end], answers)
        return Outage(How.VANISHED, last_word, [end] if end else [], answers)

    def hang(self, daemon: str) -> Outage | None:
        """Its master finds it hung. Or it has a user's uid, and has said nothing since a question that timed out."""
        answer, processes = self._host.answers.processes, self._host.processes_of(daemon)
        if not answer or not processes or processes[0].is_frozen:
            return None
        if processes[0].is_hung:
            return Outage(How.STUCK, answer.at, [], self.process_excerpts(daemon))
        unanswered = [
            failed.excerpt(failed.failure or "")
            for (question, _), failed in self._host.answers.failures.items()
            if question.daemon == daemon and has_timed_out(failed.reply) and self._host.last_word(daemon) < failed.at
        ]
        if not unanswered or not processes[0].acts_as:
            return None
        return Outage(How.STUCK, unanswered[0].at, [], [unanswered[0], *self.process_excerpts(daemon)])

    def process_excerpts(self, daemon: str) -> list[Excerpt]:
        """What the host said of the daemon's process, unless a log has said something newer."""
        answer = self._host.answers.processes
        if answer is None or answer.value is None or self._host.processes_of(daemon) is None:
            return []
        excerpt = answer.excerpt(answer.value.words_on(program_of(daemon)))
        return [excerpt._replace(command=ASK_THE_MASTER) if answer.value.asked_the_master else excerpt]

    def _predates_the_master(self, daemon: str, master_start: float) -> bool:
        """Whether all that is known of the daemon comes from before its master last started."""
        last_word = self._host.last_word(daemon)
        starts = [mark for mark in self._marks.get("master", ()) if mark.kind in _STARTS]
        if starts and abs(last_word - master_start) <= SLACK:
            # A restart can fit into one second, so the order of the master's own lines decides.
            return all(mark.seq < starts[-1].seq for mark in self._marks.get(daemon, ()) if mark.log is starts[-1].log)
        return last_word < master_start - SLACK

    def _config_excerpt(self) -> list[Excerpt]:
        config = self._host.answers.config
        if config is None:
            return []
        answer = next(answer for answer in reversed(self._host.answers.configs) if answer.value is config)
        return [answer.excerpt(f"DAEMON_LIST = {config.value('DAEMON_LIST')}")]

    def _stops_of(self, daemon: str, marks: list[Event]) -> Iterator[Stop]:
        first: Event | None = None  # The first line of the stop that is under way.
        has_died = False  # A startd cleans up after a fatal error, and may then exit with status 0.
        for index, mark in enumerate(marks):
            if mark.kind in _STARTS:
                if first:
                    yield Stop(daemon, first, self._time(first), self._time(mark), marks[index - 1], mark)
                first, has_died = None, False
            elif _is_orderly(mark):
                first = None if has_died else first or mark
            elif mark.fields.get("signal") not in (Signal.TERM, Signal.QUIT, Signal.KILL):
                first, has_died = None, mark.kind is Kind.FATAL_ERROR and first is None
        if first:
            yield Stop(daemon, first, self._time(first), inf, marks[-1])

    def _restart(self, start: Event) -> Restart | None:
        at, last_marks = self._time(start), {}
        for daemon, marks in self._marks.items():
            # Its own daemons start within the same second, after it in the same log.
            earlier = [m for m in marks if (m.seq < start.seq if m.log is start.log else self._time(m) < at)]
            if earlier:
                last_marks[daemon] = earlier[-1]
        if not last_marks:
            return None
        # A master that restarts itself logs no exit of its own.
        master = last_marks.pop("master", None)
        left_running = any(mark.kind in _STARTS for mark in last_marks.values())
        said_goodbye = master is not None and _is_orderly(master)
        had_died = master is not None and master.kind not in _STARTS and not said_goodbye
        was_clean = said_goodbye or (bool(last_marks) and not left_running and not had_died)
        last_known = max(self._time(mark) for mark in (*last_marks.values(), master) if mark)
        return Restart(start, at, last_known, was_clean)


def _is_orderly(mark: Event) -> bool:
    if mark.kind is Kind.DAEMON_EXITED:
        return mark.fields["status"] in (DaemonStatus.CLEAN, DaemonStatus.NO_RESTART)
    return mark.kind in (Kind.DAEMON_STOPPING, Kind.DAEMON_REAPED)
