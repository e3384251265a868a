from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from condortui.diagnose.lives import How, Outage, Stop
from condortui.diagnose.phrases import clock_time
from condortui.diagnose.remedies import START_HTCONDOR, turn_on
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import PLANNED_AFTERMATH, Rule, Sign, Standing, Story
from condortui.diagnose.topics import DaemonDown, HostDown, Misconfigured
from condortui.diagnose.who import Who
from condortui.model.advice import Advice
from condortui.model.codes import DaemonStatus
from condortui.model.kinds import Severity
from condortui.model.words import listed
from condortui.pool.host import Host

GRACE = 10
"""Seconds for which a daemon that has stopped is taken to be restarting."""

CENTRE = ("collector", "negotiator")
"""Their own rules report that these are down, because then the whole pool stops."""

_FELT_BEFORE = 10
_SERVE_JOBS = ("master", "shared_port", "schedd", "startd")


class State(Enum):
    RESTARTED = auto()  # Or still on its way down, or only just gone.
    STAYS_DOWN = auto()
    CHOSE_TO_EXIT = auto()  # By DAEMON_SHUTDOWN or STARTD_NOCLAIM_SHUTDOWN.


@dataclass(frozen=True, slots=True)
class Stopped:
    state: State
    daemon: str = ""  # Set if it stays down.


@dataclass(kw_only=True, slots=True, eq=False)
class OrderlyStop(Sign[Stopped]):
    daemon: str


class DaemonStopped(Rule[OrderlyStop]):
    """A daemon was stopped on purpose: a warning while it stays down. What follows from it is information.

    A restart is reported only if something followed from it.
    """

    kind = "daemon-stopped"
    symptom = "orderly stop", "orderly stops"

    def of_pool(self, scene: Scene) -> Iterator[OrderlyStop]:
        for host in scene.pool.hosts.values():
            for stop in scene.lives(host.name).stops:
                if stop.daemon not in CENTRE or stop.back < inf:
                    yield _orderly_stop(host, stop, scene)

    def explains(self, sign: OrderlyStop, scene: Scene) -> Iterator[DaemonDown | HostDown]:
        if sign.daemon not in CENTRE:
            yield DaemonDown(sign.host, sign.daemon)
        if sign.daemon in _SERVE_JOBS:
            yield HostDown(sign.host)

    def asks(self, sign: OrderlyStop, scene: Scene) -> Iterator[Misconfigured]:
        if sign.key.state is not State.RESTARTED:
            yield Misconfigured(sign.host)

    def story(self, signs: list[OrderlyStop], scene: Scene) -> Story:
        who, stopped = Who(signs, scene), signs[0].key
        host = who.hosts("this host")
        if stopped.state is State.RESTARTED:
            daemons = {sign.daemon for sign in signs}
            what = "HTCondor" if daemons & {"master", "shared_port"} else f"The {listed(sorted(daemons))}"
            return Story(
                f"{what} on {host} was stopped or restarted on purpose",
                "What is listed beneath follows from that, and is no fault.",
                "There is nothing to do.",
            )
        subject = "HTCondor" if stopped.daemon == "master" else f"The {stopped.daemon}"
        when = f"{'last ' if len(signs) > 1 else ''}at {clock_time(signs[-1].first)}"
        start = START_HTCONDOR if stopped.daemon == "master" else turn_on(stopped.daemon)
        advice = Advice("If it should run, run ", start, f" on {host}.")
        if stopped.state is State.CHOSE_TO_EXIT:
            return Story(
                f"{subject} on {host} shut itself down, and stays down",
                f"It exited {when} with status 99, which tells the master not to start it again. DAEMON_SHUTDOWN or "
                "STARTD_NOCLAIM_SHUTDOWN makes it do that.",
                advice,
            )
        return Story(
            f"{subject} on {host} was stopped on purpose, and is still down",
            f"It was shut down in an orderly way {when}, as by condor_off or systemctl.",
            advice,
        )

    def mended(self, sign: OrderlyStop, scene: Scene) -> bool:
        return sign.key.state is State.RESTARTED


def _orderly_stop(host: Host, stop: Stop, scene: Scene) -> OrderlyStop:
    outage = _lasting_outage(host, stop, scene)
    sign = OrderlyStop(
        key=Stopped(State.RESTARTED),
        incident=host.name,
        evidence=[stop.line],
        severity=Severity.INFO,
        host=host.name,
        before=_FELT_BEFORE,
        after=stop.back - stop.began + PLANNED_AFTERMATH,
        is_planned=True,
        standing=Standing.ONLY_AS_CAUSE,
        daemon=stop.daemon,
    )
    if outage:
        chose = outage.lines[-1].fields.get("status") == DaemonStatus.NO_RESTART and stop.daemon != "master"
        sign.key = Stopped(State.CHOSE_TO_EXIT if chose else State.STAYS_DOWN, stop.daemon)
        sign.incident, sign.severity, sign.standing = None, Severity.WARNING, Standing.ALONE
        sign.evidence, sign.answers = [stop.line, *outage.lines], outage.answers
        sign.is_current = bool(outage.answers)
    elif stop.back == inf:
        # Something else has the story now, or soon will. This sign explains only the stop itself.
        ended = host.ended(stop.daemon)
        sign.after = scene.time(ended) - stop.began + GRACE if ended else inf
    return sign


def _lasting_outage(host: Host, stop: Stop, scene: Scene) -> Outage | None:
    """Set if this stop is the one to report: the master's if it is down, else the daemon's own."""
    lives = scene.lives(host.name)
    if stop.back < inf or stop.daemon not in lives.should_run or host not in scene.watched():
        return None
    if stop.daemon != "master" and (stop.daemon == "shared_port" or host.is_down("master")):
        return None
    if stop.daemon == "master" and "collector" in lives.should_run:
        return None
    outage = lives.outage(stop.daemon)
    return outage if outage and outage.how is How.STOPPED and scene.now - outage.since >= GRACE else None
