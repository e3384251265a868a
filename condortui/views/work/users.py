"""What each user's running jobs really use, and how long the others have waited."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from condortui.model.jobs.job import Status
from condortui.pool.pool import Pool
from condortui.state.cores.census import census_of
from condortui.state.idle.shares import Shares
from condortui.state.jobs.real_use import RealUse, real_use


class UserWork(NamedTuple):
    """None means unknown. Use is that of the running jobs that have reported any."""

    cpus_used: float | None
    memory_used_mb: float | None
    priority: float | None
    priority_factor: float | None
    oldest_wait_seconds: int | None


def work_of_users(pool: Pool, names: Iterable[str], now: float) -> dict[str, UserWork]:
    census, shares = census_of(pool), Shares(pool)
    uses: defaultdict[str | None, list[RealUse]] = defaultdict(list)
    idle_since: dict[str | None, float] = {}
    for job in pool.jobs.by_id.values():
        if job.status is Status.RUNNING and (use := real_use(job, pool, census)):
            uses[job.owner].append(use)
        elif job.status is Status.IDLE and job.listing:
            idle_since[job.owner] = min(job.listing.since, idle_since.get(job.owner, now))
    return {
        name: UserWork(
            cpus_used=_sum(use.cpus for use in uses[name]),
            memory_used_mb=_sum(use.memory_mb for use in uses[name]),
            priority=share.priority if (share := shares.of_user(name)) else None,
            priority_factor=share.factor if share else None,
            oldest_wait_seconds=round(now - idle_since[name]) if name in idle_since else None,
        )
        for name in names
    }


def _sum(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 2) if known else None
