from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.phrases import quoted, sentences
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.who import ACCESS_POINT
from condortui.model.ads import FactoryAd
from condortui.model.advice import Advice, Command
from condortui.model.answer import Excerpt
from condortui.model.finding import Scope
from condortui.model.kinds import Severity

# Values of JobMaterializePaused. The others mean that it is running, has made every job, or was removed.
_INVALID = -1
_HELD = 1


@dataclass(kw_only=True, slots=True, eq=False)
class Pause(Sign[int]):
    """The key is the cluster."""

    factory: FactoryAd


class FactoryStopped(Rule[Pause]):
    """A job factory (`max_materialize`, `max_idle`) has stopped making jobs. Information if a person held it."""

    kind = "factory-stopped"
    symptom = "job factory stopped", "job factories stopped"

    def of_pool(self, scene: Scene) -> Iterator[Pause]:
        for host in scene.pool.hosts.values():
            if (answer := host.answers.factories) is None:
                continue
            for factory in answer.value or ():
                if factory.pause_code not in (_INVALID, _HELD):
                    continue
                words = f"{factory.cluster} {factory.owner or ''} paused: {factory.pause_reason or 'no reason given'}"
                yield Pause(
                    key=factory.cluster,
                    incident=host.name,
                    evidence=[],
                    answers=[Excerpt(answer.host, answer.reply.command, answer.at, words)],
                    severity=Severity.INFO if _was_asked_for(factory) else Severity.WARNING,
                    host=host.name,
                    is_current=True,
                    factory=factory,
                )

    def scope(self, signs: list[Pause]) -> Scope:
        return Scope.JOB

    def story(self, signs: list[Pause], scene: Scene) -> Story:
        factory, host = signs[-1].factory, scene.name(signs[-1].host, ACCESS_POINT)
        cluster = str(factory.cluster)
        owner = f" of {factory.owner}" if factory.owner else ""
        progress = ""
        if factory.made is not None and factory.total:
            progress = f" after {factory.made:,} of {factory.total:,} jobs"
        if _was_asked_for(factory):
            advice = Advice(
                "When its owner wants it to go on, run ", Command("condor_release", cluster), f" on {host}."
            )
        else:
            advice = Advice(
                "Fix what the reason names, and submit the remaining jobs again. When the jobs that it made have "
                "finished, run ",
                Command("condor_rm", cluster),
                f" on {host}; sooner, that would remove them too.",
            )
        return Story(
            f"The job factory of cluster {cluster}{owner} on {host} stopped{progress}",
            sentences(
                f"The schedd says: {quoted(factory.pause_reason)}" if factory.pause_reason else "",
                "It makes no more jobs.",
            ),
            advice,
        )

    def mended(self, sign: Pause, scene: Scene) -> bool:
        return False  # The sign is gone as soon as the schedd no longer lists the factory as paused.


def _was_asked_for(factory: FactoryAd) -> bool:
    """The schedd also holds a factory itself, when it cannot make a job. Its reason then names no user."""
    reason = factory.pause_reason or ""
    return factory.pause_code == _HELD and (not reason or reason.startswith("via condor_") or "(by user " in reason)
