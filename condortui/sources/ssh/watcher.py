"""One host's thread. It connects and polls, and after a fault it reconnects and goes on where it stopped."""

import queue
import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from condortui.answers.reading import answer_to
from condortui.model.answer import Answer, Question, Reply
from condortui.model.condor.ads import PoolAds
from condortui.model.condor.host_config import HostConfig
from condortui.model.intake import KERNEL_FILE, Chunk, FetchOlder, HostReport, Link, Older
from condortui.model.logs.address import peer_name
from condortui.model.words import one_line
from condortui.sources.coverage import covered
from condortui.sources.follow.follower import Follower
from condortui.sources.hub import Closed, Hub
from condortui.sources.ssh.asking.analyst import Analyst
from condortui.sources.ssh.asking.asker import Asker
from condortui.sources.ssh.asking.questions import Basics
from condortui.sources.ssh.discovery import Discovery
from condortui.sources.ssh.memory import memory_file
from condortui.sources.ssh.places import GatheredFolder
from condortui.sources.ssh.reporter import Reporter
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.stops import stops_in
from condortui.sources.ssh.transport.connection import Connection, ConnectionStep, SshError, wrong_folder_advice
from condortui.sources.ssh.transport.sftp import FolderError
from condortui.sources.targets import Target
from condortui.sources.unexpected import ADVICE, note_bug

# All times are in seconds.
_BUSY_FOR = 30  # A host counts as busy for this long after it has logged a line.
_BASE_BACKOFF = 0.25  # It doubles with each failure.
_LONGEST_BACKOFF = 30
_MOST_DOUBLINGS = 10
_BASICS_EVERY = 900
_BASICS_AFTER_A_DEATH = 3  # The kernel log may say why a daemon died.
_SKEW_PRECISION = 1
_HOSTS_FOR_EACH_TIMEOUT = 2000  # A manager may stay silent once more for this many hosts in its pool.
_DEATHS = ("died on signal", "died due to", "died with signal")
_CANNOT_DISCOVER = "could not list the pool's hosts: the collector did not answer"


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
    timeout: float
    keeps_arguments: bool
    is_followed: Callable[[str], bool]
    is_wanted: Callable[[str], bool]  # Whether discovery may connect to the host, and miss it.
    stopped: Callable[[Mapping[str, bool]], None]  # Takes what `stops_in` found.
    ssh_config: str | None
    analyst: Analyst

    def asker(self, target: Target, deliver: Callable[[Answer[Any]], None]) -> Asker:
        return Asker(
            target.name,
            self.timeout,
            deliver,
            self._collector_is_followed,
            self.ask_daemons,
            target.discover,
            self.keeps_arguments,
        )

    def _collector_is_followed(self, config: HostConfig) -> bool:
        return any(self.is_followed(peer_name(name) or "") for name in config.words("COLLECTOR_HOST"))


@dataclass(frozen=True)
class _Reading:
    session: Session
    folder: GatheredFolder
    follower: Follower


class _LetGo(BaseException):
    """Ends a visit. `except Exception` does not catch it."""


