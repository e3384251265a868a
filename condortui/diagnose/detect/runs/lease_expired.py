from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.runs.leases import Lease, lease_of, lease_story
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import HostDown, Refused
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.who import Who
from condortui.model.condor.job import Ending, Job
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Kind

Expiry = Sign[Lease]


class LeaseExpired(Rule[Expiry]):
    """A startd ended a run because its lease ran out. Where that caused a shadow exception, that kind tells it."""

    kind = "lease-expired"
    symptom = "lease expired", "leases expired"

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Expiry]:
        for run in job.runs_with(Kind.LEASE_EXPIRED):
            lease = lease_of(run, scene) if run.troubled and run.ending is not Ending.COMPLETED else None
            if lease is None or run.events(Kind.SHADOW_EXCEPTION, Kind.SHADOW_DIED):
                continue
            # After a long disconnect the lease is bound to expire, and the disconnect is the story.
            if lease is Lease.EXPIRED_AT_ONCE or not run.events(Kind.JOB_DISCONNECTED, Kind.RECONNECTING):
                peers = [job.schedd] if job.schedd else []
                yield Sign(lease, run.events(Kind.LEASE_EXPIRED)[:1], host=run.host, peers=peers, job=job, run=run)

    def asks(self, sign: Expiry, scene: Scene) -> Iterator[HostDown | Refused]:
        if sign.key is Lease.EXPIRED_LATER:
            yield from map(HostDown, sign.peers)
            yield from (Refused(peer, sign.host) for peer in sign.peers)

    def scope(self, signs: list[Expiry]) -> Scope:
        return Scope.JOB if signs[0].key is Lease.EXPIRED_AT_ONCE else Scope.POOL

    def story(self, signs: list[Expiry], scene: Scene) -> Story:
        who = Who(signs, scene)
        return lease_story(
            signs[0].key, f"{sentence(who.jobs)} {who.by_jobs('was', 'were')} evicted{who.times}", "", who
        )

    def verdict(self, signs: list[Expiry], scene: Scene) -> str:
        return "the lease on its claim expired"
