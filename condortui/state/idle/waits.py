"""Why each idle job waits, whether or not that is a problem. Most reasons are innocent."""

from collections import Counter

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.misfit_words import reason
from condortui.diagnose.tell.phrases import clock_time
from condortui.model.condor.ads import JobAd, SlotAd
from condortui.model.condor.codes import Universe
from condortui.model.words import brief, counted, length_of_time, listed, memory_in_words
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.misfits import refusing

_ITS_OWN_LIMITS = ("concurrency limit", "quota", "ceiling")
_BETWEEN_JOBS = ("Matched", "Preempting")
_GATHERS_SLOTS = "DedicatedScheduler"  # It keeps them idle until a parallel job has enough.
_OWNERS_NAMED = 2
_USUAL_CYCLE = 60  # Seconds.


def waits(scene: Scene) -> dict[str, str]:
    """By job id: a clause to follow "Idle:". A job of which nothing is known has none."""
    reasons = ((group, _why(group, scene)) for group in scene.idle)
    return {job.id: why for group, why in reasons if why for job in group.jobs if job.id}


def refusers(group: IdleGroup, scene: Scene) -> list[str]:
    slots = refusing(group.analysis) if group.analysis else []
    return list(dict.fromkeys(scene.pool.resolve(slot.machine) for slot in slots))


def may_run_elsewhere(group: IdleGroup, scene: Scene) -> bool:
    """Where the schedd flocks or glideins come and go, a slot that fits may yet turn up."""
    config = scene.config(group.jobs[0].schedd)
    return bool(config and config.value("FLOCK_TO")) or any(slot.is_transient for slot in scene.listed_slots)


def has_a_free_slot(group: IdleGroup, scene: Scene) -> bool:
    return any(_is_free_for(slot, group.listing.ad) for slot in _slots_that_would_do(group, scene))


def wants_only_a_slot(group: IdleGroup, scene: Scene) -> bool:
    return not (_its_own_reason(group.listing.ad, scene) or _its_own_limit(group.listing.ad))


def has_waited_long(group: IdleGroup, scene: Scene) -> bool:
    return scene.now - group.listing.since >= patience(scene)


def patience(scene: Scene) -> float:
    """The seconds in which the negotiator has enough cycles to match a job."""
    configs = filter(None, map(scene.config, scene.collectors))
    intervals = (config.value("NEGOTIATOR_INTERVAL") or "" for config in configs)
    cycle = next((int(interval) for interval in intervals if interval.isdecimal()), _USUAL_CYCLE)
    return scene.thresholds.no_match_cycles * cycle


def unused_slots(group: IdleGroup, scene: Scene) -> list[SlotAd]:
    """Those that HTCondor says would take the job, and that have long been empty, or claimed for its owner in vain."""
    if group.analysis is None or not group.analysis.is_complete:
        return []
    ad, long_ago = group.listing.ad, scene.now - patience(scene)
    # A host's slots may differ, and the analysis does not name them, so only hosts whose slots all agree are taken.
    doubtful = {slot.machine for slot in group.analysis.slots if slot.unmet or not slot.accepts}
    return [
        slot
        for slot in _slots_that_would_do(group, scene)
        if slot.machine not in doubtful and (slot.since or scene.now) <= long_ago and _is_wasted_on(slot, ad)
    ]


def kept_idle_by_others(group: IdleGroup, scene: Scene) -> list[SlotAd]:
    """Slots that would take the job, and that another user has long claimed without running anything."""
    if group.analysis is None or not group.analysis.is_complete:
        return []
    innocent, long_ago = (group.listing.ad.owner, _GATHERS_SLOTS), scene.now - patience(scene)
    return [
        slot
        for slot in _slots_that_would_do(group, scene)
        if (slot.state, slot.activity) == ("Claimed", "Idle")
        and (slot.since or scene.now) <= long_ago
        and slot.owner
        and slot.user not in innocent
    ]


def _is_wasted_on(slot: SlotAd, ad: JobAd) -> bool:
    if slot.state == "Claimed":
        return slot.activity == "Idle" and slot.user == ad.owner
    return slot.state == "Unclaimed" and (slot.slot_type != "Partitionable" or slot.cpus == slot.total_cpus)


