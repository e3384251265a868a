from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import ClaimsFail, NoRoute, Refuses
from condortui.diagnose.tell.who import Who
from condortui.model.condor.slot_name import ONLY_SLOT
from condortui.model.logs.kinds import Kind, Severity

Timeout = Sign[None]


class MatchTimeout(Rule[Timeout]):
    """A static slot left Matched without being claimed. A partitionable slot does that on a healthy pool."""

    kind = "match-timeout"
    symptom = "match timed out", "matches timed out"

    def of_pool(self, scene: Scene) -> Iterator[Timeout]:
        for burst in scene.faults.of(Kind.MATCH_TIMEOUT):
            host = scene.pool.hosts[burst.last.log.host]
            slot = host.slots.get(burst.last.slot or ONLY_SLOT)
            if not (slot and host.is_partitionable(slot)):
                yield Sign(
                    key=None,
                    incident=host.name,
                    evidence=burst.evidence,
                    severity=Severity.WARNING,
                    host=host.name,
                    count=burst.count,
                )

    def asks(self, sign: Timeout, scene: Scene) -> Iterator[ClaimsFail | Refuses | NoRoute]:
        yield ClaimsFail(sign.host)
        yield Refuses(sign.host, "startd")
        yield NoRoute(sign.host)

    def is_unexplained(self, signs: list[Timeout]) -> bool:
        return True

    def can_be_a_race(self, sign: Timeout) -> bool:
        return True

    def story(self, signs: list[Timeout], scene: Scene) -> Story:
        who = Who(signs, scene)
        return Story(
            f"Slots on {who.hosts()} were matched but never claimed",
            f"A slot waited for a schedd that did not come{who.times}.",
            "NegotiatorLog names the schedd that got each match, and its SchedLog says why it made no claim. Check "
            f"that it can reach {who.hosts()}.",
        )
