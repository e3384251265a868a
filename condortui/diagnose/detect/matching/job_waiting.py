from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.waiting import WaitTopic, what_it_waits_for
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.who import Who
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Severity
from condortui.state.idle.reasons import FitsNoSlot

Waiting = Sign[None]


class JobWaiting(Rule[Waiting]):
    """Idle jobs wait for a host that is down, or for a pool that cannot match. Only ever a symptom."""

    kind = "job-waiting"
    symptom = "job waits", "jobs wait"

    def of_pool(self, scene: Scene) -> Iterator[Waiting]:
        for group, why, _ in scene.waits:
            first, *others = group.jobs
            if not isinstance(why, FitsNoSlot):  # That is a `no-match`.
                yield Sign(
                    key=None,
                    evidence=(),
                    answers=[group.listing.excerpt],
                    severity=Severity.WARNING,
                    peers=[first.schedd] if first.schedd else [],
                    job=first,
                    like_jobs=others,
                    count=1 + len(others),
                    inferred=True,
                    first=scene.now,
                    last=scene.now,
                    is_current=True,
                    standing=Standing.ONLY_AS_SYMPTOM,
                )

    def asks(self, sign: Waiting, scene: Scene) -> Iterator[WaitTopic]:
        if sign.job:
            yield from what_it_waits_for(sign.job, scene)

    def scope(self, signs: list[Waiting]) -> Scope:
        return Scope.JOB

    def story(self, signs: list[Waiting], scene: Scene) -> Story:
        who = Who(signs, scene)
        return Story(
            f"{sentence(who.jobs)} {who.by_jobs('is', 'are')} idle",
            "Nothing can start them while the problem above lasts.",
            "Fix that problem. The jobs then start by themselves.",
        )

    def mended(self, sign: Waiting, scene: Scene) -> bool:
        return False  # A job that no longer waits is no sign.
