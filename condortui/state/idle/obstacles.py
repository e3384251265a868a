"""What keeps a job idle although a slot would take it, or although it needs none."""

import re
from dataclasses import dataclass
from enum import StrEnum

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.knobs import source_of
from condortui.model.condor.ads import JobAd, SlotAd
from condortui.model.condor.codes import Universe
from condortui.model.condor.idle import NEED_NO_SLOT
from condortui.model.condor.job import Job
from condortui.model.logs.kinds import Kind
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.waits import has_a_free_slot, kept_idle_by_others, patience, unused_slots


class Barrier(StrEnum):
    SCHEDD_POLICY = "schedd-policy"  # For a job that runs on the access point itself.
    CONCURRENCY_LIMIT = "concurrency-limit"
    GROUP_QUOTA = "group-quota"
    RARE_CYCLES = "rare-cycles"
    IDLE_CLAIMS = "idle-claims"
    SUSPECT_KNOB = "suspect-knob"  # It can keep jobs from slots, but nothing shows that it does so here.
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Obstacle:
    barrier: Barrier
    host: str | None = None  # Whose config has the knob.
    knob: str = ""
    subject: str = ""  # The universe, limit, group or user.
    daemon: str = "negotiator"  # Which one reads the knob.

    @property
    def is_certain(self) -> bool:
        return self.barrier not in (Barrier.SUSPECT_KNOB, Barrier.UNKNOWN)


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

# These two are in seconds.
_RARE = 1800
_USUAL_WAIT_FOR_A_CYCLE = 30  # A submit asks for a cycle at once.


def obstacle_of(group: IdleGroup, scene: Scene) -> Obstacle | None:
    """None if the wait may be innocent. A limit that other jobs have used up is working as it was meant to."""
    ad, waited = group.listing.ad, scene.now - _waits_since(group, scene)
    if waited >= _USUAL_WAIT_FOR_A_CYCLE and (rare := _rare_cycles(group, scene)):
        return rare
    if waited < patience(scene):
        return None
    if ad.universe in _OF_UNIVERSE:
        return _schedds_policy(group, scene)
    if ad.universe in (Universe.GRID, Universe.PARALLEL):
        return None
    if reached := _LIMIT_REACHED.search(ad.last_rejection or ""):
        return _limit_below_one_job(reached["name"], ad, scene)
    if not has_a_free_slot(group, scene) and (kept := kept_idle_by_others(group, scene)):
        return _idle_claims(kept[0], scene)
    if not unused_slots(group, scene) or _owner_gets_slots(group.jobs[0], scene):
        return None
    found_no_match = "no match found" in (ad.last_rejection or "")
    if _has_quotas(scene) and not found_no_match:
        return _unused_quota(ad, scene)
    if ad.last_rejection and not found_no_match and _runs_jobs(ad.owner, scene):
        return None  # Such as a ceiling, which the owner's running jobs have reached.
    return _suspect(group, scene) or Obstacle(Barrier.UNKNOWN)


def _waits_since(group: IdleGroup, scene: Scene) -> float:
    """A restart or a new config may have been the repair, so the wait starts again with it."""
    hosts = [host for host in (group.jobs[0].schedd, *scene.collectors) if host in scene.pool.hosts]
    readings = [reading.at for host in hosts for reading in scene.readings_of_new_config(host or "")]
    ad = group.listing.ad
    return max(group.listing.since, ad.starts_at or 0, ad.cools_until or 0, *readings)


def _rare_cycles(group: IdleGroup, scene: Scene) -> Obstacle | None:
    if group.listing.ad.universe in NEED_NO_SLOT or not has_a_free_slot(group, scene):
        return None
    for host in scene.collectors:
        config, cycles = scene.config(host), scene.pool.hosts[host].cycles
        if config and not any(scene.time(event) > group.listing.since for event in cycles):
            for knob in BETWEEN_CYCLES:
                if (config.number(knob, "negotiator") or 0) >= _RARE:
                    return Obstacle(Barrier.RARE_CYCLES, host, knob)
    return None


