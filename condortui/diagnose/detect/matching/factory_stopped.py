from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.phrases import quoted, sentences
from condortui.diagnose.tell.remedies import LEAVE_IT_HELD
from condortui.diagnose.tell.who import ACCESS_POINT
from condortui.model.answer import Excerpt, Question
from condortui.model.condor.ads import FactoryAd
from condortui.model.condor.local_daemons import schedd_id
from condortui.model.finding import Scope
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import counted

# Values of JobMaterializePaused. The others mean that it is running, has made every job, or was removed.
_INVALID = -1
_HELD = 1


@dataclass(kw_only=True, slots=True, eq=False)
class Pause(Sign[str]):
    """The key is the cluster."""

    factory: FactoryAd


class FactoryStopped(Rule[Pause]):
    """A job factory (`max_materialize`, `max_idle`) has stopped making jobs. Information if a person held it.

    A stopped factory leaves the queue with its last job. Its line in a log then keeps the warning for an hour.
    """

    kind = "factory-stopped"
    symptom = "job factory stopped", "job factories stopped"

    def of_pool(self, scene: Scene) -> Iterator[Pause]:
        for burst in scene.faults.of(Kind.FACTORY_FAILED):
            yield _logged(burst.last, scene)
        for answer in (one for host in scene.pool.visited.values() for one in host.answers.each_to(Question.FACTORIES)):
            for factory in answer.value or ():
                if factory.pause_code not in (_INVALID, _HELD):
                    continue
                words = f"{factory.cluster} {factory.owner or ''} paused: {factory.pause_reason or 'no reason given'}"
                yield Pause(
                    key=str(factory.cluster),
                    incident=schedd_id(answer.host, answer.reply.subject),
                    evidence=[],
                    answers=[Excerpt(answer.host, answer.reply.command, answer.at, words)],
                    severity=Severity.INFO if _was_asked_for(factory) else Severity.WARNING,
                    host=answer.host,
                    is_current=True,
                    factory=factory,
                )

    def scope(self, signs: list[Pause]) -> Scope:
        return Scope.JOB

    def story(self, signs: list[Pause], scene: Scene) -> Story:
        latest = max(reversed(signs), key=lambda sign: sign.is_current)  # The schedd's answer says most.
        factory, host = latest.factory, scene.name(latest.host, ACCESS_POINT)
        owner = f" of {factory.owner}" if factory.owner else ""
        progress = ""
        if factory.made is not None and factory.total:
            progress = f" after {factory.made:,} of {factory.total:,} jobs"
        elif factory.made is not None:
            progress = f" after {counted(factory.made, 'job')}"
        again = "Fix what the reason names, and submit the remaining jobs again."
        return Story(
            f"The job factory of cluster {latest.key}{owner} on {host} stopped{progress}",
            sentences(
                f"The schedd says: {quoted(factory.pause_reason)}" if factory.pause_reason else "",
                "It makes no more jobs.",
            ),
            LEAVE_IT_HELD if _was_asked_for(factory) else again,
        )

    def mended(self, sign: Pause, scene: Scene) -> bool:
        return False  # An answer's sign goes with the pause, and a line's lapses.


def _logged(line: Event, scene: Scene) -> Pause:
    cluster, made = int(line.fields["factory"]), int(line.fields["made"])
    jobs = scene.pool.jobs.by_id
    last_job = jobs.get(f"{line.log.host}#{cluster}.{made - 1}") or jobs.get(f"{cluster}.{made - 1}")
    # An event log has bars where the reason had line ends.
    reason = " ".join(line.reason.split()).replace(" | ", " ").rstrip("| ")
    factory = FactoryAd(
        cluster=cluster,
        owner=last_job.owner if last_job else None,
        submitted=None,
        total=None,
        made=made,
        pause_code=_INVALID,
        pause_reason=f"it could not make job {cluster}.{made}: {reason}",
    )
    host = line.log.host
    return Pause(
        key=str(cluster),
        incident=host,
        evidence=[line],
        severity=Severity.WARNING,
        host=host,
        count=0,  # A factory stops once, however many logs tell of it.
        factory=factory,
    )


def _was_asked_for(factory: FactoryAd) -> bool:
    """The schedd also holds a factory itself, when it cannot make a job. Its reason then names no user."""
    reason = factory.pause_reason or ""
    return factory.pause_code == _HELD and (not reason or reason.startswith("via condor_") or "(by user " in reason)
