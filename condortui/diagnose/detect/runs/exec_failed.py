import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import in_words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import Trouble, troubles
from condortui.diagnose.link.topics import JobStopped, Misconfigured, SameLine
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening, sentence
from condortui.diagnose.tell.remedies import KEEP_JOBS_AWAY, RECONFIG, release, release_or_resubmit
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.condor.codes import Errno
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Job
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import Reason

_INTERPRETER = re.compile(r"(?:invalid|bad) interpreter \((?P<path>[^)]*)\)")


class Flaw(StrEnum):
    WRAPPER = "wrapper"
    STARTER = "starter"
    SANDBOX = "sandbox"
    ACCOUNT = "account"
    INTERPRETER = "interpreter"
    NOT_FOR_WINDOWS = "not-for-windows"
    FORMAT = "format"
    TOO_BIG = "too-big"
    CONTAINER = "container"
    FORBIDDEN = "forbidden"
    MISSING = "missing"
    UNKNOWN = "unknown"


# How to tell each from HTCondor's own words. The earlier one wins.
_PATTERNS = {
    Flaw.WRAPPER: "JOB_WRAPPER",
    Flaw.STARTER: "exec_starter",
    Flaw.SANDBOX: "[Cc]ouldn't create dir",
    Flaw.ACCOUNT: "Uid for|user_priv",
    Flaw.INTERPRETER: "interpreter",
    Flaw.NOT_FOR_WINDOWS: "Windows executable",
    Flaw.FORMAT: "Exec format error",
    Flaw.TOO_BIG: "Argument list too long",
    Flaw.CONTAINER: "(?i:singularity|apptainer|docker|container|image)",
    Flaw.FORBIDDEN: "Permission denied|not executable",
    Flaw.MISSING: "No such file|not found|does not exist",
}
_HOSTS_OWN = (Flaw.WRAPPER, Flaw.STARTER, Flaw.SANDBOX, Flaw.ACCOUNT)
_GIST_AND_ADVICE: dict[Flaw, tuple[str | None, str]] = {
    Flaw.INTERPRETER: (
        "its interpreter is missing",
        "Install that interpreter on the execute hosts, or change the script's #! line. A script saved with Windows "
        "line ends fails this way too.",
    ),
    Flaw.NOT_FOR_WINDOWS: (
        "not a valid Windows executable",
        "Submit a Windows program (.exe or .bat), or put the job's own OpSys in its requirements.",
    ),
    Flaw.FORMAT: (
        "Exec format error",
        "If it is a script, give it a #! first line. If it is a binary, build it for the execute host's platform.",
    ),
    Flaw.TOO_BIG: (
        "Argument list too long",
        "The kernel limits the arguments and the environment together, and each value to 128 kB. Put long lists in "
        "an input file, and do not use getenv for everything.",
    ),
    Flaw.CONTAINER: (
        "its container did not start",
        "Check the image's name, and that the job's user can start that image on that host.",
    ),
    Flaw.FORBIDDEN: (
        "Permission denied",
        "Make the file executable, and check that EXECUTE is not mounted noexec.",
    ),
    Flaw.MISSING: (
        "it was not found",
        "Check the path, and that the file is transferred or exists on the execute host.",
    ),
    Flaw.UNKNOWN: (None, "Try the program by hand on the execute host, as the job's user."),
}


@dataclass(frozen=True, slots=True)
class CannotStart:
    flaw: Flaw
    program: str = ""  # The job's program; for a wrapper, the wrapper's path.
    interpreter: str = ""
    errno: Errno | None = None


FailedStart = Sign[CannotStart]


