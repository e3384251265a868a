import re
from collections.abc import Iterator

from condortui.diagnose.phrases import jobs_of, number, on_schedd, sentence
from condortui.diagnose.reasons import (
    fullest,
    words,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.codes import HOLD_CODES
from condortui.model.event import Event
from condortui.model.job import Job, Run, Status
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.faults import shape

_MEANT = ("1", "15", "16")


class JobHeld(Rule):
    """A job was put on hold. Information if its user or the submit file asked for that."""

    kind = "job-held"
    symptom = "job held", "jobs held"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        holds: list[tuple[Run | None, list[Event]]] = []
        for run in job.runs:
            told = run.events(Kind.JOB_HELD, Kind.SHADOW_EXITED)
            if events := [event for event in told if event.fields.get("shadow_status", "112") == "112"]:
                holds.append((run, events))
        for event in job.queue_events(Kind.JOB_HELD, Kind.JOB_LISTED):
            if event.kind is Kind.JOB_LISTED and event.fields["status"] != "5":
                continue
            # Several logs, and the queue itself, may tell of one hold.
            at = float(event.fields.get("since") or scene.time(event))
            same = next((events for _, events in holds[-5:] if abs(scene.time(events[0]) - at) <= 5), None)
            if same is None and event.kind is Kind.JOB_LISTED and holds:
                same = holds[-1][1]
            if same is None:
                holds.append((None, [event]))
            else:
                same.append(event)
        for held, events in holds:
            best = fullest(events)
            hint = held.events(Kind.JOB_ERROR) if held and not best.reason else []
            code = best.fields.get("code", "")
            meant = code in _MEANT or bool(re.search(r"via condor_hold|at user's request|Spooling input", best.reason))
            detail = words(hint[0] if hint else best) if best.reason or hint else ""
            yield Sign(
                (code, shape(re.sub(r"\S*[/@]\S*", "", detail))),
                [*hint[:1], *events[:3]],
                Severity.INFO if meant else Severity.ERROR,
                held.host if held else None,
                job=job,
                run=None if meant else held,
                detail=detail,
                facts={"code": code},
                asks=[("queued", job.id)] * (not meant),
                last=scene.time(events[0]),
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        code, job = sign.facts["code"], number(sign.job)
        coded = f" (hold code {code}: {HOLD_CODES[code]})" if code in HOLD_CODES else ""
        verb = "were" if len({other.job.id for other in signs if other.job}) > 1 else "was"
        subject = f"{sentence(jobs_of(signs))} {verb} put on hold"
        ask = f"{sentence(on_schedd(sign.job))}, `condor_q -hold {job}` gives the reason in full."
        if not sign.detail:
            starter = scene.look_in(sign.host, "starter", sign.run.slot if sign.run else None)
            cause = f"The schedd does not log why. The reason is in the job's own log, or in {starter}."
            return Story(subject, cause, f"{ask} Mend that, then run `condor_release {job}`.")
        advice = f"{ask} Mend that, then run" if sign.severity is Severity.ERROR else "When it should go on, run"
        return Story(
            f"{subject}: {brief(sign.detail, 80)}", brief(sign.detail, 500) + coded, f"{advice} `condor_release {job}`."
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return sign.job is not None and sign.job.status not in (Status.HELD, Status.UNKNOWN)
