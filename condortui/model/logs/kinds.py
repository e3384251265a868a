"""What a log record can mean."""

from enum import Flag, IntEnum, StrEnum, auto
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
    ROUTINE = auto()  # A step on the way to something else. The main events leave it out, unless it is a warning.
    CALM = auto()  # A job whose time in the queue has only such lines needs no diagnosis.
    GIVES_REASON = auto()  # Its reason is free text that may name a cause of another kind.

    HOST_FAULT = auto()  # A host's trouble. Repeats of it are folded into bursts, which rules read.
    RUN_FAULT = auto()  # A HOST_FAULT that is the job's trouble instead when it happens within a run.

    EXCUSES_NEIGHBOURS = auto()  # It is no fault, and shows that a fault logged beside it is none either.
    ASIDE = auto()  # It does not make its run a troubled one, and is no part of the faults logged beside it.

    OWN_LIFE = auto()  # The daemon that logged it has started or ended.
    CHILD_LIFE = auto()  # The daemon in its `daemon` field has started, is being stopped, or has ended.
    DAEMON_UP = auto()  # With either of those two: it has started.

    SHOWS_IDLE = auto()  # It happens only to an idle job.
    NEEDS_NO_RUN = auto()  # In an event log, it does not show that a run has begun.
    FOLLOWS_A_RUN = auto()  # Between two runs, it goes with the earlier one. Other kinds go with the later.

    # What it means in a ShadowLog.
    BEGINS_RUN = auto()
    RESUMES_RUN = auto()  # As a shadow's first line, it shows that the run was already going.
    NAMES_STARTD = auto()
    REACHED_STARTD = auto()  # With NAMES_STARTD: it proves that the two hosts talked.

    # It ends that log's account of a run.
    ENDS_IN_SHADOW_LOG = auto()
    ENDS_IN_STARTER_LOG = auto()
    ENDS_IN_EVENT_LOG = auto()


class Step(IntEnum):
    """The order in which things happen to a job. It sorts events whose stamps are too close to tell."""

    SUBMIT = 0
    MATCH = auto()
    MATCH_NOTICE = auto()
    CLAIM = auto()
    DENIAL_HEARD = auto()
    CLAIM_RESULT = auto()
    SHADOW_SETUP = auto()
    ACTIVATION = auto()
    ASSIGNMENT = auto()
    ACTIVATION_RESULT = auto()
    STARTER_SETUP = auto()
    INPUT = auto()
    LAUNCH = auto()
    EXECUTION = auto()
    PROCESS_END = auto()
    SHUTDOWN = auto()
    LAST_WORDS = auto()
    STARTER_END = auto()
    SHADOW_NOTICES = auto()
    RECONNECT_RESULT = auto()
    RUN_END = auto()
    SHADOW_END = auto()
    QUEUE_CHANGE = auto()


