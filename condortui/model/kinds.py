"""What a log record can mean."""

from enum import Flag, StrEnum, auto
from typing import Self


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Trait(Flag):
    """What the rest of the program needs to know about a kind."""

    NONE = 0
    BOOKKEEPING = auto()  # The model needs it; a reader does not.
    CALM = auto()  # A job whose time in the queue has only such lines needs no diagnosis.
    GIVES_REASON = auto()  # Its reason is free text that may name a cause of another kind.


class Kind(StrEnum):
    """Each kind is its name in exports, and then its traits."""

    traits: Trait

    def __new__(cls, name: str, traits: Trait = Trait.NONE) -> Self:
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.traits = traits
        return kind

    @classmethod
    def having(cls, trait: Trait) -> frozenset["Kind"]:
        return frozenset(kind for kind in cls if trait in kind.traits)

    OTHER = "other"
    GAP = "gap"

    DAEMON_STARTED = "daemon-started"
    DAEMON_EXITED = "daemon-exited"
    DAEMON_SPAWNED = "daemon-spawned"
    DAEMON_STOPPING = "daemon-stopping"
    DAEMON_REAPED = "daemon-reaped"
    DAEMON_CRASH = "daemon-crash"
    DAEMON_HUNG = "daemon-hung"
    FATAL_ERROR = "fatal-error", Trait.GIVES_REASON
    STACK_DUMP = "stack-dump"
    KERNEL_FAULT = "kernel-fault"
    KERNEL_KILL = "kernel-kill"
    RECONFIGURED = "reconfigured"
    VERSION = "version", Trait.BOOKKEEPING
    ADDRESS = "address", Trait.BOOKKEEPING
    EPOCH = "epoch", Trait.BOOKKEEPING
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
    COLLECTOR_ANSWERED = "collector-answered", Trait.BOOKKEEPING
    AD_RECEIVED = "ad-received", Trait.BOOKKEEPING
    AD_EXPIRED = "ad-expired"

    CYCLE_STARTED = "cycle-started", Trait.BOOKKEEPING
    MATCHED = "matched", Trait.CALM
    MATCH_NAMED = "match-named", Trait.BOOKKEEPING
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
    SLOT_LISTED = "slot-listed", Trait.BOOKKEEPING

    JOB_SUBMITTED = "job-submitted", Trait.CALM
    JOB_LISTED = "job-listed", Trait.BOOKKEEPING
    SHADOW_STARTED = "shadow-started"
    PARALLEL_SHADOW = "parallel-shadow", Trait.CALM
    ACTIVATION_REQUESTED = "activation-requested"
    JOB_ASSIGNED = "job-assigned"
    ACTIVATED = "activated"
    ACTIVATION_FAILED = "activation-failed", Trait.GIVES_REASON
    STARTER_STARTED = "starter-started"
    SUBMIT_HOST = "submit-host", Trait.BOOKKEEPING
    INPUT_TRANSFER = "input-transfer"
    JOB_STARTING = "job-starting"
    JOB_EXECUTING = "job-executing"
    JOB_SUSPENDED = "job-suspended"
    JOB_UNSUSPENDED = "job-unsuspended"
    JOB_NOTE = "job-note", Trait.CALM
    JOB_ERROR = "job-error", Trait.GIVES_REASON
    EXEC_FAILED = "exec-failed", Trait.GIVES_REASON
    TRANSFER_FAILED = "transfer-failed", Trait.GIVES_REASON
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
    SHADOW_EXCEPTION = "shadow-exception", Trait.GIVES_REASON
    SHADOW_DIED = "shadow-died"
    JOB_TERMINATED = "job-terminated"
    JOB_EVICTED = "job-evicted", Trait.GIVES_REASON
    JOB_REQUEUED = "job-requeued"
    SHADOW_EXITED = "shadow-exited"
    JOB_HELD = "job-held", Trait.GIVES_REASON
    JOB_RELEASED = "job-released"
    JOB_REMOVED = "job-removed", Trait.GIVES_REASON


BOOKKEEPING = Kind.having(Trait.BOOKKEEPING)
