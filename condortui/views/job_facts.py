"""What a job is, as its ad says or, where they can, its logs."""

import re
from posixpath import basename
from typing import NamedTuple

from condortui.model.advice import Advice, Command
from condortui.model.condor.codes import Universe
from condortui.model.jobs.idle import NEED_NO_SLOT
from condortui.model.jobs.job import Ending, Job, Status
from condortui.model.logs.kinds import Kind
from condortui.model.words import counted, length_of_time, memory_in_words, size_in_words
from condortui.pool.pool import Pool
from condortui.state.jobs.real_use import progress_of, real_use
from condortui.views.labels import Labels
from condortui.views.times import day_and_time
from condortui.views.work.dag_words import dag_facts

DAG = "DAG"
"""The label of the fact that names a job's DAG."""

FAILED = "failed"

_UNIVERSES = {universe.value: universe.name.lower() for universe in Universe}
_DAG_NODE = re.compile(r'DAG Node: (?P<node>[^\s<"]+)')  # In a text, XML or JSON event.
_YET_TO_EXIT = (Status.IDLE, Status.RUNNING, Status.SUSPENDED)


class Requests(NamedTuple):
    cpus: int | None
    memory_mb: int | None
    disk_kb: int | None
    gpus: int | None


class DagNode(NamedTuple):
    job: str | None  # The DAGMan job. An event log does not name it.
    node: str | None


def command(job: Job) -> str | None:
    return job.listing.ad.command if job.listing else None


def short_command(job: Job) -> str:
    """Without the program's folder, for a narrow column."""
    if job.listing is None:
        return ""
    ad = job.listing.ad
    return f"{basename(ad.program or '')} {ad.arguments or ''}".strip()


def universe(job: Job) -> str | None:
    number = job.listing.ad.universe if job.listing else None
    return None if number is None else _UNIVERSES.get(number, str(number))


def requests(job: Job) -> Requests | None:
    if job.listing is None:
        return None
    ad = job.listing.ad
    found = Requests(ad.request_cpus, ad.request_memory_mb, ad.request_disk_kb, ad.request_gpus)
    return found if any(amount is not None for amount in found) else None


def submitted(pool: Pool, job: Job) -> float | None:
    if job.listing and job.listing.submitted:
        return job.listing.submitted
    submissions = job.queue_events(Kind.JOB_SUBMITTED)
    return pool.time(submissions[-1]) if submissions else None


def exit_code(job: Job) -> int | None:
    """None if the job may run again without help, was killed by a signal, or nothing says."""
    if job.status in _YET_TO_EXIT:
        return None
    if job.runs and (run := job.runs[-1]).ending is Ending.COMPLETED and run.exit:
        return run.exit.status
    if job.listing is None and (ends := job.queue_events(Kind.DAG_ENDED)):
        return int(ends[-1].fields["status"])
    if job.listing and not job.listing.ad.exit_signal:
        return job.listing.ad.exit_code
    return None


def shown_status(job: Job) -> str:
    """HTCondor calls a job completed however it exited. For a reader, one whose program failed has failed."""
    return FAILED if job.has_failed else job.status


def dag_node(job: Job) -> DagNode | None:
    if job.listing and job.dagman_id:
        return DagNode(job.dagman_id, job.listing.ad.dag_node)
    for event in job.queue_events(Kind.JOB_SUBMITTED):
        if found := _DAG_NODE.search(event.text):
            return DagNode(None, found["node"])
    return None


def described(pool: Pool, job: Job, labels: Labels) -> dict[str, str]:
    """What is known, in words, by label."""
    time = submitted(pool, job)
    facts = {
        "Command": command(job),
        "Requests": requests_in_words(job),
        "Used" if job.is_finished else "Uses": _use_in_words(job, pool),
        "In line": _outlook(job, pool),
        **_progress_in_words(job, pool, labels),
        "Batch": job.listing.ad.batch if job.listing else None,
        "Output": job.listing.ad.output_file if job.listing else None,
        "Errors": job.listing.ad.error_file if job.listing else None,
        "Submitted": day_and_time(time) if time else None,
        "Universe": universe(job),
        DAG: _dag_in_words(job, labels),
    }
    return {label: words for label, words in facts.items() if words}


