"""Decides what one host is asked, and how often. We are a guest there, so a slow query is repeated less often."""

import logging
import posixpath
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from math import inf
from typing import Any, NamedTuple

from condortui.answers.config import config_query
from condortui.answers.job_ads import factories_query, history_query, put_to, queue_query
from condortui.answers.pool_ads import collector_query, startd_query
from condortui.answers.processes import processes_query
from condortui.answers.progress import progress_query
from condortui.answers.query import Query
from condortui.answers.reading import answer_to, met_only_silence
from condortui.answers.vitals import vitals_query
from condortui.answers.without_arguments import answer_without_arguments
from condortui.model.answer import OF_A_SCHEDD, Answer, Question
from condortui.model.condor.ads import JobAd
from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.local_daemons import LocalDaemon, local_daemons
from condortui.model.condor.processes import Processes
from condortui.model.lengths import DAY
from condortui.sources.ssh.asking.follow_ups import FOLLOW_UPS, FollowUps
from condortui.sources.ssh.asking.script import run_queries
from condortui.sources.ssh.session import Session

# All times are in seconds.
_EVERY = {
    Question.PROCESSES: 30.0,
    Question.CONFIG: 600.0,
    Question.COLLECTOR: 15.0,
    Question.QUEUE: 15.0,
    Question.FACTORIES: 60.0,
    Question.HISTORY: 15.0,
    Question.PROGRESS: 30.0,
    Question.VITALS: 60.0,
    Question.STARTD: inf,  # Its log tells of every change after that.
}
_REST_FACTOR = 20  # After a query we wait at least this many times as long as it took.
_LONGEST_RETRY = 600  # A query that fails waits twice as long each time, since each failure may put a line in a log.
_BROKEN_CONFIG_EVERY = 30
_AFTER_A_STALL = 10  # Most stalls pass, and a daemon that has not listened has not worked for us either.
_QUICK_RETRIES = 2
_FIRST_TRIES = 3  # A healthy schedd stalls for a little over 20 s when it calls a peer that is gone or busy.
_AFTER_A_CHANGE = 3  # Lets a restart finish before we look.
_HISTORY_DEPTH = DAY

_OF_THE_HOST = (Question.CONFIG, Question.PROCESSES)
_OF_ITS_DAEMONS = (Question.COLLECTOR, Question.VITALS, Question.STARTD, *OF_A_SCHEDD)
_CHANGES = ("Got SIGHUP", "STARTING UP", "EXITING WITH STATUS", "Started DaemonCore process", "died due to")

_log = logging.getLogger(__name__)


class NotAsked(StrEnum):
    """Why a host's daemons are not asked how things are now."""

    TURNED_OFF = "ask_daemons is false"
    NO_SHELL = "this login has no shell"
    ANOTHER_FOLDER = "this log folder is not the one that its HTCondor uses"
    NO_FS = "FS authentication is off"


class _Asking(NamedTuple):
    question: Question
    schedd: str = ""  # The name of one of the host's other schedds.


@dataclass
class _Schedule:
    due: float = 0.0  # By `time.monotonic`.
    earliest: float = 0.0  # Even when something has changed.
    failures: int = 0
    is_outdated: bool = False  # Something changed after it was last sent, so its reply may be old already.


