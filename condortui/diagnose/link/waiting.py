"""The faults of the pool that could keep an idle job waiting."""

import re
from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.link.topics import HostDown, NoMatchmaking, StartsNoJobs, TooFewSlots
from condortui.model.condor.job import Job

Hindrance = HostDown | TooFewSlots | NoMatchmaking | StartsNoJobs

_NAMED_HOST = re.compile(r'\b(?:Machine|Name) *(?:==|=\?=|\bis\b) *"(?:[^"@]*@)?(?P<host>[^"]+)"', re.IGNORECASE)


def what_it_waits_for(job: Job, scene: Scene) -> Iterator[Hindrance]:
    """A job whose requirements name a host is taken to wait for that host."""
    requirements = job.listing.ad.requirements if job.listing else None
    for found in _NAMED_HOST.finditer(requirements or ""):
        host = scene.resolve(found["host"])
        yield HostDown(host)
        yield TooFewSlots(host)
    yield from map(HostDown, _only_hosts_that_are_down(job, scene))
    yield NoMatchmaking()
    yield StartsNoJobs(job.schedd)


def _only_hosts_that_are_down(job: Job, scene: Scene) -> list[str]:
    """The collector keeps a dead host's ads for a while, so an analysis may find that the job fits only there."""
    group = scene.idle_group_of.get(job.id)
    if group is None or group.analysis is None:
        return []
    names = dict.fromkeys(scene.resolve(slot.machine) for slot in group.analysis.suitable if slot.accepts)
    hosts = [scene.pool.hosts.get(name) for name in names]
    return list(names) if all(host and host.is_down("startd") for host in hosts) else []