class Kind(StrEnum):
    """Each kind is its name in exports, then its traits, and then its step if it is one of a job's."""

    traits: Trait
    step: Step | None

    def __new__(cls, name: str, traits: Trait = Trait.NONE, step: Step | None = None) -> Self:
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.traits = traits
        kind.step = step
        return kind

    @classmethod
    def having(cls, trait: Trait) -> frozenset["Kind"]:
        """Testing a flag is slow, so code that sees every event keeps this set."""
        return frozenset(kind for kind in cls if trait in kind.traits)

    OTHER = "other", Trait.ROUTINE
    GAP = "gap"
    NOTICE = "notice", Trait.HOST_FAULT | Trait.ASIDE
    COMMAND_FAILED = "command-failed", Trait.HOST_FAULT | Trait.ASIDE
    UNFAMILIAR_ERROR = "unfamiliar-error", Trait.HOST_FAULT | Trait.RUN_FAULT | Trait.ASIDE
    HINT = "hint", Trait.HOST_FAULT | Trait.ASIDE | Trait.BOOKKEEPING
    HARMLESS = "harmless", Trait.ROUTINE
    ECHO = "echo", Trait.ROUTINE

    DAEMON_STARTED = "daemon-started", Trait.OWN_LIFE | Trait.DAEMON_UP
    DAEMON_EXITED = "daemon-exited", Trait.OWN_LIFE | Trait.HOST_FAULT
    DAEMON_SPAWNED = "daemon-spawned", Trait.CHILD_LIFE | Trait.DAEMON_UP
    DAEMON_STOPPING = "daemon-stopping", Trait.CHILD_LIFE, Step.SHUTDOWN
    DAEMON_REAPED = "daemon-reaped", Trait.CHILD_LIFE
    DAEMON_CRASH = "daemon-crash", Trait.HOST_FAULT | Trait.CHILD_LIFE
    CANNOT_SPAWN = "cannot-spawn", Trait.HOST_FAULT
    DAEMON_HUNG = "daemon-hung", Trait.HOST_FAULT | Trait.CHILD_LIFE
    FATAL_ERROR = (
        "fatal-error",
        Trait.GIVES_REASON | Trait.HOST_FAULT | Trait.RUN_FAULT | Trait.OWN_LIFE | Trait.ENDS_IN_STARTER_LOG,
        Step.LAST_WORDS,
    )
    STACK_DUMP = (
        "stack-dump",
        Trait.HOST_FAULT | Trait.RUN_FAULT | Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_STARTER_LOG,
        Step.PROCESS_END,
    )
    KERNEL_FAULT = "kernel-fault", Trait.HOST_FAULT
    KERNEL_KILL = "kernel-kill", Trait.HOST_FAULT
    RECONFIGURED = "reconfigured"
    VERSION = "version", Trait.BOOKKEEPING
    ADDRESS = "address", Trait.BOOKKEEPING
    EPOCH = "epoch", Trait.BOOKKEEPING
    CLOCK_SKEW = "clock-skew", Trait.HOST_FAULT
    CANNOT_LOG = "cannot-log", Trait.HOST_FAULT
    DISK_FULL = "disk-full", Trait.HOST_FAULT | Trait.RUN_FAULT
    FD_EXHAUSTION = "fd-exhaustion", Trait.HOST_FAULT | Trait.RUN_FAULT

    PERMISSION_DENIED = "permission-denied", Trait.HOST_FAULT, Step.CLAIM
    PERMISSION_GRANTED = "permission-granted", Trait.BOOKKEEPING | Trait.EXCUSES_NEIGHBOURS
    DENIED_BY_PEER = "denied-by-peer", Trait.HOST_FAULT, Step.DENIAL_HEARD
    AUTHENTICATION_FAILED = "authentication-failed", Trait.HOST_FAULT
    CONNECT_FAILED = "connect-failed", Trait.HOST_FAULT
    SIGNAL_FAILED = "signal-failed", Trait.ROUTINE | Trait.EXCUSES_NEIGHBOURS
    NAME_RESOLUTION = "name-resolution", Trait.HOST_FAULT
    COLLECTOR_UNREACHABLE = "collector-unreachable", Trait.HOST_FAULT
    COLLECTOR_ANSWERED = "collector-answered", Trait.BOOKKEEPING
    AD_RECEIVED = "ad-received", Trait.BOOKKEEPING
    AD_EXPIRED = "ad-expired", Trait.HOST_FAULT

    CYCLE_STARTED = "cycle-started", Trait.BOOKKEEPING
    GROUP_BEGUN = "group-begun", Trait.BOOKKEEPING
    CYCLE_FINISHED = "cycle-finished", Trait.BOOKKEEPING
    MATCHED = "matched", Trait.ROUTINE | Trait.CALM | Trait.SHOWS_IDLE, Step.MATCH
    MATCH_NAMED = "match-named", Trait.BOOKKEEPING
    REJECTED = "rejected", Trait.ROUTINE | Trait.SHOWS_IDLE
    MATCH_RECEIVED = "match-received", Trait.ROUTINE, Step.MATCH_NOTICE
    MATCH_TIMEOUT = "match-timeout", Trait.HOST_FAULT
    MATCH_DELETED = "match-deleted", Trait.ROUTINE
    CLAIMED = "claimed", Trait.ROUTINE, Step.CLAIM
    CLAIM_FAILED = "claim-failed", Trait.SHOWS_IDLE, Step.CLAIM_RESULT
    CLAIM_REFUSED = "claim-refused", Trait.HOST_FAULT, Step.CLAIM
    LEASE_EXPIRED = "lease-expired", Trait.NONE, Step.PROCESS_END

    SLOT_CREATED = "slot-created", Trait.ROUTINE
    SLOT_SIZED = "slot-sized", Trait.BOOKKEEPING
    RESOURCE_COUNTED = "resource-counted", Trait.BOOKKEEPING
    SLOT_SPLIT = "slot-split", Trait.BOOKKEEPING
    DRAIN_REQUESTED = "drain-requested", Trait.BOOKKEEPING
    SLOT_NOT_MADE = "slot-not-made", Trait.HOST_FAULT
    SLOT_CHANGED = "slot-changed", Trait.ROUTINE
    SLOT_DELETED = "slot-deleted", Trait.ROUTINE
    SLOT_LISTED = "slot-listed", Trait.BOOKKEEPING

    DAG_FACT = "dag-fact", Trait.BOOKKEEPING | Trait.CALM
    DAG_ABORTING = "dag-aborting"
    DAG_STOP_REASON = "dag-stop-reason"
    DAG_ENDED = "dag-ended", Trait.CALM
    DAG_REMOVED = "dag-removed"
    NODE_FACT = "node-fact", Trait.ROUTINE
    NODE_STARTED = "node-started", Trait.ROUTINE
    NODE_SUBMITTED = "node-submitted"
    NODE_NOT_SUBMITTED = "node-not-submitted"
    NODE_HELD = "node-held"
    NODE_RELEASED = "node-released"
    NODE_SUCCEEDED = "node-succeeded"
    NODE_FAILED = "node-failed"
    NODE_RETRIED = "node-retried"
    NODE_LISTED = "node-listed"
    SUBMIT_OUTPUT = "submit-output"

    JOB_SUBMITTED = "job-submitted", Trait.CALM, Step.SUBMIT
    JOB_LISTED = "job-listed", Trait.BOOKKEEPING
    SHADOW_STARTED = "shadow-started", Trait.NONE, Step.CLAIM_RESULT
    PARALLEL_SHADOW = "parallel-shadow", Trait.ROUTINE | Trait.CALM, Step.SHADOW_SETUP
    ACTIVATION_REQUESTED = (
        "activation-requested",
        Trait.ROUTINE | Trait.BEGINS_RUN | Trait.NAMES_STARTD,
        Step.ACTIVATION,
    )
    JOB_ASSIGNED = "job-assigned", Trait.NONE, Step.ASSIGNMENT
    ACTIVATED = "activated", Trait.BEGINS_RUN | Trait.NAMES_STARTD | Trait.REACHED_STARTD, Step.ACTIVATION_RESULT
    ACTIVATION_FAILED = (
        "activation-failed",
        Trait.GIVES_REASON | Trait.BEGINS_RUN | Trait.NAMES_STARTD,
        Step.ACTIVATION_RESULT,
    )
    STARTER_STARTED = "starter-started", Trait.ROUTINE, Step.STARTER_SETUP
    SUBMIT_HOST = "submit-host", Trait.BOOKKEEPING
    INPUT_TRANSFER = "input-transfer", Trait.ROUTINE, Step.INPUT
    JOB_STARTING = "job-starting", Trait.ROUTINE, Step.LAUNCH
    JOB_EXECUTING = "job-executing", Trait.NONE, Step.EXECUTION
    POLICY_SUSPENDS = "policy-suspends"
    JOB_SUSPENDED = "job-suspended"
    JOB_UNSUSPENDED = "job-unsuspended"
    JOB_NOTE = "job-note", Trait.ROUTINE | Trait.CALM | Trait.NEEDS_NO_RUN
    SUBMIT_BEGAN = "submit-began", Trait.BOOKKEEPING
    FACTORY_FAILED = "factory-failed", Trait.HOST_FAULT | Trait.NEEDS_NO_RUN
    GRID_RESOURCE_DOWN = "grid-resource-down", Trait.NEEDS_NO_RUN
    GRID_RESOURCE_UP = "grid-resource-up", Trait.CALM | Trait.NEEDS_NO_RUN
    JOB_ERROR = "job-error", Trait.GIVES_REASON
    EXEC_FAILED = "exec-failed", Trait.GIVES_REASON | Trait.ENDS_IN_EVENT_LOG, Step.EXECUTION
    TRANSFER_FAILED = "transfer-failed", Trait.GIVES_REASON, Step.STARTER_END
    OUT_OF_MEMORY = "out-of-memory", Trait.NONE, Step.PROCESS_END
    PREEMPTION = "preemption", Trait.HOST_FAULT | Trait.RUN_FAULT
    VACATED = "vacated"
    JOB_DISCONNECTED = "job-disconnected", Trait.NONE, Step.SHADOW_NOTICES
    RECONNECTING = "reconnecting", Trait.RESUMES_RUN
    RECONNECTED = "reconnected", Trait.RESUMES_RUN | Trait.NAMES_STARTD | Trait.REACHED_STARTD, Step.RECONNECT_RESULT
    RECONNECT_FAILED = (
        "reconnect-failed",
        Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_STARTER_LOG | Trait.ENDS_IN_EVENT_LOG,
        Step.RECONNECT_RESULT,
    )
    PROCESS_EXITED = "process-exited", Trait.ENDS_IN_STARTER_LOG, Step.PROCESS_END
    STARTER_FAILED = "starter-failed", Trait.ENDS_IN_STARTER_LOG, Step.STARTER_END
    STARTER_CRASH = "starter-crash", Trait.NONE, Step.STARTER_END
    SHADOW_EXCEPTION = (
        "shadow-exception",
        Trait.GIVES_REASON | Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_EVENT_LOG,
        Step.SHADOW_NOTICES,
    )
    SHADOW_DIED = "shadow-died"
    JOB_TERMINATED = "job-terminated", Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_EVENT_LOG, Step.RUN_END
    JOB_EVICTED = (
        "job-evicted",
        Trait.GIVES_REASON | Trait.NAMES_STARTD | Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_EVENT_LOG,
        Step.RUN_END,
    )
    JOB_REQUEUED = "job-requeued", Trait.ENDS_IN_SHADOW_LOG | Trait.ENDS_IN_EVENT_LOG
    SHADOW_EXITED = "shadow-exited", Trait.ENDS_IN_SHADOW_LOG, Step.SHADOW_END
    JOB_HELD = (
        "job-held",
        Trait.GIVES_REASON
        | Trait.NEEDS_NO_RUN
        | Trait.FOLLOWS_A_RUN
        | Trait.ENDS_IN_SHADOW_LOG
        | Trait.ENDS_IN_EVENT_LOG,
        Step.QUEUE_CHANGE,
    )
    JOB_RELEASED = "job-released", Trait.NEEDS_NO_RUN
    JOB_REMOVED = (
        "job-removed",
        Trait.GIVES_REASON
        | Trait.NEEDS_NO_RUN
        | Trait.FOLLOWS_A_RUN
        | Trait.ENDS_IN_SHADOW_LOG
        | Trait.ENDS_IN_EVENT_LOG,
        Step.QUEUE_CHANGE,
    )


BOOKKEEPING = Kind.having(Trait.BOOKKEEPING)
