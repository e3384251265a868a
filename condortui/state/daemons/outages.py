"""Why a daemon does no work, or did none for a time: from its host's logs, processes and config."""

from enum import StrEnum
from itertools import takewhile
from math import inf
from typing import NamedTuple

from condortui.answers.reading import has_timed_out
from condortui.model.answer import Excerpt
from condortui.model.condor.codes import DaemonStatus
from condortui.model.identity import Identity
from condortui.model.lengths import DAY
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.moments import ONE_MOMENT
from condortui.state.daemons.lives import GRACE, STARTS, Lives, Restart, Stop
from condortui.state.idle.obstacles import BETWEEN_CYCLES

TIME_TO_START = 20
"""Seconds that a master may take to start its daemons."""

_DEATHS = (Kind.DAEMON_CRASH, Kind.DAEMON_HUNG, Kind.FATAL_ERROR)
_WAIT_FOR_JOBS = ("startd", "schedd")
_A_REBOOT_IS_NEWS_FOR = DAY
_NEGOTIATOR_INTERVAL = 60
_CYCLES_MISSED = 3
_CYCLE_SLACK = 60


class How(StrEnum):
    """The values are in ids, and so in stored silences."""

    # Someone meant it.
    RESTARTED = "restarted"  # Or only just gone, which looks the same.
    STOPPING = "stopping"  # It waits for its jobs to end, and starts no more.
    STOPPED = "stopped"
    CHOSE_TO_EXIT = "chose-to-exit"  # By DAEMON_SHUTDOWN or STARTD_NOCLAIM_SHUTDOWN.
    NOT_LISTED = "not-listed"  # In DAEMON_LIST.
    REBOOTED = "rebooted"

    # A line tells of its death.
    DIED = "died"  # The next three say more. `deaths.py` works them out, for each death.
    FATAL_ERROR = "fatal-error"
    CRASHED = "crashed"
    EXITED = "exited"

    # No line tells of its end.
    VANISHED = "vanished"
    REAPPEARED = "reappeared"  # A master that vanished, and has started again.
    RESET = "reset"  # The same, and its host rebooted in between.

    # It has not started.
    NOT_STARTED = "not-started"  # By the master that runs now.
    NOT_STARTED_AT_BOOT = "not-started-at-boot"
    CANNOT_SPAWN = "cannot-spawn"

    # Its process is there.
    FROZEN = "frozen"
    STUCK = "stuck"  # It waits for something that does not come.
    NO_CYCLES = "no-cycles"  # Of a negotiator.


class Why(NamedTuple):
    """All that a story asserts of a daemon that is down, other than where and when."""

    daemon: str
    how: How
    detail: str = ""  # The fatal error without its numbers, the signal, the exit status, or the program not spawned.
    sender_uid: str = ""  # Set if another process sent the signal.

    def identity(self, kind: str) -> Identity:
        return Identity(kind, self.how.value, tuple(filter(None, (self.daemon, self.detail, self.sender_uid))))

    @property
    def is_unexplained(self) -> bool:
        """Whether there is more to be learnt from the daemon's last words and its host's config."""
        if self.how is How.CRASHED:
            return not self.detail
        died = self.how in (How.DIED, How.FATAL_ERROR, How.EXITED, How.VANISHED)
        return died or self.how in (How.NOT_STARTED, How.CANNOT_SPAWN, How.NO_CYCLES)


class Outage(NamedTuple):
    why: Why
    since: float  # If it vanished, the last time that it is known to have run.
    lines: list[Event]
    answers: list[Excerpt]

    @property
    def how(self) -> How:
        return self.why.how

    def but(self, how: How) -> "Outage":
        return self._replace(why=Why(self.why.daemon, how))


def outage_of(lives: Lives, daemon: str) -> Outage | None:
    """Why the daemon does no work now. None if it does, or if its master has only just started."""
    host = lives.host
    if not host.is_down(daemon):
        return _blocked(lives, daemon) or _stopping(lives, daemon) or _stalled(lives, daemon)
    outage = _gone(lives, daemon)
    if outage is None:
        return None
    if outage.how is How.RESTARTED:
        return _stopping(lives, daemon) or outage
    wanted = host.wanted_daemons()
    if wanted is not None and daemon not in (*wanted, *host.expected_daemons()):
        return outage.but(How.NOT_LISTED)
    if daemon == "master" and outage.how in (How.VANISHED, How.NOT_STARTED):
        return _with_its_host(lives, outage)
    return outage


def why_it_stopped(stop: Stop) -> Why:
    """It is the same once the daemon runs again, so a stop keeps its id."""
    chose = stop.last_line.fields.get("status") == DaemonStatus.NO_RESTART and stop.daemon != "master"
    return Why(stop.daemon, How.CHOSE_TO_EXIT if chose else How.STOPPED)


def outage_before(lives: Lives, restart: Restart) -> Outage:
    """Why the master had to start again."""
    booted = lives.booted or -inf
    if (
        restart.last_known + ONE_MOMENT < booted <= restart.at + ONE_MOMENT
        and lives.now - booted < _A_REBOOT_IS_NEWS_FOR
    ):
        how, since = How.REBOOTED if restart.was_clean else How.RESET, booted
    else:
        how, since = How.RESTARTED if restart.was_clean else How.REAPPEARED, restart.at
    return Outage(Why("master", how), since, [restart.line], [])


