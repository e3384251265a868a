"""One rule for each kind of finding."""

from typing import Any

from condortui.diagnose.rules.authentication_failed import AuthenticationFailed
from condortui.diagnose.rules.black_hole import BlackHole
from condortui.diagnose.rules.claim_failed import ClaimFailed
from condortui.diagnose.rules.clock_skew import ClockSkew
from condortui.diagnose.rules.collector_unreachable import CollectorUnreachable
from condortui.diagnose.rules.config_error import ConfigError
from condortui.diagnose.rules.connect_failed import ConnectFailed
from condortui.diagnose.rules.daemon_crash import DaemonCrash
from condortui.diagnose.rules.daemon_down import DaemonNotRunning
from condortui.diagnose.rules.daemon_error import DaemonError
from condortui.diagnose.rules.daemon_hung import DaemonHung
from condortui.diagnose.rules.daemon_stopped import DaemonStopped
from condortui.diagnose.rules.daemon_warning import DaemonWarning
from condortui.diagnose.rules.dag_failed import DagFailed
from condortui.diagnose.rules.disk_full import DiskFull
from condortui.diagnose.rules.duplicate_execution import DuplicateExecution
from condortui.diagnose.rules.exec_failed import ExecFailed
from condortui.diagnose.rules.factory_stopped import FactoryStopped
from condortui.diagnose.rules.fd_exhaustion import FdExhaustion
from condortui.diagnose.rules.grid_resource_down import GridResourceDown
from condortui.diagnose.rules.host_fails_jobs import HostFailsJobs
from condortui.diagnose.rules.host_missing import HostMissing
from condortui.diagnose.rules.host_rebooted import HostRebooted
from condortui.diagnose.rules.job_disconnected import JobDisconnected
from condortui.diagnose.rules.job_held import JobHeld
from condortui.diagnose.rules.job_not_started import JobNotStarted
from condortui.diagnose.rules.job_suspended import JobSuspended
from condortui.diagnose.rules.job_waiting import JobWaiting
from condortui.diagnose.rules.lease_expired import LeaseExpired
from condortui.diagnose.rules.match_timeout import MatchTimeout
from condortui.diagnose.rules.name_resolution import NameResolution
from condortui.diagnose.rules.no_match import NoMatch
from condortui.diagnose.rules.no_negotiator import NoNegotiator
from condortui.diagnose.rules.out_of_memory import OutOfMemory
from condortui.diagnose.rules.permission_denied import PermissionDenied
from condortui.diagnose.rules.policy_loop import PolicyLoop
from condortui.diagnose.rules.policy_removed import PolicyRemoved
from condortui.diagnose.rules.preemption import Preemption
from condortui.diagnose.rules.restart_loop import RestartLoop
from condortui.diagnose.rules.rival_negotiators import RivalNegotiators
from condortui.diagnose.rules.shadow_exception import ShadowException
from condortui.diagnose.rules.slots_missing import SlotsMissing
from condortui.diagnose.rules.start_refuses import StartRefuses
from condortui.diagnose.rules.starter_crash import StarterCrash
from condortui.diagnose.rules.submits_refused import SubmitsRefused
from condortui.diagnose.rules.transfer_failed import TransferFailed
from condortui.diagnose.rules.unfamiliar_error import UnfamiliarError
from condortui.diagnose.sign import Rule

RULES: tuple[Rule[Any], ...] = (
    ClockSkew(),
    ConfigError(),
    DaemonStopped(),
    DaemonError(),
    SlotsMissing(),
    DiskFull(),
    FdExhaustion(),
    NameResolution(),
    OutOfMemory(),
    DaemonHung(),
    DaemonCrash(),
    HostRebooted(),
    DaemonNotRunning(),
    PermissionDenied(),
    AuthenticationFailed(),
    CollectorUnreachable(),
    NoNegotiator(),
    RivalNegotiators(),
    StarterCrash(),
    ExecFailed(),
    Preemption(),
    JobSuspended(),
    LeaseExpired(),
    TransferFailed(),
    ShadowException(),
    JobDisconnected(),
    ConnectFailed(),
    HostMissing(),
    ClaimFailed(),
    MatchTimeout(),
    DuplicateExecution(),
    HostFailsJobs(),
    PolicyLoop(),
    PolicyRemoved(),
    FactoryStopped(),
    SubmitsRefused(),
    GridResourceDown(),
    JobHeld(),
    BlackHole(),
    RestartLoop(),
    JobNotStarted(),
    NoMatch(),
    StartRefuses(),
    JobWaiting(),
    DagFailed(),
    DaemonWarning(),
    UnfamiliarError(),
)
"""In causal order: a finding can be explained only by a kind above its own."""
