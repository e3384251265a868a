from collections.abc import Iterator

from condortui.diagnose.detect.expectations.expectation import Breach, Expectation, ExpectationRule, always
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing, Story
from condortui.diagnose.link.topics import HostDown, Misconfigured, TooFewSlots
from condortui.diagnose.tell.phrases import clock_time, opening, sentences
from condortui.diagnose.tell.remedies import RECONFIG, restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.host_config import HostSetting
from condortui.model.words import brief, listed
from condortui.state.config.in_force import Outdated, not_yet_reconfigured, not_yet_restarted

_KNOBS_TOLD = 2
_LONGEST_VALUE = 80


def _needing_a_reconfig(scene: Scene) -> Iterator[Outdated]:
    return (one for host in scene.watched() for one in not_yet_reconfigured(host))


def _needing_a_restart(scene: Scene) -> Iterator[Outdated]:
    for host in scene.watched():
        if host.answers.config:
            yield from not_yet_restarted(host, scene.lives(host.name), scene.census)


def _difference(one: Outdated) -> str:
    running = brief(one.running.shown, _LONGEST_VALUE) if one.running.file else "the default"
    uses = f"the {one.daemons[-1]} runs with {'another value' if one.running.is_withheld else running}"
    if one.on_disk is None:
        return f"No file sets {one.running.knob} any more, and {uses}."
    return f"{one.on_disk.place} sets {one.on_disk.assignment(_LONGEST_VALUE)}, and {uses}."


def _story(found: list[Outdated], who: Who, scene: Scene, needs: str, remedy: Advice) -> Story:
    first_host = [one for one in found if one.host == found[0].host]
    where = f"On {scene.name(found[0].host, 'one host')}:" if len(first_host) < len(found) else ""
    when = f"The change was written at {clock_time(found[0].since)}." if found[0].since else ""
    told = first_host[:_KNOBS_TOLD]
    cites = tuple(HostSetting(one.host or "", one.on_disk) for one in told if one.on_disk)
    return Story(
        f"{opening(who.hosts())} {who.by_hosts('needs', 'need')} a {needs}",
        sentences(where, *map(_difference, told), when),
        Advice(f"If the change is meant, on {who.hosts()}, ", remedy, ".", cites=cites),
        why=f"a change to {listed(one.running.knob for one in found)} is not in force",
    )


def _reconfig_story(found: list[Outdated], who: Who, scene: Scene) -> Story:
    return _story(found, who, scene, "reconfig", Advice("run ", RECONFIG))


def _restart_story(found: list[Outdated], who: Who, scene: Scene) -> Story:
    daemon = "startd" if all("startd" in one.daemons for one in found) else "master"
    story = _story(found, who, scene, "restart", restart(daemon))
    return story._replace(cause=sentences(story.cause, "A reconfig cannot change that."))


class ConfigNotApplied(ExpectationRule):
    """For 6 cycles, a daemon has run with other config than is on disk: it needs a reconfig, or a restart."""

    kind = "config-not-applied"
    symptom = "change not in force", "changes not in force"
    standing = Standing.ONLY_AS_ROOT
    expectations = (
        Expectation("needs-reconfig", _needing_a_reconfig, always, _reconfig_story, patience=6),
        Expectation("needs-restart", _needing_a_restart, always, _restart_story, patience=6),
    )

    def asks(self, sign: Breach, scene: Scene) -> Iterator[Misconfigured | TooFewSlots | HostDown]:
        yield from (Misconfigured(sign.host), TooFewSlots(sign.host), HostDown(sign.host))
