"""Idle jobs that are alike, so that one can be analysed for all."""

from collections import Counter
from collections.abc import Hashable, Iterable

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus, Universe

NEED_NO_SLOT = (Universe.SCHEDULER, Universe.GRID, Universe.LOCAL)


def kind_of(ad: JobAd) -> Hashable:
    """The schedd's autocluster covers whatever a match depends on. The rest is for jobs that have none yet."""
    requests = ad.request_cpus, ad.request_memory_mb, ad.request_disk_kb, ad.request_gpus
    limits = ad.accounting_group, ad.concurrency_limits
    return ad.autocluster, ad.owner, ad.universe, ad.requirements, requests, limits, ad.starts_at, ad.cools_until


def kinds_to_analyse(queue: Iterable[JobAd], most: int) -> dict[Hashable, JobAd]:
    """The first job of each kind, for the kinds with the most jobs."""
    first: dict[Hashable, JobAd] = {}
    sizes: Counter[Hashable] = Counter()
    for ad in queue:
        if ad.status is JobStatus.IDLE and ad.universe not in NEED_NO_SLOT:
            kind = kind_of(ad)
            first.setdefault(kind, ad)
            sizes[kind] += 1
    return {kind: first[kind] for kind, _ in sizes.most_common(most)}
