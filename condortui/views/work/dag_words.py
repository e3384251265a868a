"""Where a running DAG stands."""

from condortui.model.jobs.job import Job
from condortui.model.jobs.progress import DagProgress
from condortui.model.words import length_of_time
from condortui.pool.pool import Pool


def nodes_in_words(dagman: Job, progress: DagProgress) -> str:
    """As in "2 of 6 nodes done, 1 in a PRE script, 3 behind a parent"."""
    ad = dagman.listing.ad if dagman.listing else None
    if ad is None or not ad.dag_nodes:
        return ""
    done, counts = (
        ad.dag_nodes_done or 0,
        {
            "failed": ad.dag_nodes_failed or 0,
            "in a PRE script": progress.in_pre_script,
            "queued": progress.queued,
            "in a POST script": progress.in_post_script,
            "ready": progress.ready,
        },
    )
    counts["behind a parent"] = max(0, ad.dag_nodes - done - sum(counts.values()))
    others = (f"{count:,} {state}" for state, count in counts.items() if count)
    return ", ".join([f"{done:,} of {ad.dag_nodes:,} nodes done", *others])


def dag_facts(dagman: Job, progress: DagProgress, pool: Pool) -> dict[str, str]:
    """By label."""
    nodes = nodes_in_words(dagman, progress)
    if nodes and progress.at and dagman.schedd in pool.hosts:
        age = pool.now - progress.at + pool.hosts[dagman.schedd].clock.skew
        nodes += f" (DAGMan's count of {length_of_time(age)} ago)"
    moves = [job.listing.since for job in pool.jobs.of_dags.values() if job.listing and job.dagman_id == dagman.id]
    if moves:
        moved = f"a node's job last changed state {length_of_time(pool.now - max(moves))} ago"
    else:
        moved = (
            f"no job of its nodes is known, after {length_of_time(pool.now - dagman.listing.since)}"
            if dagman.listing
            else ""
        )
    throttles = ", ".join(f"{most:,} {what}" for what, most in progress.throttles)
    return {"Nodes": nodes, "Progress": moved, "Throttles": throttles and f"at most {throttles}"}
