"""What keeps a job idle although a slot would take it, or although it needs none.

Each check gives None where the wait may be innocent.
"""

import re
from collections.abc import Iterable

from condortui.model.condor.codes import Universe
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.jobs.job import DEDICATED_SCHEDULER
from condortui.model.logs.kinds import Kind
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.limits import knobs_of_limit, units_asked
from condortui.state.idle.reasons import (
    IdleClaims,
    LimitTooSmall,
    Obstacle,
    QuotaTooSmall,
    RareCycles,
    ScheddPolicy,
    SuspectKnob,
    UnknownObstacle,
)

_OF_UNIVERSE: dict[int | None, tuple[str, tuple[str, ...]]] = {
    Universe.LOCAL: ("local", ("START_LOCAL_UNIVERSE",)),
    Universe.SCHEDULER: ("scheduler", ("START_SCHEDULER_UNIVERSE", "MAX_RUNNING_SCHEDULER_JOBS_PER_OWNER")),
}
_OF_THE_SCHEDD = ("START_VANILLA_UNIVERSE", "CURB_MATCHMAKING", "JOB_START_DELAY", "MAX_JOBS_RUNNING")
_OF_THE_NEGOTIATOR = (
    "NEGOTIATOR_SLOT_CONSTRAINT",
    "NEGOTIATOR_JOB_CONSTRAINT",
    "NEGOTIATOR_SUBMITTER_CONSTRAINT",
    "NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT",
    "NEGOTIATOR_MAX_TIME_PER_CYCLE",
    "NEGOTIATOR_MAX_TIME_PER_SCHEDD",
    "NEGOTIATOR_MAX_TIME_PER_SUBMITTER",
    "NEGOTIATOR_TRIM_SHUTDOWN_THRESHOLD",
)
BETWEEN_CYCLES = ("NEGOTIATOR_CYCLE_DELAY", "NEGOTIATOR_MIN_INTERVAL", "NEGOTIATOR_INTERVAL")
_LIMIT_REACHED = re.compile(r"concurrency limit (?P<name>[\w.]+) reached")

# These are in seconds.
_RARE = 1800
_USUAL_WAIT_FOR_A_CYCLE = 30  # A submit asks for a cycle at once.
_USUAL_IDLE_CLAIM = 45  # DAGMan asks to keep each node's claim for 20 s, and a busy schedd lets go of it late.


def rare_cycles(group: IdleGroup) -> RareCycles | None:
    pool = group.pool
    if group.ad.universe in NEED_NO_SLOT or not group.has_a_free_slot:
        return None
    for host in group.matchmaking.managers:
        config, cycles = pool.config(host), pool.hosts[host].cycles
        knob = next((one for one in BETWEEN_CYCLES if config and (config.number(one, "negotiator") or 0) >= _RARE), "")
        if knob and not any(pool.time(event) > group.listing.since for event in cycles):
            return RareCycles(host, knob) if pool.now - group.could_start_since >= _USUAL_WAIT_FOR_A_CYCLE else None
    return None


def schedds_policy(group: IdleGroup) -> ScheddPolicy | None:
    universe, running = group.ad.universe, group.matchmaking.running
    if universe not in _OF_UNIVERSE or not is_overdue(group):
        return None
    rivals = [job for job, ad in running if job.schedd == group.schedd and ad.universe == universe]
    idle = (job for members in group.pool.jobs.idle.by_kind.values() for job in members.values())
    alike = [job for job in idle if job.listing and job.listing.ad.universe == universe]
    # A DAG that waits for a job of this universe will never make room for it.
    waiting = {job.dagman_id for job in (*alike, *rivals) if job.dagman_id}
    if any(job.id not in waiting for job in rivals):
        return None
    name, knobs = _OF_UNIVERSE[universe]
    _, knob = first_set(knobs, [group.schedd], "schedd", group) or (None, "")
    return ScheddPolicy(group.schedd, knob, name, daemon="schedd")


def limit_below_one_job(group: IdleGroup) -> LimitTooSmall | None:
    reached = _LIMIT_REACHED.search(group.ad.last_rejection or "")
    if not reached or not is_overdue(group):
        return None
    name = reached["name"]
    units = units_asked(group.ad).get(name.lower(), 1)
    host, knob = first_set(knobs_of_limit(name), group.matchmaking.managers, "negotiator", group) or (None, "")
    config = group.pool.config(host)
    limit = config.number(knob, "negotiator") if config else None
    return LimitTooSmall(host, knob, name) if limit is not None and limit < units else None


