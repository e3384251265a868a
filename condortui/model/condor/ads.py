"""The attributes that we use from HTCondor's ads. Times are by the clock of the host that gave the ad."""

import posixpath
from enum import StrEnum
from typing import NamedTuple

from condortui.model.condor.codes import DagStatus, JobStatus
from condortui.model.condor.start import Closure


class AdType(StrEnum):
    """MyType, as the collector gives it."""

    MASTER = "DaemonMaster"
    COLLECTOR = "Collector"
    NEGOTIATOR = "Negotiator"
    SCHEDD = "Scheduler"
    SLOT = "Machine"


DAEMON_OF_AD: dict[str, str] = {
    AdType.MASTER: "master",
    AdType.COLLECTOR: "collector",
    AdType.NEGOTIATOR: "negotiator",
    AdType.SCHEDD: "schedd",
}


class DaemonAd(NamedTuple):
    type: AdType
    name: str
    machine: str
    last_heard: float | None
    started: float | None
    is_transient: bool = False  # A glidein, or an ad that stands in for a host that is offline.
    address: str | None = None  # Given only for a master.
    updates: int | None = None  # How many it has sent since it started.


class SlotAd(NamedTuple):
    name: str  # Without its host: slot1_3, or slot1_3@second if its startd has a name.
    machine: str
    state: str
    activity: str
    since: float | None
    slot_type: str  # Static, Partitionable or Dynamic.
    last_heard: float | None = None
    started: float | None = None
    is_transient: bool = False
    global_job_id: str | None = None
    owner: str | None = None
    cpus: int | None = None  # For a partitionable slot, these three are what is still free.
    memory_mb: int | None = None
    gpus: int | None = None
    total_cpus: int | None = None  # And these three are its whole size.
    total_memory_mb: int | None = None
    total_gpus: int | None = None
    load: float | None = None  # Of the whole host.
    drain_reason: str | None = None
    broken_reason: str | None = None
    is_backfill: bool = False  # It offers the cores of the other slots again, for jobs that give way to theirs.
    is_data_slot: bool = False  # It keeps the common files of some jobs, and runs none.
    is_stopping: bool = False  # Its startd takes no more jobs, and exits when the last one has ended.
    updates: int | None = None
    disk_kb: int | None = None
    host_cpus: int | None = None  # These two are what the startd found, or was told, when it started.
    host_memory_mb: int | None = None
    drain_began: float | None = None
    drain_ends: float | None = None  # At the latest.
    cpus_used: float | None = None  # By its job, as is the next.
    resident_set_kb: int | None = None
    gpus_used: float | None = None
    false_start: str | None = None  # The text of its START, if that is false when no job is given.
    closure: Closure | None = None  # Set once it is known that no job could make that true.

    @property
    def user(self) -> str:
        """The owner without a domain, as a job's ad has it. Empty if there is no owner."""
        return (self.owner or "").partition("@")[0]


class PoolAds(NamedTuple):
    daemons: tuple[DaemonAd, ...]
    slots: tuple[SlotAd, ...]

    def machines(self) -> set[str]:
        """The hosts that are meant to stay in the pool. A glidein may run on one, and its master looks like any."""
        ads: tuple[DaemonAd | SlotAd, ...] = (*self.daemons, *self.slots)
        masters = {ad.machine for ad in self.daemons if ad.type is AdType.MASTER}
        at_work = {ad.machine for ad in self.daemons if ad.type is not AdType.MASTER and not ad.is_transient}
        at_work |= {ad.machine for ad in self.slots if not ad.is_transient}
        return at_work | (masters - {ad.machine for ad in ads if ad.is_transient})

    def machines_with(self, *types: AdType) -> set[str]:
        return {ad.machine for ad in self.daemons if ad.type in types}


class JobAd(NamedTuple):
    number: str  # cluster.proc
    status: JobStatus
    since: float  # When it entered that status.
    owner: str | None = None
    submitted: float | None = None
    universe: int | None = None
    program: str | None = None
    arguments: str | None = None
    request_cpus: int | None = None
    request_memory_mb: int | None = None
    request_disk_kb: int | None = None
    request_gpus: int | None = None
    requirements: str | None = None  # Only while it is idle.
    starts_at: float | None = None  # Its own deferral time.
    cools_until: float | None = None
    last_rejection: str | None = None  # In the negotiator's words; only while it is idle.
    autocluster: int | None = None
    slot: str | None = None  # Where it runs or last ran: slot1@host.
    starts: int | None = None
    hold_reason: str | None = None
    hold_code: str | None = None
    hold_subcode: str | None = None
    remove_reason: str | None = None
    exit_code: int | None = None
    exit_signal: int | None = None
    dag_cluster: int | None = None  # The cluster of the DAGMan job that submitted it.
    dag_node: str | None = None
    grid_resource: str | None = None
    grid_down_since: float | None = None  # Only while the gridmanager cannot reach that resource.
    folder: str | None = None  # Iwd.
    dag_nodes: int | None = None  # These three counts are given only for DAGMan's own job.
    dag_nodes_done: int | None = None
    dag_nodes_failed: int | None = None
    accounting_group: str | None = None
    concurrency_limits: str | None = None
    dag_status: DagStatus | None = None
    memory_usage_mb: int | None = None
    resident_set_kb: int | None = None
    disk_usage_kb: int | None = None
    vacate_reason: str | None = None  # Why its last run was cut short. HTCondor 23 does not say.
    success_code: int | None = None  # The exit status that its owner calls success, if that is not 0.
    batch: str | None = None
    error: str | None = None  # Err, which may be relative to its folder.
    cpus_used: float | None = None  # On average in its last run, once it has completed.
    started: float | None = None  # Its last run.
    priority: int | None = None  # Among its owner's jobs. The higher goes first.
    output: str | None = None

    @property
    def error_file(self) -> str | None:
        return self._path_of(self.error)

    @property
    def output_file(self) -> str | None:
        return self._path_of(self.output)

    def _path_of(self, name: str | None) -> str | None:
        return posixpath.join(self.folder or "", name) if name and name != "/dev/null" else None

    @property
    def command(self) -> str | None:
        return " ".join(filter(None, (self.program, self.arguments))) or None


class FactoryAd(NamedTuple):
    cluster: int
    owner: str | None
    submitted: float | None
    total: int | None
    made: int | None
    pause_code: int | None
    pause_reason: str | None


class KnownHost(NamedTuple):
    """A host that the collector once listed."""

    name: str
    last_listed: float  # By our clock.
    withdrew: bool  # It took its ads back, as a master does when it is stopped in good order.
