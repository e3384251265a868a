from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import PLANNED_AFTERMATH, Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, Misconfigured
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time, sentences
from condortui.diagnose.tell.remedies import RECONFIG, START_HTCONDOR, turn_on
from condortui.diagnose.tell.suspects import why_it_may_not_start
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import DaemonStatus
from condortui.model.condor.job import Ending, Job
from condortui.model.logs.event import Event
from condortui.model.logs.files import subsystem_of
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import listed
from condortui.pool.hosts.host import Host
from condortui.state.daemons.downtime import GRACE, are_past, downtime_of, past_story, set_the_past_apart, was_down
from condortui.state.daemons.lives import SLACK, How, Outage, Stop

CENTRE = ("collector", "negotiator")
"""Their own rules report that these are down, because then the whole pool stops."""

_FELT_BEFORE = 10
_SERVE_JOBS = ("master", "shared_port", "schedd", "startd")
_RUN_JOBS = ("master", "startd")
_WAIT_FOR_JOBS = ("startd", "schedd")
_CUT_SHORT = (Ending.VACATED, Ending.FAILED, Ending.UNKNOWN)
_STOP_THE_MASTER = ("STARTD_NOCLAIM_SHUTDOWN", "DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST")
_OFF = ("", "0", "false")


class State(Enum):
    RESTARTED = auto()  # Or still on its way down, or only just gone.
    STAYS_DOWN = auto()
    LEFT_OUT = auto()  # Of DAEMON_LIST, which leaves its host with nothing to do.
    CHOSE_TO_EXIT = auto()  # By DAEMON_SHUTDOWN or STARTD_NOCLAIM_SHUTDOWN.


@dataclass(frozen=True, slots=True)
class Stopped:
    state: State
    daemon: str = ""  # Set if it stays down, or did for a time.


@dataclass(kw_only=True, slots=True, eq=False)
class OrderlyStop(Sign[Stopped]):
    daemon: str
    with_it: tuple[str, ...] = ()  # The daemons that were down because their master was.
    is_under_way: bool = False  # It waits for its jobs to end, and starts no more.


