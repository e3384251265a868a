"""Hosts, and how much of each we can see."""

from typing import NamedTuple

from condortui.model.intake import Link
from condortui.model.words import natural
from condortui.pool.hosts.host import DaemonState, Host, HostStatus
from condortui.pool.pool import Pool
from condortui.views.freshness import is_transient, old_since
from condortui.views.labels import WHOLE_NAMES, Labels
from condortui.views.pasted import open_questions
from condortui.views.times import full_time
from condortui.views.unchecked import Unchecked, failed_checks, failure_notes, never_asked
from condortui.views.unfollowed import NOT_LISTED

"""The links of a host whose logs have not all been read yet."""

AWAY = "not reached, which is expected of a host that is transient or left the pool in good order"


class HostRow(NamedTuple):
    name: str
    status: str
    link: Link
    error: str | None
    version: str | None
    daemons: dict[str, str]
    utc_offset: int
    zone_source: str
    skew: float
    last_line: float | None
    last_read: float | None
    history_from: float | None  # Set if older lines were left unread.
    unreadable: dict[str, str]
    not_understood: int
    notes: tuple[str, ...]
    unchecked: tuple[Unchecked, ...]  # Questions that were asked, and failed.
    not_asked: Unchecked | None
    suspended: tuple[str, ...]  # Daemons whose process is there, but does no work.
    is_away: bool  # It cannot be reached, and nobody should expect it to be.
    old_since: float | None  # Set for a folder that has not changed for a long time.

    @property
    def is_followed(self) -> bool:
        return self.link is not Link.LISTED

    @property
    def is_seen(self) -> bool:
        """Whether we can read its logs now or, if it is not followed, the collector lists it."""
        return self.status == HostStatus.OK

    @property
    def all_daemons_run(self) -> bool:
        return not self.suspended and DaemonState.DOWN not in self.daemons.values()

    @property
    def stopped_daemons(self) -> dict[str, str]:
        """Those that do no work, each with its state."""
        down = {daemon: state for daemon, state in self.daemons.items() if state == DaemonState.DOWN}
        return down | dict.fromkeys(self.suspended, "suspended")

    @property
    def daemon_states(self) -> str:
        """`startd down, master up`: those that do no work come first."""
        stopped = self.stopped_daemons
        states = stopped | {daemon: state for daemon, state in self.daemons.items() if daemon not in stopped}
        return ", ".join(f"{daemon} {state}" for daemon, state in states.items())


def shown_hosts(pool: Pool) -> list[Host]:
    return sorted((host for host in pool.hosts.values() if host.is_shown), key=lambda host: natural(host.name))


def away_hosts(pool: Pool) -> set[str]:
    """Hosts that cannot be reached for an innocent reason: they come and go by design, or left in good order."""
    unreached = [host for host in pool.visited.values() if host.report.link in (Link.LOST, Link.FAILED)]
    unreached += [host for host in pool.listing.absent if not host.is_followed]
    if not unreached:
        return set()
    withdrew = _withdrew(pool)
    return {
        host.name
        for host in unreached
        if is_transient(host, pool) or (host.report.discovered and host.name in withdrew)
    }


def _withdrew(pool: Pool) -> set[str]:
    answers = [answer for host in pool.visited.values() if (answer := host.answers.known_hosts)]
    return {pool.resolve(known.name) for answer in answers for known in answer.value or () if known.withdrew}


def host_rows(pool: Pool, now: float) -> list[HostRow]:
    away = away_hosts(pool)
    return [host_row(host, now, is_away=host.name in away) for host in shown_hosts(pool)]


def host_row(host: Host, now: float, is_away: bool = False) -> HostRow:
    report, offset = host.report, host.utc_offset
    daemons = {daemon: state for daemon, state in host.daemons().items() if not host.is_off_by_design(daemon)}
    return HostRow(
        name=host.name,
        status=host.status,
        link=report.link,
        error=report.error if host.is_followed or host.is_listed else NOT_LISTED,
        version=host.version,
        daemons=daemons,
        utc_offset=round(host.clock.offset_at(now) if offset is None else offset),
        zone_source=host.clock.source,
        skew=host.clock.skew,
        last_line=host.latest,
        last_read=report.seen,
        history_from=history_from(host),
        unreadable=report.unreadable,
        not_understood=sum(host.not_understood.values()),
        notes=report.notes,
        unchecked=tuple(failed_checks(host)),
        not_asked=never_asked(host),
        suspended=tuple(daemon for daemon in daemons if host.is_suspended(daemon)),
        is_away=is_away,
        old_since=old_since(host, now),
    )


def history_from(host: Host) -> float | None:
    """The time from which the host's main logs are whole. Starter logs count only if no other log was cut."""
    if not host.report.partial:
        return None
    first_lines = [event for log, event in host.first.items() if log.file in host.report.partial]
    of_main_logs = [event for event in first_lines if event.log.daemon != "starter"]
    return max(map(host.clock.utc, of_main_logs or first_lines), default=None)


def caveats(pool: Pool, labels: Labels = WHOLE_NAMES) -> list[str]:
    """What was left out, other than whole hosts."""
    notes = []
    cut_at: dict[str, float] = {}
    for host in pool.hosts.values():
        name, report = labels.host(host.name), host.report
        notes += [f"{name}: {note}" for note in report.notes]
        if not report.error:
            notes += [f"{name}: cannot read {file}: {why}" for file, why in report.unreadable.items()]
        if since := history_from(host):
            cut_at[host.name] = since
    if cut_at:
        whole_from = full_time(max(cut_at.values()))
        notes.append(f"history {labels.where(cut_at)} reaches back to {whole_from}; --backfill reads more")
    if pool.silence_fault:
        notes.append(pool.silence_fault)
    return notes + open_questions(pool) + failure_notes(pool, labels)
