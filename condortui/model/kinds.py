"""What a log record can mean."""

from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Kind(StrEnum):
    OTHER = "other"
    GAP = "gap"

    DAEMON_STARTED = "daemon-started"
    DAEMON_EXITED = "daemon-exited"
    DAEMON_SPAWNED = "daemon-spawned"
    DAEMON_STOPPING = "daemon-stopping"
    DAEMON_REAPED = "daemon-reaped"
    DAEMON_CRASH = "daemon-crash"
    DAEMON_HUNG = "daemon-hung"
    FATAL_ERROR = "fatal-error"
    STACK_DUMP = "stack-dump"
    KERNEL_FAULT = "kernel-fault"
    KERNEL_KILL = "kernel-kill"
    RECONFIGURED = "reconfigured"
    VERSION = "version"
    ADDRESS = "address"
    EPOCH = "epoch"
    CLOCK_SKEW = "clock-skew"
    CANNOT_LOG = "cannot-log"
    DISK_FULL = "disk-full"
    FD_EXHAUSTION = "fd-exhaustion"

    PERMISSION_DENIED = "permission-denied"
    DENIED_BY_PEER = "denied-by-peer"
    AUTHENTICATION_FAILED = "authentication-failed"
    CONNECT_FAILED = "connect-failed"
    SIGNAL_FAILED = "signal-failed"
    NAME_RESOLUTION = "name-resolution"
    COLLECTOR_UNREACHABLE = "collector-unreachable"
    COLLECTOR_ANSWERED = "collector-answered"
    AD_RECEIVED = "ad-received"
    AD_EXPIRED = "ad-expired"

    CYCLE_STARTED = "cycle-started"
    MATCHED = "matched"
    MATCH_NAMED = "match-named"
    REJECTED = "rejected"
    MATCH_RECEIVED = "match-received"
    MATCH_TIMEOUT = "match-timeout"
    MATCH_DELETED = "match-deleted"
    CLAIMED = "claimed"
    CLAIM_FAILED = "claim-failed"
    CLAIM_REFUSED = "claim-refused"
    LEASE_EXPIRED = "lease-expired"

    SLOT_CREATED = "slot-created"
    SLOT_CHANGED = "slot-changed"
    SLOT_DELETED = "slot-deleted"
    SLOT_LISTED = "slot-listed"

    JOB_SUBMITTED = "job-submitted"
    JOB_LISTED = "job-listed"
    SHADOW_STARTED = "shadow-started"
    PARALLEL_SHADOW = "parallel-shadow"
    ACTIVATION_REQUESTED = "activation-requested"
    JOB_ASSIGNED = "job-assigned"
    ACTIVATED = "activated"
    ACTIVATION_FAILED = "activation-failed"
    STARTER_STARTED = "starter-started"
    SUBMIT_HOST = "submit-host"
    INPUT_TRANSFER = "input-transfer"
    JOB_STARTING = "job-starting"
    JOB_EXECUTING = "job-executing"
    JOB_SUSPENDED = "job-suspended"
    JOB_UNSUSPENDED = "job-unsuspended"
    JOB_NOTE = "job-note"
    JOB_ERROR = "job-error"
    EXEC_FAILED = "exec-failed"
    TRANSFER_FAILED = "transfer-failed"
    OUT_OF_MEMORY = "out-of-memory"
    PREEMPTION = "preemption"
    VACATED = "vacated"
    JOB_DISCONNECTED = "job-disconnected"
    RECONNECTING = "reconnecting"
    RECONNECTED = "reconnected"
    RECONNECT_FAILED = "reconnect-failed"
    PROCESS_EXITED = "process-exited"
    STARTER_FAILED = "starter-failed"
    STARTER_CRASH = "starter-crash"
    SHADOW_EXCEPTION = "shadow-exception"
    SHADOW_DIED = "shadow-died"
    JOB_TERMINATED = "job-terminated"
    JOB_EVICTED = "job-evicted"
    JOB_REQUEUED = "job-requeued"
    SHADOW_EXITED = "shadow-exited"
    JOB_HELD = "job-held"
    JOB_RELEASED = "job-released"
    JOB_REMOVED = "job-removed"


BOOKKEEPING = frozenset(
    {
        Kind.VERSION,
        Kind.ADDRESS,
        Kind.EPOCH,
        Kind.SUBMIT_HOST,
        Kind.CYCLE_STARTED,
        Kind.COLLECTOR_ANSWERED,
        Kind.AD_RECEIVED,
        Kind.MATCH_NAMED,
        Kind.SLOT_LISTED,
        Kind.JOB_LISTED,
    }
)
"""The model needs these; a reader does not."""
