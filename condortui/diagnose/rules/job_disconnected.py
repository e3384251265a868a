from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of, sentence
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.event import Event
from condortui.model.job import Job, Run
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.runs import EXECUTE_SIDE

_TELLERS = (Kind.JOB_DISCONNECTED, Kind.RECONNECTING, Kind.RECONNECTED, Kind.RECONNECT_FAILED)


class JobDisconnected(Rule):
    """Shadow and starter lost each other. A warning while they may reconnect; an error once the run is lost."""

    kind = "job-disconnected"
    symptom = "disconnect", "disconnects"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run in job.runs:
            events = run.events(*_TELLERS) if run.troubled else []
            failed = [event for event in events if event.kind is Kind.RECONNECT_FAILED]
            if not events or not (failed or _matters(run, events)):
                continue
            events.sort(key=scene.time)
            state = "lost" if failed else "back" if events[-1].kind is Kind.RECONNECTED else "waiting"
            if state == "waiting" and any(
                e.kind is Kind.RECONNECTED and scene.time(e) >= scene.time(events[-1]) - 2 for e in events
            ):
                state = "back"
            host, submit = run.host, job.schedd
            yield Sign(
                (host, state == "lost"),
                [events[0], *(failed[:1] or events[1:][-1:])],
                Severity.ERROR if failed else Severity.WARNING,
                host,
                [submit] if submit else [],
                job,
                run,
                detail=next((event.reason for event in failed if event.reason), ""),
                facts={"state": state},
                explains=[("unreachable", host), ("unreachable", submit)],
                before=120,
                asks=[
                    ("starter died", host),
                    ("down", submit),
                    ("down", host),
                    ("refused", host, submit),
                    ("starter died", None),
                ],
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign, host = signs[-1], hosts_of(signs)
        subject, state = sentence(jobs_of(signs)), sign.facts["state"]
        network = (
            "Check the network and any firewall or NAT timeout between "
            f"{sign.peers[0] if sign.peers else 'the submit host'} and {host}"
        )
        if state != "lost":
            back = state == "back"
            return Story(
                f"{subject} lost contact with {host}"
                + (", and reconnected" if back else ", and is trying to reconnect"),
                "The connection between shadow and starter broke. "
                + ("No work was lost." if back else "The job runs on until its lease ends."),
                f"{network}, if neither end was restarted.",
            )
        starter = scene.look_in(sign.host, "starter", sign.run.slot if sign.run else None)
        gone = "not found" in sign.detail
        return Story(
            f"{subject} lost contact with {host}, and the run was lost",
            f"The shadow could not reconnect: {brief(sign.detail) or 'the lease ran out'}."
            + " The startd answered, so the network works and the starter had ended." * gone,
            f"Why the starter ended is in {starter}, or in StartLog there."
            if gone
            else f"{network}, and whether that host went down.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return sign.facts["state"] == "back" or super().mended(sign, scene)


def _matters(run: Run, events: list[Event]) -> bool:
    """A starter also loses its shadow whenever the shadow is done first."""
    if any(event.log.daemon != "starter" or event.kind is Kind.RECONNECTED for event in events):
        return True
    if run.accounts[0].log.daemon not in EXECUTE_SIDE:
        return run.ending is None or bool(run.events(Kind.SHADOW_DIED))
    own = run.accounts[-1].events
    return not any(
        event.kind in (Kind.PROCESS_EXITED, Kind.STARTER_FAILED) and event.seq < events[0].seq for event in own
    )
