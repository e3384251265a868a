from collections import defaultdict
from collections.abc import Iterator
from math import inf

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import LacksResource, TooFewSlots
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.remedies import restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.identity import Identity
from condortui.model.lengths import DAY
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.state.idle.misfits import TooBig
from condortui.state.idle.reasons import FitsNoSlot

Loss = Sign[str]
"""The key is the resource. The evidence is the count as it was, and as it is."""


class ResourcesLost(Rule[Loss]):
    """A startd found fewer GPUs, or devices of another sort, than at an earlier start.

    The devices may have been taken out on purpose, so it ends after a day, unless jobs wait for them.
    """

    kind = "resources-lost"
    symptom = "device is lost", "devices are lost"

    def of_pool(self, scene: Scene) -> Iterator[Loss]:
        for host in scene.watched():
            for startd in host.startds.values():
                by_resource: defaultdict[str, list[Event]] = defaultdict(list)
                for line in startd.resource_counts:
                    by_resource[line.fields["resource"]].append(line)
                for resource, lines in by_resource.items():
                    yield from _loss(resource, lines, scene)

    def identity(self, key: str) -> Identity:
        return Identity(self.kind, subject=(key.lower(),))

    def explains(self, sign: Loss, scene: Scene) -> Iterator[LacksResource | TooFewSlots]:
        yield LacksResource(sign.key.lower())
        yield TooFewSlots(sign.host)

    def is_unexplained(self, signs: list[Loss]) -> bool:
        return True

    def story(self, signs: list[Loss], scene: Scene) -> Story:
        who, resource = Who(signs, scene), signs[-1].key
        had, has = map(_count, signs[-1].evidence)
        usual = "Check their driver, which a kernel update often leaves out" if resource == "GPUs" else "Check them"
        return Story(
            f"{opening(who.hosts())} {who.by_hosts('has', 'have')} lost {resource}",
            f"The startd on {scene.name(signs[-1].host, 'that host')} had {had}, and at its last start detected {has}.",
            Advice(
                f"{usual}, and the program in MACHINE_RESOURCE_INVENTORY_{resource}, on {who.hosts()}. Then ",
                restart("startd"),
                ".",
            ),
        )

    def mended(self, sign: Loss, scene: Scene) -> bool:
        return not sign.is_current


def _loss(resource: str, lines: list[Event], scene: Scene) -> Iterator[Loss]:
    has = _count(lines[-1])
    had = next((line for line in reversed(lines) if _count(line) != has), None)
    if had and _count(had) > has:
        lost = lines[lines.index(had) + 1]
        yield Sign(
            key=resource,
            evidence=[had, lost],
            severity=Severity.WARNING,
            host=lost.log.host,
            count=_count(had) - has,
            first=scene.time(lost),
            after=inf,
            is_current=scene.now - scene.time(lost) < DAY or _jobs_wait_for(resource, scene),
        )


def _jobs_wait_for(resource: str, scene: Scene) -> bool:
    misfits = (wait.why.misfit for wait in scene.waits if isinstance(wait.why, FitsNoSlot))
    return any(isinstance(one, TooBig) and one.resource == resource.lower() for one in misfits)


def _count(line: Event) -> int:
    return int(line.fields["count"])
