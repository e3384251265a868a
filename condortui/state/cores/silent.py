"""Execute hosts that we cannot see ourselves, and whose updates to the collector have stopped."""

from functools import lru_cache

from condortui.model.condor.ads import SlotAd
from condortui.model.intake import Link
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census, census_of

USUAL_INTERVAL = 300
"""Seconds between a startd's updates, by default."""

_UPDATES_MISSED = 2
_SLACK = 30  # Seconds.
_CANNOT_BE_REACHED = (Link.LOST, Link.FAILED)
_NOT_READ = (*_CANNOT_BE_REACHED, Link.LISTED)


def silent_hosts(pool: Pool) -> dict[str, float]:
    """With when each was last heard from."""
    census = census_of(pool)
    configs = filter(None, (host.answers.config for host in pool.visited.values()))
    usual = max((config.number("UPDATE_INTERVAL", "startd") or USUAL_INTERVAL for config in configs), default=0)
    silent = {}
    for name, (heard, own_interval) in _overdue(census).items():
        host = pool.hosts.get(name)
        if host and host.report.link not in _NOT_READ:
            continue
        # Its own config is unknown. That of its peers stands in for it only where we have lost the host too.
        is_lost = host is not None and host.report.link in _CANNOT_BE_REACHED
        interval = max(usual, own_interval, 0 if is_lost and usual else USUAL_INTERVAL)
        is_late = census.answer and census.answer.at - heard > _UPDATES_MISSED * interval + _SLACK
        if is_late and not pool.settings.is_transient(name):
            silent[name] = heard
    return silent


@lru_cache(1)
def _overdue(census: Census) -> dict[str, tuple[float, float]]:
    """When each host was last heard from, and its mean time between updates, unless it is plainly on time."""
    found = {}
    for name, ads in census.by_host.items():
        ad = max(ads, key=lambda ad: ad.last_heard or 0)
        heard = census.heard(ad)
        if heard and census.answer and census.answer.at - heard > _SLACK and not any(one.is_transient for one in ads):
            found[name] = heard, _mean_interval(ad)
    return found


def _mean_interval(ad: SlotAd) -> float:
    """A change of state sends an update too, so the startd's own interval is at least this."""
    return (ad.last_heard - ad.started) / ad.updates if ad.last_heard and ad.started and ad.updates else 0
