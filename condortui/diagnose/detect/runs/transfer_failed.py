from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import Trouble, troubles
from condortui.diagnose.link.topics import HostDown, JobStopped, Refused, SameLine, Unauthenticated
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.remedies import release, release_or_resubmit
from condortui.diagnose.tell.who import ACCESS_POINT, EXECUTE_HOST, Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Errno, HoldCode
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import Direction, Side, reason_of
from condortui.model.words import brief
from condortui.pool.faults import shape

_LONGEST_COMPLAINT = 120
_ABOUT_THE_FILE = (Errno.ENOENT, Errno.EACCES, Errno.EISDIR, Errno.ENOTDIR)
_STOP_A_RUN_MIDWAY = (HoldCode.JOB_POLICY, HoldCode.SYSTEM_POLICY, HoldCode.STARTD_POLICY)
_TOO_LARGE = {HoldCode.INPUT_TOO_LARGE: "MAX_TRANSFER_INPUT_MB", HoldCode.OUTPUT_TOO_LARGE: "MAX_TRANSFER_OUTPUT_MB"}


@dataclass(frozen=True, slots=True)
class TransferError:
    """Where neither side had an error of its own, the transfer was cut, and all of these are empty."""

    direction: Direction | None = None
    side: Side | None = None
    errno: Errno | None = None
    plugin: str | None = None
    file_shape: str = ""  # The file's name or URL without its numbers, so that a cluster's files are one fault.
    limit: str | None = None  # The knob that set a limit on size.
    complaint_shape: str = ""  # What the plugin said of a URL, without its numbers.

    @property
    def is_of_a_url(self) -> bool:
        return bool(self.plugin or self.complaint_shape)


@dataclass(kw_only=True, slots=True, eq=False)
class FailedTransfer(Sign[TransferError]):
    file: str
    execute_host: str | None
    complaint: str = ""
    path: str = ""  # Only on the access point: a job's folder on the execute host is gone when anyone looks.
    is_of_a_checkpoint: bool = False


class TransferFailed(Rule[FailedTransfer]):
    """Input, output or spool transfer failed, plugins included. Not if a removal or a policy cut it short."""

    kind = "transfer-failed"
    symptom = "failed transfer", "failed transfers"
    needs = (Kind.TRANSFER_FAILED,)

    def identity(self, key: TransferError) -> Identity:
        subject = key.side, key.errno, key.plugin, key.file_shape, key.limit, key.complaint_shape
        return Identity(self.kind, key.direction or "", subject)

    def of_job(self, job: Job, scene: JobScene) -> Iterator[FailedTransfer]:
        for found in troubles(job, Kind.TRANSFER_FAILED, scene):
            if found.listing or not (found.run and _was_cut_short(found.run)):
                yield _failed_transfer(found)

    def explains(self, sign: FailedTransfer, scene: Scene) -> Iterator[JobStopped]:
        if sign.job:
            yield JobStopped(sign.job.id)

    def asks(self, sign: FailedTransfer, scene: Scene) -> Iterator[SameLine | Refused | Unauthenticated | HostDown]:
        yield from map(SameLine.of, sign.all_evidence)
        if sign.key.errno in _ABOUT_THE_FILE or sign.key.is_of_a_url:
            return  # The fault is in a file or a URL, whatever else was going on.
        schedd = sign.job.schedd if sign.job else None
        yield Refused(schedd, sign.execute_host)
        yield Unauthenticated(schedd, sign.execute_host)
        yield HostDown(sign.execute_host)
        yield HostDown(schedd)

    def is_unexplained(self, signs: list[FailedTransfer]) -> bool:
        return signs[0].key == TransferError()

    def scope(self, signs: list[FailedTransfer]) -> Scope:
        failure = signs[0].key
        is_about_its_files = failure.errno in _ABOUT_THE_FILE or failure.is_of_a_url or failure.limit
        return Scope.JOB if is_about_its_files else Scope.POOL

    def story(self, signs: list[FailedTransfer], scene: Scene) -> Story:
        who, failure = Who(signs, scene), signs[0].key
        paths = _files([sign.path or sign.file for sign in signs])
        may_be_in_the_submit_file = failure.errno is Errno.ENOENT or failure.is_of_a_url or failure.limit
        then = release_or_resubmit(who) if may_be_in_the_submit_file else release(who)
        return Story(
            f"{sentence(failure.direction or 'file')} transfer failed for {who.jobs}{who.on_hosts}",
            who.quote("HTCondor says"),
            Advice(_advice(signs, paths or "the file", who), then),
            why=_why(failure, _files([sign.file for sign in signs]), _complaint(signs)),
            knobs=(failure.limit,) if failure.limit else ("SPOOL",) if failure.direction is Direction.SPOOL else (),
            errno=failure.errno,
        )

    def verdict(self, signs: list[FailedTransfer], scene: Scene) -> str:
        failure = signs[0].key
        file = signs[0].file if all(sign.file == signs[0].file for sign in signs) else ""
        failed = f"its {failure.direction or 'file'} transfer failed"
        return f"{failed}: {why}" if (why := _why(failure, file, _complaint(signs))) else failed


