from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import DaemonDown, Misconfigured, NoMatchmaking, Unreachable
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import clock_time
from condortui.diagnose.tell.remedies import apply_daemon_list, start_command, thaw, turn_on
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice, Command
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import length_of_time
from condortui.pool.hosts.host import Host
from condortui.state.daemons.downtime import GRACE, are_past, past_stops, past_story, set_the_past_apart, was_down
from condortui.state.daemons.lives import How
from condortui.state.idle.obstacles import BETWEEN_CYCLES

_DEFAULT_INTERVAL = 60
_CYCLES_MISSED = 3
_SLACK = 60
_TIME_TO_START = 20
_NEGOTIATOR_AD_EVERY = 300
_NOTHING_MATCHES = "No job in the pool is matched until there is one."
# condor_restart would speak to the stuck daemon itself. The master kills one that does not stop in time.
_STOP_BY_ITS_MASTER = Command("condor_off", "-fast", "-daemon", "NEGOTIATOR")


class Lack(Enum):
    NOT_IN_DAEMON_LIST = auto()
    NOT_STARTED = auto()  # By the master that runs now. Its config is unknown, or does list it.
    STOPPED = auto()
    GONE = auto()
    FROZEN = auto()
    NO_CYCLES = auto()


@dataclass(kw_only=True, slots=True, eq=False)
class Missing(Sign[Lack]):
    since: float


class NoNegotiator(Rule[Missing]):
    """No negotiator runs, or none is finishing its cycles. A warning if another host's negotiator is at work."""

    kind = "no-negotiator"
    symptom = "negotiator down", "negotiators down"

    def of_pool(self, scene: Scene) -> list[Missing]:
        signs = [*self._missing_now(scene), *(sign for host in scene.watched() for sign in _was_stopped(host, scene))]
        set_the_past_apart(signs)
        return signs

    def _missing_now(self, scene: Scene) -> Iterator[Missing]:
        managers = [host for host in scene.watched() if host.name in scene.collectors or "negotiator" in host.daemons()]
        signs = [sign for host in managers if (sign := _missing(host, scene))]
        lacking = {sign.host for sign in signs}
        one_works = any(_is_at_work(host, scene) for host in managers if host.name not in lacking)
        one_works = one_works or any(_is_heard(name, scene) for name in _unwatched_negotiators(scene))
        for sign in signs:
            if not one_works:
                yield sign
            elif "negotiator" in scene.lives(sign.host or "").should_run:
                sign.severity = Severity.WARNING
                yield sign

    def explains(self, sign: Missing, scene: Scene) -> Iterator[NoMatchmaking]:
        if sign.severity is Severity.ERROR:
            yield NoMatchmaking()

    def asks(self, sign: Missing, scene: Scene) -> Iterator[Misconfigured | DaemonDown | Unreachable]:
        yield Misconfigured(sign.host)
        yield DaemonDown(sign.host, "negotiator")
        if sign.key is Lack.NO_CYCLES or scene.pool.hosts[sign.host or ""].is_down("collector"):
            yield DaemonDown(sign.host, "collector")
            yield Unreachable(sign.host)

    def is_unexplained(self, signs: list[Missing]) -> bool:
        return signs[0].key in (Lack.GONE, Lack.NO_CYCLES)

    def story(self, signs: list[Missing], scene: Scene) -> Story:
        who, latest = Who(signs, scene), signs[-1]
        host = who.hosts(CENTRAL_MANAGER)
        if are_past(signs):
            return past_story(f"The negotiator on {host} was stopped", signs, scene, "It matched no job in that time.")
        effect = _NOTHING_MATCHES if latest.severity is Severity.ERROR else "Another host's negotiator is at work."
        daemon_list = where_set("DAEMON_LIST", latest.host, scene)
        start, apply = start_command("negotiator", latest.host, scene), apply_daemon_list(latest.host, scene)
        match latest.key:
            case Lack.NOT_IN_DAEMON_LIST:
                return Story(
                    f"The pool has no negotiator: DAEMON_LIST on {host} lacks NEGOTIATOR",
                    f"The collector hears from no other negotiator. {effect}",
                    Advice(f"Add NEGOTIATOR to DAEMON_LIST on {host}, then run ", apply, " there. ", daemon_list),
                )
            case Lack.NOT_STARTED:
                return Story(
                    f"The master on {host} has not started a negotiator",
                    f"It started at {clock_time(latest.since)}, and no negotiator has run there since. {effect}",
                    Advice(
                        f"Check that DAEMON_LIST on {host} has NEGOTIATOR, then run ", apply, " there. ", daemon_list
                    ),
                )
            case Lack.STOPPED:
                return Story(
                    f"The negotiator on {host} was stopped",
                    f"It was shut down in an orderly way at {clock_time(latest.since)}. {effect}",
                    Advice(f"On {host}, run ", start, "."),
                )
            case Lack.GONE:
                return Story(
                    f"The negotiator on {host} is not running",
                    effect,
                    Advice(f"Read the end of {who.log('negotiator')}. Then run ", start, " there."),
                )
            case Lack.FROZEN:
                return Story(
                    f"The negotiator on {host} is suspended",
                    f"Its process is there but does no work: it got SIGSTOP, or a debugger holds it. {effect}",
                    thaw("negotiator", [sign.host for sign in signs], scene),
                )
            case Lack.NO_CYCLES:
                return Story(
                    f"The negotiator on {host} has finished no cycle for {length_of_time(latest.last - latest.since)}",
                    f"It runs, but matches no jobs. The last cycle that it finished was at {clock_time(latest.since)}.",
                    Advice(
                        f"Read the end of {who.log('negotiator')}. If it is stuck, run ",
                        _STOP_BY_ITS_MASTER,
                        " there, and then ",
                        turn_on("negotiator"),
                        ". Running jobs go on.",
                    ),
                )

    def mended(self, sign: Missing, scene: Scene) -> bool:
        return sign.downtime is not None  # Once a negotiator is at work, there is no other sign.


