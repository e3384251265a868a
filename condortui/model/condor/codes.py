"""HTCondor's numbers, by name and in words. Signals and errnos are the pool's (Linux), not this machine's.

The values are strings, because they are compared with the fields of log lines.
"""

from enum import IntEnum, StrEnum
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
    ESRCH = "3", "No such process"
    EIO = "5", "Input/output error"
    E2BIG = "7", "Argument list too long"
    ENOEXEC = "8", "Exec format error"
    EAGAIN = "11", "Resource temporarily unavailable"
    ENOMEM = "12", "Cannot allocate memory"
    EACCES = "13", "Permission denied"
    EBUSY = "16", "Device or resource busy"
    EEXIST = "17", "File exists"
    ENOTDIR = "20", "Not a directory"
    EISDIR = "21", "Is a directory"
    EINVAL = "22", "Invalid argument"
    EMFILE = "24", "Too many open files"
    ETXTBSY = "26", "Text file busy"
    EFBIG = "27", "File too large"
    ENOSPC = "28", "No space left on device"
    EROFS = "30", "Read-only file system"
    EPIPE = "32", "Broken pipe"
    ENAMETOOLONG = "36", "File name too long"
    ENOTEMPTY = "39", "Directory not empty"
    ELOOP = "40", "Too many levels of symbolic links"
    EADDRINUSE = "98", "Address already in use"
    ENETUNREACH = "101", "Network is unreachable"
    ECONNRESET = "104", "Connection reset by peer"
    ENOTCONN = "107", "Transport endpoint is not connected"
    ETIMEDOUT = "110", "Connection timed out"
    ECONNREFUSED = "111", "Connection refused"
    EHOSTUNREACH = "113", "No route to host"
    ESTALE = "116", "Stale file handle"
    EDQUOT = "122", "Disk quota exceeded"
    EKEYEXPIRED = "127", "Key has expired"

    @classmethod
    def worded_in(cls, text: str) -> "Errno | None":
        return next((errno for errno in cls if errno.words in text), None)


class JobStatus(Code):
    IDLE = "1", "idle"
    RUNNING = "2", "running"
    REMOVED = "3", "removed"
    COMPLETED = "4", "completed"
    HELD = "5", "held"
    TRANSFERRING_OUTPUT = "6", "transferring output"
    SUSPENDED = "7", "suspended"
    FAILED = "8", "failed"  # Reserved. The schedd counts it as completed.
    BLOCKED = "9", "blocked"  # It has a slot, and waits for the files that it shares with other jobs.
    PREPARING = "10", "preparing"  # The schedd has work to do on it before it may be matched.
    UNKNOWN = "?", "in a state that we do not know"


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
    COMMON_TRANSFER_FAILED = "117", "the transfer of common files failed"
    COMMON_TRANSFER_FAILED_HOLD = "118", "the transfer of common files failed, and asks for a hold"
    COMMON_MAPPING_FAILED = "119", "common files could not be put in the job's folder"


class StarterStatus(Code):
    """A starter's exit status, as the startd logs it."""

    FAILED = "1", "it could not run the job"
    LOST_SHADOW = "2", "it lost contact with the shadow"
    EXCEPTION = "4", "it met a fatal error"
    VOLUME_LEFT = "15", "it could not remove the job's logical volume"
    PROCESS_LEFT = "16", "it could not kill the job's processes"
    BROKEN_BY_REQUEST = "17", "the job asked for its slot to be marked broken"
    CGROUP_LEFT = "18", "it could not remove the job's cgroup"
    CANNOT_LOG = "44", "it could not write its log"


