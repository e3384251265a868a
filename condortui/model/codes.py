"""HTCondor's numbers, by name and in words. Signals and errnos are the pool's (Linux), not this machine's.

The values are strings, because they are compared with the fields of log lines.
"""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """Each member is its number, and then what it means."""

    words: str

    def __new__(cls, number: str, words: str = "") -> Self:
        code = str.__new__(cls, number)
        code._value_ = number
        code.words = words
        return code

    @classmethod
    def of(cls, number: str | None) -> Self | None:
        """None if there is no number, or we have no name for it."""
        try:
            return cls(number or "")
        except ValueError:
            return None

    @classmethod
    def in_words(cls) -> dict[str, str]:
        return {code.value: code.words for code in cls}


class Signal(Code):
    HUP = "1", "SIGHUP"
    INT = "2", "SIGINT"
    QUIT = "3", "SIGQUIT"
    ILL = "4", "SIGILL"
    TRAP = "5", "SIGTRAP"
    ABRT = "6", "SIGABRT"
    BUS = "7", "SIGBUS"
    FPE = "8", "SIGFPE"
    KILL = "9", "SIGKILL"
    USR1 = "10", "SIGUSR1"
    SEGV = "11", "SIGSEGV"
    USR2 = "12", "SIGUSR2"
    PIPE = "13", "SIGPIPE"
    ALRM = "14", "SIGALRM"
    TERM = "15", "SIGTERM"
    XCPU = "24", "SIGXCPU"
    XFSZ = "25", "SIGXFSZ"


class Errno(Code):
    EPERM = "1", "Operation not permitted"
    ENOENT = "2", "No such file or directory"
    EIO = "5", "Input/output error"
    ENOEXEC = "8", "Exec format error"
    ENOMEM = "12", "Cannot allocate memory"
    EACCES = "13", "Permission denied"
    ENOTDIR = "20", "Not a directory"
    EISDIR = "21", "Is a directory"
    EMFILE = "24", "Too many open files"
    ETXTBSY = "26", "Text file busy"
    ENOSPC = "28", "No space left on device"
    EROFS = "30", "Read-only file system"
    EDQUOT = "122", "Disk quota exceeded"


class JobStatus(Code):
    IDLE = "1", "idle"
    RUNNING = "2", "running"
    REMOVED = "3", "removed"
    COMPLETED = "4", "completed"
    HELD = "5", "held"
    TRANSFERRING_OUTPUT = "6", "transferring output"
    SUSPENDED = "7", "suspended"


class DaemonStatus(Code):
    """A daemon's exit status, as its parent logs it."""

    CLEAN = "0", "it stopped in good order"
    EXCEPTION = "4", "it met a fatal error"
    CANNOT_LOG = "44", "it could not write its log"
    NO_RESTART = "99", "it asked not to be restarted"


class ShadowStatus(Code):
    EXCEPTION = "4", "shadow exception"
    CANNOT_LOG = "44", "the shadow could not write its log"
    EXITED = "100", "the job exited"
    CHECKPOINTED = "101", "checkpointed and evicted"
    KILLED = "102", "removed or held by command"
    CORE_DUMPED = "103", "the job dumped core"
    NO_MEMORY = "105", "no memory for the shadow"
    BAD_ARGUMENTS = "106", "bad shadow arguments"
    EVICTED = "107", "evicted"
    NOT_STARTED = "108", "never started"
    BAD_STATUS = "109", "bad job status"
    EXEC_FAILED = "110", "the program could not be started"
    NO_CHECKPOINT = "111", "no checkpoint file"
    HELD = "112", "put on hold"
    REMOVED_BY_POLICY = "113", "removed by policy"
    MISSED_DEFERRAL = "114", "missed its deferral time"
    EXITED_CLAIM_CLOSING = "115", "the job exited"
    RECONNECT_FAILED = "116", "reconnect failed"


class HoldCode(Code):
    USER_REQUEST = "1", "condor_hold"
    JOB_POLICY = "3", "the job's own policy"
    BAD_CREDENTIAL = "4", "a bad credential"
    JOB_POLICY_UNDEFINED = "5", "an undefined job policy"
    FAILED_TO_START = "6", "the program could not be started"
    CANNOT_OPEN_OUTPUT = "7", "cannot open output"
    CANNOT_OPEN_INPUT = "8", "cannot open input"
    CANNOT_STREAM_OUTPUT = "9", "cannot open streamed output"
    CANNOT_STREAM_INPUT = "10", "cannot open streamed input"
    BAD_TRANSFER_ACK = "11", "a transfer protocol error"
    TRANSFER_OUTPUT = "12", "output transfer failed"
    TRANSFER_INPUT = "13", "input transfer failed"
    BAD_IWD = "14", "a bad working directory"
    SUBMITTED_ON_HOLD = "15", "submitted on hold"
    SPOOLING_INPUT = "16", "spooling input"
    SHADOW_MISMATCH = "17", "the job does not suit the shadow"
    BAD_TRANSFER_GO_AHEAD = "18", "a transfer protocol error"
    PREPARE_HOOK = "19", "the prepare hook failed"
    MISSED_DEFERRAL = "20", "missed its deferral time"
    STARTD_POLICY = "21", "the startd's policy"
    CANNOT_OPEN_JOB_LOG = "22", "cannot open the job's event log"
    BAD_USER_ACCOUNT = "23", "the user's account is unusable"
    NO_SUITABLE_SHADOW = "24", "no suitable shadow"
    BAD_CRON = "25", "bad cron settings"
    SYSTEM_POLICY = "26", "SYSTEM_PERIODIC_HOLD"
    SYSTEM_POLICY_UNDEFINED = "27", "an undefined system policy"
    INPUT_TOO_LARGE = "32", "input too large"
    OUTPUT_TOO_LARGE = "33", "output too large"
    OUT_OF_RESOURCES = "34", "out of resources"
    BAD_DOCKER_IMAGE = "35", "a bad Docker image"
    CHECKPOINT_FAILED = "36", "checkpoint failed"
    PRE_SCRIPT = "43", "the pre script failed"
    POST_SCRIPT = "44", "the post script failed"
    SINGULARITY_TEST = "45", "the Singularity test failed"
    JOB_DURATION = "46", "job duration exceeded"
    EXECUTE_DURATION = "47", "execute duration exceeded"
    SHADOW_PREPARE_HOOK = "48", "the prepare hook failed"
    CANNOT_SWITCH_GROUP = "49", "cannot switch group"


class Resource(Code):
    """The subcode of a hold for using too much of something."""

    CPUS = "101", "CPUs"
    MEMORY = "102", "memory"
    GPUS = "103", "GPUs"
    DISK = "104", "disk"


class VacateCode(Code):
    PREEMPT_EXPRESSION = "1011", "machine policy"
    MACHINE_RANK = "1018", "machine rank"
    USER_PRIORITY = "1019", "user priority"


SIGNALS = Signal.in_words()
ERRNOS = Errno.in_words()
SHADOW_STATUSES = ShadowStatus.in_words()
HOLD_CODES = HoldCode.in_words()

ASKED_FOR_HOLDS = (HoldCode.USER_REQUEST, HoldCode.SUBMITTED_ON_HOLD, HoldCode.SPOOLING_INPUT)
"""A person or a submit file asked for these, so they are no fault."""


def signal_name(number: str) -> str:
    return SIGNALS.get(number, f"signal {number}")


def shadow_status(status: str) -> str:
    return SHADOW_STATUSES.get(status, f"shadow status {status}")
