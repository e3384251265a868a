from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.daemons.absence import (
    CENTRE,
    FELT_BEFORE,
    SERVE_JOBS,
    Absence,
    AbsenceRule,
    set_the_past_apart,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import PLANNED_AFTERMATH, Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, Misconfigured
from condortui.diagnose.tell.outage_words import outage_story
from condortui.diagnose.tell.phrases import clock_time, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.jobs.job import Ending, Job
from condortui.model.logs.kinds import Severity
from condortui.model.words import listed
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import GRACE, Lives, Stop
from condortui.state.daemons.outages import How, Why, outage_of, why_it_stopped

_RUN_JOBS = ("master", "startd")
_CUT_SHORT = (Ending.VACATED, Ending.FAILED, Ending.UNKNOWN)
_NO_PROBLEM = Why("", How.RESTARTED)  # All such stops on one host are one finding.


@dataclass(kw_only=True, slots=True, eq=False)
class OrderlyStop(Absence):
    daemon: str
    is_under_way: bool = False


class DaemonStopped(AbsenceRule[OrderlyStop]):
    """A daemon was stopped on purpose: a warning while it waits for its jobs or stays down.

    What follows from it is information. It keeps its id when the daemon runs again. A restart of up to 10 s is reported
    only if something followed from it.
    """

    kind = "daemon-stopped"
    symptom = "orderly stop", "orderly stops"

    def of_pool(self, scene: Scene) -> list[OrderlyStop]:
        signs = [
            _orderly_stop(host, stop, scene)
            for host in scene.pool.hosts.values()
            for stop in scene.lives(host.name).stops
            if (stop.daemon not in CENTRE or stop.back < inf) and not _is_told_with_its_master(host, stop, scene)
        ]
        set_the_past_apart(signs)
        _set_apart_those_under_way(signs)
        return signs

    def explains(self, sign: OrderlyStop, scene: Scene) -> Iterator[DaemonDown | HostDown]:
        yield from (DaemonDown(sign.host, daemon) for daemon in sign.daemons if daemon not in CENTRE)
        if sign.daemon in SERVE_JOBS:
            yield HostDown(sign.host)

    def asks(self, sign: OrderlyStop, scene: Scene) -> Iterator[Misconfigured]:
        if sign.key != _NO_PROBLEM:
            yield Misconfigured(sign.host)

    def story(self, signs: list[OrderlyStop], scene: Scene) -> Story:
        why = signs[0].key
        effect = f"The stop evicted {Who(signs, scene).jobs}." if any(sign.like_jobs for sign in signs) else ""
        if why == _NO_PROBLEM:
            daemons = {sign.daemon for sign in signs}
            why = why._replace(daemon="master" if daemons & {"master", "shared_port"} else listed(sorted(daemons)))
        elif why.how is How.NOT_LISTED:
            effect = sentences(
                f"It last stopped at {clock_time(signs[-1].first)}, and only the master is left.", effect
            )
        elif all(sign.is_under_way for sign in signs):
            why = why._replace(how=How.STOPPING)
        return outage_story(why, signs, signs[-1].first, scene, effect)

    def mended(self, sign: OrderlyStop, scene: Scene) -> bool:
        return sign.key == _NO_PROBLEM or sign.downtime is not None


def _orderly_stop(host: Host, stop: Stop, scene: Scene) -> OrderlyStop:
    lives, is_watched = scene.lives(host.name), host in scene.watched()
    sign = OrderlyStop(
        key=_NO_PROBLEM,
        incident=host.name,
        evidence=stop.lines,
        severity=Severity.INFO,
        host=host.name,
        before=FELT_BEFORE,
        after=PLANNED_AFTERMATH if stop.start_line else inf,
        like_jobs=_evicted(host, stop, scene),
        is_planned=True,
        standing=Standing.ONLY_AS_CAUSE,
        daemon=stop.daemon,
        daemons=[stop.daemon],
    )
    if stop.back < inf:
        downtime = lives.downtime_of(stop) if is_watched else None
        if downtime and _is_ours_to_report(stop.daemon, lives) and not _went_with_its_master(stop, lives):
            _make_a_problem(sign, why_it_stopped(stop))
            sign.downtime = downtime
            sign.daemons = lives.should_run if stop.daemon == "master" else sign.daemons
        return sign
    outage = outage_of(lives, stop.daemon)
    if outage and is_watched and outage.how is How.STOPPING:
        _make_a_problem(sign, why_it_stopped(stop))
        sign.is_current = sign.is_under_way = True
    elif outage and is_watched and outage.how in (How.STOPPED, How.CHOSE_TO_EXIT) and _is_missed(stop.daemon, lives):
        _make_a_problem(sign, outage.why)
        sign.evidence, sign.answers, sign.is_current = [stop.line, *outage.lines], outage.answers, True
    elif outage and outage.how is How.NOT_LISTED and _was_its_only_role(stop.daemon, lives):
        _make_a_problem(sign, outage.why)
        sign.is_current = True
        if scene.now - stop.began > scene.thresholds.linger_seconds:
            sign.severity = Severity.INFO  # After an hour, it is taken to be meant.
    elif ended := host.ended(stop.daemon):
        # Something else has the story now, or soon will. This sign explains only the stop itself.
        sign.after = scene.time(ended) - stop.began + GRACE
    return sign


def _set_apart_those_under_way(signs: list[OrderlyStop]) -> None:
    """Where it can, a stop keeps its id when the daemon exits. But one story cannot be true of both states."""
    down = {sign.key for sign in signs if not sign.is_under_way and not sign.downtime}
    for sign in signs:
        if sign.is_under_way and sign.key in down:
            sign.incident = "under way"


def _make_a_problem(sign: OrderlyStop, why: Why) -> None:
    sign.key, sign.incident, sign.severity, sign.standing = why, None, Severity.WARNING, Standing.ALONE


def _is_missed(daemon: str, lives: Lives) -> bool:
    """If the master is down, its stop is the one to report."""
    has_a_master = daemon == "master" or not lives.host.is_down("master")
    return has_a_master and daemon in lives.should_run and _is_ours_to_report(daemon, lives)


def _was_its_only_role(daemon: str, lives: Lives) -> bool:
    has_no_role = set(lives.should_run) <= {"master", "shared_port"}
    return has_no_role and daemon in ("startd", "schedd") and not lives.host.is_down("master")


def _is_ours_to_report(daemon: str, lives: Lives) -> bool:
    if daemon == "master":
        return "collector" not in lives.should_run
    return daemon not in (*CENTRE, "shared_port")


def _went_with_its_master(stop: Stop, lives: Lives) -> bool:
    downtime = lives.downtime_of(stop)
    return downtime is not None and stop.daemon != "master" and lives.was_down("master", downtime)


def _is_told_with_its_master(host: Host, stop: Stop, scene: Scene) -> bool:
    lives = scene.lives(host.name)
    return host in scene.watched() and _went_with_its_master(stop, lives) and _is_ours_to_report("master", lives)


def _evicted(host: Host, stop: Stop, scene: Scene) -> list[Job]:
    """The jobs whose runs on this host were cut short while it stopped."""
    if stop.daemon not in _RUN_JOBS:
        return []
    jobs = scene.pool.jobs
    first, last = stop.began - FELT_BEFORE, min(scene.time(stop.last_line) + GRACE, stop.back)
    return [
        jobs.by_id[job_id]
        for job_id, runs in jobs.runs_on.get(host.name, {}).items()
        if any(run.began and run.ending in _CUT_SHORT and first <= (run.end or inf) <= last for run in runs)
    ]
