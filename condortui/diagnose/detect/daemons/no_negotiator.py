from collections.abc import Iterator
from math import inf

from condortui.diagnose.detect.daemons.absence import Absence, AbsenceRule, set_the_past_apart
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.link.topics import DaemonDown, Misconfigured, NoMatchmaking, Unreachable
from condortui.diagnose.tell.outage_words import are_past, outage_story
from condortui.model.logs.kinds import Severity
from condortui.pool.hosts.host import Host
from condortui.state.daemons.outages import TIME_TO_START, How, outage_of, why_it_stopped

_HEARD_WITHIN = 660  # A negotiator sends its ad every 300 seconds, and one may be lost.


class NoNegotiator(AbsenceRule[Absence]):
    """No negotiator runs, or none is finishing its cycles. A warning if another host's negotiator is at work."""

    kind = "no-negotiator"
    symptom = "negotiator down", "negotiators down"

    def of_pool(self, scene: Scene) -> list[Absence]:
        signs = [*self._missing_now(scene), *(sign for host in scene.watched() for sign in _was_stopped(host, scene))]
        set_the_past_apart(signs)
        return signs

    def _missing_now(self, scene: Scene) -> Iterator[Absence]:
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

    def explains(self, sign: Absence, scene: Scene) -> Iterator[NoMatchmaking]:
        if sign.severity is Severity.ERROR:
            yield NoMatchmaking()

    def asks(self, sign: Absence, scene: Scene) -> Iterator[Misconfigured | DaemonDown | Unreachable]:
        yield Misconfigured(sign.host)
        yield DaemonDown(sign.host, "negotiator")
        if sign.key.how is How.NO_CYCLES or scene.pool.hosts[sign.host or ""].is_down("collector"):
            yield DaemonDown(sign.host, "collector")
            yield Unreachable(sign.host)

    def story(self, signs: list[Absence], scene: Scene) -> Story:
        latest = signs[-1]
        if are_past(signs):
            effect = "It matched no job in that time."
        elif latest.severity is not Severity.ERROR:
            effect = "Another host's negotiator is at work."
        elif latest.key.how is How.NOT_LISTED:
            effect = "The collector hears from no other negotiator. No job in the pool is matched until there is one."
        else:
            effect = "No job in the pool is matched until it works again."
        return outage_story(latest.key, signs, latest.since, scene, effect)

    def mended(self, sign: Absence, scene: Scene) -> bool:
        return sign.downtime is not None  # Once a negotiator is at work, there is no other sign.


def _missing(host: Host, scene: Scene) -> Absence | None:
    lives, asked = scene.lives(host.name), host.answers.processes
    outage = outage_of(lives, "negotiator")
    if outage is None or outage.how is How.RESTARTED:
        return None
    if outage.how is How.NOT_LISTED:
        if not scene.roster.answers or lives.uptime("collector") < TIME_TO_START:
            return None  # Only the collector can say whether the negotiator is on another host.
    elif host.answers.config and host.is_down("negotiator") and "negotiator" not in lives.should_run:
        return None  # It is a standby.
    is_not_started = outage.how is How.NOT_STARTED
    lines = host.life("negotiator")[-1:] + host.life("master")[-1:] if is_not_started else outage.lines
    if not lines and not outage.answers:
        return None
    return Absence(
        key=outage.why,
        evidence=lines,
        answers=outage.answers,
        host=host.name,
        inferred=is_not_started and not outage.answers,
        first=outage.since,
        last=asked.at if asked and outage.how is How.NO_CYCLES else scene.now,
        after=inf,
        is_current=True,
        since=outage.since,
    )


def _was_stopped(host: Host, scene: Scene) -> Iterator[Absence]:
    lives = scene.lives(host.name)
    for stop, downtime in lives.past_stops("negotiator"):
        if not lives.was_down("collector", downtime):  # Or else the collector's stop was the problem.
            yield Absence(key=why_it_stopped(stop), evidence=stop.lines, host=host.name, downtime=downtime)


def _is_at_work(host: Host, scene: Scene) -> bool:
    return "negotiator" in host.daemons() and outage_of(scene.lives(host.name), "negotiator") is None


def _unwatched_negotiators(scene: Scene) -> list[str]:
    watched = {host.name for host in scene.watched() if host.answers.processes}
    return [name for name in scene.roster.hosts_with("negotiator") if name not in watched]


def _is_heard(host: str, scene: Scene) -> bool:
    heard = scene.roster.heard(host, "negotiator")
    return heard is not None and scene.now - heard.at < _HEARD_WITHIN
