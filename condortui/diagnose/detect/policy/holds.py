"""The times that a job was put on hold, and which fault holds it now."""

from dataclasses import dataclass

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign
from condortui.diagnose.detect.troubles import run_that_was_held
from condortui.model.condor.codes import HoldCode, JobStatus, ShadowStatus
from condortui.model.jobs.job import Job, Listing, Run, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import Reason, hold_reason, reason_of
from condortui.model.moments import ONE_EVENT

_HOLDS_SEARCHED = 5
_MAY_STRIKE_ANY_RUN = (HoldCode.JOB_POLICY, HoldCode.SYSTEM_POLICY)


@dataclass(slots=True)
class ToldHold:
    """What the logs and the queue say of one hold."""

    run: Run | None
    events: list[Event]
    listing: Listing | None = None

    @property
    def reasons(self) -> list[Reason]:
        if self.listing:
            return [hold_reason(self.listing.ad)]
        return [reason_of(event) for event in self.events if event.reason]


def holds_of(job: Job, scene: JobScene) -> list[ToldHold]:
    """In order of time."""
    holds = sorted(_logged_holds(job, scene), key=lambda told: scene.time(told.events[0]))
    if job.listing and job.status is Status.HELD and job.listing.ad.status is JobStatus.HELD:
        if not holds or scene.time(holds[-1].events[-1]) < job.listing.since - ONE_EVENT:
            holds.append(ToldHold(run_that_was_held(job), []))
        holds[-1].listing = job.listing
    return holds


def is_held_by(sign: AnySign, scene: Scene) -> bool:
    """Whether the sign's job is held now, and for this very fault. A hold that someone asked for is no fault's."""
    job = sign.job
    if job is None or job.status is not Status.HELD or job.has_left or not (holds := holds_of(job, scene)):
        return False
    hold = holds[-1]
    if any(reason.was_asked_for for reason in hold.reasons):
        return False
    if hold.listing and hold.listing.excerpt in sign.answers:
        return True
    if not hold.listing and any(line is event for line in sign.evidence for event in hold.events):
        return True
    ended_its_run = hold.run is not None and sign.run is not None and hold.run.start == sign.run.start
    return ended_its_run and not any(reason.code in _MAY_STRIKE_ANY_RUN for reason in hold.reasons)


def _logged_holds(job: Job, scene: JobScene) -> list[ToldHold]:
    holds = []
    for run in job.runs_with(Kind.JOB_HELD, Kind.SHADOW_EXITED):
        endings = run.events(Kind.JOB_HELD, Kind.SHADOW_EXITED)
        if events := [event for event in endings if _tells_of_a_hold(event)]:
            holds.append(ToldHold(run, events))
    for event in filter(_tells_of_a_hold, job.queue_events(Kind.JOB_HELD, Kind.JOB_LISTED)):
        at = float(event.fields.get("since") or scene.time(event))
        same = [told for told in holds[-_HOLDS_SEARCHED:] if abs(scene.time(told.events[0]) - at) <= ONE_EVENT]
        if same:
            same[0].events.append(event)
        elif holds and event.kind is Kind.JOB_LISTED:
            holds[-1].events.append(event)
        else:
            holds.append(ToldHold(None, [event]))
    return holds


def _tells_of_a_hold(event: Event) -> bool:
    if event.kind is Kind.SHADOW_EXITED:
        return event.fields["shadow_status"] == ShadowStatus.HELD
    return event.kind is Kind.JOB_HELD or event.fields["status"] == JobStatus.HELD