class ExecFailed(Rule[FailedStart]):
    """The job's program, interpreter, wrapper or container could not be started."""

    kind = "exec-failed"
    symptom = "failed start", "failed starts"
    needs = (Kind.EXEC_FAILED,)
    takes_samples = True

    def identity(self, key: CannotStart) -> Identity:
        return Identity(self.kind, key.flaw, (key.program, key.interpreter, key.errno))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[FailedStart]:
        for found in troubles(job, Kind.EXEC_FAILED, scene):
            flaw, reason = _flaw(found)
            key, detail = _key(flaw, reason, found), in_words(reason)
            if detail.startswith("is "):
                detail = f"{key.program} {detail}"
            yield Sign(key, host=found.execute_host, detail=detail, before=2, after=2, **found.grounds())

    def explains(self, sign: FailedStart, scene: Scene) -> Iterator[JobStopped]:
        if sign.job:
            yield JobStopped(sign.job.id)

    def asks(self, sign: FailedStart, scene: Scene) -> Iterator[SameLine | Misconfigured]:
        yield from map(SameLine.of, sign.all_evidence)
        if sign.key.flaw is Flaw.STARTER:
            yield Misconfigured(sign.host)  # Each new starter reads the config, though the startd runs on its old one.

    def is_unexplained(self, signs: list[FailedStart]) -> bool:
        return signs[0].key.flaw in (*_HOSTS_OWN, Flaw.UNKNOWN)

    def scope(self, signs: list[FailedStart]) -> Scope:
        return Scope.POOL if signs[0].key.flaw in _HOSTS_OWN else Scope.JOB

    def story(self, signs: list[FailedStart], scene: Scene) -> Story:
        who, key = Who(signs, scene), signs[0].key
        errno = Errno.worded_in(signs[-1].detail)
        if key.flaw in _HOSTS_OWN:
            return _hosts_story(key, who, signs[-1].host, scene)._replace(errno=errno)
        _, advice = _GIST_AND_ADVICE[key.flaw]
        program = key.program or who.by_jobs("its program", "their program")
        return Story(
            f"{sentence(who.jobs)} cannot start {program}{who.on_hosts}",
            who.quote("The starter says"),
            Advice(advice, release_or_resubmit(who)),
            why=_why(key),
            knobs=("EXECUTE",) if key.flaw is Flaw.FORBIDDEN else (),
            errno=errno,
        )

    def verdict(self, signs: list[FailedStart], scene: Scene) -> str | None:
        key = signs[0].key
        if key.flaw in _HOSTS_OWN:
            return None
        return ": ".join(filter(None, (f"{key.program or 'its program'} cannot start", _why(key))))

    def mended(self, sign: FailedStart, scene: Scene) -> bool:
        if sign.key.flaw in _HOSTS_OWN:
            return scene.ran_well(sign.host, sign.last)
        return super().mended(sign, scene)


def _flaw(found: Trouble) -> tuple[Flaw, Reason]:
    """The first flaw that any of the reasons tells of, and the fullest that tells of it."""
    for flaw, pattern in _PATTERNS.items():
        for reason in found.reasons:
            if re.search(pattern, reason.own_words):
                return flaw, reason
    return Flaw.UNKNOWN, found.reason


def _key(flaw: Flaw, reason: Reason, found: Trouble) -> CannotStart:
    if flaw is Flaw.WRAPPER:
        return CannotStart(flaw, program=reason.path or "")
    if flaw in _HOSTS_OWN:
        return CannotStart(flaw, errno=reason.errno)
    paths = [*(line.fields.get("program") for line in found.lines), *(other.path for other in found.reasons)]
    program = re.split(r"[/\\]", next(filter(None, paths), ""))[-1]
    interpreter = _INTERPRETER.search(reason.text) if flaw is Flaw.INTERPRETER else None
    errno = reason.errno if flaw is Flaw.UNKNOWN else None
    return CannotStart(flaw, program, interpreter["path"] if interpreter else "", errno)


def _why(key: CannotStart) -> str | None:
    if key.interpreter:
        return f"its interpreter {key.interpreter} is missing"
    return key.errno.words if key.errno else _GIST_AND_ADVICE[key.flaw][0]


def _hosts_story(key: CannotStart, who: Who, one_host: str | None, scene: Scene) -> Story:
    host, cause = who.hosts(), who.quote("The starter says")
    if key.flaw is Flaw.WRAPPER:
        wrapper = key.program or "the wrapper"
        return Story(
            f"{opening(host)} cannot start jobs",
            f"{cause} Every job that lands there fails, and goes back to idle.",
            Advice(
                f"On {host}, install {wrapper} and make it executable, or remove USER_JOB_WRAPPER and run ",
                RECONFIG,
                ". ",
                where_set("USER_JOB_WRAPPER", one_host, scene),
            ),
            why=f"USER_JOB_WRAPPER {key.program} cannot be run",
            knobs=("USER_JOB_WRAPPER",),
        )
    if key.flaw is Flaw.STARTER:
        return Story(
            f"{opening(host)} cannot launch a starter",
            who.quote("The startd says"),
            Advice(
                f"On {host}, check that the program ", Command("condor_config_val", "STARTER"), " names can be run."
            ),
            knobs=("STARTER",),
        )
    if key.flaw is Flaw.ACCOUNT:
        return Story(
            f"{opening(host)} cannot switch to the job's user",
            cause,
            Advice(f"Check that the user exists on {host}, and that UID_DOMAIN is right there.", release(who)),
            knobs=("UID_DOMAIN",),
        )
    return Story(
        f"{opening(host)} cannot create job folders",
        f"{cause} The job goes back to idle, and HTCondor tries again.",
        Advice(f"On {host}, make the EXECUTE folder writable for condor again. Meanwhile ", KEEP_JOBS_AWAY),
        why=key.errno.words if key.errno else None,
        knobs=("EXECUTE",),
    )
