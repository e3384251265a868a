import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import relayed_from, who_signalled, words
from condortui.diagnose.detect.runs.lease_expired import Lease, lease_of, lease_story
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import HostDown, Killed, Refused, SameRun, StarterDied
from condortui.diagnose.tell.phrases import sentences
from condortui.diagnose.tell.remedies import DMESG
from condortui.diagnose.tell.who import ACCESS_POINT, Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno, ShadowStatus, Signal, signal_name
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.words import brief
from condortui.pool.faults import shape
from condortui.pool.jobs.runs import EXECUTE_SIDE

_LOST_STARTER = re.compile(r"Can no longer talk|Unable to talk to job")
_AT_ONCE = 10  # Seconds. The start of a longer run may have rotated out of the logs.
_SHADOW_ENDINGS = (Kind.SHADOW_EXCEPTION, Kind.SHADOW_DIED, Kind.SHADOW_EXITED, Kind.STACK_DUMP)


@dataclass(frozen=True, slots=True)
class ShadowEnd:
    error: str  # Without its numbers; empty if no line gives it.
    signal: str | None
    lease: Lease | None
    came_from_the_starter: bool


@dataclass(kw_only=True, slots=True, eq=False)
class DeadShadow(Sign[ShadowEnd]):
    access_point: str
    pid: str | None
    previous_run: Sequence[Run]


class ShadowException(Rule[DeadShadow]):
    """A shadow ended on a fatal error or a signal, or a job's log has event 007."""

    kind = "shadow-exception"
    symptom = "shadow exception", "shadow exceptions"
    needs = _SHADOW_ENDINGS
    takes_samples = True

    def identity(self, key: ShadowEnd) -> Identity:
        variant = key.lease or ("from-the-starter" if key.came_from_the_starter else "")
        return Identity(self.kind, variant, (key.error, key.signal))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[DeadShadow]:
        peers = [job.schedd] if job.schedd else []
        expired = _expired_twins(job)
        for index, run in enumerate(job.runs):
            if not (events := _lines_about_the_shadow(run)):
                continue
            best = max(events, key=_how_telling) if len(events) > 1 else events[0]
            error = words(best) if best.reason else ""
            relayed = relayed_from(events)
            lease, evidence = None, events[:2]
            if twin := expired.get(index):
                lease, evidence = lease_of(twin, scene), [twin.events(Kind.LEASE_EXPIRED)[0], *evidence]
            ending = _ending(error, best.fields.get("signal"), lease, bool(relayed))
            is_at_home = bool(error and job.schedd) and not ending.came_from_the_starter and _never_called(run, scene)
            yield DeadShadow(
                key=ending,
                evidence=evidence,
                host=job.schedd if is_at_home else run.host or relayed,
                peers=[] if is_at_home else peers,
                job=job,
                run=run,
                detail=error,
                access_point=job.schedd or best.log.host,
                pid=best.pid,
                previous_run=() if error else job.runs[max(0, index - 1) : index],
            )

    def asks(self, sign: DeadShadow, scene: Scene) -> Sequence[Killed | Refused | StarterDied | HostDown | SameRun]:
        ending, submit = sign.key, sign.access_point
        if ending.signal:
            return Killed(submit, "shadow", sign.pid, ending.signal), HostDown(submit)
        causes = _causes(submit, sign.host, sign.detail)
        # An exception whose text was cut off belongs with the job's others.
        return causes if ending.error else (*causes, *map(SameRun.of, sign.previous_run))

    def is_unexplained(self, signs: list[DeadShadow]) -> bool:
        return not (signs[0].key.signal or signs[0].key.lease)

    def scope(self, signs: list[DeadShadow]) -> Scope:
        return Scope.JOB if signs[0].key.lease is Lease.EXPIRED_AT_ONCE else Scope.POOL

    def story(self, signs: list[DeadShadow], scene: Scene) -> Story:
        who, latest = Who(signs, scene), signs[-1]
        if latest.key.signal:
            return _killed(latest, who, scene)
        subject = f"Shadow exception for {who.jobs}{who.on_hosts}"
        stopped = who.quote(f"The shadow stopped{who.times} with") or "The shadow exited with its exception status."
        if latest.key.lease:
            return lease_story(latest.key.lease, subject, stopped, who)
        if "number of procs" in latest.key.error:
            advice = (
                "The shadow of a parallel job got no answer from its own schedd. Look for PERMISSION DENIED or "
                f"giveMatches in {scene.look_in(latest.access_point, 'schedd')}."
            )
        elif latest.key.came_from_the_starter:
            advice = f"The shadow only saw the execute side fail. Read {who.log('starter')} at that time."
        else:
            advice = f"Read the job's lines before the error in {scene.look_in(latest.access_point, 'shadow')}."
        return Story(
            subject, stopped, advice, why=brief(latest.detail, 70) or None, errno=Errno.worded_in(latest.detail)
        )

    def verdict(self, signs: list[DeadShadow], scene: Scene) -> str:
        ending = signs[0].key
        if ending.signal:
            return f"its shadow died on {signal_name(ending.signal)}"
        return "the lease on its claim expired" if ending.lease else "its shadow stopped with an exception"


