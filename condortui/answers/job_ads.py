"""Asks a schedd for its jobs, and reads their ads."""

from condortui.answers.query import Query, ads_query
from condortui.answers.rows import Row, rows
from condortui.model.ads import FactoryAd, JobAd
from condortui.model.answer import Question, Reply
from condortui.model.codes import DagStatus, JobStatus

HISTORY_JOBS = 2000
"""The most jobs that are taken from a schedd's history at once."""

_JOB_ATTRIBUTES = (
    "ClusterId", "ProcId", "Owner", "JobStatus", "EnteredCurrentStatus", "QDate", "JobUniverse", "Cmd", "Args",
    "Arguments", "RequestCpus", "RequestMemory", "RequestDisk", "RequestGPUs", "Requirements", "AutoClusterId",
    "RemoteHost", "LastRemoteHost", "NumJobStarts", "HoldReason", "HoldReasonCode", "HoldReasonSubCode", "RemoveReason",
    "DeferralTime", "JobCoolDownExpiration", "LastRejMatchReason",
    "ExitCode", "ExitSignal", "DAGManJobId", "DAGNodeName", "GridResource", "GridResourceUnavailableTime",
    "DagFolder", "DAG_NodesTotal", "DAG_NodesDone", "DAG_NodesFailed", "AcctGroup", "ConcurrencyLimits",
    "DAG_Status", "MemoryUsage", "ResidentSetSize", "DiskUsage", "VacateReason",
)  # fmt: skip
_FACTORY_ATTRIBUTES = (
    "ClusterId", "Owner", "QDate", "TotalSubmitProcs", "JobMaterializeNextProcId", "JobMaterializePaused",
    "JobMaterializePauseReason",
)  # fmt: skip
# These columns are expressions, because we want the text of the attribute or a mix of several.
_EXPRESSIONS = {
    "Requirements": "ifThenElse(JobStatus == 1, unparse(Requirements), undefined)",
    "DagFolder": "ifThenElse(JobUniverse == 7, Iwd, undefined)",
}
_IDS = range(2**31)  # HTCondor keeps a cluster and a process number in 32 bits.


def queue_query() -> Query:
    return ads_query(Question.QUEUE, "condor_q -allusers", "-stream-results", _JOB_ATTRIBUTES, _EXPRESSIONS)


def factories_query() -> Query:
    return ads_query(Question.FACTORIES, "condor_q -allusers -factory", "", _FACTORY_ATTRIBUTES, _EXPRESSIONS)


def history_query(since: float) -> Query:
    """The jobs that left the queue since then, by the host's clock."""
    options = f"-match {HISTORY_JOBS} -since 'EnteredCurrentStatus < {since:.0f}'"
    return ads_query(Question.HISTORY, "condor_history", options, _JOB_ATTRIBUTES, _EXPRESSIONS)


def job_ads(reply: Reply) -> tuple[JobAd, ...]:
    return tuple(_job(row) for row in rows(reply))


def factory_ads(reply: Reply) -> tuple[FactoryAd, ...]:
    return tuple(_factory(row) for row in rows(reply))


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
