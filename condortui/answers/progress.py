"""Asks a schedd how far its running jobs have come. The queue's query is spared these columns, which idle jobs lack."""

from condortui.answers.job_ads import number_in
from condortui.answers.query import Query, ads_query
from condortui.answers.rows import Row, Table
from condortui.model.answer import Question
from condortui.model.jobs.progress import DagProgress, Progress, Transfer

_OF_A_DAG = ("DAG_NodesReady", "DAG_NodesPrerun", "DAG_NodesQueued", "DAG_NodesPostrun")
_THROTTLES = {
    "jobs": "DAGMan_MaxJobs",
    "idle jobs": "DAGMan_MaxIdle",
    "PRE scripts": "DAGMan_MaxPreScripts",
    "POST scripts": "DAGMan_MaxPostScripts",
}
_ATTRIBUTES = (
    "ClusterId", "ProcId", "JobCurrentStartDate", "StatsLifetimeStarter", "RemoteUserCpu", "RemoteSysCpu",
    "MemoryUsage", "GPUsUsage", "TransferringInput", "TransferringOutput", "TransferQueued", "TransferInStarted",
    "TransferOutStarted", "CheckpointNumber", "NumShadowStarts", "DAG_AdUpdateTime", "StdoutMtime", "StderrMtime",
    *_OF_A_DAG, *_THROTTLES.values(),
)  # fmt: skip


def progress_query() -> Query:
    running = "-constraint 'JobStatus == 2 || JobStatus == 6'"
    return ads_query(Question.PROGRESS, "condor_q -allusers", running, _ATTRIBUTES, {})


def progress(table: Table) -> dict[str, Progress]:
    """By job number."""
    return {one.number: one for one in table.read(_progress)}


def _progress(row: Row) -> Progress:
    user, system = row.real("RemoteUserCpu"), row.real("RemoteSysCpu")
    started, last_checkpoint = row.instant("JobCurrentStartDate"), row.integer("CheckpointNumber")
    # The number goes on from run to run, so only in a first run does it count this one's checkpoints.
    is_first_run = row.integer("NumShadowStarts") == 1
    return Progress(
        number=number_in(row),
        started=started,
        reported_after=row.real("StatsLifetimeStarter"),
        cpu_seconds=None if user is None or system is None else user + system,
        memory_mb=row.integer("MemoryUsage"),
        gpus_used=row.real("GPUsUsage"),
        transfer=_transfer(row, started),
        checkpoints=last_checkpoint + 1 if last_checkpoint is not None and is_first_run else 0,
        dag=_dag(row),
        printed=max(filter(None, map(row.instant, ("StdoutMtime", "StderrMtime"))), default=None),
    )


def _transfer(row: Row, started: float | None) -> Transfer | None:
    for direction, short in (("output", "Out"), ("input", "In")):
        if row.is_true(f"Transferring{direction.capitalize()}"):
            since = row.instant(f"Transfer{short}Started")
            if since is None or since < (started or 0):  # That was in an earlier run.
                since = started if direction == "input" else None
            return Transfer(direction, since, row.is_true("TransferQueued"))
    return None


def _dag(row: Row) -> DagProgress | None:
    if row.integer("DAG_NodesQueued") is None:
        return None
    ready, in_pre_script, queued, in_post_script = (row.integer(column) or 0 for column in _OF_A_DAG)
    throttles = tuple((what, most) for what, column in _THROTTLES.items() if (most := row.integer(column)))
    return DagProgress(ready, in_pre_script, queued, in_post_script, row.instant("DAG_AdUpdateTime"), throttles)
