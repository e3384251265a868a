"""The hosts of a big pool that are known only through the collector. They are counted, not named one by one."""

from typing import NamedTuple

from condortui.model.words import counted, listed, natural
from condortui.pool.pool import Pool
from condortui.views.labels import Labels

COLLECTOR_ONLY = "known only through the collector"
NOT_LISTED = "it is not followed, and no collector that answers lists it"


class Unfollowed(NamedTuple):
    listed: int  # How many a collector lists now.
    unseen: list[str]  # Those that none lists, and that are not away.


def unfollowed(pool: Pool, away: set[str]) -> Unfollowed:
    if not pool.is_big:
        return Unfollowed(0, [])
    followed = sum(host.is_followed for host in pool.visited.values())
    absent = [host.name for host in pool.listing.absent if not host.is_followed]
    return Unfollowed(len(pool.hosts) - followed - len(absent), [name for name in absent if name not in away])


def listed_note(count: int) -> str:
    return f"no log was read on {counted(count, 'host')} {COLLECTOR_ONLY}"


def why_unseen(pool: Pool, names: list[str], labels: Labels) -> str:
    if not pool.listing.is_known:
        return f"{counted(len(names), 'host')} {COLLECTOR_ONLY}, which does not answer"
    return f"{listed(map(labels.host, sorted(names, key=natural)))}: no longer in the collector, and not followed"
