"""HTCondor 23 raises a shadow exception when a claim's lease expires, and later versions do not."""

from collections.abc import Iterator
from enum import StrEnum

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import HostDown, Refused
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.kinds import Kind

_AT_ONCE = 10  # No lease that was meant runs out this soon after the run began.


class Lease(StrEnum):
    EXPIRED_AT_ONCE = "expired-at-once"
    EXPIRED_LATER = "expired-later"


Expiry = Sign[Lease]


class LeaseExpired(Rule[Expiry]):
    """A startd ended a run because its lease ran out. Where that caused a shadow exception, that kind tells it."""

    kind = "lease-expired"
    symptom = "lease expired", "leases expired"
    needs = (Kind.LEASE_EXPIRED,)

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


def lease_of(run: Run, scene: JobScene) -> Lease | None:
    expiries = run.events(Kind.LEASE_EXPIRED)
    if not expiries:
        return None
    return Lease.EXPIRED_AT_ONCE if scene.time(expiries[0]) - run.start <= _AT_ONCE else Lease.EXPIRED_LATER


def lease_story(lease: Lease, subject: str, effect: str, who: Who) -> Story:
    if lease is Lease.EXPIRED_AT_ONCE:
        edit = Advice()
        if who.suffering:
            edit = Advice(", and ", who.run_for(who.suffering, "condor_qedit", "JobLeaseDuration", "2400"))
        return Story(
            subject,
            sentences("The startd found the lease expired as soon as the run began, so it is far too short.", effect),
            Advice("Take job_lease_duration out of the submit file", edit, "."),
            why="the lease expired at once",
        )
    return Story(
        subject,
        sentences(
            "The startd heard nothing from the access point until the lease ran out, and killed the job.", effect
        ),
        f"Check whether the schedd on {who.access_points} was down or very busy then, and whether it can reach "
        f"{who.hosts()}.",
        why="the claim's lease expired",
    )
