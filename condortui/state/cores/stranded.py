"""Cores that no job can use: its host's disk is full, or other jobs have left too little memory or disk."""

from typing import NamedTuple

from condortui.model.condor.ads import SlotAd
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.pool.pool import Pool

_LEAST_MEMORY_MB = 128  # A startd rounds each request up to this.
_LEAST_DISK_KB = 1024
# With this much, a core is of use to an ordinary job, even while only bigger ones wait.
_AMPLE_MEMORY_MB = 2048
_AMPLE_DISK_KB = 4 * 1024 * 1024


class SmallestJob(NamedTuple):
    memory_mb: int = _LEAST_MEMORY_MB
    disk_kb: int = _LEAST_DISK_KB

    def fits(self, memory_mb: int | None, disk_kb: int | None) -> bool:
        """What is not known is taken to be enough."""
        return (memory_mb is None or memory_mb >= self.memory_mb) and (disk_kb is None or disk_kb >= self.disk_kb)

    def strands(self, ad: SlotAd) -> bool:
        is_split = ad.slot_type == "Partitionable" and ad.cpus != ad.total_cpus
        return not self.fits(ad.memory_mb if is_split else None, ad.disk_kb)


def smallest_job(pool: Pool) -> SmallestJob:
    """The least that any job that waits asks for."""
    firsts = (next(iter(alike.values())) for alike in pool.jobs.idle.by_kind.values())
    ads = [job.listing.ad for job in firsts if job.listing and job.listing.ad.universe not in NEED_NO_SLOT]
    memory_mb = min((ad.request_memory_mb or 0 for ad in ads), default=0)
    disk_kb = min((ad.request_disk_kb or 0 for ad in ads), default=0)
    return SmallestJob(
        min(max(memory_mb, _LEAST_MEMORY_MB), _AMPLE_MEMORY_MB), min(max(disk_kb, _LEAST_DISK_KB), _AMPLE_DISK_KB)
    )