class Asker:
    """The host and its daemons are asked in two rounds that run side by side, so a hung daemon delays only its own."""

    def __init__(
        self,
        host: str,
        timeout: float,
        deliver: Callable[[Answer[Any]], None],
        collector_is_followed: Callable[[HostConfig], bool],
        ask_daemons: bool,
        discovers: bool,
        keeps_arguments: bool,
    ) -> None:
        self._read = answer_to if keeps_arguments else answer_without_arguments
        self.config: HostConfig | None = None  # The last that parsed.
        self._host, self.timeout, self._deliver = host, timeout, deliver
        self._collector_is_followed = collector_is_followed
        self._ask_daemons, self._discovers = ask_daemons, discovers
        self._schedules = defaultdict[_Asking, _Schedule](_Schedule)
        self._other_schedds: dict[str, LocalDaemon] = {}  # By name.
        self._processes: Processes | None = None
        self._has_htcondor = False  # Its config or its master's process has shown that.
        self._newest_in_history: dict[str, JobAd] = {}  # By the schedd's name.
        self._follow_ups = FollowUps()
        self._lock = threading.Lock()  # For all of the state here. It is never held while we wait for the host.
        self._session: Session | None = None
        self._running: set[tuple[Question, ...]] = set()  # The rounds of this session.

    def ask_the_host(self, session: Session) -> None:
        """Comes first on a new session, because the config says where the logs are and which daemons to ask."""
        with self._lock:
            self._session, self._running = session, set()
            for asking, schedule in self._schedules.items():
                # What failed may have failed with the old link. What worked still gets its rest.
                earliest = 0.0 if schedule.failures else schedule.earliest
                self._schedules[asking] = _Schedule(due=earliest, earliest=earliest)
        self._round(_OF_THE_HOST, session)

    def ask_its_daemons(self, session: Session) -> None:
        self._round(_OF_ITS_DAEMONS, session)

    def end_session(self) -> None:
        """A round that still runs will fail because we hang up, which says nothing about the host."""
        with self._lock:
            self._session = None

    def due_rounds(self, session: Session) -> list[Callable[[], None]]:
        """Each is to be run in a thread of its own."""
        with self._lock:
            waiting = [group for group in (_OF_THE_HOST, _OF_ITS_DAEMONS) if group not in self._running]
            due = [group for group in waiting if any(self._is_due(one, session) for one in self._askings(group))]
            self._running.update(due)
        return [partial(self._round, group, session) for group in due]

    def why_not_asked(self, session: Session) -> NotAsked | None:
        own_folder = self.config.value("LOG") if self.config else None
        own_folder = session.basics.log_dir or own_folder or session.log_dir
        if not self._ask_daemons:
            return NotAsked.TURNED_OFF
        if not session.basics.has_shell:
            return NotAsked.NO_SHELL
        # The tools answer for the host's own HTCondor. Another log folder may belong to a CE or a personal pool.
        if posixpath.normpath(own_folder) != posixpath.normpath(session.log_dir):
            return NotAsked.ANOTHER_FOLDER
        if self.config and not may_query(self.config):
            return NotAsked.NO_FS
        return None

    def note_lines(self, file: str, text: str) -> None:
        """A reconfig, a start or a death makes what we know of the host out of date."""
        if file.startswith(("Shadow", "Starter")) or not any(change in text for change in _CHANGES):
            return
        with self._lock:
            for asking in self._askings(_OF_THE_HOST):
                self._hurry(asking)

    def other_schedd(self, name: str) -> LocalDaemon | None:
        return self._other_schedds.get(name)

    def _askings(self, group: tuple[Question, ...]) -> list[_Asking]:
        of_others = [_Asking(one, name) for name in self._other_schedds for one in group if one in OF_A_SCHEDD]
        return [*map(_Asking, group), *of_others]

    def _hurry(self, asking: _Asking) -> None:
        schedule = self._schedules[asking]
        schedule.is_outdated = True
        schedule.due = min(schedule.due, max(schedule.earliest, time.monotonic() + _AFTER_A_CHANGE))

    def _round(self, group: tuple[Question, ...], session: Session) -> None:
        try:
            for reply in run_queries(session.connection, self._host, self._due_queries(group, session), self.timeout):
                answer = self._read(reply)
                with self._lock:
                    self._follow_ups.note(answer)
                if reply.question in FOLLOW_UPS:
                    if answer.value or reply.question is Question.START:  # To go without a user's file is usual.
                        self._deliver(answer)
                    continue
                with self._lock:
                    if session is not self._session:
                        return
                    self._learn(answer)
                if answer.failure:
                    _log.info("%s: could not check %s: %s", self._host, reply.question.subject, answer.failure)
                # Without HTCondor here, the logs may be another machine's, and that no daemon runs proves nothing.
                if self._has_htcondor or not isinstance(answer.value, Processes):
                    self._deliver(answer)
        finally:
            with self._lock:
                if session is self._session:
                    self._running.discard(group)

    def _due_queries(self, group: tuple[Question, ...], session: Session) -> Iterator[Query]:
        for asking in self._askings(group):
            with self._lock:
                if session is not self._session or not self._is_due(asking, session):
                    continue
                self._schedules[asking].is_outdated = False
                query = put_to(self.other_schedd(asking.schedd), self._query(asking, session))
                query = query._replace(tries=self._tries(asking))
            yield query
            with self._lock:
                follow_ups = self._follow_ups.take()
            yield from follow_ups

    def _tries(self, asking: _Asking) -> int:
        """A first answer is believed at once, and a snapshot has no other, so it has to outlast a passing stall."""
        is_first = asking.question.daemon == "schedd" and not self._schedules[asking].due
        is_frozen = self._processes is not None and any(one.is_frozen for one in self._processes.of("schedd"))
        return _FIRST_TRIES if is_first and not is_frozen else 1

    def _is_due(self, asking: _Asking, session: Session) -> bool:
        return self._schedules[asking].due <= time.monotonic() and self._applies(asking, session)

    def _applies(self, asking: _Asking, session: Session) -> bool:
        question = asking.question
        if question is Question.COLLECTOR and self._discovers:
            return True  # The user asked for it, so even a failure is worth reporting.
        reason = self.why_not_asked(session)
        if question in _OF_THE_HOST:
            return reason in (None, NotAsked.NO_FS)
        if reason or self.config is None:
            return False
        if question is Question.STARTD and self._collector_is_followed(self.config):
            return False
        if question is Question.HISTORY and self.config.get("HISTORY") and not self.config.value("HISTORY"):
            return False  # The site keeps none.
        daemon = question.daemon or "schedd"
        is_listed = bool(asking.schedd) or daemon.upper() in map(str.upper, self.config.words("DAEMON_LIST"))
        if self._processes is None:
            return is_listed
        may_be_another = daemon == "schedd" and bool(self._other_schedds)  # Their processes all have one name.
        return bool(self._processes.of(daemon)) and (is_listed or not may_be_another)

    def _query(self, asking: _Asking, session: Session) -> Query:
        match asking.question:
            case Question.PROCESSES:
                return processes_query(session.log_dir)
            case Question.CONFIG:
                return config_query()
            case Question.COLLECTOR:
                return collector_query()
            case Question.STARTD:
                return startd_query(session.log_dir)
            case Question.QUEUE:
                return queue_query()
            case Question.FACTORIES:
                return factories_query()
            case Question.PROGRESS:
                return progress_query()
            case Question.VITALS:
                return vitals_query()
        return history_query(time.time() - _HISTORY_DEPTH, self._newest_in_history.get(asking.schedd))

    def _learn(self, answer: Answer[Any]) -> None:
        reply, value = answer.reply, answer.value
        schedule, every = self._schedules[_Asking(reply.question, reply.subject)], _EVERY[reply.question]
        schedule.failures = schedule.failures + 1 if answer.failure else 0
        if isinstance(value, HostConfig) or (isinstance(value, Processes) and value.of("master")):
            self._has_htcondor = True
        if met_only_silence(reply) and schedule.failures <= _QUICK_RETRIES:
            schedule.earliest = schedule.due = time.monotonic() + _AFTER_A_STALL
            return
        if answer.failure:
            every = min(_LONGEST_RETRY, min(every, _BROKEN_CONFIG_EVERY) * 2 ** min(schedule.failures - 1, 10))
        elif isinstance(value, HostConfig) and value.fault:
            every = _BROKEN_CONFIG_EVERY
        elif isinstance(value, HostConfig):
            self._note_config(value)
        elif isinstance(value, Processes):
            self._note_processes(value)
        elif reply.question is Question.HISTORY and value:
            self._newest_in_history[reply.subject] = value[0]
        if schedule.is_outdated:
            every = _AFTER_A_CHANGE
        schedule.earliest = time.monotonic() + _REST_FACTOR * reply.seconds
        schedule.due = max(schedule.earliest, time.monotonic() + every)

    def _note_config(self, config: HostConfig) -> None:
        """A query that failed may work with the new config."""
        before, self.config = self.config, config
        self._other_schedds = {other.name: other for other in local_daemons(config, "SCHEDD")}
        for asking in self._askings(_OF_ITS_DAEMONS):
            if config != before and self._schedules[asking].failures:
                self._hurry(asking)

    def _note_processes(self, processes: Processes) -> None:
        before, self._processes = self._processes, processes
        if before is None:
            return
        for asking in self._askings(_OF_ITS_DAEMONS):
            daemon = asking.question.daemon or "schedd"
            if _identity(before, daemon) != _identity(processes, daemon):
                # The wait was earned by a daemon that is gone, or that has just thawed.
                self._schedules[asking].failures, self._schedules[asking].earliest = 0, 0.0
                self._hurry(asking)


def may_query(config: HostConfig) -> bool:
    """Without FS authentication our query would probably fail, and put an error in the daemon's log."""
    methods = config.value("SEC_READ_AUTHENTICATION_METHODS") or config.value("SEC_DEFAULT_AUTHENTICATION_METHODS")
    return not methods or "FS" in methods.upper().replace(",", " ").split()


def _identity(processes: Processes, daemon: str) -> list[tuple[str, bool]]:
    return [(process.pid, process.is_frozen) for process in processes.of(daemon)[:1]]
