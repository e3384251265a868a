"""One host's thread. It connects and polls, and after a fault it reconnects and goes on where it stopped."""

import queue
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from condortui.model.intake import CENSUS_FILE, KERNEL_FILE, Chunk, FetchOlder, HostReport, Link, Older
from condortui.model.words import one_line
from condortui.sources.coverage import covered
from condortui.sources.follower import Follower
from condortui.sources.hub import Closed, Hub
from condortui.sources.ssh.connection import Connection, SshError, Step, wrong_folder_advice
from condortui.sources.ssh.questions import Basics
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.sftp import FolderError
from condortui.sources.targets import Target

# All times are in seconds.
_BUSY_FOR = 30  # A host counts as busy for this long after it has logged a line.
_BASE_BACKOFF = 0.25  # It doubles with each failure.
_LONGEST_BACKOFF = 30
_MOST_DOUBLINGS = 10
_DROPPED_WITHIN = 2  # A connection that fails this soon was probably dropped by a busy sshd.
_TRIES_WHEN_DROPPED = 3
_CENSUS_AFTER_OUTAGE_OF = 600  # The daemons are asked once, and again only after an outage this long.
_DISCOVER_EVERY = 120
_BASICS_EVERY = 900
_BASICS_AFTER_A_DEATH = 3  # The kernel log may say why a daemon died.
_SKEW_PRECISION = 1
_DEATHS = ("died on signal", "died due to", "died with signal")


@dataclass(frozen=True)
class Duty:
    """What the fleet gives each watcher."""

    hub: Hub
    follow: bool
    backfill: float
    ask_daemons: bool
    pause: Callable[[str, bool], float]  # Takes the host and whether it is busy; gives the seconds until its next poll.
    close: Callable[[Connection], None]
    found: Callable[[list[str], Target], None]  # Takes discovered hosts, and the central manager that listed them.


@dataclass
class _Chore:
    """A question that the host is asked from time to time."""

    run: Callable[[Session], None]
    every: float
    due: float = 0.0


