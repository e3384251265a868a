"""One rule for each kind of finding."""

from typing import Any

from condortui.diagnose.detect.daemons.config_error import ConfigError
from condortui.diagnose.detect.daemons.daemon_crash import DaemonCrash
from condortui.diagnose.detect.daemons.daemon_down import DaemonNotRunning
from condortui.diagnose.detect.daemons.daemon_error import DaemonError
from condortui.diagnose.detect.daemons.daemon_hung import DaemonHung
from condortui.diagnose.detect.daemons.daemon_stopped import DaemonStopped
from condortui.diagnose.detect.daemons.daemon_warning import DaemonWarning
from condortui.diagnose.detect.daemons.disk_full import DiskFull
from condortui.diagnose.detect.daemons.fd_exhaustion import FdExhaustion
from condortui.diagnose.detect.daemons.host_rebooted import HostRebooted
from condortui.diagnose.detect.daemons.no_negotiator import NoNegotiator
from condortui.diagnose.detect.daemons.rival_negotiators import RivalNegotiators
from condortui.diagnose.detect.daemons.slots_missing import SlotsMissing
from condortui.diagnose.detect.daemons.unfamiliar_error import UnfamiliarError
from condortui.diagnose.detect.matching.claim_failed import ClaimFailed
from condortui.diagnose.detect.matching.factory_stopped import FactoryStopped
from condortui.diagnose.detect.matching.grid_resource_down import GridResourceDown
from condortui.diagnose.detect.matching.job_not_started import JobNotStarted
from condortui.diagnose.detect.matching.job_waiting import JobWaiting
from condortui.diagnose.detect.matching.match_timeout import MatchTimeout
from condortui.diagnose.detect.matching.no_match import NoMatch
from condortui.diagnose.detect.matching.start_refuses import StartRefuses
from condortui.diagnose.detect.matching.submits_refused import SubmitsRefused
from condortui.diagnose.detect.network.authentication_failed import AuthenticationFailed
from condortui.diagnose.detect.network.clock_skew import ClockSkew
from condortui.diagnose.detect.network.collector_unreachable import CollectorUnreachable
from condortui.diagnose.detect.network.connect_failed import ConnectFailed
from condortui.diagnose.detect.network.host_missing import HostMissing
from condortui.diagnose.detect.network.name_resolution import NameResolution
from condortui.diagnose.detect.network.permission_denied import PermissionDenied
from condortui.diagnose.detect.policy.dag_failed import DagFailed
from condortui.diagnose.detect.policy.job_held import JobHeld
from condortui.diagnose.detect.policy.job_suspended import JobSuspended
from condortui.diagnose.detect.policy.policy_loop import PolicyLoop
from condortui.diagnose.detect.policy.policy_removed import PolicyRemoved
from condortui.diagnose.detect.policy.preemption import Preemption
from condortui.diagnose.detect.runs.black_hole import BlackHole
from condortui.diagnose.detect.runs.duplicate_execution import DuplicateExecution
from condortui.diagnose.detect.runs.exec_failed import ExecFailed
from condortui.diagnose.detect.runs.host_fails_jobs import HostFailsJobs
from condortui.diagnose.detect.runs.job_disconnected import JobDisconnected
from condortui.diagnose.detect.runs.lease_expired import LeaseExpired
from condortui.diagnose.detect.runs.out_of_memory import OutOfMemory
from condortui.diagnose.detect.runs.restart_loop import RestartLoop
from condortui.diagnose.detect.runs.shadow_exception import ShadowException
from condortui.diagnose.detect.runs.starter_crash import StarterCrash
from condortui.diagnose.detect.runs.transfer_failed import TransferFailed
from condortui.diagnose.detect.sign import Rule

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
