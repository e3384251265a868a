from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from condortui.model.words import listed


class MatchTimeout(Rule):
    """A static slot left Matched without being claimed. A partitionable slot does that on a healthy pool."""

    kind = "match-timeout"
    symptom = "match timed out", "matches timed out"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.MATCH_TIMEOUT):
            host = scene.pool.hosts[burst.last.log.host]
            slot = host.slots.get(burst.last.slot or "slot1")
            if slot and host.is_partitionable(slot):
                continue
            first = scene.time(burst.first)
            yield Sign(
                host.name,
                burst.evidence,
                Severity.WARNING,
                host.name,
                count=burst.count,
                detail=burst.last.slot or "its slot",
                asks=[("claim", host.name), ("refuses", host.name, "startd"), ("no route", host.name)],
                first=first,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host = hosts_of(signs)
        return Story(
            f"Slots on {host} were matched but never claimed",
            f"{listed(sorted({sign.detail for sign in signs}))} waited MATCH_TIMEOUT for a schedd that did not "
            f"come{times(signs)}.",
            "NegotiatorLog names the schedd that got each match, and its SchedLog says why it did not "
            "claim. Look also "
            f"for PERMISSION DENIED in {scene.look_in(signs[-1].host, 'startd')}, and check that the schedd "
            f"can reach {host}.",
        )