class Watcher:
    def __init__(self, target: Target, connect: Callable[[], Session], duty: Duty) -> None:
        self.target = target
        self.gave_up = False
        self._giving_up = threading.Lock()  # A retry waits for it, so one that follows the report is never missed.
        self._bug_in_a_chore: SshError | None = None
        self._is_wanted: Callable[[], bool] = lambda: True
        self._connect = connect
        self._duty = duty
        self._hub = duty.hub
        self._reporter = Reporter(HostReport(target.name, Link.CONNECTING, discovered=target.discovered), duty.hub.put)
        self._requests: queue.SimpleQueue[FetchOlder | None] = queue.SimpleQueue()
        self._follower: Follower | None = None
        self._kernel_lines_sent: set[str] = set()
        self._last_read: float | None = None
        self._failures = 0
        self._session: Session | None = None
        self._has_a_collector = False  # It answered when it was last asked.
        self._basics_due = 0.0
        self._asker = duty.asker(target, self._take_answer)
        self.discovery: Discovery | None = None
        if target.discover:
            file = memory_file(target.host, duty.ssh_config)
            self.discovery = Discovery(target.name, file, duty.is_wanted, duty.hub.put, self._reporter.add_notes)

    @property
    def full_name(self) -> str | None:
        """What HTCondor calls the host, once it has been asked."""
        config = self._asker.config
        return config.value("FULL_HOSTNAME") if config else None

    @property
    def report(self) -> HostReport:
        return self._reporter.report

    def request(self, request: FetchOlder) -> None:
        self._requests.put(request)

    def wake(self) -> None:
        self._requests.put(None)

    def retry(self) -> None:
        """Tries the host again at once. If the watcher had given up, the calling thread becomes the host's."""
        with self._giving_up:
            had_given_up, self.gave_up = self.gave_up, False
        if had_given_up:
            self.run()
        else:
            self.wake()

    def visit(self, is_wanted: Callable[[], bool]) -> None:
        """Like `run`, but only for as long as the host is wanted. Wake the watcher when that changes."""
        self._is_wanted = is_wanted
        self._reporter.set(link=Link.CONNECTING, error=None)
        with suppress(_LetGo):
            self.run()
            while self._duty.follow:  # It has given up, and tries again only if it is woken.
                self._wait(None)
                self.run()
        self._duty.pause(self.target.name, False)  # It no longer counts among the busy hosts.

    def run(self) -> None:
        self.gave_up = False
        self._reporter.send_again()
        while True:
            try:
                self._connect_and_read()
                return
            except Exception as caught:
                error = caught if isinstance(caught, SshError) else _as_failure(caught)
            self._failures += 1
            is_final = not (error.retry and self._duty.follow)
            with self._giving_up:
                self.gave_up = is_final
                self._report_failure(error)
            self._bring_no_idle_jobs()
            if is_final:
                return
            self._wait(self._backoff())

    def _report_failure(self, error: SshError) -> None:
        link = Link.LOST if self._last_read else Link.FAILED
        self._reporter.set(link=link, error=f"{error}. {error.advice}".strip(), seen=self._last_read)
        if self.discovery:  # The hosts of earlier runs can be read without their manager.
            self._duty.found(self.discovery.hosts(), self.target)

    def _backoff(self) -> float:
        """It is partly random, so that hosts that failed together do not all come back together."""
        longest = min(_LONGEST_BACKOFF, _BASE_BACKOFF * 2.0 ** min(self._failures, _MOST_DOUBLINGS))
        return random.uniform(longest / 2, longest)

    def _connect_and_read(self) -> None:
        session = self._connect()
        try:
            folder = GatheredFolder(session.log_dir, session.folder, session.folder.beside)
            reading = _Reading(session, folder, self._follower_on(folder))
            self._note_new_session(session)
            if self._duty.follow:
                self._follow(reading)
            else:
                self._read_once(reading)
        except FolderError as error:
            reason = f"cannot list {session.log_dir}: {error}"
            raise SshError(ConnectionStep.LOG_FOLDER, reason, wrong_folder_advice(self.target.host)) from None
        except OSError as error:
            raise session.connection.explain(error) from None
        except EOFError:
            raise session.connection.explain(ConnectionError()) from None
        finally:
            self._asker.end_session()
            self._duty.close(session.connection)

    def _follower_on(self, folder: GatheredFolder) -> Follower:
        """One follower serves every session, because it knows how far each log has been read."""
        if self._follower is None:
            self._follower = Follower(self.target.name, folder, self._duty.backfill)
        self._follower.folder = folder
        return self._follower

    def _note_new_session(self, session: Session) -> None:
        self._session = session
        self._bug_in_a_chore = None
        self._basics_due = time.monotonic() + _BASICS_EVERY  # Opening the session has just asked for them.
        self._reporter.set(link=Link.LOADING, error=None)
        self._reporter.add_notes(*map(one_line, session.connection.notes))
        self._send_basics(session.basics)
        self._asker.ask_the_host(session)
        if self.discovery and self._last_read is None:
            self._prepare_for_the_last_pool(self.discovery)

    def _prepare_for_the_last_pool(self, discovery: Discovery) -> None:
        """`condor_status` prints nothing until it has every ad. In a big pool that takes seconds, which we can use."""
        self._asker.timeout = self._duty.timeout * (1 + len(discovery.hosts()) // _HOSTS_FOR_EACH_TIMEOUT)
        self._duty.found(discovery.last_access_points(), self.target)

    def _follow(self, reading: _Reading) -> None:
        busy_until = 0.0
        while self._bug_in_a_chore is None:
            if self._poll(reading):
                busy_until = time.monotonic() + _BUSY_FOR
            # Each has its own thread, so that a hung daemon does not delay the logs.
            for chore in self._take_due_chores(reading.session):
                self._hub.start(self.target.name, partial(self._run_chore, chore))
            pause = self._duty.pause(self.target.name, time.monotonic() < busy_until)
            if request := self._wait(pause * random.uniform(0.9, 1.1)):  # This spreads the hosts' polls over time.
                self._hub.put(Older(request.host, request.file, reading.follower.older(request.file)))
        raise self._bug_in_a_chore

    def _run_chore(self, chore: Callable[[], None]) -> None:
        """A bug goes to the host's own thread, which would otherwise go on reporting the host as live."""
        try:
            chore()
        except (SshError, ConnectionError, TimeoutError, EOFError):
            pass  # The link is in trouble. The host's own thread finds that out by itself, and reconnects.
        except Exception as error:
            self._bug_in_a_chore = _as_failure(error)
            self.wake()

    def _read_once(self, reading: _Reading) -> None:
        self._poll(reading)
        self._asker.ask_its_daemons(reading.session)
        self._bring_no_idle_jobs()
        if self._has_a_collector:
            self._duty.analyst.wait_for_samples()
            self._duty.analyst.analyse(self.target.name, reading.session)
        self._poll(reading)  # This is what was logged while the daemons were being asked.
        for log in reading.follower.logs:
            self._hub.put(Chunk(self.target.name, one_line(log), "", time.time(), final=True))

    def _bring_no_idle_jobs(self) -> None:
        """So that a snapshot's analysis does not wait for this host any longer."""
        self._duty.analyst.expect_no_more(self.target.name)

    def _poll(self, reading: _Reading) -> bool:
        """Returns whether the host has logged something since the last poll. History does not count."""
        is_history = self._last_read is None
        has_logged = False
        stops: dict[str, bool] = {}
        reading.folder.use(self._asker.config)
        for chunk in reading.follower.poll():
            self._hub.put(chunk)
            stops |= stops_in(chunk)
            if chunk.text and not is_history:
                has_logged = True
                self._asker.note_lines(chunk.file, chunk.text)
                if any(death in chunk.text for death in _DEATHS):
                    self._basics_due = min(self._basics_due, time.monotonic() + _BASICS_AFTER_A_DEATH)
        self._last_read = time.time()
        self._failures = 0
        if stops:
            self._duty.stopped(stops)
        self._reporter.change(partial(self._after_a_poll, reading))
        return has_logged

    def _after_a_poll(self, reading: _Reading, report: HostReport) -> HostReport:
        follower, session = reading.follower, reading.session
        not_asked = self._asker.why_not_asked(session)
        partial_logs = tuple(sorted(follower.partial))
        report = replace(report, link=Link.LIVE, error=None, seen=None, partial=partial_logs, not_asked=not_asked)
        unlistable = {log: one_line(reason) for log, reason in reading.folder.unlistable.items()}
        return covered(report, session.log_dir, follower.logs, follower.not_read | unlistable)

    def _take_due_chores(self, session: Session) -> list[Callable[[], None]]:
        chores = self._asker.due_rounds(session)
        if self._has_a_collector and self._duty.analyst.has_work:
            chores.append(partial(self._duty.analyst.analyse, self.target.name, session))
        if session.basics.has_shell and self._basics_due <= time.monotonic():
            self._basics_due = time.monotonic() + _BASICS_EVERY
            chores.append(partial(self._ask_basics, session))
        return chores

    def _take_answer(self, answer: Answer[Any]) -> None:
        self._hub.put(answer)
        if answer.reply.question is Question.COLLECTOR:
            self._has_a_collector = not answer.failure
            if answer.value:
                self._duty.analyst.take_ads(answer.value)
        if answer.reply.question is Question.QUEUE and not answer.failure and self._session:
            self._duty.analyst.take_queue(answer, self._asker.other_schedd(answer.reply.subject), self._session)
        if isinstance(answer.value, HostConfig) and not answer.value.fault:
            setting = answer.value.get("DEBUG_TIME_FORMAT")
            if setting and setting.file:
                self._reporter.set(time_format=setting.value)
        elif self.discovery and answer.reply.question is Question.COLLECTOR:
            self._discover(self.discovery, answer)

    def _discover(self, discovery: Discovery, answer: Answer[PoolAds]) -> None:
        self._reporter.change(partial(_with_discovery, has_failed=answer.value is None))
        if answer.value is not None:
            config = self._asker.config
            lifetime = config.number("CLASSAD_LIFETIME", "collector") if config else None
            discovery.take_ads(answer.value, answer.at, self._reporter.report.skew or 0, lifetime)
        self._duty.found(discovery.hosts(), self.target)

    def _ask_basics(self, session: Session) -> None:
        basics = session.questions.basics()
        if basics.has_shell:
            self._send_basics(basics)

    def _send_basics(self, basics: Basics) -> None:
        if basics.skew is not None:
            self._send_clock(basics.zone, basics.skew)
        new_lines = [line for line in basics.kernel if line.text not in self._kernel_lines_sent]
        self._kernel_lines_sent.update(line.text for line in new_lines)
        self._send_lines(KERNEL_FILE, "".join(f"{line.epoch} {line.text}\n" for line in new_lines))

    def _send_clock(self, zone: str | None, skew: float) -> None:
        known = self._reporter.report
        if known.skew is not None and zone == known.zone and abs(skew - known.skew) <= _SKEW_PRECISION:
            return
        self._reporter.set(zone=zone, skew=skew)
        if skew:
            reading = f"{skew:+.0f} s from this machine's clock"
            self._hub.put(answer_to(Reply(self.target.name, Question.CLOCK, "date", time.time(), reading)))

    def _send_lines(self, file: str, text: str) -> None:
        if text:
            self._hub.put(Chunk(self.target.name, file, text, time.time()))

    def _wait(self, seconds: float | None) -> FetchOlder | None:
        """Sleeps until the time is up or a request comes."""
        request = None
        with suppress(queue.Empty):
            request = self._requests.get(timeout=seconds)
        if self._hub.closing.is_set():
            raise Closed
        if not self._is_wanted():
            raise _LetGo
        return request


def _as_failure(bug: Exception) -> SshError:
    return SshError(ConnectionStep.CONDORTUI, note_bug(bug), ADVICE, retry=False)


def _with_discovery(report: HostReport, has_failed: bool) -> HostReport:
    if report.incomplete == has_failed:
        return report
    notes = [note for note in report.notes if note != _CANNOT_DISCOVER]
    if has_failed:
        notes.append(_CANNOT_DISCOVER)
    return replace(report, incomplete=has_failed, notes=tuple(notes))