class Watcher:
    def __init__(self, target: Target, connect: Callable[[], Session], duty: Duty) -> None:
        self.target = target
        self.gave_up = False
        self._connect = connect
        self._duty = duty
        self._hub = duty.hub
        self._report = HostReport(target.name, Link.CONNECTING)
        self._requests: queue.SimpleQueue[FetchOlder | None] = queue.SimpleQueue()
        self._follower: Follower | None = None
        self._kernel_lines_sent: set[str] = set()
        self._last_read: float | None = None
        self._failures = 0
        self._census = _Chore(self._ask_daemons, every=inf)
        self._basics = _Chore(self._ask_basics, every=_BASICS_EVERY)
        self._chores = [self._census, self._basics]
        if target.discover:
            self._chores.append(_Chore(self._ask_for_hosts, every=_DISCOVER_EVERY))

    def request(self, request: FetchOlder | None = None) -> None:
        """Asks for older lines. With no request, it only wakes the watcher."""
        self._requests.put(request)

    def wake(self) -> None:
        self._requests.put(None)

    def run(self) -> None:
        self.gave_up = False
        self._hub.put(self._report)
        while True:
            began = time.monotonic()
            try:
                self._connect_and_read()
                return
            except SshError as error:
                self._failures += 1
                if not self._should_retry_silently(error, time.monotonic() - began):
                    self._report_failure(error)
                    if not (error.retry and self._duty.follow):
                        self.gave_up = True
                        return
            self._wait(self._backoff())

    def _should_retry_silently(self, error: SshError, seconds_taken: float) -> bool:
        """A busy sshd drops new connections at random, so even a snapshot tries a few times."""
        was_dropped = error.step == Step.CONNECT and "refused" not in str(error) and seconds_taken < _DROPPED_WITHIN
        return was_dropped and self._last_read is None and self._failures < _TRIES_WHEN_DROPPED

    def _report_failure(self, error: SshError) -> None:
        link = Link.LOST if self._last_read else Link.FAILED
        self._send_report(
            replace(self._report, link=link, error=f"{error}. {error.advice}".strip(), seen=self._last_read)
        )

    def _backoff(self) -> float:
        """It is partly random, so that hosts that failed together do not all come back together."""
        longest = min(_LONGEST_BACKOFF, _BASE_BACKOFF * 2.0 ** min(self._failures, _MOST_DOUBLINGS))
        return random.uniform(longest / 2, longest)

    def _connect_and_read(self) -> None:
        session = self._connect()
        try:
            follower = self._follower_on(session)
            self._note_new_session(session)
            if self._duty.follow:
                self._follow(session, follower)
            else:
                self._read_once(session, follower)
        except FolderError as error:
            reason = f"cannot list {session.log_dir}: {error}"
            raise SshError(Step.LOG_FOLDER, reason, wrong_folder_advice(self.target.host)) from None
        except OSError as error:
            raise session.connection.explain(error) from None
        except EOFError:
            raise session.connection.explain(ConnectionError()) from None
        finally:
            self._duty.close(session.connection)

    def _follower_on(self, session: Session) -> Follower:
        """One follower serves every session, because it knows how far each log has been read."""
        if self._follower is None:
            self._follower = Follower(self.target.name, session.folder, self._duty.backfill)
        self._follower.folder = session.folder
        return self._follower

    def _note_new_session(self, session: Session) -> None:
        self._basics.due = time.monotonic() + _BASICS_EVERY  # Opening the session has just asked for them.
        if self._last_read and time.time() - self._last_read > _CENSUS_AFTER_OUTAGE_OF:
            self._census.due = 0
        notes = (*self._report.notes, *map(one_line, session.connection.notes))
        self._send_report(replace(self._report, link=Link.LOADING, error=None, notes=notes))
        self._send_basics(session.basics)

    def _follow(self, session: Session, follower: Follower) -> None:
        busy_until = 0.0
        while True:
            if self._poll(session, follower):
                busy_until = time.monotonic() + _BUSY_FOR
            for chore in self._take_due_chores(session):
                # Each has its own thread, so that a hung startd does not delay the logs.
                self._hub.start(self.target.name, partial(chore.run, session))
            pause = self._duty.pause(self.target.name, time.monotonic() < busy_until)
            if request := self._wait(pause * random.uniform(0.9, 1.1)):  # This spreads the hosts' polls over time.
                self._hub.put(Older(request.host, request.file, follower.older(request.file)))

    def _read_once(self, session: Session, follower: Follower) -> None:
        self._poll(session, follower)
        for chore in self._take_due_chores(session):
            chore.run(session)
        self._hub.put_all(follower.poll())  # This is what was logged while the daemons were being asked.
        for log in follower.logs:
            self._hub.put(Chunk(self.target.name, one_line(log), "", time.time(), final=True))

    def _poll(self, session: Session, follower: Follower) -> bool:
        """Returns whether the host has logged something since the last poll. History does not count."""
        is_history = self._last_read is None
        has_logged = False
        for chunk in follower.poll():
            self._hub.put(chunk)
            if chunk.text and not is_history:
                has_logged = True
                if any(death in chunk.text for death in _DEATHS):
                    self._basics.due = min(self._basics.due, time.monotonic() + _BASICS_AFTER_A_DEATH)
        self._last_read = time.time()
        self._failures = 0
        report = replace(self._report, link=Link.LIVE, error=None, seen=None, partial=tuple(sorted(follower.partial)))
        report = covered(report, session.log_dir, follower.logs, follower.unreadable)
        if report != self._report:
            self._send_report(report)
        return has_logged

    def _take_due_chores(self, session: Session) -> list[_Chore]:
        # Discovery is tried even with no shell, so that its failure is reported.
        if not (session.basics.has_shell or self.target.discover):
            return []
        now = time.monotonic()
        due = [chore for chore in self._chores if chore.due <= now]
        for chore in due:
            chore.due = now + chore.every
        return due

    def _ask_daemons(self, session: Session) -> None:
        logs = self._follower.logs if self._follower else []
        has_htcondor_tools = bool(session.basics.log_dir)
        if self._duty.ask_daemons and has_htcondor_tools and ("StartLog" in logs or "SchedLog" in logs):
            self._send_lines(CENSUS_FILE, session.questions.census(session.log_dir))

    def _ask_basics(self, session: Session) -> None:
        basics = session.questions.basics()
        if basics.has_shell:
            self._send_basics(basics)

    def _ask_for_hosts(self, session: Session) -> None:
        hosts = session.questions.pool_hosts()
        if hosts is not None:
            self._duty.found(hosts, self.target)
            return
        note = "could not list the pool's hosts: condor_status -master failed on this host"
        if note not in self._report.notes:
            self._send_report(replace(self._report, notes=(*self._report.notes, note), incomplete=True))

    def _send_basics(self, basics: Basics) -> None:
        if basics.skew is not None:
            self._send_clock(basics.zone, basics.skew)
        new_lines = [line for line in basics.kernel if line.text not in self._kernel_lines_sent]
        self._kernel_lines_sent.update(line.text for line in new_lines)
        self._send_lines(KERNEL_FILE, "".join(f"{line.epoch} {line.text}\n" for line in new_lines))

    def _send_clock(self, zone: str | None, skew: float) -> None:
        known = self._report
        if known.skew is not None and zone == known.zone and abs(skew - known.skew) <= _SKEW_PRECISION:
            return
        self._send_report(replace(known, zone=zone, skew=skew))
        if skew:
            # The catalogue matches these words, and bundles hold them.
            self._send_lines(
                CENSUS_FILE, f"{time.time() + skew:.0f} Clock is {skew:+.0f} s from the watching machine's\n"
            )

    def _send_lines(self, file: str, text: str) -> None:
        if text:
            self._hub.put(Chunk(self.target.name, file, text, time.time()))

    def _send_report(self, report: HostReport) -> None:
        self._report = report
        self._hub.put(report)

    def _wait(self, seconds: float) -> FetchOlder | None:
        """Sleeps until the time is up or a request comes."""
        request = None
        with suppress(queue.Empty):
            request = self._requests.get(timeout=seconds)
        if self._hub.closing.is_set():
            raise Closed
        return request
