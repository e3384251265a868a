"""Asks a schedd for its jobs, and reads their ads."""

import shlex

from condortui.answers.query import Query, ads_query
from condortui.answers.rows import Row, Table
from condortui.model.answer import Question
from condortui.model.condor.ads import FactoryAd, JobAd
from condortui.model.condor.codes import DagStatus, JobStatus
from condortui.model.condor.local_daemons import LocalDaemon

HISTORY_JOBS = 2000
"""The most jobs that are taken from a schedd's history at once."""

_JOB_ATTRIBUTES = (
    "ClusterId", "ProcId", "Owner", "JobStatus", "EnteredCurrentStatus", "QDate", "JobUniverse", "Cmd", "Args",
    "Arguments", "RequestCpus", "RequestMemory", "RequestDisk", "RequestGPUs", "Requirements", "AutoClusterId",
    "RemoteHost", "LastRemoteHost", "NumJobStarts", "HoldReason", "HoldReasonCode", "HoldReasonSubCode", "RemoveReason",
    "DeferralTime", "JobCoolDownExpiration", "LastRejMatchReason",
    "ExitCode", "ExitSignal", "DAGManJobId", "DAGNodeName", "GridResource", "GridResourceUnavailableTime",
    "Iwd", "DAG_NodesTotal", "DAG_NodesDone", "DAG_NodesFailed", "AcctGroup", "ConcurrencyLimits",
    "DAG_Status", "MemoryUsage", "ResidentSetSize", "DiskUsage", "VacateReason", "ExitBySignal", "JobBatchName", "Err",
    "CpusUsed", "JobSuccessExitCode", "JobCurrentStartDate", "JobPrio", "Out",
)  # fmt: skip
_FACTORY_ATTRIBUTES = (
    "ClusterId", "Owner", "QDate", "TotalSubmitProcs", "JobMaterializeNextProcId", "JobMaterializePaused",
    "JobMaterializePauseReason",
)  # fmt: skip
# These columns are expressions, because we want the text of the attribute or a mix of several.
_EXPRESSIONS = {
    "Requirements": "ifThenElse(JobStatus == 1, unparse(Requirements), undefined)",
    "CpusUsed": "JobStatus == 4 ? (RemoteUserCpu + RemoteSysCpu) / LastRemoteWallClockTime : undefined",
}
_IDS = range(2**31)  # HTCondor keeps a cluster and a process number in 32 bits.


def queue_query() -> Query:
    return ads_query(Question.QUEUE, "condor_q -allusers", "-stream-results", _JOB_ATTRIBUTES, _EXPRESSIONS)


def factories_query() -> Query:
    return ads_query(Question.FACTORIES, "condor_q -allusers -factory", "", _FACTORY_ATTRIBUTES, _EXPRESSIONS)


def history_query(depth: float, newest_read: JobAd | None = None) -> Query:
    """The jobs that were written to the history after `newest_read` or, at first, those that ended after `depth`.

    The history is in order of writing, which `leave_in_queue` can delay without limit. So no time says where to stop.
    """

    def with_options(options: str) -> Query:
        return ads_query(Question.HISTORY, "condor_history", options, _JOB_ATTRIBUTES, _EXPRESSIONS)

    if newest_read:
        cluster, _, proc = newest_read.number.partition(".")
        is_that_job = f"ClusterId == {cluster} && ProcId == {proc}"
        if newest_read.submitted:  # A queue that was wiped uses its numbers again.
            is_that_job += f" && QDate == {newest_read.submitted:.0f}"
        return with_options(f"-match {HISTORY_JOBS} -since '{is_that_job}'")
    # Where no job is that recent, the last one shows the next query where to stop.
    last = with_options("-match 1")
    recent = with_options(f"-scanlimit {HISTORY_JOBS} -constraint 'EnteredCurrentStatus >= {depth:.0f}'")
    either = f"""last=$({last.script}) && recent=$({recent.script}) && printf '%s\\n' "${{recent:-$last}}" """
    return recent._replace(script=either)


def put_to(schedd: LocalDaemon | None, query: Query) -> Query:
    """The same query, for another of the host's schedds.

    `-name` would ask the collector for its address. So the tools are given the files that have its ad and its history.
    """
    if schedd is None:
        return query
    own = shlex.join(["condor_config_val", "-subsystem", "SCHEDD", "-local-name", schedd.local_name])
    environment = shlex.join(["condor_config_val", f"{schedd.entry}_ENVIRONMENT"])
    prelude = [
        "usual=$($T condor_config_val SCHEDD_DAEMON_AD_FILE); set -f",
        f"""for word in $($T {environment} 2>/dev/null | tr '";' '  '); do""",
        'case $word in _[Cc][Oo][Nn][Dd][Oo][Rr]_*=*) export "$word";; esac; done',
        f"ad=$($T {own} SCHEDD_DAEMON_AD_FILE); history=$($T {own} HISTORY 2>/dev/null)",
        # Without that file, the tools would ask the usual schedd.
        """[ "$ad" != "$usual" ] && [ -r "$ad" ] || { echo 'it is stopped, or writes no ad file' >&2; exit 1; }""",
        'export _CONDOR_SCHEDD_DAEMON_AD_FILE="$ad" _CONDOR_HISTORY="$history"',
        "export _CONDOR_SCHEDD_ADDRESS_FILE=/dev/null _CONDOR_SCHEDD_SUPER_ADDRESS_FILE=/dev/null",
    ]
    shown = f"{query.shown} -name {shlex.quote(schedd.full_name)}"
    return query._replace(shown=shown, script="\n".join([*prelude, query.script]), subject=schedd.name)


def job_ads(table: Table) -> tuple[JobAd, ...]:
    return tuple(table.read(_job))


def factory_ads(table: Table) -> tuple[FactoryAd, ...]:
    return tuple(table.read(_factory))


def number_in(row: Row) -> str:
    cluster, proc = row.integer("ClusterId"), row.integer("ProcId")
    if cluster is None or proc is None or cluster not in _IDS or proc not in _IDS:
        raise row.unexpected()
    return f"{cluster}.{proc}"


def _job(row: Row) -> JobAd:
    status = JobStatus.of(row.code("JobStatus")) or JobStatus.UNKNOWN
    exit_code, exit_signal = _exit(row)
    submitted, is_held = row.instant("QDate"), status is JobStatus.HELD
    return JobAd(
        number=number_in(row),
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
        exit_code=exit_code,
        exit_signal=exit_signal,
        dag_cluster=row.integer("DAGManJobId"),
        dag_node=row.text("DAGNodeName"),
        grid_resource=row.text("GridResource"),
        grid_down_since=row.instant("GridResourceUnavailableTime"),
        folder=row.text("Iwd") or row.text("DagFolder"),  # A bundle may have the second.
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
        success_code=row.integer("JobSuccessExitCode"),
        batch=row.text("JobBatchName"),
        error=row.text("Err"),
        cpus_used=row.real("CpusUsed"),
        started=row.instant("JobCurrentStartDate"),
        priority=row.integer("JobPrio"),
        output=row.text("Out"),
    )


def _exit(row: Row) -> tuple[int | None, int | None]:
    """A status or a signal, never both. The ad keeps each from the last run that had one, so ExitBySignal decides."""
    code, signal, by_signal = row.integer("ExitCode"), row.integer("ExitSignal"), row.value("ExitBySignal")
    if by_signal is None:  # A bundle may lack that column. A job that was once vacated is the usual one with both.
        by_signal = code is None
    return (None, signal) if by_signal else (code, None)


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
