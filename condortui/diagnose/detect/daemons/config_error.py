from collections.abc import Iterator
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
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Severity
from condortui.model.logs.templates import template_of
from condortui.model.words import listed

_NETWORK_KNOBS = ("NETWORK_INTERFACE", "ENABLE_IPV4", "ENABLE_IPV6")

BrokenConfig = Sign[ConfigFault | str]
"""The key is where the config does not parse, or else HTCondor's complaint about the network."""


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
                    key=config.fault or config.complaint,
                    evidence=(),
                    answers=[answer.excerpt(answer.reply.error)],
                    severity=Severity.ERROR if host.is_down("master") else Severity.WARNING,
                    host=host.name,
                    first=host.answers.configs[-1].at,
                    before=inf,
                    after=inf,
                    is_current=True,
                )

    def identity(self, key: ConfigFault | str) -> Identity:
        """An edit further up moves the bad line, so its number is left out."""
        if isinstance(key, str):
            return Identity(self.kind, "network", (template_of(key),))
        return Identity(self.kind, "syntax", (key.file, template_of(key.message)))

    def explains(self, sign: BrokenConfig, scene: Scene) -> Iterator[Misconfigured]:
        yield Misconfigured(sign.host)

    def story(self, signs: list[BrokenConfig], scene: Scene) -> Story:
        who, fault = Who(signs, scene), signs[-1].key
        if isinstance(fault, str):
            what, why, place = "does not fit its network", None, "what that names"
            error = f"HTCondor says: {quoted(fault)}"
        else:
            place = listed(dict.fromkeys(sign.key.place for sign in signs if not isinstance(sign.key, str)))
            what, why = "does not parse", place
            error = f"HTCondor says: {fault.message}." if fault.message else "That line is not valid syntax."
            if not fault.line:
                error, place = f"{sentence(fault.message)}.", "that"
        advice = Advice(
            f"On {who.hosts()}, correct {place}, until ", Command("condor_config_val", "LOG"), " gives no error."
        )
        if down := [sign.host for sign in signs if sign.severity is Severity.ERROR]:
            where = f" on {scene.names(down, 'one host')}" if len(down) < len(signs) else ""
            effect = f"The master{where} is not running, and cannot start with this config."
            has_orphans = any(scene.lives(host).has_orphans for host in down if host)
            advice = Advice(advice, WAIT_FOR_ORPHANS if has_orphans else "", " Then run ", START_HTCONDOR, ".")
        else:
            effect = "The daemons still run on the old config, and will exit at the next reconfig or restart."
        knobs = _NETWORK_KNOBS if isinstance(fault, str) else ()
        return Story(f"The config on {who.hosts()} {what}", sentences(error, effect), advice, why, knobs=knobs)

    def mended(self, sign: BrokenConfig, scene: Scene) -> bool:
        return False  # Once the config parses, there is no sign.
