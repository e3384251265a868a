"""Hosts, and how much of each we can see."""

from typing import NamedTuple

from condortui.model.intake import Link
from condortui.model.words import counted, natural
from condortui.pool.host import Host, HostStatus
from condortui.pool.pool import Pool
from condortui.views.labels import WHOLE_NAMES, Labels
from condortui.views.times import full_time

ARRIVING = (Link.CONNECTING, Link.LOADING)
"""The links of a host whose logs have not all been read yet."""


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

    @property
    def is_seen(self) -> bool:
        """Whether we can read its logs now."""
        return self.status == HostStatus.OK

    @property
    def daemon_states(self) -> str:
        """`master up, startd down`."""
        return ", ".join(f"{daemon} {state}" for daemon, state in self.daemons.items())


def shown_hosts(pool: Pool) -> list[Host]:
    return sorted((host for host in pool.hosts.values() if host.is_shown), key=lambda host: natural(host.name))


def host_row(host: Host, now: float) -> HostRow:
    report, offset = host.report, host.utc_offset
    return HostRow(
        name=host.name,
        status=host.status,
        link=report.link,
        error=report.error,
        version=host.version,
        daemons=host.daemons(),
        utc_offset=round(host.clock.offset_at(now) if offset is None else offset),
        zone_source=host.clock.source,
        skew=host.clock.skew,
        last_line=host.latest,
        last_read=report.seen,
        history_from=history_from(host),
        unreadable=report.unreadable,
        not_understood=sum(host.not_understood.values()),
        notes=report.notes,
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
        notes += [f"{file}: {counted(count, 'line')} not understood" for file, count in host.not_understood.items()]
        if since := history_from(host):
            cut_at[host.name] = since
    if cut_at:
        whole_from = full_time(max(cut_at.values()))
        notes.append(f"history {labels.where(cut_at)} reaches back to {whole_from}; --backfill reads more")
    return notes