def requests_in_words(job: Job, is_brief: bool = False) -> str:
    """`2 CPUs, 4 GB memory, 1 GPU, 10 MB disk`. In brief, `2 CPUs, 4 GB, 1 GPU`."""
    asked = requests(job)
    if asked is None:
        return ""
    words = resources_in_words(asked.cpus, asked.memory_mb, asked.gpus, is_brief)
    if asked.disk_kb is None or is_brief:
        return words
    disk = f"{size_in_words(asked.disk_kb)} disk"
    return f"{words}, {disk}" if words else disk


def resources_in_words(cpus: int | None, memory_mb: int | None, gpus: int | None, is_brief: bool = False) -> str:
    parts = []
    if cpus is not None:
        parts.append(counted(cpus, "CPU"))
    if memory_mb is not None:
        memory = memory_in_words(memory_mb)
        parts.append(memory if is_brief else f"{memory} memory")
    if gpus:
        parts.append(counted(gpus, "GPU"))
    return ", ".join(parts)


def _use_in_words(job: Job, pool: Pool) -> str | None:
    use = real_use(job, pool)
    if use is None:
        has_a_slot = job.listing and job.status is Status.RUNNING and job.listing.ad.universe not in NEED_NO_SLOT
        return "not reported yet" if has_a_slot else None
    parts = [] if use.cpus is None else [f"{use.cpus:.2f} CPUs"]
    if use.memory_mb is not None:
        parts.append(f"{memory_in_words(use.memory_mb)} memory")
    if use.gpus is not None:
        parts.append(f"{use.gpus:.2f} GPUs")
    return ", ".join(parts) + ("" if job.is_finished else f" ({length_of_time(pool.now - use.as_of)} ago)")


def _outlook(job: Job, pool: Pool) -> str | None:
    if job.status is not Status.IDLE or job.listing is None or job.id not in pool.waits:
        return None
    return f"for {length_of_time(pool.now - job.listing.since)}; {pool.waits[job.id].outlook(job)}"


def _progress_in_words(job: Job, pool: Pool, labels: Labels) -> dict[str, str]:
    """What tells a running job that works from one that hangs."""
    progress = progress_of(job, pool) if job.status is Status.RUNNING else None
    if progress is None or job.listing is None:
        return {}
    if progress.dag:
        return dag_facts(job, progress.dag, pool)
    hosts_now, parts = pool.now + pool.hosts[job.schedd or ""].clock.skew, []
    if transfer := progress.transfer:
        since = f" for {length_of_time(hosts_now - transfer.since)}" if transfer.since else ""
        parts.append(
            f"{'waiting to transfer' if transfer.is_queued else 'transferring'} its {transfer.direction}{since}"
        )
    if progress.checkpoints:
        parts.append(counted(progress.checkpoints, "checkpoint"))
    if progress.printed and progress.started and progress.reported_after:
        age = length_of_time(hosts_now - progress.started - progress.reported_after)
        parts.append(f"last printed {length_of_time(hosts_now - progress.printed)} ago, by a report that is {age} old")
    facts = {"Progress": "; ".join(parts)}
    if job.listing.ad.output_file and job.listing.ad.universe not in NEED_NO_SLOT:
        where = f" on {labels.host(job.schedd or '')}, as its owner"
        facts["To watch"] = Advice(Command("condor_tail", "-f", progress.number), where)
    return facts


def _dag_in_words(job: Job, labels: Labels) -> str | None:
    dag = dag_node(job)
    if dag is None:
        return None
    node = f"node {dag.node}" if dag.node else "a node"
    return f"{node} of job {labels.job(dag.job)}" if dag.job else node
