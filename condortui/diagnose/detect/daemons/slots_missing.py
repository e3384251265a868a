import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import Starved, TooFewSlots
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import restart, start_or_restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.answer import Question
from condortui.model.condor.host_config import HostConfig
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.templates import template_of
from condortui.model.words import counted, listed
from condortui.pool.faults import Burst
from condortui.pool.hosts.host import Host

_COUNT_KNOB = re.compile(r"NUM_SLOTS_TYPE_\d+")
_AMOUNT = re.compile(r"(?P<resource>\w+): (?P<amount>\d+(?:\.\d+)?)")
_TIME_TO_MAKE_SLOTS = 30
_TO_GET_MORE = {
    "disk": ("RESERVED_DISK", "lower RESERVED_DISK, or free space on the file system of its execute folder"),
    "memory": ("RESERVED_MEMORY", "lower RESERVED_MEMORY, or the memory that its other slot types take"),
    "CPU": ("NUM_CPUS", "raise NUM_CPUS, or lower the cores that its other slot types take"),
}


@dataclass(frozen=True, slots=True)
class Shortfall:
    slot_type: str = ""  # Set if the startd said that it could not make slots of this type.
    lacking: tuple[str, ...] = ()  # The resources that it did not have enough of.
    broken_reason: str = ""
    needs_restart: bool = False
    is_auto: bool = False  # The slot asks only for a share of what is left, and nothing is.


MissingSlots = Sign[Shortfall]


class SlotsMissing(Rule[MissingSlots]):
    """A startd has fewer usable slots than its config asks for. A warning if the config is newer than the startd."""

    kind = "slots-missing"
    symptom = "slot missing", "slots missing"

    def of_pool(self, scene: Scene) -> Iterator[MissingSlots]:
        logged = [_not_made(burst, scene) for burst in scene.faults.of(Kind.SLOT_NOT_MADE)]
        yield from logged
        told = {sign.host for sign in logged if sign.is_current}
        for host in scene.watched():
            if host.name not in told and host.sighted_by and not host.is_down("startd"):
                yield from _broken(host, scene) or _too_few(host, scene)

    def identity(self, key: Shortfall) -> Identity:
        if key.slot_type:
            return Identity(self.kind, "nothing-left" if key.is_auto else "too-big", (key.slot_type, *key.lacking))
        if key.broken_reason:
            return Identity(self.kind, "broken", (template_of(key.broken_reason),))
        return Identity(self.kind, "needs-restart" if key.needs_restart else "too-few")

    def explains(self, sign: MissingSlots, scene: Scene) -> Iterator[TooFewSlots | Starved]:
        yield TooFewSlots(sign.host)
        if sign.host and sign.key.slot_type:
            yield Starved(sign.host, "startd")

    def is_unexplained(self, signs: list[MissingSlots]) -> bool:
        return signs[0].key == Shortfall()

    def story(self, signs: list[MissingSlots], scene: Scene) -> Story:
        who, shortfall = Who(signs, scene), signs[0].key
        host = who.hosts()
        then_restart = Advice(" Then ", start_or_restart("startd", signs[-1].host, scene), ".")
        if shortfall.is_auto and shortfall.lacking:
            knob, remedy = _TO_GET_MORE[shortfall.lacking[0]]
            return Story(
                f"{opening(host)} has no {listed(shortfall.lacking)} left for its slots",
                who.quote("The startd says"),
                Advice(f"On {host}, {remedy}.", then_restart),
                knobs=(knob,),
            )
        if shortfall.slot_type:
            knob = f"SLOT_TYPE_{shortfall.slot_type}"
            lacking = listed(shortfall.lacking) or "resources"
            return Story(
                f"{opening(host)} cannot make all its slots",
                who.quote(f"Too little {lacking} was left for a slot of type {shortfall.slot_type}. The startd says"),
                Advice(
                    f"On {host}, lower {knob} or NUM_SLOTS_TYPE_{shortfall.slot_type} until all slots fit the machine.",
                    then_restart,
                    " ",
                    where_set(knob, signs[-1].host, scene, "startd"),
                ),
                why=f"{knob} asks for too much {lacking}",
                knobs=(knob, f"NUM_SLOTS_TYPE_{shortfall.slot_type}"),
            )
        count = counted(sum(sign.count for sign in signs), "slot")
        if shortfall.broken_reason:
            return Story(
                f"{opening(host)} {who.by_hosts('has', 'have')} {count} marked as broken",
                who.quote("The startd takes no jobs there, and says"),
                Advice(f"Fix what that names; {who.log('startd')} has more.", then_restart),
            )
        summary = f"{opening(host)} {who.by_hosts('lacks', 'lack')} {count} that the config asks for"
        config, counts = scene.config(signs[-1].host), who.quote("The counts")
        knobs = tuple(_slot_counts(config)) if config else ()
        if shortfall.needs_restart:
            cause = "The config was changed after the startd started, and a reconfig does not change slots."
            return Story(summary, sentences(counts, cause), Advice(f"On {host}, ", restart("startd"), "."), knobs=knobs)
        advice = f"Read {who.log('startd')} from the startd's last start."
        return Story(summary, counts, advice, is_a_mystery=True, knobs=knobs)

    def mended(self, sign: MissingSlots, scene: Scene) -> bool:
        return not sign.is_current


