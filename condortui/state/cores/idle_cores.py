"""Measures of the cores that do no work and are not free, host by host, with the jobs that wait for them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from condortui.model.condor.ads import SlotAd
from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.job import Job
from condortui.model.logs.templates import template_of
from condortui.pool.hosts.sightings import job_id_in
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census, census_of
from condortui.state.cores.silent import silent_hosts
from condortui.state.cores.stranded import smallest_job
from condortui.state.idle.misfits import Refusal
from condortui.state.idle.reasons import FitsNoSlot, SlotsFull, SlotsLack, SlotsWithheld
from condortui.state.idle.waits import Wait
from condortui.state.measured import Measured

_FAR_LESS_DISK = 0.05
_BY_DEFRAG = "Defrag"
_CHANGING_HANDS = ("Matched", "Preempting")


@dataclass(frozen=True, kw_only=True)
class IdleCores(Measured):
    """One host's cores that are in one row, for one reason."""

    slots: list[SlotAd]
    part_of_the_pool: float  # The share of all cores that are on hosts in this row.
    is_all_they_fit: bool  # Some of the jobs fit no slot that is in service.


@dataclass(frozen=True, kw_only=True)
class DrainedCores(IdleCores):
    reason: str
    began: float | None
    ends: float | None  # At the latest.
    ended: float | None  # When its last job did.

    @property
    def is_by_defrag(self) -> bool:
        return self.reason.startswith(_BY_DEFRAG)


@dataclass(frozen=True, kw_only=True)
class Stranded(IdleCores):
    memory_per_core: float  # In MB.
    usual_memory_per_core: float | None  # On the other hosts.
    batch: Batch | None  # The one that holds the most memory there.


