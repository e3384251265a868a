from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import Misconfigured
from condortui.diagnose.tell.phrases import quoted, sentence, sentences
from condortui.diagnose.tell.remedies import START_HTCONDOR, WAIT_FOR_ORPHANS
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.answer import Question
from condortui.model.condor.host_config import ConfigFault
from condortui.model.logs.kinds import Severity


@dataclass(frozen=True, slots=True)
class Broken:
    fault: ConfigFault | None
    master_is_down: bool
    complaint: str = ""  # If it parses.


BrokenConfig = Sign[Broken]


class ConfigError(Rule[BrokenConfig]):
    """A host's config does not parse, or asks for a network that the host lacks.

    A warning while its daemons still run on the config that they read earlier.
    """

    kind = "config-error"
    symptom = "config error", "config errors"

    def of_pool(self, scene: Scene) -> Iterator[BrokenConfig]:
        for host in scene.watched():
            answer = host.answers.to(Question.CONFIG)
            config = answer.value if answer else None
            if answer and config and (config.fault or config.stops_daemons):
                yield Sign(
                    key=Broken(config.fault, host.is_down("master"), config.complaint),
                    evidence=(),
                    answers=[answer.excerpt(answer.reply.error)],
                    severity=Severity.ERROR if host.is_down("master") else Severity.WARNING,
                    host=host.name,
                    first=host.answers.configs[-1].at,
                    before=inf,
                    after=inf,
                    is_current=True,
                )

    def explains(self, sign: BrokenConfig, scene: Scene) -> Iterator[Misconfigured]:
        yield Misconfigured(sign.host)

    def story(self, signs: list[BrokenConfig], scene: Scene) -> Story:
        who, broken = Who(signs, scene), signs[0].key
        if fault := broken.fault:
            summary, what = f"The config on {who.hosts()} does not parse: {fault.place}", fault.place
            error = f"HTCondor says: {fault.message}." if fault.message else "That line is not valid syntax."
            if not fault.line:
                error, what = f"{sentence(fault.message)}.", "that"
        else:
            summary, what = f"The config on {who.hosts()} does not fit its network", "what that names"
            error = f"HTCondor says: {quoted(broken.complaint)}"
        advice = Advice(
            f"On {who.hosts()}, correct {what}, until ", Command("condor_config_val", "LOG"), " gives no error."
        )
        if broken.master_is_down:
            effect = "The master is not running, and cannot start with this config."
            hosts = [scene.pool.hosts[sign.host] for sign in signs if sign.host]
            has_orphans = any(host.processes_of(daemon) for host in hosts for daemon in host.daemons())
            advice = Advice(advice, WAIT_FOR_ORPHANS if has_orphans else "", " Then run ", START_HTCONDOR, ".")
        else:
            effect = "The daemons still run on the old config, and will exit at the next reconfig or restart."
        return Story(summary, sentences(error, effect), advice)

    def mended(self, sign: BrokenConfig, scene: Scene) -> bool:
        return False  # Once the config parses, there is no sign.
