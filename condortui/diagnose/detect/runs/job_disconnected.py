from collections.abc import Iterator
from enum import StrEnum

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import HostDown, Refused, StarterDied, Unreachable
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.jobs.job import Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_MOMENT
from condortui.pool.jobs.runs import EXECUTE_SIDE

_RECONNECTION = (Kind.JOB_DISCONNECTED, Kind.RECONNECTING, Kind.RECONNECTED, Kind.RECONNECT_FAILED)


class Reconnect(StrEnum):
    WAITING = "waiting"
    RECONNECTED = "reconnected"
    STARTER_GONE = "starter-gone"  # The startd answered, and no longer had the job.
    LOST = "lost"


Disconnect = Sign[Reconnect]


class JobDisconnected(Rule[Disconnect]):
    """The shadow lost contact with the starter. A warning while they may reconnect; an error once the run is lost."""

    kind = "job-disconnected"
    symptom = "disconnect", "disconnects"
    needs = _RECONNECTION

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Disconnect]:
        for run in job.runs_with(*_RECONNECTION):
            if not run.troubled:
                continue
            events = run.events(*_RECONNECTION)
            failures = [event for event in events if event.kind is Kind.RECONNECT_FAILED]
            if not events or not (failures or _matters(run, events)):
                continue
            events.sort(key=scene.time)
            why = next((event.reason for event in failures if event.reason), "")
            yield Sign(
                key=_lost(why) if failures else _not_lost(events, scene),
                incident=run.host,
                evidence=[events[0], failures[0] if failures else events[-1]],
                severity=Severity.ERROR if failures else Severity.WARNING,
                host=run.host,
                peers=[job.schedd] if job.schedd else [],
                job=job,
                run=run,
                detail=why,
                before=120,
            )

    def explains(self, sign: Disconnect, scene: Scene) -> Iterator[Unreachable]:
        yield Unreachable(sign.host)
        yield from map(Unreachable, sign.peers)

    def asks(self, sign: Disconnect, scene: Scene) -> Iterator[StarterDied | HostDown | Refused | Unreachable]:
        submit = sign.job.schedd if sign.job else None
        yield StarterDied(sign.host)
        yield HostDown(submit)
        yield HostDown(sign.host)
        yield Refused(sign.host, submit)
        yield Unreachable(sign.host)
        yield StarterDied(None)

    def is_unexplained(self, signs: list[Disconnect]) -> bool:
        return signs[0].key in (Reconnect.STARTER_GONE, Reconnect.LOST)

    def story(self, signs: list[Disconnect], scene: Scene) -> Story:
        who = Who(signs, scene)
        lost_contact = f"{sentence(who.jobs)} lost contact with {who.hosts()}"
        lost_run = f"{lost_contact}, and must start again"
        network = f"the network, and any firewall or NAT timeout, between {who.access_points} and {who.hosts()}"
        broke = "The connection between shadow and starter broke."
        match signs[0].key:
            case Reconnect.WAITING:
                return Story(
                    f"{lost_contact}, and {who.by_jobs('is', 'are')} trying to reconnect",
                    f"{broke} A job runs on until its lease ends.",
                    f"If neither end was restarted, check {network}.",
                )
            case Reconnect.RECONNECTED:
                return Story(
                    f"{lost_contact}, and reconnected",
                    f"{broke} No work was lost.",
                    f"If it happens again and neither end was restarted, check {network}.",
                )
            case Reconnect.STARTER_GONE:
                return Story(
                    lost_run,
                    sentences(who.quote("The shadow could not reconnect"), "So the starter had ended."),
                    f"The network works, because the startd answered. Read {who.log('starter')} to see why it ended.",
                )
            case Reconnect.LOST:
                return Story(
                    lost_run,
                    who.quote("The shadow could not reconnect") or "The lease ran out before they could reconnect.",
                    f"Check whether {who.hosts()} went down. If not, check {network}.",
                )

    def verdict(self, signs: list[Disconnect], scene: Scene) -> str:
        return f"it lost contact with {Who(signs, scene).hosts()}"

    def mended(self, sign: Disconnect, scene: Scene) -> bool:
        return sign.key is Reconnect.RECONNECTED or super().mended(sign, scene)


def _lost(why: str) -> Reconnect:
    return Reconnect.STARTER_GONE if why.startswith("Job not found") else Reconnect.LOST


def _not_lost(events: list[Event], scene: JobScene) -> Reconnect:
    """The two ends log a reconnect at nearly the same time, in either order."""
    latest = scene.time(events[-1])
    is_back = any(event.kind is Kind.RECONNECTED and scene.time(event) >= latest - ONE_MOMENT for event in events)
    return Reconnect.RECONNECTED if is_back else Reconnect.WAITING


def _matters(run: Run, events: list[Event]) -> bool:
    """A starter also loses its shadow whenever the shadow is done first, and that is no fault."""
    if any(event.log.daemon != "starter" or event.kind is Kind.RECONNECTED for event in events):
        return True
    access_point_was_read = run.accounts[0].log.daemon not in EXECUTE_SIDE
    if access_point_was_read:
        return run.ending is None or bool(run.events(Kind.SHADOW_DIED))
    before = (event for event in run.accounts[-1].events if event.seq < events[0].seq)
    return not any(event.kind in (Kind.PROCESS_EXITED, Kind.STARTER_FAILED) for event in before)
