"""Idle jobs, in groups that wait for the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterator

from condortui.diagnose.scene import Scene
from condortui.diagnose.topics import HostDown, NoMatchmaking, TooFewSlots
from condortui.model.job import Job, Status

_NAMED_HOST = re.compile(r'\b(?:Machine|Name) *(?:==|=\?=|\bis\b) *"(?:[^"@]*@)?(?P<host>[^"]+)"', re.IGNORECASE)


def idle_groups(scene: Scene) -> list[list[Job]]:
    """The idle jobs that their schedds listed. Those of one group have the same owner, requests and requirements."""
    groups: defaultdict[object, list[Job]] = defaultdict(list)
    for job in scene.pool.jobs.by_id.values():
        if job.status is Status.IDLE and job.listing:
            ad = job.listing.ad
            requests = ad.request_cpus, ad.request_memory_mb, ad.request_disk_kb, ad.request_gpus
            groups[job.schedd, ad.owner, ad.universe, ad.requirements, requests].append(job)
    return list(groups.values())


def what_it_waits_for(job: Job, scene: Scene) -> Iterator[HostDown | TooFewSlots | NoMatchmaking]:
    """A job whose requirements name a host is taken to wait for that host."""
    requirements = job.listing.ad.requirements if job.listing else None
    for found in _NAMED_HOST.finditer(requirements or ""):
        host = scene.pool.resolve(found["host"])
        yield HostDown(host)
        yield TooFewSlots(host)
    yield NoMatchmaking()
