import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of, number, on_hosts, on_schedd, sentence, times
from condortui.diagnose.reasons import (
    relayed_from,
    who_signalled,
    words,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, Topic, run_topic
from condortui.model.codes import signal_name
from condortui.model.event import Event
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.words import brief
from condortui.pool.faults import shape
from condortui.pool.runs import EXECUTE_SIDE

_LOST_STARTER = re.compile(r"no longer talk|Unable to talk to job")


class ShadowException(Rule):
    """A shadow ended on a fatal error or a signal, or a job's log has event 007."""

    kind = "shadow-exception"
    symptom = "shadow exception", "shadow exceptions"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for index, run in enumerate(job.runs):
            if not run.troubled:
                continue
            events = [event for event in run.events(*_TELLERS) if _tells(event)]
            if not events:
                continue
            best = max(
                events,
                key=lambda event: (event.kind is Kind.SHADOW_EXCEPTION, bool(event.reason), "signal" in event.fields),
            )
            detail = words(best) if best.reason else ""
            lease = run.events(Kind.LEASE_EXPIRED)
            lost = bool(_LOST_STARTER.search(detail))
            facts = {"signal": best.fields.get("signal", ""), "lease": "yes" * bool(lease), "lost": "yes" * lost}
            submit, host = job.schedd or best.log.host, run.host or relayed_from(events)
            asks: list[Topic] = [("killed", submit, "shadow"), ("refused", submit, submit), ("refused", submit, host)]
            if lost or not detail:
                asks += [("starter died", host), ("starter died", None), ("down", host)]
            # An exception whose text was cut off belongs with the job's others.
            asks += [
                ("down", submit),
                *(
                    [run_topic(other) for other in job.runs[max(0, index - 1) : index]]
                    if not detail and not facts["signal"]
                    else ()
                ),
            ]
            yield Sign(
                (shape(detail), facts["signal"], facts["lease"]),
                [*lease[:1], *events[:2]],
                host=host,
                peers=[submit] if job.schedd else [],
                job=job,
                run=run,
                detail=detail,
                facts=facts,
                asks=asks,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = max(reversed(signs[-20:]), key=lambda sign: bool(sign.detail))
        job, detail, host = sign.job, brief(sign.detail), hosts_of(signs)
        submit = sign.evidence[-1].log.host
        subject = f"Shadow exception for {jobs_of(signs)}{on_hosts(signs)}"
        if sign.facts["signal"]:
            signal = sign.facts["signal"]
            return Story(
                f"The shadow of {jobs_of(signs)} died on {signal_name(signal)}",
                (
                    f"The job may go on running on {host} until its lease ends. {who_signalled(sign.evidence, signal)}"
                ).strip(),
                f"Check `dmesg -T` on {submit}, and the end of the job's lines in {scene.look_in(submit, 'shadow')}.",
            )
        if sign.facts["lease"]:
            return Story(
                f"{subject}: the claim's lease expired",
                "The startd found the claim lease expired and killed the starter, so the shadow "
                f"failed{times(signs)}: {detail}",
                f"{sentence(on_schedd(job))}, run `condor_q {number(job)} -af JobLeaseDuration`. If it is "
                "0 or tiny, run "
                f"`condor_qedit {number(job)} JobLeaseDuration 2400` and take job_lease_duration out of "
                "the submit file. "
                f"Otherwise the schedd's keepalives are not reaching {host}.",
            )
        if "number of procs" in detail:
            advice = (
                "The shadow of a parallel job got no answer from its own schedd. The reason is in "
                f"{scene.look_in(submit, 'schedd')}: "
                "look for PERMISSION DENIED (the host must admit its own address at DAEMON level) or a "
                "giveMatches error."
            )
        elif sign.facts["lost"] or relayed_from(list(sign.evidence)):
            starter = scene.look_in(sign.host, "starter", sign.run.slot if sign.run else None)
            advice = (
                f"The shadow only saw the execute side fail. The cause is in {starter}, or in StartLog or "
                "`dmesg -T` there."
            )
        else:
            advice = f"Read the job's lines before the error in {scene.look_in(submit, 'shadow')}."
        cause = (
            f"The shadow stopped{times(signs)} with: {detail}"
            if detail
            else "The shadow exited with its exception status."
        )
        return Story(f"{subject}: {brief(detail, 80)}" if detail else subject, cause, advice)


_TELLERS = (Kind.SHADOW_EXCEPTION, Kind.SHADOW_DIED, Kind.SHADOW_EXITED, Kind.STACK_DUMP)


def _tells(event: Event) -> bool:
    return event.log.daemon not in EXECUTE_SIDE and event.fields.get("shadow_status", "4") == "4"
