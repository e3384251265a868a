import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from posixpath import dirname

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import in_words, is_only_inferred, tells_of
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import Trouble, troubles
from condortui.diagnose.link.topics import CannotLog, HostDown, SameLine, Starved
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.remedies import START_HTCONDOR, is_down, release
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.condor.codes import DaemonStatus, Errno
from condortui.model.jobs.job import Ending, Job
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.reason import Reason, Side, reason_of
from condortui.model.words import listed
from condortui.pool.faults import Burst
from condortui.state.daemons.deaths import log_failure

_ANY_PATH = re.compile(r"(?<![\w:/])/[\w./+-]+")
_SANDBOX = re.compile(r"/dir_\d+.*")
_FOLDERS_NAMED = 3


class Lack(StrEnum):
    LOG_SPACE = "log-space"
    SPACE = "space"
    QUOTA = "quota"


@dataclass(kw_only=True, slots=True, eq=False)
class FailedWrite(Sign[Lack]):
    daemon: str | None = None  # None if it was a job's file.
    folder: str | None = None


class DiskFull(Rule[FailedWrite]):
    """No space or quota is left.

    A full log partition cannot log that it is full. Its signs are exit status 44 and `dprintf_failure.*` files.
    """

    kind = "disk-full"
    symptom = "full disk", "full disks"
    needs = Kind.DISK_FULL, Kind.STARTER_FAILED, Kind.SHADOW_EXITED

    def of_job(self, job: Job, scene: JobScene) -> Iterator[FailedWrite]:
        for found in troubles(job, Kind.DISK_FULL, scene):
            yield replace(_failed_write(found.reason, _writer(found)), **found.grounds())
        for run in job.runs_with(Kind.STARTER_FAILED, Kind.SHADOW_EXITED):
            exits = run.events(Kind.STARTER_FAILED, Kind.SHADOW_EXITED) if run.troubled else []
            for event in exits:
                if _could_not_log(event) and not scene.ask(log_failure, event.log.host):
                    sign = _full_log(event.log.host, "starter" if event.kind is Kind.STARTER_FAILED else "shadow")
                    sign.evidence, sign.job, sign.run = [event], job, run
                    yield sign

    def of_pool(self, scene: Scene) -> Iterator[FailedWrite]:
        for burst in scene.faults.of(Kind.DISK_FULL, Kind.FATAL_ERROR, Kind.DAEMON_CRASH, Kind.CANNOT_LOG):
            if sign := _of_a_daemon(burst, scene):
                sign.evidence, sign.before = burst.evidence, 120
                yield sign

    def explains(self, sign: FailedWrite, scene: Scene) -> Iterator[SameLine | CannotLog | Starved | HostDown]:
        yield from map(SameLine.of, sign.all_evidence)
        # A dprintf_failure file alone may be old, so it explains nothing.
        if sign.host and sign.daemon and sign.severity is Severity.ERROR:
            yield CannotLog(sign.host, sign.daemon)
            yield Starved(sign.host, sign.daemon)
            yield HostDown(sign.host)

    def story(self, signs: list[FailedWrite], scene: Scene) -> Story:
        who = Who(signs, scene)
        host = who.hosts("this host")
        if signs[0].key is Lack.LOG_SPACE:
            daemons = listed(sorted({sign.daemon for sign in signs if sign.daemon}))
            log_folder = Command("condor_config_val", "LOG")
            return Story(
                f"{opening(host)} cannot write its HTCondor logs",
                f'The {daemons} could not write a log, and exited. A full partition cannot record "No space left on '
                'device", so this is inferred. A log folder that condor may not write looks the same.',
                Advice(
                    f"On {host}, run ",
                    Command("df", "-h", log_folder),
                    " and ",
                    Command("df", "-i", log_folder),
                    ", and free some space. ",
                    _how_daemons_return(signs, scene),
                ),
                why="the log partition is probably full",
                knobs=("LOG",),
                errno=Errno.ENOSPC,
            )
        folders = sorted({sign.folder for sign in signs if sign.folder})[:_FOLDERS_NAMED]
        where = f" in {listed(folders)}" if folders else ""
        if signs[0].key is Lack.QUOTA:
            summary, errno = f"A disk quota is used up on {host}{where}", Errno.EDQUOT
            advice = Advice(f"On {host}, raise the user's quota there, or have the user delete files.")
        else:
            summary, errno = f"{opening(host)} {who.by_hosts('is', 'are')} out of disk space{where}", Errno.ENOSPC
            advice = Advice(f"On {host}, run ", Command("df", "-h", *folders), " and free some space.")
        return Story(summary, who.quote("A write failed"), Advice(advice, release(who)), errno=errno)

    def mended(self, sign: FailedWrite, scene: Scene) -> bool:
        if sign.job and sign.host == sign.job.schedd and _has_completed_since(sign.job, sign.last):
            return True
        return scene.ran_well(sign.host, sign.last) or scene.stayed_up(sign.host, sign.daemon, sign.last)


def _has_completed_since(job: Job, since: float) -> bool:
    """Its output is then written. Another job's may go to another disk."""
    return any(run.start > since and run.ending is Ending.COMPLETED for run in job.runs[-1:])


def _how_daemons_return(signs: list[FailedWrite], scene: Scene) -> Advice:
    """The master logs to the same partition, so it has often exited too."""
    if any(is_down("master", sign.host, scene) for sign in signs):
        return Advice("Then start HTCondor there with ", START_HTCONDOR, ".")
    return Advice("The master then starts the daemons again by itself.")


def _of_a_daemon(burst: Burst, scene: Scene) -> FailedWrite | None:
    event, host = burst.last, burst.last.log.host
    daemon = event.fields.get("daemon", event.log.daemon).lower()
    if event.kind is Kind.CANNOT_LOG or _could_not_log(event):
        if scene.ask(log_failure, host):
            return None
        sign = _full_log(host, daemon)
    elif tells_of(event, Kind.DISK_FULL):
        sign = _failed_write(reason_of(event), host)
        sign.daemon, sign.inferred = daemon, is_only_inferred([event], Kind.DISK_FULL)
    else:
        return None
    sign.count = burst.count
    if event.kind is Kind.CANNOT_LOG:
        sign.severity, sign.count = Severity.WARNING, 0
    return sign


def _full_log(host: str, daemon: str) -> FailedWrite:
    return FailedWrite(key=Lack.LOG_SPACE, incident=host, evidence=(), host=host, inferred=True, daemon=daemon)


def _failed_write(reason: Reason, host: str | None) -> FailedWrite:
    path = reason.path or next(iter(_ANY_PATH.findall(reason.text)), "")
    is_quota = reason.errno is Errno.EDQUOT or "quota" in reason.own_words.lower()
    # A job's sandbox is gone by the time that anyone looks.
    folder = _SANDBOX.sub("", path) if _SANDBOX.search(path) else dirname(path)
    return FailedWrite(
        key=Lack.QUOTA if is_quota else Lack.SPACE,
        incident=host,
        evidence=(),
        host=host,
        detail=in_words(reason),
        folder=folder if folder.startswith("/") else None,
    )


def _writer(found: Trouble) -> str | None:
    """The host on which a job's write failed."""
    side = found.reason.side or (Side.EXECUTE_HOST if found.is_from_the_execute_host else Side.ACCESS_POINT)
    return found.access_point if side is Side.ACCESS_POINT else found.execute_host


def _could_not_log(event: Event) -> bool:
    return DaemonStatus.CANNOT_LOG in (event.fields.get("status"), event.fields.get("shadow_status"))
