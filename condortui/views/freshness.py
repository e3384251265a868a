"""Whether a folder is still being written to. Being able to read it does not make it live."""

from condortui.model.intake import Link
from condortui.pool.hosts.host import Host, HostStatus
from condortui.pool.pool import Pool
from condortui.views.times import full_time

_OLD_AFTER = 3600  # Seconds without a new line.


def old_since(host: Host, now: float) -> float | None:
    """When its folder last got a line, if that was long ago. File times cannot tell, because copying renews them."""
    if not host.report.is_folder or host.report.link is not Link.LIVE or host.last_line is None:
        return None
    changed = host.grew_at or host.clock.utc(host.last_line)
    return changed if now - changed >= _OLD_AFTER else None


def old_hosts(pool: Pool, now: float) -> dict[str, float]:
    """`old_since` for each host that has one."""
    return {name: since for name, host in pool.visited.items() if (since := old_since(host, now))}


def all_old_since(pool: Pool, now: float) -> float | None:
    """The last change in any folder, if no host that we follow has changed for a long time."""
    times = []
    for host in pool.visited.values():
        if since := old_since(host, now):
            times.append(since)
        elif host.report.link is Link.LIVE and (host.last_line or not host.report.is_folder):
            return None
    return max(times, default=None)


def stopped_hosts(pool: Pool, since: float, today: float) -> dict[str, str]:
    """Hosts whose files say nothing of the time from `since`, each with the words for that.

    A quiet host is not one of them: it must have been silent for long, while another host logged or, if none did,
    up to `today`. A host that is read over SSH is never one, because its files cannot be a copy.
    """
    ends = {name: end for name, host in pool.hosts.items() if (end := _end_of_files(host, today))}
    newest = max(ends.values(), default=today)
    present = newest if newest >= since else today
    return {
        name: f"its logs end at {full_time(end)}, before --since"
        for name, end in ends.items()
        if end < since and present - end >= _OLD_AFTER and not is_transient(pool.hosts[name], pool)
    }


def _end_of_files(host: Host, today: float) -> float | None:
    if host.status is not HostStatus.OK or not host.is_followed:
        return None
    if host.report.link is Link.LIVE and not host.report.is_folder:
        return today
    if host.last_line is None:
        return None
    return max(host.clock.utc(host.last_line), host.grew_at or 0, host.answers.latest_time)


def is_transient(host: Host, pool: Pool) -> bool:
    return host.report.transient or (host.report.named and pool.settings.is_transient(host.name))
