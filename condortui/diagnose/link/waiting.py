"""The faults of the pool that could keep an idle job waiting."""

from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.link.topics import HostDown, NoMatchmaking, StartsNoJobs, TooFewSlots
from condortui.model.jobs.job import Job
from condortui.state.idle.reasons import HostsAreDown
from condortui.state.idle.waits import hosts_named_by

WaitTopic = HostDown | TooFewSlots | NoMatchmaking | StartsNoJobs


def what_it_waits_for(job: Job, scene: Scene) -> Iterator[WaitTopic]:
    for host in hosts_named_by(job.listing.ad, scene.pool) if job.listing else ():
        yield HostDown(host)
        yield TooFewSlots(host)
    wait = scene.wait_of.get(job.id)
    if wait and isinstance(wait.why, HostsAreDown):
        yield from map(HostDown, wait.why.hosts)
    yield NoMatchmaking()
    yield StartsNoJobs(job.schedd)
