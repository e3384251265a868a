"""Idle jobs that are alike, so that one can be analysed and explained for all."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus, Universe
from condortui.model.jobs.job import Job

NEED_NO_SLOT = (Universe.SCHEDULER, Universe.GRID, Universe.LOCAL)


class Waiting(NamedTuple):
    """What the diagnosis says of idle jobs that are alike."""

    why: str  # A clause. Empty if nothing is known.
    outlook: Callable[[Job], str]  # A job's place in line, and when it may start. It is worked out only if asked for.
    for_its_owner: str  # As `why`, but it tells of no other user.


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
