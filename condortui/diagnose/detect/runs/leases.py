"""A run whose claim's lease expired. HTCondor 23 raises a shadow exception for it, and later versions do not."""

from enum import Enum, auto

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.tell.phrases import sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.job import Run
from condortui.model.logs.kinds import Kind

_AT_ONCE = 10  # No lease that was meant runs out this soon after the run began.


class Lease(Enum):
    EXPIRED_AT_ONCE = auto()
    EXPIRED_LATER = auto()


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
            f"{subject}: the lease expired at once",
            sentences("The startd found the lease expired as soon as the run began, so it is far too short.", effect),
            Advice("Take job_lease_duration out of the submit file", edit, "."),
        )
    return Story(
        f"{subject}: the claim's lease expired",
        sentences(
            "The startd heard nothing from the access point until the lease ran out, and killed the job.", effect
        ),
        f"Check whether the schedd on {who.access_points} was down or very busy then, and whether it can reach "
        f"{who.hosts()}.",
    )
