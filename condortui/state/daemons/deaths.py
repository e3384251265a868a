"""Works out how daemons died, from the master's, the daemon's and the kernel's separate accounts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from condortui.model.condor.codes import DaemonStatus, Errno, Signal
from condortui.model.logs.event import SYSTEMD, UNDATED, Event
from condortui.model.logs.files import FILES, daemon_of
from condortui.model.logs.kinds import Kind
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import daemon_of_subsystem, log_type_of
from condortui.model.moments import ONE_DEATH
from condortui.pool.faults import Burst, shape
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.state.daemons.lives import STOP_SIGNALS, Lives
from condortui.state.daemons.outages import How, Why, outage_of

_LOG_FAILURE = re.compile(r"pid \d+(?P<words>.*?errno: (?P<number>\d+)(?: \((?P<error>[^)]*)\))?)", re.DOTALL)
_SENT_BY_A_PROCESS = "0"  # The si_code of a signal that came from kill().
_KERNEL_NAME_LENGTH = 15
# The daemon's own account says most, and a bare exit status least.
_WITNESSES = (Kind.FATAL_ERROR, Kind.STACK_DUMP, Kind.KERNEL_FAULT, Kind.DAEMON_CRASH, Kind.DAEMON_EXITED)


class LogFailure(NamedTuple):
    error: str
    words: str


class Witnessed(NamedTuple):
    why: Why
    burst: Burst


def deaths(pool: Pool) -> dict[tuple[str, str], list[Witnessed]]:
    """By host and daemon. Each burst has the answer that the best witness of the same death gives."""
    by_daemon: defaultdict[tuple[str, str], list[Burst]] = defaultdict(list)
    for burst in pool.ledger.faults.of(*_WITNESSES):
        daemon = _who_died(burst.last)
        if burst.last.kind is Kind.DAEMON_EXITED and not _is_the_only_witness(burst, pool):
            continue
        if daemon not in ("starter", "shadow") and not _was_told_to_stop(burst.last, daemon, pool):
            host = pool.hosts[burst.last.log.host]
            by_daemon[host.name, _writer_of_its_log(daemon, host)].append(burst)
    return {(host, daemon): _reconciled(daemon, bursts, pool) for (host, daemon), bursts in by_daemon.items()}


def _is_the_only_witness(exited: Burst, pool: Pool) -> bool:
    """A master tells of the same exit, and a fatal error tells why. Tools and DAGMan may well exit with an error."""
    log = exited.last.log
    if daemon_of_subsystem(log.daemon) is None or log_type_of(log.daemon).lifetime is not Lifetime.LONG_LIVED:
        return False
    others = (one for kind in _WITNESSES[:-1] for one in pool.ledger.faults.on(log.host, kind))
    return not any(_who_died(one.last) == log.daemon and _at_the_same_time(one, exited, pool) for one in others)


def _reconciled(daemon: str, bursts: list[Burst], pool: Pool) -> list[Witnessed]:
    own = [Witnessed(_why(daemon, burst.last), burst) for burst in bursts]
    own.sort(key=lambda witness: (not witness.why.detail, _WITNESSES.index(witness.burst.last.kind)))
    settled: list[Witnessed] = []
    for why, burst in own:
        better = [
            other.why
            for other in settled
            if other.burst.last.kind is not burst.last.kind
            and _agrees(other.why, why)
            and _at_the_same_time(other.burst, burst, pool)
        ]
        settled.append(Witnessed(better[-1] if better else why, burst))
    return settled


def _agrees(fuller: Why, other: Why) -> bool:
    """Whether a witness that says less could be telling of the same death."""
    if fuller.how is How.FATAL_ERROR:
        said = other.how, other.detail
        return said in ((How.EXITED, DaemonStatus.EXCEPTION), (How.CRASHED, Signal.ABRT), (How.CRASHED, ""))
    signal = fuller.detail if fuller.how is How.CRASHED else ""
    return other.how is not How.EXITED and not other.sender_uid and other.detail in (signal, "")


def kernel_daemon(event: Event) -> str:
    """The daemon that a kernel line is about. The kernel cuts process names short."""
    name = event.fields["process"]
    if len(f"condor_{name}") < _KERNEL_NAME_LENGTH:
        return name
    return next((daemon for daemon in FILES if daemon.startswith(name)), name)


def signal_in(events: Sequence[Event]) -> str | None:
    """The signal that the latest of these lines gives."""
    for event in reversed(events):
        if "signal" in event.fields:
            return event.fields["signal"]
        if event.log.daemon == SYSTEMD and event.reason in Signal.__members__:
            return Signal[event.reason].value
        if event.kind is Kind.KERNEL_FAULT and event.reason.startswith(("segfault", "general protection")):
            return Signal.SEGV.value
    return None


def sender_in(events: Sequence[Event]) -> Event | None:
    """The stack dump that says that another process sent the signal."""
    for event in events:
        if (
            event.kind is Kind.STACK_DUMP
            and event.fields.get("code") == _SENT_BY_A_PROCESS
            and "sender" in event.fields
        ):
            return event
    return None


def _who_died(event: Event) -> str:
    if "process" in event.fields:
        return kernel_daemon(event)
    return log_type_of(event.fields.get("daemon", event.log.daemon).lower()).daemon


def _writer_of_its_log(daemon: str, host: Host) -> str:
    """The master calls a daemon by its local name, such as SCHEDD2, and Schedd2Log shows it to be a schedd."""
    return next((log.daemon for log in host.last if daemon_of(log.file) == daemon), daemon)


def _why(daemon: str, event: Event) -> Why:
    if event.kind is Kind.FATAL_ERROR:
        return Why(daemon, How.FATAL_ERROR, shape(event.reason) or "?")
    if signal := signal_in([event]):
        return Why(daemon, How.CRASHED, signal, event.fields["uid"] if sender_in([event]) else "")
    status = event.fields.get("status", "")
    return Why(daemon, How.EXITED if status else How.CRASHED, status)


def _at_the_same_time(one: Burst, other: Burst, pool: Pool) -> bool:
    if UNDATED in (one.last.basis, other.last.basis):
        return one.last.pid == other.last.pid
    latest_start = max(pool.time(one.first), pool.time(other.first))
    earliest_end = min(pool.time(one.last), pool.time(other.last))
    return latest_start <= earliest_end + ONE_DEATH


def _was_told_to_stop(event: Event, daemon: str, pool: Pool) -> bool:
    if event.fields.get("signal") not in STOP_SIGNALS:
        return False
    host = pool.hosts[event.log.host]
    master = outage_of(Lives(host, pool.now), "master")
    has_vanished = master and master.how in (How.VANISHED, How.NOT_STARTED_AT_BOOT)
    if has_vanished and pool.time(event) >= host.last_word("master") - 1:
        return True  # It was killed together with its master, which is the story to tell.
    marks = host.life(daemon)
    earlier = [mark for mark in marks if mark.log is event.log and mark.seq < event.seq]
    return bool(earlier) and earlier[-1].kind is Kind.DAEMON_STOPPING


def log_failure(pool: Pool, host: str | None) -> LogFailure | None:
    """Why a daemon could not write its log, if a dprintf_failure file says so and it is not for lack of space."""
    for burst in pool.ledger.faults.on(host, Kind.CANNOT_LOG):
        told = _LOG_FAILURE.search(burst.last.text)
        if told and told["number"] not in (Errno.ENOSPC, Errno.EDQUOT):
            return LogFailure(told["error"] or f"errno {told['number']}", " ".join(told["words"].split()))
    return None