# In a storm the same few endings come back very many times, so their signs share the results of these two.
@lru_cache(4096)
def _ending(error: str, signal: str | None, lease: Lease | None, was_relayed: bool) -> ShadowEnd:
    return ShadowEnd(shape(error), signal, lease, was_relayed or bool(_LOST_STARTER.match(error)))


@lru_cache(4096)
def _causes(submit: str, execute: str | None, error: str) -> tuple[Refused | StarterDied | HostDown, ...]:
    causes: list[Refused | StarterDied | HostDown] = [Refused(submit, submit), Refused(submit, execute)]
    if not error or _LOST_STARTER.match(error):
        causes += [StarterDied(execute), StarterDied(None), HostDown(execute)]
    return (*causes, HostDown(submit))


def _never_called(run: Run, scene: JobScene) -> bool:
    """Whether the shadow was seen to start, and the execute host, whose log was read, heard nothing of it."""
    heard = any(account.log.daemon in EXECUTE_SIDE for account in run.accounts)
    just_began = bool(run.events(Kind.SHADOW_STARTED)) and (run.end or scene.now) - run.start < _AT_ONCE
    called = bool(run.events(Kind.ACTIVATION_REQUESTED, Kind.ACTIVATED))
    return just_began and not (called or heard) and scene.has_log(run.host, "startd")


def _expired_twins(job: Job) -> dict[int, Run]:
    """By the index of each run, the run whose lease expired: itself, or one that began in the second before it.

    A job's own log cannot say which of two runs that began in one second its exception belongs to.
    """
    if not job.runs_with(Kind.LEASE_EXPIRED):
        return {}
    expired: dict[int, Run] = {}
    for index, run in enumerate(job.runs):
        for other in job.runs[max(0, index - 1) : index + 1]:
            if run.start - other.start <= 1 and other.events(Kind.LEASE_EXPIRED):
                expired.setdefault(index, other)
    return expired


def _lines_about_the_shadow(run: Run) -> list[Event]:
    if not run.troubled:
        return []
    return [
        event
        for event in run.events(*_SHADOW_ENDINGS)
        if event.log.daemon not in EXECUTE_SIDE
        and (event.kind is not Kind.SHADOW_EXITED or event.fields["shadow_status"] == ShadowStatus.EXCEPTION)
    ]


def _how_telling(event: Event) -> tuple[bool, bool, bool]:
    return event.kind is Kind.SHADOW_EXCEPTION, bool(event.reason), "signal" in event.fields


def _killed(latest: DeadShadow, who: Who, scene: Scene) -> Story:
    signal = latest.key.signal or ""
    if signal == Signal.KILL:
        advice = Advice(
            "Look in ", DMESG, f" on {scene.name(latest.access_point, ACCESS_POINT)} for a kill for memory."
        )
    else:
        advice = Advice(f"Read the end of the job's lines in {scene.look_in(latest.access_point, 'shadow')}.")
    return Story(
        f"The {who.by_jobs('shadow', 'shadows')} of {who.jobs} died on {signal_name(signal)}",
        sentences(
            f"A job may go on running on {who.hosts()} until its lease ends.", who_signalled(latest.evidence, signal)
        ),
        advice,
    )
