"""One host's thread: connect, poll, and come back after a fault at the byte where it stopped."""

import queue
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from condortui.model.intake import CENSUS_FILE, KERNEL_FILE, Chunk, FetchOlder, HostReport, Link, Older
from condortui.model.words import one_line
from condortui.sources.coverage import covered
from condortui.sources.follower import Follower
from condortui.sources.hub import Closed, Hub
from condortui.sources.ssh.connection import Connection, SshError
from condortui.sources.ssh.questions import Basics
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.sftp import FolderError
from condortui.sources.targets import Target

_BUSY_FOR = 30
_LONGEST_BACKOFF = 30
_CENSUS_AFTER = 600  # The daemons are asked once, and again only after an outage this long.
_DISCOVER_EVERY = 120
_BASICS_EVERY = 900  # And soon after a daemon dies, for what the kernel has to say.
_DEATHS = ("died on signal", "died due to", "died with signal")


@dataclass(frozen=True)
class Duty:
    """What the fleet gives each watcher."""

    hub: Hub
    follow: bool
    backfill: float
    ask_daemons: bool
    pause: Callable[[str, bool], float]  # Between polls, by host and whether it is busy.
    close: Callable[[Connection], None]
    found: Callable[[list[str], Target], None]


class Watcher:
    def __init__(self, target: Target, connect: Callable[[], Session], duty: Duty) -> None:
        self.target = target
        self.gave_up = False
        self._connect, self._duty, self._hub = connect, duty, duty.hub
        self._report = HostReport(target.name, Link.CONNECTING)
        self._requests: queue.SimpleQueue[FetchOlder | None] = queue.SimpleQueue()
        self._follower: Follower | None = None
        self._due = dict.fromkeys(("census", "basics", "discover"), 0.0)
        self._kernel_lines: set[str] = set()
        self._last_read: float | None = None
        self._failures = 0

    def request(self, request: FetchOlder | None = None) -> None:
        """None only wakes it."""
        self._requests.put(request)

    def run(self) -> None:
        self.gave_up = False
        self._hub.put(self._report)
        while True:
            began = time.monotonic()
            try:
                return self._watch()
            except SshError as error:
                self._failures += 1
                # sshd drops handshakes at random when it is busy, so even a snapshot tries again.
                dropped = error.step == "connect" and "refused" not in str(error) and time.monotonic() - began < 2
                if not (dropped and self._failures < 3 and self._last_read is None):
                    link = Link.LOST if self._last_read else Link.FAILED
                    self._tell(link=link, error=f"{error}. {error.advice}".strip(), seen=self._last_read)
                    if not error.retry or not self._duty.follow:
                        self.gave_up = True
                        return None
            self._wait(min(_LONGEST_BACKOFF, 2 ** min(self._failures, 10) / 4) * random.uniform(0.5, 1.0))

    def _watch(self) -> None:
        session = self._connect()
        try:
            self._follower = follower = self._follower or Follower(
                self.target.name, session.folder, self._duty.backfill
            )
            follower.folder = session.folder
            self._due["basics"] = time.monotonic() + _BASICS_EVERY
            if self._last_read and time.time() - self._last_read > _CENSUS_AFTER:
                self._due["census"] = 0
            notes = (*self._report.notes, *map(one_line, session.connection.notes))
            self._tell(link=Link.LOADING, error=None, notes=notes)
            self._note(session.basics)
            self._poll_on(session, follower)
        except FolderError as error:
            advice = "Name the right folder as HOST:/path, or give this login read access."
            raise SshError("log folder", f"cannot list {session.log_dir}: {error}", advice) from None
        except (OSError, EOFError) as error:
            raise session.connection.explain(error if isinstance(error, OSError) else ConnectionError()) from None
        finally:
            self._duty.close(session.connection)

    def _poll_on(self, session: Session, follower: Follower) -> None:
        busy_until = 0.0
        while True:
            for chunk in follower.poll():
                self._hub.put(chunk)
                if chunk.text and self._last_read:
                    busy_until = time.monotonic() + _BUSY_FOR
                if self._last_read and any(death in chunk.text for death in _DEATHS):
                    self._due["basics"] = min(self._due["basics"], time.monotonic() + 3)
            self._last_read, self._failures = time.time(), 0
            report = replace(
                self._report, link=Link.LIVE, error=None, seen=None, partial=tuple(sorted(follower.partial))
            )
            report = covered(report, session.log_dir, follower.logs, follower.unreadable)
            if report != self._report:
                self._report = report
                self._hub.put(report)
            chores = list(self._chores(session)) if session.basics.skew is not None or self.target.discover else []
            if not self._duty.follow:
                for chore in chores:
                    chore()
                return self._finish(follower)
            for chore in chores:
                self._hub.start(self.target.name, chore)  # A hung startd must not hold up the logs.
            pause = self._duty.pause(self.target.name, time.monotonic() < busy_until) * random.uniform(0.9, 1.1)
            if request := self._wait(pause):
                self._hub.put(Older(request.host, request.file, follower.older(request.file)))

    def _finish(self, follower: Follower) -> None:
        """Reads what was logged while the daemons were being asked, and lets the parsers have their last records."""
        for chunk in follower.poll():
            self._hub.put(chunk)
        for log in follower.logs:
            self._hub.put(Chunk(self.target.name, one_line(log), "", time.time(), final=True))

    def _chores(self, session: Session) -> Iterator[Callable[[], None]]:
        chores = {"census": (self._census, inf), "basics": (self._basics, _BASICS_EVERY)}
        if self.target.discover:
            chores["discover"] = self._discover, _DISCOVER_EVERY
        for name, (chore, every) in chores.items():
            if self._due[name] <= time.monotonic():
                self._due[name] = time.monotonic() + every
                yield partial(chore, session)

    def _census(self, session: Session) -> None:
        logs = self._follower.logs if self._follower else []
        if self._duty.ask_daemons and session.basics.log_dir and ("StartLog" in logs or "SchedLog" in logs):
            self._line(CENSUS_FILE, session.questions.census(session.log_dir))

    def _basics(self, session: Session) -> None:
        basics = session.questions.basics()
        if basics.skew is not None:
            self._note(basics)

    def _note(self, basics: Basics) -> None:
        known = self._report.skew
        if basics.skew is not None and (
            known is None or basics.zone != self._report.zone or abs(basics.skew - known) > 1
        ):
            self._tell(zone=basics.zone, skew=basics.skew)
            reading = f"{time.time() + basics.skew:.0f} Clock is {basics.skew:+.0f} s from the watching machine's\n"
            self._line(CENSUS_FILE, reading * bool(basics.skew))
        fresh = [(epoch, line) for epoch, line in basics.kernel if line not in self._kernel_lines]
        self._kernel_lines.update(line for _, line in fresh)
        self._line(KERNEL_FILE, "".join(f"{epoch} {line}\n" for epoch, line in fresh))

    def _discover(self, session: Session) -> None:
        if (hosts := session.questions.pool_hosts()) is not None:
            self._duty.found(hosts, self.target)
        elif (note := "could not list the pool's hosts: condor_status -master failed here") not in self._report.notes:
            self._tell(notes=(*self._report.notes, note), incomplete=True)

    def _line(self, file: str, text: str) -> None:
        if text:
            self._hub.put(Chunk(self.target.name, file, text, time.time()))

    def _tell(self, **changes: object) -> None:
        self._report = replace(self._report, **changes)  # type: ignore[arg-type]
        self._hub.put(self._report)

    def _wait(self, seconds: float) -> FetchOlder | None:
        request = None
        with suppress(queue.Empty):
            request = self._requests.get(timeout=seconds)
        if self._hub.closing.is_set():
            raise Closed
        return request
