from collections.abc import Iterator
from math import inf

from condortui.diagnose.detect.daemons.absence import SERVE_JOBS
from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.notices import Noticed, NoticeRule, noticed
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.link.topics import (
    AttributesMissing,
    DaemonDown,
    HostDown,
    Isolated,
    KnownFaultOn,
    RefusesSubmits,
    ShutOut,
    StartsNoJobs,
    Starved,
    TooFewSlots,
)
from condortui.diagnose.repairs import end_by_reconfig
from condortui.diagnose.tell.remedies import is_down
from condortui.model.finding import Scope
from condortui.model.jobs.job import Job
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.notice import Effect, Lasts
from condortui.model.moments import ONE_DEATH

_ADS_CATCH_UP = 30  # Seconds after a repair in which the slots may still be as they were.

Consequence = (
    Starved
    | DaemonDown
    | HostDown
    | Isolated
    | ShutOut
    | TooFewSlots
    | AttributesMissing
    | KnownFaultOn
    | StartsNoJobs
    | RefusesSubmits
)


class DaemonError(NoticeRule):
    """A daemon logged a known fault that one line tells in full. `parse/catalogue/notices` lists them."""

    kind = "daemon-error"
    symptom = "daemon error", "daemon errors"
    needs = (Kind.NOTICE,)

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Noticed]:
        """The same lines are counted as bursts. These signs only tie them to the runs that they cost."""
        for run in job.runs_with(Kind.NOTICE):
            for event in run.events(Kind.NOTICE):
                sign = noticed([event])
                if sign.notice.effect is Effect.RUN_FAILS and not scene.went_well(run):
                    sign.job, sign.run, sign.count = job, run, 0
                    yield sign

    def of_pool(self, scene: Scene) -> Iterator[Noticed]:
        for burst in scene.faults.of(Kind.NOTICE):
            sign = noticed(burst.evidence)
            if sign.notice.is_common:
                continue
            if sign.notice.is_a_guard and scene.can_measure:
                sign.severity = Severity.INFO  # Only a live pool shows that it costs nothing.
            sign.count = burst.count
            sign.first, sign.last = scene.time(burst.first), scene.time(burst.last)
            if sign.notice.lasts is not Lasts.WHILE_LOGGED:
                sign.after = _end_of(sign, scene) - sign.last + _ADS_CATCH_UP
                sign.is_current = sign.after == inf
            elif sign.notice.effect is Effect.DAEMON_CANNOT_WORK:
                sign.is_current = _has_been_down_since(sign, scene)
            yield sign

    def explains(self, sign: Noticed, scene: Scene) -> Iterator[Consequence]:
        host, daemon = sign.host or "", sign.daemon
        if sign.severity is Severity.ERROR and sign.notice.scope is Scope.POOL:
            yield KnownFaultOn(host)
        match sign.notice.effect:
            case Effect.CUT_OFF:
                yield from (Isolated(host), ShutOut(host))
            case Effect.DAEMON_CANNOT_WORK:
                yield from (Starved(host, daemon), DaemonDown(host, daemon), ShutOut(host))
                if daemon in SERVE_JOBS:
                    yield HostDown(host)
            case Effect.FEWER_SLOTS:
                yield TooFewSlots(host)
            case Effect.ATTRIBUTES_MISSING:
                yield AttributesMissing(host)
            case Effect.STARTS_NO_JOBS:
                yield StartsNoJobs(host)
            case Effect.REFUSES_SUBMITS:
                yield RefusesSubmits(host)

    def asks(self, sign: Noticed, scene: Scene) -> Iterator[HostDown]:
        if sign.notice.effect in (Effect.NONE, Effect.STARTS_NO_JOBS) and sign.notice.lasts is Lasts.WHILE_LOGGED:
            yield HostDown(sign.host)

    def scope(self, signs: list[Noticed]) -> Scope:
        return signs[0].notice.scope

    def mended(self, sign: Noticed, scene: Scene) -> bool:
        notice = sign.notice
        if notice.lasts is not Lasts.WHILE_LOGGED:
            return not sign.is_current and not sign.run
        if notice.scope is Scope.JOB and _its_job_has_left(sign, scene):
            return True
        if notice.effect is Effect.RUN_FAILS:
            return scene.ran_well(sign.host, sign.last) or scene.ran_well_from(sign.host, sign.last)
        starts_no_jobs = notice.effect is Effect.STARTS_NO_JOBS and sign.severity is Severity.ERROR
        if starts_no_jobs and scene.ran_well_from(sign.host, sign.last + 1):
            return True
        if notice.effect is Effect.DAEMON_CANNOT_WORK:
            return scene.stayed_up(sign.host, sign.daemon, sign.last)
        return end_by_reconfig(sign.evidence[-1], sign, scene, sign.after) < scene.now


def _end_of(sign: Noticed, scene: Scene) -> float:
    """Of a fault that outlasts its line; infinity while it stands."""
    line = sign.evidence[-1]
    if sign.notice.lasts is Lasts.UNTIL_RESTART:
        return scene.next_start_after(line)
    if sign.notice.lasts is Lasts.UNTIL_STABLE:
        is_over = scene.now - sign.last > ONE_DEATH and not is_down(sign.daemon, sign.host or "", scene)
        return sign.last if is_over else inf
    if sign.notice.lasts is Lasts.UNTIL_RECONFIG:
        return scene.next_reading_of_config(line)
    return end_by_reconfig(line, sign, scene, scene.thresholds.linger_seconds)


def _has_been_down_since(sign: Noticed, scene: Scene) -> bool:
    """A daemon that has been taken out of DAEMON_LIST is not missed."""
    host = sign.host or ""
    is_missed = is_down(sign.daemon, host, scene) and sign.daemon in scene.lives(host).should_run
    return is_missed and scene.next_start_after(sign.evidence[-1]) == inf


def _its_job_has_left(sign: Noticed, scene: Scene) -> bool:
    line = sign.evidence[-1]
    job = sign.job or scene.pool.jobs.by_id.get(f"{line.log.host}#{line.job or line.fields.get('id')}")
    job = job or _job_whose_run_logged(line, scene)
    return job is not None and job.has_left


def _job_whose_run_logged(line: Event, scene: Scene) -> Job | None:
    """A starter's line names no job."""
    jobs = scene.pool.jobs
    for job_id, runs in jobs.runs_on.get(line.log.host, {}).items():
        if any(event is line for run in runs for event in run.events(Kind.NOTICE)):
            return jobs.by_id.get(job_id)
    return None