def _not_made(burst: Burst, scene: Scene) -> MissingSlots:
    event, host = burst.last, burst.last.log.host
    wanted, left = (_amounts(event.fields.get(name, "")) for name in ("wanted", "left"))
    lacking = tuple(resource for resource, amount in wanted.items() if amount > left.get(resource, inf))
    if is_auto := "auto" in event.fields:
        # Fixed amounts have already been taken from what is left, and only those that are still `auto` can lack.
        lacking = tuple(resource for resource in _TO_GET_MORE if resource not in wanted and left.get(resource) == 0)
    back = scene.next_start(host, "startd", scene.time(event) + 1)
    return Sign(
        key=Shortfall(event.fields["type"], lacking, is_auto=is_auto),
        evidence=burst.evidence,
        host=host,
        count=burst.count,
        detail=" ".join([event.body, *event.text.split("\n")[1:]]),
        after=back - scene.time(event),
        is_current=back == inf,
    )


def _amounts(text: str) -> dict[str, float]:
    names = {"Cpus": "CPU", "GPUs": "GPU"}
    return {names.get(m["resource"], m["resource"].lower()): float(m["amount"]) for m in _AMOUNT.finditer(text)}


def _broken(host: Host, scene: Scene) -> list[MissingSlots]:
    ads = [slot.sighting.ad for slot in host.slots.values() if slot.sighting]
    return [
        _from_ads(host, Shortfall(broken_reason=ad.broken_reason), 1, f"{ad.name}: {ad.broken_reason}", scene)
        for ad in ads
        if ad.broken_reason
    ]


def _too_few(host: Host, scene: Scene) -> list[MissingSlots]:
    config, lives = host.answers.config, scene.lives(host.name)
    if config is None or lives.uptime("startd") < _TIME_TO_MAKE_SLOTS:
        return []
    counts = _slot_counts(config)
    made = sum(1 for slot, _ in host.board() if slot.parent == slot.name and not slot.startd)
    if not made or made >= sum(counts.values()):
        return []
    started = (lives.started("startd") or inf) + host.clock.skew
    settings = [setting for knob in counts if (setting := config.get(knob, "startd"))]
    needs_restart = any(config.changed.get(setting.file or "", 0) > started for setting in settings)
    detail = f"{listed(counts)} asks for {sum(counts.values())}, and there are {made}"
    said = counted(made, "slot")
    sign = _from_ads(host, Shortfall(needs_restart=needs_restart), sum(counts.values()) - made, said, scene)
    sign.detail = detail
    sign.severity = Severity.WARNING if needs_restart else Severity.ERROR
    return [sign]


def _slot_counts(config: HostConfig) -> dict[str, int]:
    """A count that is an expression cannot be checked, and is left out."""
    knobs = [knob for knob in config.settings if _COUNT_KNOB.fullmatch(knob)] or ["NUM_SLOTS"]
    return {knob: count for knob in knobs if (count := config.number(knob, "startd"))}


def _from_ads(host: Host, shortfall: Shortfall, count: int, detail: str, scene: Scene) -> MissingSlots:
    answers = scene.pool.hosts[host.sighted_by or ""].answers
    answer = answers.collector or answers.to(Question.STARTD)
    return Sign(
        key=shortfall,
        evidence=(),
        answers=[answer.excerpt(f"{host.name}: {detail}")] if answer else [],
        host=host.name,
        count=count,
        detail=detail,
        before=inf,
        after=inf,
        is_current=True,
    )
