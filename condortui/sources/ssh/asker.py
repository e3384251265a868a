"""Decides what one host is asked, and how often. We are a guest there, so a slow query is repeated less often."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from condortui.answers import questions
from condortui.answers.questions import Query
from condortui.answers.reading import answer_to
from condortui.model.answer import Answer, Question
from condortui.model.host_config import HostConfig
from condortui.model.processes import Processes
from condortui.sources.ssh.script import run_queries
from condortui.sources.ssh.session import Session

# All times are in seconds.
_EVERY = {
    Question.PROCESSES: 30.0,
    Question.CONFIG: 600.0,
    Question.COLLECTOR: 15.0,
    Question.QUEUE: 15.0,
    Question.FACTORIES: 60.0,
    Question.HISTORY: 15.0,
    Question.STARTD: inf,  # Its log tells of every change after that.
}
_REST_FACTOR = 20  # After a query we wait at least this many times as long as it took.
_LONGEST_RETRY = 600  # A query that fails waits twice as long each time, since each failure may put a line in a log.
_BROKEN_CONFIG_EVERY = 30
_AFTER_A_CHANGE = 3  # Lets a restart finish before we look.
_HISTORY_DEPTH = 86400
_HISTORY_OVERLAP = 120  # A job is written to the history a little after it ends.

_OF_THE_HOST = (Question.PROCESSES, Question.CONFIG)
_OF_ITS_DAEMONS = (Question.COLLECTOR, Question.STARTD, Question.QUEUE, Question.HISTORY, Question.FACTORIES)
_CHANGES = ("Got SIGHUP", "STARTING UP", "EXITING WITH STATUS", "Started DaemonCore process", "died due to")


@dataclass
class _Schedule:
    due: float = 0.0  # By `time.monotonic`.
    earliest: float = 0.0  # Even when something has changed.
    failures: int = 0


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
    ) -> None:
        self.config: HostConfig | None = None  # The last that parsed.
        self._host, self._timeout, self._deliver = host, timeout, deliver
        self._collector_is_followed = collector_is_followed
        self._ask_daemons, self._discovers = ask_daemons, discovers
        self._schedules = {question: _Schedule() for question in _EVERY}
        self._processes: Processes | None = None
        self._history_since: float | None = None
        self._running = {_OF_THE_HOST: threading.Lock(), _OF_ITS_DAEMONS: threading.Lock()}

    def ask_the_host(self, session: Session) -> None:
        """Comes first on a new session, because the config says where the logs are and which daemons to ask."""
        for schedule in self._schedules.values():
            schedule.due = 0.0
        self._round(_OF_THE_HOST, session)

    def ask_its_daemons(self, session: Session) -> None:
        self._round(_OF_ITS_DAEMONS, session)

    def due_rounds(self, session: Session) -> list[Callable[[], None]]:
        """Each is to be run in a thread of its own."""
        waiting = (group for group, lock in self._running.items() if not lock.locked())
        return [partial(self._round, group, session) for group in waiting if self._due(group, session)]

    def note_lines(self, file: str, text: str) -> None:
        """A reconfig, a start or a death makes what we know of the host out of date."""
        if file.startswith(("Shadow", "Starter")) or not any(change in text for change in _CHANGES):
            return
        self._hurry(*_OF_THE_HOST)

    def _hurry(self, *hurried: Question) -> None:
        for question in hurried:
            schedule = self._schedules[question]
            schedule.due = min(schedule.due, max(schedule.earliest, time.monotonic() + _AFTER_A_CHANGE))

    def _round(self, group: tuple[Question, ...], session: Session) -> None:
        with self._running[group]:
            queries = [self._query(question, session) for question in self._due(group, session)]
            if not queries:
                return
            for reply in run_queries(session.connection, self._host, queries, self._timeout):
                answer = answer_to(reply)
                self._learn(answer, session)
                self._deliver(answer)

    def _due(self, group: tuple[Question, ...], session: Session) -> list[Question]:
        now = time.monotonic()
        return [one for one in group if self._schedules[one].due <= now and self._applies(one, session)]

    def _applies(self, question: Question, session: Session) -> bool:
        basics = session.basics
        if question is Question.COLLECTOR and self._discovers:
            return True  # The user asked for it, so even a failure is worth reporting.
        # The tools answer for the host's own HTCondor. Another log folder may belong to a CE or a personal pool.
        is_its_own = basics.log_dir is None or basics.log_dir.rstrip("/") == session.log_dir.rstrip("/")
        if not (self._ask_daemons and basics.has_shell and is_its_own):
            return False
        if question in _OF_THE_HOST:
            return True
        if self.config is None or not may_query(self.config):
            return False
        if question is Question.STARTD and self._collector_is_followed(self.config):
            return False
        daemon = question.daemon or "schedd"
        if self._processes is None:
            return daemon.upper() in map(str.upper, self.config.words("DAEMON_LIST"))
        return bool(self._processes.of(daemon))

    def _query(self, question: Question, session: Session) -> Query:
        match question:
            case Question.PROCESSES:
                return questions.processes(session.log_dir)
            case Question.CONFIG:
                return questions.config()
            case Question.COLLECTOR:
                return questions.collector()
            case Question.STARTD:
                return questions.startd(session.log_dir)
            case Question.QUEUE:
                return questions.queue()
            case Question.FACTORIES:
                return questions.factories()
        return questions.history(self._history_since or time.time() - _HISTORY_DEPTH)

    def _learn(self, answer: Answer[Any], session: Session) -> None:
        reply, value = answer.reply, answer.value
        schedule, every = self._schedules[reply.question], _EVERY[reply.question]
        schedule.failures = schedule.failures + 1 if answer.failure else 0
        if answer.failure:
            every = min(_LONGEST_RETRY, min(every, _BROKEN_CONFIG_EVERY) * 2 ** min(schedule.failures - 1, 10))
        elif isinstance(value, HostConfig) and value.fault:
            every = _BROKEN_CONFIG_EVERY
        elif isinstance(value, HostConfig):
            self.config = value
        elif isinstance(value, Processes):
            self._note_processes(value)
        elif reply.question is Question.HISTORY:
            self._history_since = reply.at + (session.basics.skew or 0) - _HISTORY_OVERLAP
        schedule.earliest = time.monotonic() + _REST_FACTOR * reply.seconds
        schedule.due = max(schedule.earliest, time.monotonic() + every)

    def _note_processes(self, processes: Processes) -> None:
        before, self._processes = self._processes, processes
        if before is None:
            return
        for question in _OF_ITS_DAEMONS:
            daemon = question.daemon or "schedd"
            if _identity(before, daemon) != _identity(processes, daemon):
                self._hurry(question)


def may_query(config: HostConfig) -> bool:
    """Without FS authentication our query would probably fail, and put an error in the daemon's log."""
    methods = config.value("SEC_READ_AUTHENTICATION_METHODS") or config.value("SEC_DEFAULT_AUTHENTICATION_METHODS")
    return not methods or "FS" in methods.upper().replace(",", " ").split()


def _identity(processes: Processes, daemon: str) -> list[tuple[str, bool]]:
    return [(process.pid, process.is_frozen) for process in processes.of(daemon)[:1]]
