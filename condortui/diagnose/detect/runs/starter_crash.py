from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import who_signalled
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import Killed, StarterDied
from condortui.diagnose.tell.phrases import sentences
from condortui.diagnose.tell.remedies import DMESG, KEEP_JOBS_AWAY
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Signal, signal_name
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.event import UNDATED, Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_EVENT
from condortui.pool.jobs.runs import EXECUTE_SIDE
from condortui.state.daemons.deaths import kernel_daemon, sender_in, signal_in


@dataclass(frozen=True, slots=True)
class StarterEnd:
    signal: str | None
    sender_uid: str | None = None  # Set if another process sent the signal.
    lost_work: bool = True


DeadStarter = Sign[StarterEnd]


class StarterCrash(Rule[DeadStarter]):
    """A starter died on a signal. The startd, the starter's own stack dump or the kernel may say so."""

    kind = "starter-crash"
    symptom = "starter crash", "starter crashes"
    needs = Kind.STARTER_CRASH, Kind.STACK_DUMP

    def identity(self, key: StarterEnd) -> Identity:
        return Identity(self.kind, "lost-work" if key.lost_work else "harmless", (key.signal, key.sender_uid))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[DeadStarter]:
        for run in job.runs_with(Kind.STARTER_CRASH, Kind.STACK_DUMP):
            told = run.events(Kind.STARTER_CRASH, Kind.STACK_DUMP) if run.troubled else []
            events = [event for event in told if event.log.daemon in EXECUTE_SIDE]
            if not events:
                continue
            signal, sender = signal_in(events), sender_in(events)
            if signal == Signal.KILL and _was_held_before(events[0], run, scene):
                continue  # It had nothing left to do, and the hold has a cause of its own.
            # The startd kills a starter that outstays a vacate. The job had already lost its slot.
            outstayed = signal == Signal.KILL and bool(run.events(Kind.VACATED))
            lost_work = run.ending is not Ending.COMPLETED and not outstayed
            yield Sign(
                key=StarterEnd(signal, sender.fields["uid"] if sender else None, lost_work),
                incident=events[0].log.host,
                evidence=events,
                severity=Severity.ERROR if lost_work else Severity.WARNING,
                host=events[0].log.host,
                job=job,
                run=run,
                before=2,
                after=ONE_EVENT,
            )

    def of_pool(self, scene: Scene) -> Iterator[DeadStarter]:
        for burst in scene.faults.of(Kind.KERNEL_FAULT):
            event, host = burst.last, burst.last.log.host
            if kernel_daemon(event) != "starter":
                continue
            startd_tells = scene.has_log(host, "startd")  # Then the startd's line is counted, and names the job.
            reach = inf if event.basis == UNDATED and not startd_tells else ONE_EVENT
            yield Sign(
                key=StarterEnd(signal_in([event])),
                incident=host,
                evidence=burst.evidence,
                host=host,
                count=0 if startd_tells else burst.count,
                detail=event.reason,
                before=reach,
                after=reach,
            )

    def explains(self, sign: DeadStarter, scene: Scene) -> Iterator[StarterDied]:
        if not (sign.job and sign.job.id):
            yield StarterDied(sign.host)
        if not sign.job and not scene.has_log(sign.host, "startd"):
            # With only the kernel's line, even the name by which the shadow knows this host is unknown.
            yield StarterDied(None)

    def asks(self, sign: DeadStarter, scene: Scene) -> Iterator[Killed]:
        for event in sign.evidence:
            yield Killed(sign.host, "starter", event.pid, sign.key.signal)

    def story(self, signs: list[DeadStarter], scene: Scene) -> Story:
        who, crash = Who(signs, scene), signs[0].key
        how = f"died on {signal_name(crash.signal)}" if crash.signal else "crashed"
        under = f" while running {who.jobs}" if who.job_count else ""
        result = (
            "The run was lost, and the job starts again." if crash.lost_work else "The job's run was already ending."
        )
        sender = who_signalled(signs[-1].evidence, crash.signal)
        if crash.sender_uid:
            advice = Advice("Find out who or what sent the signal at that time.")
        elif crash.signal == Signal.KILL:
            advice = Advice("Look in ", DMESG, f" on {who.hosts()} for a kill for memory.")
        else:
            advice = Advice(
                f"Read the end of {who.log('starter')}, keep any core file beside it, and look for a fix in a newer "
                "release. If it keeps happening, ",
                KEEP_JOBS_AWAY,
            )
        return Story(
            f"A starter on {who.hosts()} {how}{under}",
            sentences(f"condor_starter {how}{who.times}.", result, who.quote("The kernel says"), sender),
            advice,
        )

    def verdict(self, signs: list[DeadStarter], scene: Scene) -> str:
        signal = signs[0].key.signal
        return f"its starter died on {signal_name(signal)}" if signal else "its starter crashed"

    def mended(self, sign: DeadStarter, scene: Scene) -> bool:
        since = max(sign.last - 1, sign.run.start) if sign.run else sign.last - 1
        return scene.ran_well(sign.host, since)


def _was_held_before(death: Event, run: Run, scene: JobScene) -> bool:
    return any(scene.time(hold) < scene.time(death) for hold in run.events(Kind.JOB_HELD))