class DaemonStopped(Rule[OrderlyStop]):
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
        yield from (DaemonDown(sign.host, daemon) for daemon in (sign.daemon, *sign.with_it) if daemon not in CENTRE)
        if sign.daemon in _SERVE_JOBS:
            yield HostDown(sign.host)

    def asks(self, sign: OrderlyStop, scene: Scene) -> Iterator[Misconfigured]:
        if sign.key.state is not State.RESTARTED:
            yield Misconfigured(sign.host)

    def story(self, signs: list[OrderlyStop], scene: Scene) -> Story:
        who, stopped = Who(signs, scene), signs[0].key
        host = who.hosts("this host")
        evicted = f"The stop evicted {who.jobs}." if any(sign.like_jobs for sign in signs) else ""
        if stopped.state is State.RESTARTED:
            daemons = {sign.daemon for sign in signs}
            what = "HTCondor" if daemons & {"master", "shared_port"} else f"The {listed(sorted(daemons))}"
            return Story(
                f"{what} on {host} was stopped or restarted on purpose",
                sentences(
                    f"It was told to stop at {clock_time(signs[-1].first)}.",
                    evicted,
                    "The errors logged at that time come from the stop, and do not mean that anything is broken.",
                ),
                "There is nothing to do.",
            )
        if stopped.state is State.LEFT_OUT:
            return Story(
                f"The {stopped.daemon} on {host} no longer runs: DAEMON_LIST leaves it out",
                sentences(f"It last stopped at {clock_time(signs[-1].first)}, and only the master is left.", evicted),
                Advice(
                    f"If that is not meant, add {subsystem_of(stopped.daemon)} to DAEMON_LIST there, then run ",
                    RECONFIG,
                    ".",
                ),
            )
        subject = "HTCondor" if stopped.daemon == "master" else f"The {stopped.daemon}"
        if are_past(signs):
            how = "shut itself down" if stopped.state is State.CHOSE_TO_EXIT else "was stopped on purpose"
            return past_story(f"{subject} on {host} {how}", signs, scene, evicted)
        when = f"{'last ' if len(signs) > 1 else ''}at {clock_time(signs[-1].first)}"
        start = START_HTCONDOR if stopped.daemon == "master" else turn_on(stopped.daemon)
        advice = Advice("If it should run, run ", start, f" on {host}.")
        if all(sign.is_under_way for sign in signs):
            return Story(
                f"{subject} on {host} is stopping on purpose, and starts no more jobs",
                sentences(f"It was told to stop or restart {when}, and waits for its jobs to end.", evicted),
                Advice(
                    "The stop cannot be cancelled. If it was not a restart, ",
                    start,
                    f" on {host} makes it start again once its last job has ended.",
                ),
            )
        if stopped.state is State.CHOSE_TO_EXIT:
            return Story(
                f"{subject} on {host} shut itself down, and stays down",
                f"It exited {when} with status 99, which tells the master not to start it again. DAEMON_SHUTDOWN or "
                "STARTD_NOCLAIM_SHUTDOWN makes it do that.",
                advice,
            )
        if knob := _knob_that_stops_it(signs[-1].host, stopped.daemon, scene):
            return Story(
                f"{subject} on {host} was shut down, perhaps by {knob}, and is still down",
                sentences(f"It stopped in an orderly way {when}. That knob makes it do so by itself.", evicted),
                Advice(advice, " ", where_set(knob, signs[-1].host, scene, stopped.daemon)),
            )
        doubts = why_it_may_not_start(signs[-1].host, scene) if stopped.daemon == "master" else []
        if doubts:
            advice = Advice("If a start was tried and failed, correct that first. ", advice)
        return Story(
            f"{subject} on {host} was stopped on purpose, and is still down",
            sentences(f"It was shut down in an orderly way {when}, as by condor_off or systemctl.", evicted, *doubts),
            advice,
        )

    def mended(self, sign: OrderlyStop, scene: Scene) -> bool:
        return sign.key.state is State.RESTARTED or sign.downtime is not None


def _knob_that_stops_it(host: str | None, daemon: str, scene: Scene) -> str | None:
    config = scene.config(host)
    if config is None or daemon != "master":
        return None
    return next((knob for knob in _STOP_THE_MASTER if config.value(knob, daemon).lower() not in _OFF), None)


def _orderly_stop(host: Host, stop: Stop, scene: Scene) -> OrderlyStop:
    outage = _lasting_outage(host, stop, scene)
    sign = OrderlyStop(
        key=Stopped(State.RESTARTED),
        incident=host.name,
        evidence=stop.lines,
        severity=Severity.INFO,
        host=host.name,
        before=_FELT_BEFORE,
        after=PLANNED_AFTERMATH if stop.start_line else inf,
        like_jobs=_evicted(host, stop, scene),
        is_planned=True,
        standing=Standing.ONLY_AS_CAUSE,
        daemon=stop.daemon,
    )
    downtime = downtime_of(host, stop, scene)
    if downtime and _is_ours_to_report(stop.daemon, host, scene) and not _went_with_its_master(host, stop, scene):
        _make_a_problem(sign, stop.last_line)
        sign.downtime = downtime
        sign.with_it = tuple(scene.lives(host.name).should_run) if stop.daemon == "master" else ()
    elif outage:
        _make_a_problem(sign, outage.lines[-1])
        sign.evidence, sign.answers = [stop.line, *outage.lines], outage.answers
        sign.is_current = True
    elif _is_under_way(host, stop, scene):
        _make_a_problem(sign, stop.last_line)
        sign.is_current = sign.is_under_way = True
    elif stop.back == inf and _was_its_only_role(host, stop, scene):
        sign.key = Stopped(State.LEFT_OUT, stop.daemon)
        sign.incident, sign.standing, sign.is_current = None, Standing.ALONE, True
        # After an hour, it is taken to be meant.
        if scene.now - stop.began <= scene.thresholds.linger_seconds:
            sign.severity = Severity.WARNING
    elif stop.back == inf:
        # Something else has the story now, or soon will. This sign explains only the stop itself.
        ended = host.ended(stop.daemon)
        sign.after = scene.time(ended) - stop.began + GRACE if ended else inf
    return sign