def _was_cut_short(run: Run) -> bool:
    if any(reason_of(event).code in _STOP_A_RUN_MIDWAY for event in run.events(Kind.JOB_HELD)):
        return True
    return run.ending in (Ending.REMOVED, Ending.VACATED) or bool(run.events(Kind.LEASE_EXPIRED))


def _failed_transfer(found: Trouble) -> FailedTransfer:
    reason, direction = found.reason, _direction(found)
    side = reason.side if reason.errno or reason.plugin else None
    file = reason.url or basename(reason.path or "")
    execute_host = found.execute_host
    host, peers = execute_host, []
    limit = _TOO_LARGE.get(reason.code) if reason.code else None
    if direction is Direction.SPOOL or side is Side.ACCESS_POINT or limit:
        host = found.access_point
        peers = [execute_host] if execute_host else []
    has_own_error = reason.errno or reason.plugin or reason.url or limit or direction is Direction.SPOOL
    failure = TransferError(direction, side, reason.errno, reason.plugin, shape(file), limit, shape(reason.complaint))
    return FailedTransfer(
        key=failure if has_own_error else TransferError(),
        complaint=reason.complaint,
        host=host,
        peers=peers,
        detail=found.words.partition("||")[0],
        before=2,
        after=2,
        file=file,
        path=reason.path if reason.path and side is Side.ACCESS_POINT else "",
        execute_host=execute_host,
        is_of_a_checkpoint=_is_a_checkpoint(found),
        **found.grounds(),
    )


def _is_a_checkpoint(found: Trouble) -> bool:
    return found.run is not None and any("uploadCheckpointFiles" in line.body for line in found.run.events(Kind.NOTICE))


def _direction(found: Trouble) -> Direction | None:
    if any(line.log.daemon == "schedd" and line.kind is Kind.TRANSFER_FAILED for line in found.lines):
        return Direction.SPOOL
    directions = {reason.direction for reason in found.reasons}
    return next((direction for direction in (Direction.OUTPUT, Direction.INPUT) if direction in directions), None)


def _files(names: list[str]) -> str:
    latest = names[-1]
    return latest if all(name == latest for name in names) else f"a file such as {latest}"


def _complaint(signs: list[FailedTransfer]) -> str:
    latest = brief(signs[-1].complaint, _LONGEST_COMPLAINT)
    return latest if all(sign.complaint == signs[-1].complaint for sign in signs) else f"for example, {latest}"


def _why(failure: TransferError, file: str, complaint: str) -> str | None:
    if failure.limit:
        return "the files are too large"
    if failure.complaint_shape:
        return complaint + (f" ({file})" if file and file not in complaint else "")
    if failure.plugin:
        return f"{failure.plugin} failed" + (f" for {file}" if file else "")
    if failure.errno is Errno.ENOENT and failure.direction is Direction.OUTPUT and failure.side is Side.ACCESS_POINT:
        return f"the folder for {file or 'a file'} does not exist"
    if failure.errno is Errno.ENOENT:
        return f"{file or 'a file'} does not exist"
    if failure.errno:
        return failure.errno.words + (f" for {file}" if file else "")
    return None


def _advice(signs: list[FailedTransfer], file: str, who: Who) -> str:
    failure = signs[0].key
    is_on_access_point = failure.side is Side.ACCESS_POINT or failure.direction is Direction.SPOOL
    host = who.hosts(ACCESS_POINT if is_on_access_point else EXECUTE_HOST)
    if failure.limit:
        return f"Make the files smaller, or raise {failure.limit}."
    if failure.is_of_a_url:
        return (
            f"Check that the URL is right, and that its server can be reached from {host} with the job's credentials."
        )
    if failure.errno is Errno.ENOENT:
        if failure.direction is Direction.OUTPUT and not is_on_access_point:
            command = "transfer_checkpoint_files" if signs[-1].is_of_a_checkpoint else "transfer_output_files"
            return f"The job did not write {file}. Read the job's own error output, or correct {command}."
        if failure.direction is Direction.OUTPUT:
            return f"On {host}, create the folder that {file} is to be written to."
        return f"Put {file} in place on {host}, or correct its path in the submit file."
    if failure.errno is Errno.EISDIR and failure.direction is not Direction.SPOOL:
        return f"HTCondor found a folder, or a link to one, in place of a file. The job's owner must change {file}."
    if failure.errno is Errno.EACCES:
        return f"On {host}, give the job's user access to {file} and its folder."
    if failure.direction is Direction.SPOOL:
        return f"Read the lines around it in {who.log('schedd')}, and check the space and owner of SPOOL."
    if failure.errno:
        return f"On {host}, check {file} and its file system."
    return f"This end only saw the transfer stop. Read {who.log('starter')} and ShadowLog at that time."
