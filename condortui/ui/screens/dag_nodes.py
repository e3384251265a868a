"""The nodes of a DAG, on the page of DAGMan's job."""

from collections import Counter
from collections.abc import Iterator

from condortui.model.jobs.dag import Node, NodeState
from condortui.model.jobs.job import Status
from condortui.model.words import counted
from condortui.pool.jobs.dags import Dag
from condortui.state.jobs.real_use import progress_of
from condortui.ui.places import AtJob
from condortui.ui.screens.base.page import Item, heading
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.views.labels import Labels

_WIDEST_NAME = 32
_MARKS = {
    NodeState.FAILED: TextSpan("✖ ", "error"),
    NodeState.RUNNING: TextSpan("▶ ", "good"),
    NodeState.NEVER_RAN: TextSpan("· ", "muted"),
    NodeState.DONE: TextSpan("✔ ", "good"),
}


def node_items(dag: Dag, labels: Labels) -> Iterator[Item]:
    """Failed nodes come first."""
    nodes = [node for state in NodeState for node in dag.nodes.values() if node.state is state]
    if not nodes and not dag.counts:
        return
    is_told_above = dag.job is not None and dag.job.status is Status.RUNNING and progress_of(dag.job, dag.pool)
    if is_told_above and not nodes:
        return
    yield from heading("Nodes that have had a job" if is_told_above else f"Nodes: {_tally(dag)}")
    name_width = min(_WIDEST_NAME, max((len(node.name) for node in nodes), default=0))
    for node in nodes:
        job = dag.job_of(node)
        lead = (_MARKS[node.state], TextSpan(f"{fit(node.name, name_width)} "))
        line = Line(styled(_in_words(node, dag, labels)), lead)
        yield Item(line, key=("node", node.name), place=AtJob(job.id) if job and job.id else None)


def _tally(dag: Dag) -> str:
    """DAGMan's own counts take in the nodes whose names we do not know."""
    tally = Counter(node.state for node in dag.nodes.values())
    waiting = 0
    if counts := dag.counts:
        tally[NodeState.DONE] = max(counts.done, tally[NodeState.DONE])
        tally[NodeState.FAILED] = max(counts.failed, tally[NodeState.FAILED])
        unnamed = max(0, counts.total - tally.total())
        if dag.has_failed:
            tally[NodeState.NEVER_RAN] += unnamed
        else:
            waiting = unnamed
    parts = [f"{tally[state]:,} {state}" for state in NodeState if tally[state]]
    if waiting:
        parts.append(f"{waiting:,} not started")
    return ", ".join(parts)


def _in_words(node: Node, dag: Dag, labels: Labels) -> str:
    has_failure = node.state is NodeState.FAILED and node.failure
    parts = [node.failure if has_failure else str(node.state)]
    if node.tries > 1:
        parts.append(counted(node.tries, "try", "tries"))
    if node.job:
        host = dag.host_of(node)
        parts.append(f"job {node.job} on {labels.host(host)}" if host else f"job {node.job}")
    return ", ".join(parts)