class CoresWithoutWork:
    def __init__(self, pool: Pool, waits: list[Wait]) -> None:
        self._pool, self._census, self._silent = pool, census_of(pool), silent_hosts(pool)
        self._waits = [wait for wait in waits if wait.group.has_waited_long and _lacks_only_cores(wait)]
        self._all_waits = waits
        self._jobs_of: dict[tuple[int, ...], list[Job]] = {}  # Most hosts suit the same groups, and share one list.

    def closed(self) -> Iterator[IdleCores]:
        """By a START that is false for any job."""
        for host, slots, common in self._in_row(lambda ad: ad.closure and ad.closure.clause):
            clause = slots[0].closure.clause if slots[0].closure else ""
            said = f"{slots[0].name}@{host} is {slots[0].state}, and fails its START of ({slots[0].false_start})"
            yield replace(common, subject=(clause,), excerpt=self._census.excerpt(said))

    def drained(self) -> Iterator[DrainedCores]:
        for host, slots, common in self._in_row(lambda ad: ad.state == "Drained"):
            first, reason = slots[0], slots[0].drain_reason or ""
            has_jobs = any(ad.state in ("Claimed", "Preempting") for ad in self._census.by_host[host])
            began = self._by_our_clock(host, first.drain_began)
            said = self._census.excerpt(f"{first.name}@{host} is Drained/{first.activity}: {reason or 'no reason'}")
            yield DrainedCores(
                **vars(replace(common, subject=(template_of(reason),), since=began or common.since, excerpt=said)),
                reason=reason,
                began=began,
                ends=self._by_our_clock(host, first.drain_ends),
                ended=None if has_jobs else common.since,
            )

    def in_owner_state(self) -> Iterator[IdleCores]:
        return (common for _, _, common in self._in_row(lambda ad: ad.state == "Owner" and not ad.closure))

    def changing_hands(self) -> Iterator[IdleCores]:
        """Matched or Preempting. A partitionable slot may sit in Matched while it is open to jobs."""
        rows = self._in_row(lambda ad: ad.state in _CHANGING_HANDS and ad.slot_type != "Partitionable" and ad.state)
        return (common for _, _, common in rows)

    def stranded(self) -> Iterator[Stranded]:
        smallest = smallest_job(self._pool)
        for host, _, common in self._in_row(lambda ad: ad.state == "Unclaimed" and smallest.strands(ad)):
            per_core, slots = _memory_per_core(self._census), self._census.by_host[host]
            started = (self._by_our_clock(host, ad.since) for ad in slots if ad.slot_type == "Dynamic")
            yield Stranded(
                **vars(replace(common, since=min(filter(None, started), default=None))),
                memory_per_core=per_core[host],
                usual_memory_per_core=_usual_memory_per_core(self._census, host if len(per_core) < 10 else None),
                batch=self._holder(slots),
            )

    def short_of_disk(self) -> Iterator[IdleCores]:
        """Empty slots with far less disk than the other hosts have. Its jobs are those that ask for more."""
        smallest, disks = smallest_job(self._pool), _disk_of_hosts(self._census)
        far_less = _FAR_LESS_DISK * median(disks.values()) if disks else 0
        rows = self._in_row(lambda ad: ad.state == "Unclaimed" and not smallest.fits(None, ad.disk_kb))
        for host, slots, common in rows:
            if disks.get(host, far_less) < far_less:
                most = max(ad.disk_kb or 0 for ad in slots)
                groups = (wait.group for wait in self._all_waits if wait.group.has_waited_long)
                jobs = [job for group in groups if (group.ad.request_disk_kb or 0) > most for job in group.jobs]
                said = self._census.excerpt(f"{slots[0].name}@{host} has Disk {slots[0].disk_kb}")
                yield replace(common, jobs=jobs, excerpt=said)

    def _in_row(self, reason_of: Callable[[SlotAd], Hashable]) -> Iterator[tuple[str, list[SlotAd], IdleCores]]:
        """`reason_of` gives something false for a slot that is not in the row."""
        found: defaultdict[tuple[str, Hashable], list[SlotAd]] = defaultdict(list)
        for host, ads in self._census.without_a_job.items():
            for ad in ads:
                if (reason := reason_of(ad)) and not ad.is_transient and not ad.is_stopping:
                    found[host, reason].append(ad)
        part = sum(self._census.cores[host] for host in {host for host, _ in found}) / (self._census.total_cores or 1)
        for (host, _), slots in found.items():
            if host not in self._silent and not self._is_down(host):
                yield host, slots, self._measured(host, slots, part)

    def _measured(self, host: str, slots: list[SlotAd], part_of_the_pool: float) -> IdleCores:
        first = slots[0]
        places = tuple(place for place, wait in enumerate(self._waits) if wait.group.suits(first.machine))
        if places not in self._jobs_of:
            self._jobs_of[places] = [job for place in places for job in self._waits[place].group.jobs]
        said = (
            f"{first.name}@{host} is {first.state}/{first.activity}, with Cpus {first.cpus}, Memory {first.memory_mb}"
        )
        return IdleCores(
            host=host,
            excerpt=self._census.excerpt(said),
            since=self._by_our_clock(host, max(ad.since or 0 for ad in slots)),
            jobs=self._jobs_of[places],
            cores=sum(ad.cpus or 0 for ad in slots),
            slots=slots,
            part_of_the_pool=part_of_the_pool,
            is_all_they_fit=any(isinstance(self._waits[place].why, SlotsWithheld | FitsNoSlot) for place in places),
        )

    def _is_down(self, host: str) -> bool:
        return host in self._pool.hosts and self._pool.hosts[host].is_down("startd")

    def _by_our_clock(self, host: str, instant: float | None) -> float | None:
        skew = self._pool.hosts[host].clock.skew if host in self._pool.hosts else 0
        return instant - skew if instant else None

    def _holder(self, slots: Iterable[SlotAd]) -> Batch | None:
        held: Counter[Batch] = Counter()
        for ad in slots:
            if job := self._pool.jobs.by_id.get(job_id_in(ad, self._pool.resolve) or ""):
                held[batch_of(job)] += ad.memory_mb or 0
        return max(held, key=lambda batch: held[batch], default=None)


def _lacks_only_cores(wait: Wait) -> bool:
    if isinstance(wait.why, FitsNoSlot):
        return isinstance(wait.why.misfit, Refusal)
    return wait.why is None or isinstance(wait.why, SlotsFull | SlotsLack | SlotsWithheld)


@lru_cache(1)
def _memory_per_core(census: Census) -> dict[str, float]:
    memory = {host: sum(ad.memory_mb or 0 for ad in ads) for host, ads in census.by_host.items()}
    return {host: memory[host] / cores for host, cores in census.cores.items() if cores}


@lru_cache(1)
def _disk_of_hosts(census: Census) -> dict[str, int]:
    """In KB, with what their jobs hold."""
    known = {host: ads for host, ads in census.by_host.items() if any(ad.disk_kb is not None for ad in ads)}
    return {host: sum(ad.disk_kb or 0 for ad in ads) for host, ads in known.items()}


@lru_cache(10)
def _usual_memory_per_core(census: Census, left_out: str | None) -> float | None:
    others = [amount for host, amount in _memory_per_core(census).items() if host != left_out]
    return median(others) if others else None
