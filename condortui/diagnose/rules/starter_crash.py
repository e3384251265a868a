from collections.abc import Iterator
from math import inf

from condortui.diagnose.phrases import hosts_of, jobs_of, times
from condortui.diagnose.reasons import (
    kernel_daemon,
    who_signalled,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.codes import signal_name
from condortui.model.event import UNDATED, Event
from condortui.model.job import Ending, Job
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.runs import EXECUTE_SIDE


class StarterCrash(Rule):
    """A starter died on a signal. The startd, the starter's own stack dump or the kernel may say so."""

    kind = "starter-crash"
    symptom = "starter crash", "starter crashes"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run in job.runs:
            told = run.events(Kind.STARTER_CRASH, Kind.STACK_DUMP) if run.troubled else []
            if events := [event for event in told if event.log.daemon in EXECUTE_SIDE]:
                host = events[0].log.host
                # The startd kills a starter that outstays a vacate; the job had already lost its slot.
                meant = run.ending is Ending.COMPLETED or (_signal(events) == "9" and bool(run.events(Kind.VACATED)))
                yield Sign(
                    host,
                    events,
                    Severity.WARNING if meant else Severity.ERROR,
                    host,
                    job=job,
                    run=run,
                    asks=[("killed", host, "starter")],
                    explains=[("starter died", host)] * (job.id is None),
                    before=2,
                    after=5,
                )

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.KERNEL_FAULT):
            event, host = burst.last, burst.last.log.host
            if kernel_daemon(event) == "starter":
                told = scene.has_log(host, "startd")  # Then the startd counts it, and names its job.
                reach = inf if event.basis == UNDATED and not told else 5
                explains = [("starter died", host), *[("starter died", None)] * (not told)]
                yield Sign(
                    host,
                    burst.evidence,
                    host=host,
                    count=burst.count * (not told),
                    explains=explains,
                    before=reach,
                    after=reach,
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign, host = signs[-1], hosts_of(signs)
        events = [event for other in signs[-20:] for event in other.evidence]
        signal = _signal(events)
        kernel = next((event for event in events if event.kind is Kind.KERNEL_FAULT), None)
        how = (
            f"died on {signal_name(signal)}" if signal else "crashed" + " (segfault)" * ("segfault" in events[-1].text)
        )
        under = f" under {jobs_of(signs)}" if any(other.job and other.job.id for other in signs) else ""
        said = f"The kernel logged: {brief(kernel.reason)}." if kernel else who_signalled(events, signal)
        return Story(
            f"A starter on {host} {how}{under}",
            f"condor_starter {how}{times(signs)}, so the run was lost and the job starts again. {said}".strip(),
            f"Read the end of {scene.look_in(sign.host, 'starter', sign.run.slot if sign.run else None)}, "
            "and `dmesg -T` "
            f"there. If it repeats, take {host} out with `condor_off -startd`, keep the core file, and "
            "upgrade HTCondor.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.ran_well(sign.host, sign.last - 1) and (
            sign.run is None or scene.ran_well(sign.host, sign.run.start)
        )


def _signal(events: list[Event]) -> str | None:
    return next((event.fields["signal"] for event in reversed(events) if "signal" in event.fields), None)