class HoldCode(Code):
    USER_REQUEST = "1", "condor_hold"
    GLOBUS_ERROR = "2", "a Globus error"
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
    GLEXEC_TO_USER = "28", "glexec could not give the job's folder to its user"
    PRIVSEP_TO_USER = "29", "PrivSep could not give the job's folder to its user"
    GLEXEC_TO_CONDOR = "30", "glexec could not take the job's folder back"
    PRIVSEP_TO_CONDOR = "31", "PrivSep could not take the job's folder back"
    INPUT_TOO_LARGE = "32", "input too large"
    OUTPUT_TOO_LARGE = "33", "output too large"
    OUT_OF_RESOURCES = "34", "out of resources"
    BAD_DOCKER_IMAGE = "35", "a bad Docker image"
    CHECKPOINT_FAILED = "36", "checkpoint failed"
    EC2_USER_ERROR = "37", "a mistake in the EC2 job"
    EC2_INTERNAL_ERROR = "38", "an error in HTCondor's EC2 support"
    EC2_ADMIN_ERROR = "39", "a mistake in the EC2 setup"
    EC2_CONNECTION = "40", "no connection to EC2"
    EC2_SERVER_ERROR = "41", "an error at the EC2 service"
    EC2_INSTANCE_LOST = "42", "the EC2 instance may be lost"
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
    """Why a run ended while its job stayed in the queue. In the same place, a code below 1000 is a hold code."""

    JOB_POLICY = "1000", "the job's own policy"
    SYSTEM_POLICY = "1001", "the access point's policy"
    SHADOW_EXCEPTION = "1002", "a shadow exception"
    NOT_STARTED = "1003", "the job could not be started"
    USER_REQUEST = "1004", "condor_vacate_job"
    REQUEUED = "1005", "the job was put back in the queue"
    ACTIVATION_FAILED = "1006", "the claim could not be activated"
    STARTER_ERROR = "1007", "an error in the starter"
    RECONNECT_FAILED = "1008", "the shadow could not reconnect"
    CLAIM_DEACTIVATED = "1009", "the access point ended the run"
    VACATE_COMMAND = "1010", "condor_vacate"
    PREEMPT_EXPRESSION = "1011", "machine policy"
    STARTD_EXCEPTION = "1012", "a fatal error in the startd"
    STARTD_SHUTDOWN = "1013", "the startd was shutting down"
    DRAINING = "1014", "the host was draining"
    COALESCE = "1015", "its slot was merged with others"
    HIBERNATE = "1016", "the host was going to sleep"
    CLAIM_RELEASED = "1017", "the claim was released"
    MACHINE_RANK = "1018", "machine rank"
    USER_PRIORITY = "1019", "user priority"
    VM_ERROR = "1020", "an error in the virtual machine"
    CONTAINER_ERROR = "1021", "an error in the container"
    SCHEDD_VACATE = "1022", "the schedd asked for it"
    JOB_REMOVED = "1023", "the job was removed"
    SCRATCH_ERROR = "1024", "the job's folder could not be set up"
    CHECKPOINTED = "1025", "the job saved a checkpoint"
    REFUSED_BAD_REQUEST = "1026", "the slot found the request not valid"
    REFUSED_NO_MATCH = "1027", "the slot no longer matched the job"
    REFUSED_STILL_CLEANING = "1028", "the slot was still cleaning up"
    REFUSED_WORKLIFE = "1029", "the claim was past CLAIM_WORKLIFE"
    REFUSED_PREEMPTED = "1030", "the claim had been preempted"
    REFUSED_BROKEN = "1031", "the slot was broken"
    REFUSED_NOT_IDLE = "1032", "the slot was busy"
    REFUSED_UNCLAIMED = "1033", "the slot was not claimed"
    REFUSED_NO_CLAIM = "1034", "the startd did not know the claim"
    REFUSED_OLD_CLAIM = "1035", "the claim had already ended"
    REFUSED_UNHEALTHY = "1036", "the slot was unhealthy"
    REHOMING = "1037", "the startd was moving to another schedd"


SIGNALS = Signal.in_words()
SHADOW_STATUSES = ShadowStatus.in_words()

ASKED_FOR_HOLDS = (HoldCode.USER_REQUEST, HoldCode.SUBMITTED_ON_HOLD, HoldCode.SPOOLING_INPUT)
"""A person or a submit file asked for these, so they are no fault."""


def signal_name(number: str) -> str:
    return SIGNALS.get(number, f"signal {number}")


def starter_status(status: str) -> str:
    """The number, and what it means if we know."""
    known = StarterStatus.of(status)
    return f"{status} ({known.words})" if known else status


def eviction_words(code: str | None) -> str:
    """Empty if the eviction has no code, or we have no name for it."""
    known = VacateCode.of(code) or HoldCode.of(code)
    return known.words if known else ""


def shadow_status(status: str) -> str:
    return SHADOW_STATUSES.get(status, f"shadow status {status}")


class DagStatus(Code):
    """The values of DAG_Status that say why a DAG stopped, where no node's failure does."""

    ABORTED = "3", "a node's exit status met its ABORT-DAG-ON"
    CYCLE = "5", "its PARENT and CHILD lines form a cycle"
    HALTED = "6", "it was halted, by a .halt file or by htcondor dag halt"


class Universe(IntEnum):
    """It comes only from ads, where it is a number."""

    STANDARD = 1
    VANILLA = 5
    SCHEDULER = 7
    MPI = 8
    GRID = 9
    JAVA = 10
    PARALLEL = 11
    LOCAL = 12
    VM = 13
