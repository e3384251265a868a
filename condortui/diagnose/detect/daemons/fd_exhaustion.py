import re
from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import tells_of, words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import troubles
from condortui.diagnose.link.topics import CannotLog, DaemonDown, HostDown, Isolated, SameLine, Starved
from condortui.diagnose.tell.remedies import start_or_restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno
from condortui.model.jobs.job import Job
from condortui.model.logs.event import Event
from condortui.model.logs.files import subsystem_of
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import reason_of

_LOG_FAILURE = re.compile(rf"errno: {Errno.EMFILE}\b|OUT OF FILE")

Shortage = Sign[str]
"""The key is the daemon that ran out."""


class FdExhaustion(Rule[Shortage]):
    """A daemon ran out of file descriptors."""

    kind = "fd-exhaustion"
    symptom = "lack of file descriptors", "lacks of file descriptors"
    needs = (Kind.FD_EXHAUSTION,)

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Shortage]:
        for found in troubles(job, Kind.FD_EXHAUSTION, scene):
            if found.is_from_the_execute_host:
                daemon, host = "starter", found.execute_host
            else:
                daemon, host = "shadow" if found.run else "schedd", found.access_point
            yield Sign(daemon, incident=host, host=host, detail=found.words, **found.grounds())

    def of_pool(self, scene: Scene) -> Iterator[Shortage]:
        kinds = Kind.FD_EXHAUSTION, Kind.FATAL_ERROR, Kind.CANNOT_LOG, Kind.CONNECT_FAILED, Kind.AUTHENTICATION_FAILED
        for burst in scene.faults.of(*kinds):
            event = burst.last
            if _is_out_of_descriptors(event):
                yield Sign(
                    key=event.log.daemon,
                    incident=event.log.host,
                    evidence=burst.evidence,
                    host=event.log.host,
                    count=burst.count,
                    detail=words(event).rpartition("|")[2],
                )

    def explains(
        self, sign: Shortage, scene: Scene
    ) -> Iterator[SameLine | Starved | CannotLog | HostDown | Isolated | DaemonDown]:
        yield from map(SameLine.of, sign.all_evidence)
        if sign.host and not sign.job:
            yield Starved(sign.host, sign.key)
            yield CannotLog(sign.host, sign.key)
            yield HostDown(sign.host)
            yield Isolated(sign.host)
            yield DaemonDown(sign.host, sign.key)

    def story(self, signs: list[Shortage], scene: Scene) -> Story:
        who, daemon = Who(signs, scene), signs[0].key
        host = who.hosts(scene.role(daemon))
        if daemon in ("starter", "shadow"):
            apply = Advice(f"Each new {daemon} reads it, so nothing needs a restart.")
        else:
            apply = Advice("Then ", start_or_restart(daemon, signs[-1].host, scene), ".")
        knob = f"{subsystem_of(daemon)}_MAX_FILE_DESCRIPTORS"
        return Story(
            f"The {daemon} on {host} has run out of file descriptors",
            who.quote("It says"),
            Advice(f"On {host}, raise {knob}. ", apply),
            knobs=(knob,),
            errno=Errno.EMFILE,
        )

    def mended(self, sign: Shortage, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.key, sign.last) or super().mended(sign, scene)


def _is_out_of_descriptors(event: Event) -> bool:
    if event.kind is Kind.CANNOT_LOG:
        return bool(_LOG_FAILURE.search(event.text))
    return tells_of(event, Kind.FD_EXHAUSTION) or Errno.EMFILE.words in reason_of(event).own_words