def _idle_claims(slot: SlotAd, scene: Scene) -> Obstacle:
    """An empty claim names no schedd, so the one that last ran a job of that user's stands for it."""
    starts = {schedd: start for (schedd, user), start in scene.last_starts.items() if user == slot.user}
    latest = max(starts, key=lambda schedd: starts[schedd], default=None)
    return Obstacle(Barrier.IDLE_CLAIMS, latest, subject=slot.user)


def _schedds_policy(group: IdleGroup, scene: Scene) -> Obstacle | None:
    ad, schedd = group.listing.ad, group.jobs[0].schedd
    rivals = [job for job, other in scene.running if job.schedd == schedd and other.universe == ad.universe]
    idle = [job for other in scene.idle for job in other.jobs if job.listing and job.listing.ad.universe == ad.universe]
    # A DAG that waits for a job of this universe will never make room for it.
    waiting = {job.dagman_id for job in (*idle, *rivals) if job.dagman_id}
    if any(job.id not in waiting for job in rivals):
        return None
    universe, knobs = _OF_UNIVERSE[ad.universe]
    knob = _first_set(knobs, schedd, "schedd", scene)
    return Obstacle(Barrier.SCHEDD_POLICY, schedd, knob, universe, daemon="schedd")


def _limit_below_one_job(name: str, ad: JobAd, scene: Scene) -> Obstacle | None:
    units = re.search(rf"\b{re.escape(name)}:([0-9]+)", ad.concurrency_limits or "", re.IGNORECASE)
    family = name.partition(".")[0].upper()
    knobs = (f"{name.upper()}_LIMIT", f"CONCURRENCY_LIMIT_DEFAULT_{family}", "CONCURRENCY_LIMIT_DEFAULT")
    for host in scene.collectors:
        config, knob = scene.config(host), _first_set(knobs, host, "negotiator", scene)
        limit = config.number(knob, "negotiator") if config and knob else None
        if limit is not None and limit < (int(units[1]) if units else 1):
            return Obstacle(Barrier.CONCURRENCY_LIMIT, host, knob, name)
    return None


def _has_quotas(scene: Scene) -> bool:
    return any(config and config.words("GROUP_NAMES", "negotiator") for config in map(scene.config, scene.collectors))


def _unused_quota(ad: JobAd, scene: Scene) -> Obstacle | None:
    if any(other.accounting_group == ad.accounting_group for _, other in scene.running):
        return None
    name = ad.accounting_group or ""
    knobs = (f"GROUP_QUOTA_{name}", f"GROUP_QUOTA_DYNAMIC_{name}", "GROUP_NAMES")
    for host in scene.collectors:
        if knob := _first_set(knobs, host, "negotiator", scene):
            return Obstacle(Barrier.GROUP_QUOTA, host, knob, name)
    return None


def _suspect(group: IdleGroup, scene: Scene) -> Obstacle | None:
    """A job that the negotiator rejected has got past its schedd."""
    places: list[tuple[str, str, tuple[str, ...]]]
    places = [(host, "negotiator", _OF_THE_NEGOTIATOR) for host in scene.collectors]
    if not group.listing.ad.last_rejection and group.jobs[0].schedd:
        places.insert(0, (group.jobs[0].schedd, "schedd", _OF_THE_SCHEDD))
    for host, daemon, knobs in places:
        if knob := _first_set(knobs, host, daemon, scene):
            return Obstacle(Barrier.SUSPECT_KNOB, host, knob, daemon=daemon)
    return None


def _first_set(knobs: tuple[str, ...], host: str | None, daemon: str, scene: Scene) -> str:
    """Empty if no file sets any of them."""
    config = scene.config(host)
    return next((knob for knob in knobs if config and source_of(knob, config, daemon)), "")


def _owner_gets_slots(job: Job, scene: Scene) -> bool:
    """Then the job only waits its turn, or its matches fail, which other rules tell of."""
    lately = scene.now - patience(scene)
    if any(scene.time(event) > lately for event in job.queue_events(Kind.MATCHED)[-1:]):
        return True
    return scene.last_starts.get((job.schedd, job.owner), 0.0) > lately


def _runs_jobs(owner: str | None, scene: Scene) -> bool:
    return any(ad.owner == owner for _, ad in scene.running)
