"""Hosts, and how much of each we can see."""

from typing import NamedTuple

from condortui.model.intake import Link
from condortui.model.words import counted, listed, natural
from condortui.pool.host import Host
from condortui.pool.pool import Pool
from condortui.views.times import full_time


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


def shown_hosts(pool: Pool) -> list[Host]:
    return sorted((host for host in pool.hosts.values() if host.is_shown), key=lambda host: natural(host.name))


def host_row(host: Host, now: float) -> HostRow:
    report, offset = host.report, host.utc_offset
    return HostRow(
        host.name,
        host.status,
        report.link,
        report.error,
        host.version,
        host.daemons(),
        round(host.clock.offset_at(now) if offset is None else offset),
        host.clock.source,
        host.clock.skew,
        host.latest,
        report.seen,
        history_from(host),
        report.unreadable,
        sum(host.not_understood.values()),
        report.notes,
    )


def history_from(host: Host) -> float | None:
    """The time from which the host's main logs are whole."""
    if not host.report.partial:
        return None
    cut = [
        (log.daemon == "starter", host.clock.utc(e)) for log, e in host.first.items() if log.file in host.report.partial
    ]
    main = [time for minor, time in cut if not minor] or [time for _, time in cut]
    return max(main, default=None)


def caveats(pool: Pool) -> list[str]:
    """What was left out, other than whole hosts."""
    notes = []
    for host in pool.hosts.values():
        notes += [f"{host.name}: {note}" for note in host.report.notes]
        notes += [
            f"{host.name}: cannot read {name}: {why}"
            for name, why in host.report.unreadable.items()
            if not host.report.error
        ]
        notes += [f"{file}: {counted(count, 'line')} not understood" for file, count in host.not_understood.items()]
    if partial := {host.name: since for host in pool.hosts.values() if (since := history_from(host))}:
        notes.append(
            f"history on {listed(partial)} reaches back to {full_time(max(partial.values()))}; --backfill reads more"
        )
    return notes