def _is_under_way(host: Host, stop: Stop, scene: Scene) -> bool:
    """A stop that took long stays under way for a moment after the exit, until it is known whether it was a restart."""
    lives = scene.lives(host.name)
    if stop.back < inf or stop.daemon not in _WAIT_FOR_JOBS or stop.line.kind is not Kind.DAEMON_STOPPING:
        return False
    if host not in scene.watched() or (lives.started(stop.daemon) or 0.0) > stop.began + SLACK:
        return False
    if not host.is_down(stop.daemon):
        return scene.now - stop.began >= GRACE
    exited = scene.time(stop.last_line)
    return exited - stop.began >= GRACE > scene.now - exited


def _set_apart_those_under_way(signs: list[OrderlyStop]) -> None:
    """Where it can, a stop keeps its id when the daemon exits. But one story cannot be true of both states."""
    down = {sign.key for sign in signs if not sign.is_under_way and not sign.downtime}
    for sign in signs:
        if sign.is_under_way and sign.key in down:
            sign.incident = "under way"


def _make_a_problem(sign: OrderlyStop, exit_line: Event) -> None:
    chose = exit_line.fields.get("status") == DaemonStatus.NO_RESTART and sign.daemon != "master"
    sign.key = Stopped(State.CHOSE_TO_EXIT if chose else State.STAYS_DOWN, sign.daemon)
    sign.incident, sign.severity, sign.standing = None, Severity.WARNING, Standing.ALONE


def _was_its_only_role(host: Host, stop: Stop, scene: Scene) -> bool:
    config, lives = host.answers.config, scene.lives(host.name)
    if config is None or config.unreadable or stop.daemon not in ("startd", "schedd") or host.is_down("master"):
        return False
    return scene.now - stop.began >= GRACE and set(lives.should_run) <= {"master", "shared_port"}


def _is_ours_to_report(daemon: str, host: Host, scene: Scene) -> bool:
    if daemon == "master":
        return "collector" not in scene.lives(host.name).should_run
    return daemon not in (*CENTRE, "shared_port")


def _went_with_its_master(host: Host, stop: Stop, scene: Scene) -> bool:
    downtime = downtime_of(host, stop, scene)
    return downtime is not None and stop.daemon != "master" and was_down(host, "master", downtime, scene)


def _is_told_with_its_master(host: Host, stop: Stop, scene: Scene) -> bool:
    return _went_with_its_master(host, stop, scene) and _is_ours_to_report("master", host, scene)


def _evicted(host: Host, stop: Stop, scene: Scene) -> list[Job]:
    """The jobs whose runs on this host were cut short while it stopped."""
    if stop.daemon not in _RUN_JOBS:
        return []
    jobs = scene.pool.jobs
    first, last = stop.began - _FELT_BEFORE, min(scene.time(stop.last_line) + GRACE, stop.back)
    return [
        jobs.by_id[job_id]
        for job_id, runs in jobs.runs_on.get(host.name, {}).items()
        if any(run.began and run.ending in _CUT_SHORT and first <= (run.end or inf) <= last for run in runs)
    ]


def _lasting_outage(host: Host, stop: Stop, scene: Scene) -> Outage | None:
    """Set if this stop is the one to report: the master's if it is down, else the daemon's own."""
    lives = scene.lives(host.name)
    if stop.back < inf or stop.daemon not in lives.should_run or host not in scene.watched():
        return None
    if not _is_ours_to_report(stop.daemon, host, scene) or (stop.daemon != "master" and host.is_down("master")):
        return None
    outage = lives.outage(stop.daemon)
    return outage if outage and outage.how is How.STOPPED and scene.now - outage.since >= GRACE else None
