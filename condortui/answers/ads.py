"""Reads the ads of the collector, a startd and a schedd."""

from condortui.answers.rows import Row, rows
from condortui.model.ads import AdType, DaemonAd, FactoryAd, JobAd, KnownHost, PoolAds, SlotAd
from condortui.model.answer import Reply
from condortui.model.codes import DagStatus, JobStatus

KNOWN_HOST_COLUMNS = ("Machine", "LastListed", "Withdrew")

_ONLY_SLOT = "slot1"
_IDS = range(2**31)  # HTCondor keeps a cluster and a process number in 32 bits.


def pool_ads(reply: Reply) -> PoolAds:
    daemons, slots = [], []
    for row in rows(reply):
        ad_type, name = row.text("MyType"), row.text("Name")
        if ad_type is None or name is None:
            raise row.unexpected()
        machine = row.text("Machine") or name.rpartition("@")[2]
        if ad_type in (AdType.SLOT, "Slot"):
            slots.append(_slot(row, name, machine))
        elif ad_type in list(AdType):
            heard, started = row.instant("LastHeardFrom"), row.instant("DaemonStartTime")
            daemons.append(DaemonAd(AdType(ad_type), name, machine, heard, started, row.is_true("IsTransient")))
    return PoolAds(tuple(daemons), tuple(slots))


def job_ads(reply: Reply) -> tuple[JobAd, ...]:
    return tuple(_job(row) for row in rows(reply))


def factory_ads(reply: Reply) -> tuple[FactoryAd, ...]:
    return tuple(_factory(row) for row in rows(reply))


def known_hosts(reply: Reply) -> tuple[KnownHost, ...]:
    return tuple(_known_host(row) for row in rows(reply))


def _slot(row: Row, name: str, machine: str) -> SlotAd:
    return SlotAd(
        name=name.partition("@")[0] if "@" in name else _ONLY_SLOT,
        machine=machine,
        state=row.text("State") or "Unknown",
        activity=row.text("Activity") or "Idle",
        since=row.instant("EnteredCurrentActivity"),
        slot_type=row.text("SlotType") or "Static",
        last_heard=row.instant("LastHeardFrom"),
        started=row.instant("DaemonStartTime"),
        is_transient=row.is_true("IsTransient"),
        global_job_id=row.text("GlobalJobId"),
        owner=row.text("RemoteOwner"),
        cpus=row.integer("Cpus"),
        memory_mb=row.integer("Memory"),
        gpus=row.integer("GPUs"),
        total_cpus=row.integer("TotalSlotCpus"),
        total_memory_mb=row.integer("TotalSlotMemory"),
        total_gpus=row.integer("TotalSlotGPUs"),
        load=row.real("TotalLoadAvg"),
        drain_reason=row.text("DrainReason"),
        broken_reason=row.text("SlotBrokenReason"),
    )


def _job(row: Row) -> JobAd:
    cluster, proc, status = row.integer("ClusterId"), row.integer("ProcId"), JobStatus.of(row.code("JobStatus"))
    if cluster is None or proc is None or status is None or cluster not in _IDS or proc not in _IDS:
        raise row.unexpected()
    submitted, is_held = row.instant("QDate"), status is JobStatus.HELD
    return JobAd(
        number=f"{cluster}.{proc}",
        status=status,
        since=row.instant("EnteredCurrentStatus") or submitted or 0.0,
        owner=row.text("Owner"),
        submitted=submitted,
        universe=row.integer("JobUniverse"),
        program=row.text("Cmd"),
        arguments=row.text("Arguments") or row.text("Args"),
        request_cpus=row.integer("RequestCpus"),
        request_memory_mb=row.integer("RequestMemory"),
        request_disk_kb=row.integer("RequestDisk"),
        request_gpus=row.integer("RequestGPUs"),
        requirements=row.expression("Requirements"),
        starts_at=row.instant("DeferralTime"),
        cools_until=row.instant("JobCoolDownExpiration"),
        last_rejection=row.text("LastRejMatchReason") if status is JobStatus.IDLE else None,
        autocluster=row.integer("AutoClusterId"),
        slot=row.text("RemoteHost") or row.text("LastRemoteHost"),
        starts=row.integer("NumJobStarts"),
        hold_reason=row.text("HoldReason") if is_held else None,
        hold_code=row.code("HoldReasonCode") if is_held else None,
        hold_subcode=row.code("HoldReasonSubCode") if is_held else None,
        remove_reason=row.text("RemoveReason"),
        exit_code=row.integer("ExitCode"),
        exit_signal=row.integer("ExitSignal"),
        dag_cluster=row.integer("DAGManJobId"),
        dag_node=row.text("DAGNodeName"),
        grid_resource=row.text("GridResource"),
        grid_down_since=row.instant("GridResourceUnavailableTime"),
        folder=row.text("DagFolder"),
        dag_nodes=row.integer("DAG_NodesTotal"),
        dag_nodes_done=row.integer("DAG_NodesDone"),
        dag_nodes_failed=row.integer("DAG_NodesFailed"),
        accounting_group=row.text("AcctGroup"),
        concurrency_limits=row.text("ConcurrencyLimits"),
        dag_status=DagStatus.of(row.code("DAG_Status")),
        memory_usage_mb=row.integer("MemoryUsage"),
        resident_set_kb=row.integer("ResidentSetSize"),
        disk_usage_kb=row.integer("DiskUsage"),
        vacate_reason=row.text("VacateReason"),
    )


def _factory(row: Row) -> FactoryAd:
    if (cluster := row.integer("ClusterId")) is None:
        raise row.unexpected()
    return FactoryAd(
        cluster=cluster,
        owner=row.text("Owner"),
        submitted=row.instant("QDate"),
        total=row.integer("TotalSubmitProcs"),
        made=row.integer("JobMaterializeNextProcId"),
        pause_code=row.integer("JobMaterializePaused"),
        pause_reason=row.text("JobMaterializePauseReason"),
    )


def _known_host(row: Row) -> KnownHost:
    name, last_listed = row.text("Machine"), row.instant("LastListed")
    if not name or not last_listed:
        raise row.unexpected()
    return KnownHost(name, last_listed, row.is_true("Withdrew"))