def _gone(lives: Lives, daemon: str) -> Outage | None:
    host, answers = lives.host, lives.process_excerpts(daemon)
    master_start, last_word = lives.started("master"), host.last_word(daemon)
    if daemon != "master" and master_start and lives.predates_the_master(daemon, master_start):
        if lives.now - master_start < TIME_TO_START:
            return None
        return Outage(Why(daemon, How.NOT_STARTED), master_start, [], answers or _daemon_list(lives))
    if not last_word:
        return Outage(Why(daemon, How.NOT_STARTED), lives.now, [], answers)
    if stop := lives.open_stop(daemon):
        since, is_for_good = lives.time(stop.last_line), "for_good" in stop.last_line.fields
        outage = Outage(why_it_stopped(stop), since, [stop.last_line], answers)
        return outage.but(How.RESTARTED) if lives.now - since < GRACE and not is_for_good else outage
    end = host.ended(daemon)
    since_its_start = takewhile(lambda mark: mark.kind not in STARTS, reversed(lives.marks.get(daemon, [])))
    if end and any(mark.kind in _DEATHS or mark.kind is Kind.DAEMON_EXITED for mark in since_its_start):
        return Outage(Why(daemon, How.DIED), lives.time(end), [end], answers)
    return Outage(Why(daemon, How.VANISHED), last_word, [end] if end else [], answers)


def _with_its_host(lives: Lives, master: Outage) -> Outage:
    """A master logs little, so the end of its host's other logs says better when it went."""
    since = master.since if lives.has_orphans else lives.host.latest or master.since
    if lives.booted and lives.booted - ONE_MOMENT > since > 0:
        return master.but(How.NOT_STARTED_AT_BOOT)._replace(since=lives.booted)
    return master._replace(since=since)


def _daemon_list(lives: Lives) -> list[Excerpt]:
    config = lives.host.answers.config
    if config is None:
        return []
    answer = next(answer for answer in reversed(lives.host.answers.configs) if answer.value is config)
    return [answer.excerpt(f"DAEMON_LIST = {config.value('DAEMON_LIST')}")]


def _blocked(lives: Lives, daemon: str) -> Outage | None:
    """Suspended, or found hung by its master. Or it has a user's uid, and is silent since a question timed out."""
    host = lives.host
    answer, processes = host.answers.processes, host.processes_of(daemon)
    if not answer or not processes:
        return None
    if all(process.is_frozen for process in processes):
        return Outage(Why(daemon, How.FROZEN), answer.at, [], lives.process_excerpts(daemon))
    if processes[0].is_frozen:
        return None
    if processes[0].is_hung:
        return Outage(Why(daemon, How.STUCK), answer.at, [], lives.process_excerpts(daemon))
    for (question, _), failed in host.answers.failures.items() if processes[0].acts_as else ():
        if question.daemon == daemon and has_timed_out(failed.reply) and host.last_word(daemon) < failed.at:
            answers = [failed.excerpt(failed.failure or ""), *lives.process_excerpts(daemon)]
            return Outage(Why(daemon, How.STUCK), answers[0].at, [], answers)
    return None


def _stopping(lives: Lives, daemon: str) -> Outage | None:
    """A stop that took long stays under way for a moment after the exit, until it is known whether it was a restart."""
    stop = lives.open_stop(daemon) if daemon in _WAIT_FOR_JOBS else None
    if (
        not stop
        or stop.line.kind is not Kind.DAEMON_STOPPING
        or (lives.started(daemon) or 0.0) > stop.began + ONE_MOMENT
    ):
        return None
    until = lives.time(stop.last_line) if lives.host.is_down(daemon) else lives.now
    return Outage(Why(daemon, How.STOPPING), stop.began, [], []) if until - stop.began >= GRACE else None


def _stalled(lives: Lives, daemon: str) -> Outage | None:
    """Only a live host can show this. In saved logs, one file may simply have been copied before the others."""
    host = lives.host
    asked, config = host.answers.processes, host.answers.config
    if daemon != "negotiator" or not host.cycles or not (asked and asked.value and asked.value.of(daemon)):
        return None
    finishes = [lives.time(event) for event in host.cycles if event.kind is Kind.CYCLE_FINISHED]
    since = max([*finishes, lives.started(daemon) or 0.0])
    interval = (config.number("NEGOTIATOR_INTERVAL", daemon) if config else None) or _NEGOTIATOR_INTERVAL
    # One that is told to rest for longer is not stuck. If jobs wait for it, `job-not-started` names the knob.
    interval = max([interval, *(config.number(knob, daemon) or 0 for knob in BETWEEN_CYCLES if config)])
    # A big pool's cycles take minutes, so the wait also grows with the length of the latest ones.
    period = max(interval, finishes[-1] - finishes[0]) if finishes else interval
    # The wait is measured up to this host's own answer, so that no other host's clock or zone can lengthen it.
    if asked.at - since <= _CYCLES_MISSED * period + _CYCLE_SLACK:
        return None
    return Outage(Why(daemon, How.NO_CYCLES), since, [host.cycles[-1]], [])
