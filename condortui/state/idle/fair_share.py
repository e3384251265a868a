"""What keeps a job idle in the sharing out of the pool: its group's quota, or other users who get ahead of it."""

from collections import Counter

from condortui.model.condor.codes import Universe
from condortui.model.jobs.job import Job
from condortui.model.logs.kinds import Kind
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.obstacles import first_set, is_overdue
from condortui.state.idle.reasons import (
    AtItsQuota,
    BehindInPriority,
    GroupHasItsShare,
    PassedOver,
    QuotaReached,
    QuotaTooSmall,
)

_CYCLES_PASSED_OVER = 6
_CYCLES_FOR_DEFRAG = 720  # It makes room for big jobs, and takes hours over that.
_MANY_STARTS = 5
_HOLDERS_COMPARED = 5
_WELL_BEHIND = 1.5
_USUAL_CLAIM_WORKLIFE = 1200  # Seconds for which a claim goes from job to job without the negotiator.


def quota(group: IdleGroup) -> QuotaTooSmall | QuotaReached | AtItsQuota | None:
    share, cores = group.matchmaking.shares.of_group(group.ad.accounting_group), group.ad.request_cpus or 1
    if share is None or share.quota is None or share.takes_surplus or (share.cores_used or 0) + cores <= share.quota:
        return None
    knobs = (f"GROUP_QUOTA_{share.name}", f"GROUP_QUOTA_DYNAMIC_{share.name}", "GROUP_NAMES")
    found = first_set(knobs, group.matchmaking.managers, "negotiator", group) if is_overdue(group) else None
    if found and cores > share.quota:
        return QuotaTooSmall(*found, share.name)
    census = group.matchmaking.census
    if found and group.has_a_free_slot and census.free_cores > census.total_cores / 2:
        return QuotaReached(*found, share.name, quota=share.quota)
    return AtItsQuota(share.name, share.quota)


def behind(group: IdleGroup, holders: list[str]) -> BehindInPriority | GroupHasItsShare | None:
    """In a full pool. A slot that comes free goes first to a group that is below its quota, and there by priority."""
    shares, ad = group.matchmaking.shares, group.ad
    of_group = shares.of_group(ad.accounting_group)
    if of_group and of_group.quota is not None and (of_group.cores_used or 0) >= of_group.quota:
        return GroupHasItsShare(of_group)
    own = shares.of_submitter(ad.owner, ad.accounting_group)
    for holder in holders[:_HOLDERS_COMPARED]:
        rival = shares.of_submitter(holder, ad.accounting_group)
        if own and own.priority and rival and rival.priority and own.priority > _WELL_BEHIND * rival.priority:
            return BehindInPriority(own, rival)
    return None


def passed_over(group: IdleGroup) -> PassedOver | None:
    matchmaking, ad, now = group.matchmaking, group.ad, group.pool.now
    own, since = matchmaking.shares.of_submitter(ad.owner, ad.accounting_group), group.could_start_since
    if own is None or own.priority is None or own.cores_used or ad.universe == Universe.PARALLEL:
        return None
    since = max(since, matchmaking.last_starts.get((group.schedd, ad.owner), 0.0))
    if now - since < _CYCLES_PASSED_OVER * matchmaking.cycle or group.has_a_free_slot:
        return None
    rivals = [job for job in matchmaking.started_since(since) if _got_ahead(job, group, since, own.priority)]
    if len(rivals) < _MANY_STARTS:
        return None
    is_bigger = all((job.listing.ad.request_cpus or 1) < (ad.request_cpus or 1) for job in rivals if job.listing)
    if is_bigger and matchmaking.has_defrag and now - since < _CYCLES_FOR_DEFRAG * matchmaking.cycle:
        return None
    [(rival, starts)] = Counter(job.owner or "" for job in rivals).most_common(1)
    theirs = matchmaking.shares.of_submitter(rival, ad.accounting_group)
    return PassedOver(
        subject=ad.owner or "",
        rival=rival,
        priority=own.priority,
        rivals_priority=(theirs and theirs.priority) or 0,
        starts=starts,
        is_bigger=is_bigger,
    )


def _got_ahead(job: Job, group: IdleGroup, since: float, priority: float) -> bool:
    """Priorities are compared only within one accounting group."""
    pool, run = group.pool, job.runs[-1]
    if job.listing is None or job.listing.ad.accounting_group != group.ad.accounting_group:
        return False
    theirs = group.matchmaking.shares.of_submitter(job.owner, group.ad.accounting_group)
    if theirs is None or (theirs.priority or 0) <= priority or run.host not in group.accepting_hosts:
        return False
    if any(pool.time(match) > since for match in job.queue_events(Kind.MATCHED)[-1:]):
        return True
    config = pool.config(run.host)
    setting = config.source_of("CLAIM_WORKLIFE", "startd") if config else None
    if setting and setting.value.startswith("-"):
        return True  # A claim then lasts for ever.
    worklife = config.number("CLAIM_WORKLIFE", "startd") if config else None
    return run.start - since > (_USUAL_CLAIM_WORKLIFE if worklife is None else worklife)
