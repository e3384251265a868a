"""Why each idle job waits, whether or not that is a problem. Most reasons are innocent.

To add a reason, give it a type in `reasons.py`, a check in `_CHECKS`, and words in `tell/wait_words.py`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.condor.analysis import SlotFit
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.pool.pool import Pool
from condortui.state.idle import fair_share, obstacles, reasons
from condortui.state.idle.idle_groups import IdleGroup, idle_groups
from condortui.state.idle.limits import units_asked
from condortui.state.idle.matchmaking import Matchmaking
from condortui.state.idle.misfits import Unmet, misfit_of, refusing
from condortui.state.idle.origins import origin_of

_ITS_OWN_LIMITS = ("concurrency limit", "quota", "ceiling")
_BETWEEN_JOBS = ("Matched", "Preempting")
_NAMED_HOST = re.compile(r'\b(?:Machine|Name) *(?:==|=\?=|\bis\b) *"(?:[^"@]*@)?(?P<host>[^"]+)"', re.IGNORECASE)


class Wait(NamedTuple):
    group: IdleGroup
    why: reasons.WhyIdle | None  # None if it only waits its turn, as far as is known.
    refusers: dict[str, SlotFit]  # By host, a slot that suits it and whose START is all that keeps it out.


def waits_in(matchmaking: Matchmaking) -> Iterator[Wait]:
    return map(_wait_of, idle_groups(matchmaking))


def hosts_named_by(ad: JobAd, pool: Pool) -> list[str]:
    """A job whose requirements name a host is taken to wait for that host."""
    return [pool.resolve(found["host"]) for found in _NAMED_HOST.finditer(ad.requirements or "")]


def _wait_of(group: IdleGroup) -> Wait:
    why = next(filter(None, (check(group) for check in _CHECKS)), None)
    wants_a_slot = not (_starts_later(group) or _cools_down(group) or _at_its_limit(group))
    slots = refusing(group.analysis) if group.analysis and (wants_a_slot or isinstance(why, reasons.FitsNoSlot)) else []
    slots.sort(key=lambda slot: slot.state == "Unclaimed")  # A host's last slot stands for it.
    return Wait(group, why, {group.pool.resolve(slot.machine): slot for slot in slots})


def _starts_later(group: IdleGroup) -> reasons.StartsLater | None:
    """A job's own start time is a clause of its Requirements, which no slot meets until then."""
    at = group.ad.starts_at
    return reasons.StartsLater(at) if at and at > group.pool.now else None


def _fits_no_slot(group: IdleGroup) -> reasons.FitsNoSlot | None:
    if not (misfit := group.analysis and misfit_of(group.analysis)):
        return None
    config = group.pool.config(group.schedd)
    # A job that is only for the router says so with requirements that nothing meets.
    is_for_the_router = config and "JOB_ROUTER" in config.words("DAEMON_LIST") and misfit == Unmet("false")
    if is_for_the_router or (config and config.value("FLOCK_TO")) or group.matchmaking.census.has_transient_slots:
        return reasons.FitsNoSlot(misfit, None, may_run_elsewhere=True)
    return reasons.FitsNoSlot(misfit, origin_of(misfit, group), may_run_elsewhere=False)


def _cools_down(group: IdleGroup) -> reasons.CoolsDown | None:
    until = group.ad.cools_until
    return reasons.CoolsDown(until) if until and until > group.pool.now else None


def _needs_no_slot(group: IdleGroup) -> reasons.NeedsNoSlot | None:
    universe = group.ad.universe
    return reasons.NeedsNoSlot(universe) if universe and universe in NEED_NO_SLOT else None


def _hosts_are_down(group: IdleGroup) -> reasons.HostsAreDown | None:
    suitable = group.analysis.suitable if group.analysis and not group.suits_many else []
    names = tuple(dict.fromkeys(group.pool.resolve(slot.machine) for slot in suitable if slot.accepts))
    hosts = map(group.pool.hosts.get, names)
    return reasons.HostsAreDown(names) if names and all(host and host.is_down("startd") for host in hosts) else None


def _at_its_limit(group: IdleGroup) -> reasons.AtItsLimit | reasons.LimitIsUsedUp | None:
    for name, units in units_asked(group.ad).items():
        limit = group.matchmaking.limits.get(name)
        if limit and limit.most is not None and limit.in_use + units > limit.most:
            return reasons.LimitIsUsedUp(name, limit.most)
    rejection = group.ad.last_rejection or ""
    return reasons.AtItsLimit(rejection) if any(words in rejection for words in _ITS_OWN_LIMITS) else None


def _no_slot_is_free(group: IdleGroup) -> reasons.WhyIdle | None:
    suitable = group.analysis.suitable if group.analysis else []
    if suitable and not any(slot.accepts for slot in suitable):
        return None if any(slot.state in _BETWEEN_JOBS for slot in suitable) else reasons.SlotsWithheld()
    if group.has_a_free_slot or not any(slot.owner for slot in group.slots):
        return None
    if group.slots_with_memory:
        return reasons.SlotsLack("gpus", group.ad.request_gpus or 0)
    if group.slots_with_cores:
        return reasons.SlotsLack("memory", group.ad.request_memory_mb or 0)
    slots = group.matchmaking.slots if group.suits_many else group.slots
    if group.suits_many and any(slot.state == "Unclaimed" and slot.cpus and slot.memory_mb for slot in slots):
        return reasons.SlotsFull(0, (), is_the_whole_pool=False)
    held: Counter[str] = Counter()
    for slot in slots:
        if slot.owner:
            held[slot.user] += slot.cpus or 0
    cores = sum(slot.cpus or 0 for slot in slots)
    holders = tuple(held.most_common())
    behind = fair_share.behind(group, [user for user, _ in holders])
    return reasons.SlotsFull(cores, holders, len(slots) == len(group.matchmaking.slots), behind)


_CHECKS: tuple[Callable[[IdleGroup], reasons.WhyIdle | None], ...] = (
    _starts_later,
    _fits_no_slot,
    _cools_down,
    obstacles.schedds_policy,
    _needs_no_slot,
    obstacles.rare_cycles,
    obstacles.limit_below_one_job,
    fair_share.quota,
    _hosts_are_down,
    obstacles.idle_claims,
    obstacles.beside_unused_slots,
    _at_its_limit,
    fair_share.passed_over,
    _no_slot_is_free,
)
"""The first that gives a reason decides."""
