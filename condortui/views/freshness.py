"""Whether a folder is still being written to. Being able to read it does not make it live."""

from condortui.model.intake import Link
from condortui.pool.host import Host
from condortui.pool.pool import Pool

_OLD_AFTER = 3600  # Seconds without a new line.


def old_since(host: Host, now: float) -> float | None:
    """When its folder last got a line, if that was long ago. File times cannot tell, because copying renews them."""
    if not host.report.is_folder or host.report.link is not Link.LIVE or host.last_line is None:
        return None
    changed = host.grew_at or host.clock.utc(host.last_line)
    return changed if now - changed >= _OLD_AFTER else None


def old_hosts(pool: Pool, now: float) -> dict[str, float]:
    """`old_since` for each host that has one."""
    return {name: since for name, host in pool.hosts.items() if (since := old_since(host, now))}


def all_old_since(pool: Pool, now: float) -> float | None:
    """The last change in any folder, if no host that we follow has changed for a long time."""
    times = []
    for host in pool.hosts.values():
        if since := old_since(host, now):
            times.append(since)
        elif host.report.link is Link.LIVE and (host.last_line or not host.report.is_folder):
            return None
    return max(times, default=None)