def idle_claims(group: IdleGroup) -> IdleClaims | None:
    """Another user has long claimed slots that would take the job, without running anything."""
    if group.whole_analysis is None or group.has_a_free_slot or not _lacks_only_a_match(group):
        return None
    # A claim is also idle while a busy schedd gets round to its next job, and while it holds files for other slots.
    # The dedicated scheduler keeps its claims idle until a parallel job has enough.
    waiting = {next(iter(jobs.values())).owner for jobs in group.pool.jobs.idle.by_kind.values()}
    for slot in group.slots:
        is_idle = (slot.state, slot.activity) == ("Claimed", "Idle")
        is_kept = is_idle and group.matchmaking.has_long_been_so(slot, at_least=_USUAL_IDLE_CLAIM)
        if is_kept and slot.owner and not slot.is_data_slot and slot.user not in (*waiting, DEDICATED_SCHEDULER):
            # An empty claim names no schedd, so the one that last ran a job of that user's stands for it.
            starts = {schedd: at for (schedd, user), at in group.matchmaking.last_starts.items() if user == slot.user}
            return IdleClaims(max(starts, key=lambda schedd: starts[schedd], default=None), subject=slot.user)
    return None


def beside_unused_slots(group: IdleGroup) -> Obstacle | None:
    if not _lacks_only_a_match(group) or not group.unused_slots or _owner_gets_slots(group):
        return None
    ad, running = group.ad, group.matchmaking.running
    if "no match found" not in (ad.last_rejection or ""):
        configs = filter(None, map(group.pool.config, group.matchmaking.managers))
        if any(config.words("GROUP_NAMES", "negotiator") for config in configs):
            # Where the negotiator's accounts are known, `fair_share.py` has looked at the quota.
            is_judged = group.ad.accounting_group and group.matchmaking.shares.are_known
            if not is_judged:
                return _unused_quota(group)
        if ad.last_rejection and any(other.owner == ad.owner for _, other in running):
            return None  # Such as a ceiling, which the owner's running jobs have reached.
    # A job that the negotiator rejected has got past its schedd.
    if not ad.last_rejection and (found := first_set(_OF_THE_SCHEDD, [group.schedd], "schedd", group)):
        return SuspectKnob(*found, daemon="schedd")
    found = first_set(_OF_THE_NEGOTIATOR, group.matchmaking.managers, "negotiator", group)
    return SuspectKnob(*found) if found else UnknownObstacle()


def _unused_quota(group: IdleGroup) -> QuotaTooSmall | None:
    if any(other.accounting_group == group.ad.accounting_group for _, other in group.matchmaking.running):
        return None
    name = group.ad.accounting_group or ""
    knobs = (f"GROUP_QUOTA_{name}", f"GROUP_QUOTA_DYNAMIC_{name}", "GROUP_NAMES")
    found = first_set(knobs, group.matchmaking.managers, "negotiator", group)
    return QuotaTooSmall(*found, name) if found else None


def is_overdue(group: IdleGroup) -> bool:
    """A parallel job may rightly wait for long, while its slots are gathered."""
    return group.ad.universe != Universe.PARALLEL and group.is_long_ago(group.could_start_since)


def _lacks_only_a_match(group: IdleGroup) -> bool:
    return is_overdue(group) and not _LIMIT_REACHED.search(group.ad.last_rejection or "")


def _owner_gets_slots(group: IdleGroup) -> bool:
    """Then the job only waits its turn, or its matches fail, which other rules tell of."""
    job = group.jobs[0]
    last_match = map(group.pool.time, job.queue_events(Kind.MATCHED)[-1:])
    if not all(map(group.is_long_ago, last_match)):
        return True
    # A start on a host that would not do for this job says nothing of its turn.
    recent = group.matchmaking.started_since(group.pool.now - group.matchmaking.patience)
    own = (other for other in recent if (other.schedd, other.owner) == (job.schedd, job.owner))
    return any(other.runs[-1].host in (*group.accepting_hosts, None) for other in own)


def first_set(
    knobs: tuple[str, ...], hosts: Iterable[str | None], daemon: str, group: IdleGroup
) -> tuple[str | None, str] | None:
    """The host and the knob, if a file sets any of them."""
    configs = ((host, group.pool.config(host)) for host in hosts)
    found = ((host, knob) for host, config in configs for knob in knobs if config and config.source_of(knob, daemon))
    return next(found, None)
