from condortui.diagnose.detect.expectations.expectation import Expectation, ExpectationRule, always, information
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.tell.knobs import set_in
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.host_config import HostSetting
from condortui.state.config.audit import Doubtful, audit_of


def _then(change: str, one: Doubtful, scene: Scene) -> Advice:
    return Advice(f"{change}, then run ", RECONFIG, " there. ", set_in(HostSetting(one.host or "", one.setting), scene))


def _claim_story(found: list[Doubtful], who: Who, scene: Scene) -> Story:
    one = found[0]
    return Story(
        f"Anyone can pass for any user on {who.hosts()}",
        f"With CLAIMTOBE, the {one.daemon} believes whoever a client says it is, at the level {one.level}.",
        _then(f"See that each user and daemon has another method. Take CLAIMTOBE out on {who.hosts()}", one, scene),
        why="CLAIMTOBE is allowed",
    )


def _open_story(found: list[Doubtful], who: Who, scene: Scene) -> Story:
    one = found[0]
    change = f"See that each user and daemon has a credential. Make {one.setting.knob} REQUIRED on {who.hosts()}"
    return Story(
        f"Anyone has {one.level} access on {who.hosts()}, without authentication",
        f"ALLOW_{one.level} admits everyone, and the {one.daemon} does not make a client prove who it is.",
        _then(change, one, scene),
        knobs=(f"ALLOW_{one.level}",),
    )


def _misspelt_story(found: list[Doubtful], who: Who, scene: Scene) -> Story:
    one = found[0]
    return Story(
        f"{one.setting.knob} on {who.hosts()} may be a misspelling of {one.meant}",
        "HTCondor has no knob of that name and no other knob refers to it, so it has no effect.",
        _then(f"If {one.meant} was meant, correct the name on {who.hosts()}", one, scene),
    )


class ConfigDoubtful(ExpectationRule):
    """The config lets anyone in, by CLAIMTOBE or without authentication. Or, as information, a knob looks misspelt."""

    kind = "config-doubtful"
    symptom = "doubtful setting", "doubtful settings"
    expectations = (
        Expectation(
            "claimtobe",
            lambda scene: (one for host in scene.watched() for one in audit_of(host).believes_anyone),
            always,
            _claim_story,
        ),
        Expectation(
            "no-authentication",
            lambda scene: (one for host in scene.watched() for one in audit_of(host).asks_no_one),
            always,
            _open_story,
        ),
        Expectation(
            "misspelt",
            lambda scene: (one for host in scene.watched() for one in audit_of(host).misspelt),
            always,
            _misspelt_story,
            severity=information,
        ),
    )
