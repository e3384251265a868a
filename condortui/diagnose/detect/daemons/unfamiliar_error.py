import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from condortui.diagnose.detect.daemons.daemon_warning import OFTEN
from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story, Vagueness
from condortui.diagnose.link.topics import JobStopped, JobWaits, TroubleOn
from condortui.diagnose.repairs import end_by_reconfig
from condortui.diagnose.tell.who import Who
from condortui.model.condor.codes import Errno
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.templates import tells_why, template_of
from condortui.model.words import brief, listed

_AT_START_UP = 30
_LOGGED_AGAIN_WITHIN = 300
_OF_A_CONNECTION = re.compile(
    r"\b(?:sock(?:et)?|connect\w*|peer|send\w*|receiv\w*|reply|response|eom)\b", re.IGNORECASE
)
_PEER_WENT_AWAY = re.compile(r"[:(, ]+(?:errno\W*\d+\W*)?(?:Broken pipe|Connection (?:reset|timed out|closed)).*")
_A_JOB = re.compile(r"\b[Jj]ob \(?(?P<number>\d{1,10}\.\d{1,10})\b")

Unfamiliar = Sign[str]
"""The key is the line's template."""


class UnfamiliarError(Rule[Unfamiliar]):
    """A daemon logs a line that looks like an error, and that we neither explain nor know to be harmless.

    One warning for each template, however many hosts log it. Near another problem on the same host, it hangs beneath
    that problem and may be quoted as its cause. In a run that went well it is no problem. Nor is a tool's,
    or one that comes once or twice and says only that a connection was lost.
    """

    kind = "unfamiliar-error"
    symptom = "unfamiliar error", "unfamiliar errors"
    needs = (Kind.UNFAMILIAR_ERROR,)
    is_only_a_line = True

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Unfamiliar]:
        for run in filter(_was_lost, job.runs_with(Kind.UNFAMILIAR_ERROR)):
            for event in run.events(Kind.UNFAMILIAR_ERROR):
                if sign := _unfamiliar([event], scene):
                    sign.job, sign.run = job, run
                    yield sign

    def of_pool(self, scene: Scene) -> Iterator[Unfamiliar]:
        signs = []
        for burst in scene.faults.of(Kind.UNFAMILIAR_ERROR):
            if sign := _unfamiliar(burst.evidence, scene):
                sign.count = burst.count
                is_a_tools = burst.first.log.daemon == "tool"  # Such as condor_preen, which runs every day.
                if is_a_tools or (burst.count < OFTEN and _is_only_a_lost_connection(sign.detail)):
                    sign.standing = Standing.ONLY_AS_SYMPTOM
                signs.append(sign)
        for together in _logged_together(signs):
            leader = min(together, key=lambda sign: not tells_why(sign.detail))
            leader.evidence = [*leader.evidence, *(sign.evidence[0] for sign in together if sign is not leader)]
            yield leader

    def identity(self, key: str) -> Identity:
        return Identity(self.kind, subject=(key,))

    def asks(self, sign: Unfamiliar, scene: Scene) -> Iterator[JobStopped | JobWaits | TroubleOn]:
        line = sign.evidence[-1]
        named = _A_JOB.search(sign.detail)
        if number := line.job or (named["number"] if named else None):
            job = f"{line.log.host}#{number}"
            yield from (JobStopped(job), JobWaits(job))
        yield TroubleOn(sign.host)

    def is_unexplained(self, signs: list[Unfamiliar]) -> bool:
        return True

    def vagueness(self, signs: list[Unfamiliar]) -> Vagueness:
        return Vagueness.UNFAMILIAR

    def story(self, signs: list[Unfamiliar], scene: Scene) -> Story:
        who = Who(signs, scene)
        daemons = sorted({sign.evidence[0].log.daemon for sign in signs})
        logs = "logs" if len(daemons) == 1 else "log"
        return Story(
            f"The {listed(daemons)} on {who.hosts(scene.role(daemons[0]))} {logs}",
            who.quote("We do not know this line, and cannot tell how much it matters. It reads"),
            f"Read the lines around it in {who.log(signs[-1].evidence[0].log.daemon)}. If it is harmless, add it to "
            "harmless in condortui's config.",
            why=brief(signs[-1].detail, 100),
            errno=Errno.worded_in(signs[-1].detail),
        )

    def mended(self, sign: Unfamiliar, scene: Scene) -> bool:
        if sign.job:
            return super().mended(sign, scene)
        # If the cause were still there, a daemon that has read its config again would have logged the line again.
        again = end_by_reconfig(max(sign.evidence, key=scene.time), sign, scene, _LOGGED_AGAIN_WITHIN)
        return scene.now - again > _AT_START_UP


def _unfamiliar(evidence: Sequence[Event], scene: JobScene) -> Unfamiliar | None:
    event = evidence[-1]
    template = template_of(event.reason)
    if any(_is_marked(pattern, event.reason, template) for pattern in scene.settings.harmless):
        return None
    return Sign(template, evidence, Severity.WARNING, host=event.log.host, detail=event.reason)


def _is_only_a_lost_connection(line: str) -> bool:
    return _OF_A_CONNECTION.search(line) is not None and not tells_why(_PEER_WENT_AWAY.sub("", line))


def _logged_together(signs: list[Unfamiliar]) -> Iterator[list[Unfamiliar]]:
    """One fault often takes several lines. The first that tells why stands for them all."""
    signs.sort(key=lambda sign: (sign.host, sign.evidence[0].log.file, sign.evidence[0].seq))
    together: list[Unfamiliar] = []
    for sign in signs:
        if together and not _began_together(together[0].evidence[0], sign.evidence[0]):
            yield together
            together = []
        together.append(sign)
    if together:
        yield together


def _began_together(first: Event, other: Event) -> bool:
    return first.log is other.log and other.stamp - first.stamp <= 1


def _is_marked(pattern: str, line: str, template: str) -> bool:
    """An entry of the config's `harmless` is a line pasted from a log, the start of one, or a glob."""
    return template.startswith(template_of(pattern)) or fnmatchcase(line, pattern)


def _was_lost(run: Run) -> bool:
    if run.ending is Ending.VACATED:
        return not run.events(Kind.VACATED, Kind.PREEMPTION)
    return run.ending in (Ending.FAILED, Ending.HELD)