def _missing(host: Host, scene: Scene) -> Missing | None:
    lives, config = scene.lives(host.name), host.answers.config
    outage = lives.outage("negotiator")
    if outage is None:
        return _stalled(host, scene)
    lines, answers, since = outage.lines, outage.answers, outage.since
    if config and not config.unreadable and "negotiator" not in host.expected_daemons():
        if not scene.roster.answers or lives.uptime("collector") < _TIME_TO_START:
            return None  # Only the collector can say whether the negotiator is on another host.
        lack = Lack.NOT_IN_DAEMON_LIST
    elif config and "negotiator" not in lives.should_run:
        return None  # It is a standby.
    elif outage.how is How.NEVER_STARTED:
        lack, lines = Lack.NOT_STARTED, host.life("negotiator")[-1:] + host.life("master")[-1:]
    elif outage.how is How.STOPPED and scene.now - since < GRACE:
        return None
    else:
        lack = {How.STOPPED: Lack.STOPPED, How.FROZEN: Lack.FROZEN}.get(outage.how, Lack.GONE)
    if not lines and not answers:
        return None
    return Missing(
        key=lack,
        evidence=lines,
        answers=answers,
        host=host.name,
        inferred=lack is Lack.NOT_STARTED and not answers,
        first=since,
        last=scene.now,
        after=inf,
        is_current=True,
        since=since,
    )


def _was_stopped(host: Host, scene: Scene) -> Iterator[Missing]:
    for stop, downtime in past_stops(host, "negotiator", scene):
        if not was_down(host, "collector", downtime, scene):  # Or else the collector's stop was the problem.
            yield Missing(key=Lack.STOPPED, evidence=stop.lines, host=host.name, downtime=downtime, since=stop.began)


def _stalled(host: Host, scene: Scene) -> Missing | None:
    """Only a live host can show this. In saved logs, one file may simply have been copied before the others."""
    asked = host.answers.processes
    if not host.cycles or not (asked and asked.value and asked.value.of("negotiator")):
        return None
    finishes = [scene.time(event) for event in host.cycles if event.kind is Kind.CYCLE_FINISHED]
    since = max([*finishes, scene.lives(host.name).started("negotiator") or 0.0])
    config = host.answers.config
    interval = (config.number("NEGOTIATOR_INTERVAL", "negotiator") if config else None) or _DEFAULT_INTERVAL
    # One that is told to rest for longer is not stuck. If jobs wait for it, `job-not-started` names the knob.
    interval = max([interval, *(config.number(knob, "negotiator") or 0 for knob in BETWEEN_CYCLES if config)])
    # A big pool's cycles take minutes, so the wait also grows with the length of the latest ones.
    period = max(interval, finishes[-1] - finishes[0]) if finishes else interval
    # The wait is measured up to this host's own answer, so that no other host's clock or zone can lengthen it.
    if asked.at - since <= _CYCLES_MISSED * period + _SLACK:
        return None
    return Missing(
        key=Lack.NO_CYCLES,
        evidence=[host.cycles[-1]],
        host=host.name,
        last=asked.at,
        after=inf,
        is_current=True,
        since=since,
    )


def _is_at_work(host: Host, scene: Scene) -> bool:
    return "negotiator" in host.daemons() and scene.lives(host.name).outage("negotiator") is None


def _unwatched_negotiators(scene: Scene) -> list[str]:
    watched = {host.name for host in scene.watched() if host.answers.processes}
    return [name for name in scene.roster.hosts_with("negotiator") if name not in watched]


def _is_heard(host: str, scene: Scene) -> bool:
    heard = scene.roster.heard(host, "negotiator")
    return heard is not None and scene.now - heard.at < 2 * _NEGOTIATOR_AD_EVERY + _SLACK