def _why(group: IdleGroup, scene: Scene) -> str:
    ad = group.listing.ad
    if own := _its_own_reason(ad, scene):
        return own
    hosts = listed(scene.name(host, "its hosts") for host in refusers(group, scene))
    if group.misfit:
        elsewhere = ". It may still run in another pool, or on a glidein" if may_run_elsewhere(group, scene) else ""
        return reason(group.misfit, hosts, scene) + elsewhere
    if limit := _its_own_limit(ad):
        return limit
    others = _why_no_slot_is_free(group, scene)
    return f"START on {hosts} refuses it; otherwise {others}" if hosts and others else others


def _why_no_slot_is_free(group: IdleGroup, scene: Scene) -> str:
    ad, analysis = group.listing.ad, group.analysis
    if analysis and analysis.suitable and not any(slot.accepts for slot in analysis.suitable):
        if any(slot.state in _BETWEEN_JOBS for slot in analysis.suitable):
            return ""
        return "the slots that suit it are drained, or in use by their owners"
    slots = _slots_that_would_do(group, scene)
    if has_a_free_slot(group, scene) or not any(slot.owner for slot in slots):
        return ""
    if lacking := _lacking_beside_free_cores(slots, ad):
        return f"no slot with free cores has {lacking} free"
    full = "the pool is full" if len(slots) == len(scene.listed_slots) else "the slots that suit it are full"
    return f"{full}: {_holders(slots)}"


def _its_own_limit(ad: JobAd) -> str:
    rejection = ad.last_rejection or ""
    return brief(rejection).rstrip(". ") if any(words in rejection for words in _ITS_OWN_LIMITS) else ""


def _its_own_reason(ad: JobAd, scene: Scene) -> str:
    if ad.starts_at and ad.starts_at > scene.now:
        return f"its own start time is in {length_of_time(ad.starts_at - scene.now)}"
    if ad.cools_until and ad.cools_until > scene.now:
        return f"it cools down after its last run, until {clock_time(ad.cools_until)}"
    match ad.universe:
        case Universe.LOCAL:
            return "it needs no slot, and starts when the schedd's START_LOCAL_UNIVERSE allows"
        case Universe.SCHEDULER:
            return "it needs no slot, and starts when the schedd's START_SCHEDULER_UNIVERSE allows"
        case Universe.GRID:
            return "it waits for its grid resource to run it"
    return ""


def _slots_that_would_do(group: IdleGroup, scene: Scene) -> list[SlotAd]:
    """With no analysis, any slot might."""
    if group.analysis is None or not group.analysis.is_complete:
        return scene.listed_slots
    machines = {slot.machine for slot in group.analysis.suitable if slot.accepts}
    return [slot for slot in scene.listed_slots if slot.machine in machines]


def _is_free_for(slot: SlotAd, ad: JobAd) -> bool:
    has_memory, has_gpus = _is_enough(slot.memory_mb, ad.request_memory_mb), _is_enough(slot.gpus, ad.request_gpus)
    return _has_cores_for(slot, ad) and has_memory and has_gpus


def _has_cores_for(slot: SlotAd, ad: JobAd) -> bool:
    return slot.state == "Unclaimed" and _is_enough(slot.cpus, ad.request_cpus)


def _is_enough(free: int | None, asked: int | None) -> bool:
    return free is None or free >= (asked or 0)


def _lacking_beside_free_cores(slots: list[SlotAd], ad: JobAd) -> str:
    """A pool with cores to spare does not look full, so the job's owner needs to hear what has run out."""
    with_cores = [slot for slot in slots if _has_cores_for(slot, ad)]
    if not with_cores:
        return ""
    if any(_is_enough(slot.memory_mb, ad.request_memory_mb) for slot in with_cores):
        return counted(ad.request_gpus or 0, "GPU")
    return f"{memory_in_words(ad.request_memory_mb or 0)} of memory"


def _holders(slots: list[SlotAd]) -> str:
    cores: Counter[str] = Counter()
    for slot in slots:
        if slot.owner:
            cores[slot.user] += slot.cpus or 0
    (first, most), *others = cores.most_common(_OWNERS_NAMED)
    held = f"{first} holds {most:,} of {sum(slot.cpus or 0 for slot in slots):,} cores"
    return held + "".join(f", and {owner} {count:,}" for owner, count in others)
