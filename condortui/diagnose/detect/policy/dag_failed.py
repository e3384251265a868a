from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobStopped, RefusesSubmits, SameRun
from condortui.diagnose.tell.phrases import quoted, sentences
from condortui.model.advice import Advice, Command
from condortui.model.answer import Excerpt
from condortui.model.condor.codes import DagStatus
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.dag import Node
from condortui.model.jobs.job import Job
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief, counted, listed
from condortui.pool.jobs.dags import Dag, dags_of

_NODES_TOLD = 3


@dataclass(frozen=True, slots=True)
class WhichDag:
    host: str
    folder: str | None
    file: str | None


@dataclass(kw_only=True, slots=True, eq=False)
class StoppedDag(Sign[WhichDag]):
    dag: Dag
    has_since_succeeded: bool


class DagFailed(Rule[StoppedDag]):
    """A DAG stopped short: a node's job or script failed, a node could not be submitted, or the DAG does not parse.

    Or it still runs, and RETRY has started one node more than 5 times.
    """

    kind = "dag-failed"
    symptom = "DAG failed", "DAGs failed"
    is_about_a_dag = needs_a_new_submit = True

    def identity(self, key: WhichDag) -> Identity:
        return Identity(self.kind, subject=(key.host, key.folder, key.file))

    def of_pool(self, scene: Scene) -> Iterator[StoppedDag]:
        dags = dags_of(scene.pool)
        succeeded = sorted(
            (dag for dag in dags if dag.exit_status == 0 and not dag.has_failed), key=lambda dag: _ended(dag, scene)
        )
        last_success = {_which(dag): _ended(dag, scene) for dag in succeeded}
        for dag in dags:
            if dag.has_failed or (dag.log and dag.log.is_stuck) or dag.looping_node:
                yield _stop(dag, last_success.get(_which(dag), 0.0), scene)

    def asks(self, sign: StoppedDag, scene: Scene) -> Iterator[SameRun | JobStopped | RefusesSubmits]:
        if _may_not_have_been_submitted(sign.dag):
            yield RefusesSubmits(sign.dag.host)
        for job in sign.like_jobs:
            if job.runs:
                yield SameRun.of(job.runs[-1])
            yield JobStopped(job.id)

    def scope(self, signs: list[StoppedDag]) -> Scope:
        return Scope.JOB

    def story(self, signs: list[StoppedDag], scene: Scene) -> Story:
        dag = max(signs, key=lambda sign: sign.last).dag
        jobs = [job for sign in signs for job in sign.all_jobs]
        owner = next((job.owner for job in jobs if job.owner), None)
        name = f"DAG {basename(dag.file)}" if dag.file else "A DAG"
        whose = f" of {owner}" if owner else ""
        if node := dag.looping_node:
            return Story(
                f"{name}{whose} has tried node {node.name} {node.tries:,} times",
                sentences("The node keeps failing, and its RETRY line starts it again.", _progress(dag)),
                f"Have {owner or 'its owner'} read that job's own error output, and fix what it names.",
                why=dag.last_failure(node) or None,
                names_the_owners=True,
            )
        state = "failed" if dag.has_failed else "is stuck"
        earlier = f"It has failed {len(signs):,} times; this is the latest." if len(signs) > 1 else ""
        cause = sentences(*_why(dag, scene), _progress(dag), earlier)
        where, why = _in_short(dag)
        return Story(f"{name}{whose} {state}{where}", cause, _advice(dag, owner, scene), why, names_the_owners=True)

    def mended(self, sign: StoppedDag, scene: Scene) -> bool:
        return sign.has_since_succeeded


def _may_not_have_been_submitted(dag: Dag) -> bool:
    if dag.log:
        return bool(dag.log.submit_errors)
    return bool(dag.counts and dag.counts.failed) and not (dag.failed_nodes or dag.post_script_suspects)


def _which(dag: Dag) -> WhichDag:
    return WhichDag(dag.host, dag.folder, dag.file)


def _ended(dag: Dag, scene: Scene) -> float:
    if dag.log and not dag.answer and (lines := dag.log.ending or dag.log.submit_errors):
        return scene.time(lines[-1])
    return dag.job.last_seen if dag.job else scene.now


def _stop(dag: Dag, last_success: float, scene: Scene) -> StoppedDag:
    node_jobs = [job for job in map(dag.job_of, dag.failed_nodes) if job]
    lines = [line for node in dag.failed_nodes[:_NODES_TOLD] for line in node.evidence] or _complaints(dag)
    lines += dag.log.ending if dag.log else []
    excerpts = [_excerpt(job, dag) for job in (*node_jobs[:_NODES_TOLD], dag.job) if job and job.listing]
    if dag.answer:
        excerpts.append(dag.answer.excerpt("\n".join(line.text for line in lines)))
    ended = _ended(dag, scene)
    # A node's job may have been held long before the rest of the DAG ran out of work.
    holds = [scene.time(hold) for job in node_jobs for hold in job.queue_events(Kind.JOB_HELD)[-1:]]
    return StoppedDag(
        key=_which(dag),
        evidence=[] if dag.answer else lines,
        answers=[excerpt for excerpt in excerpts if excerpt],
        severity=Severity.WARNING,
        job=dag.job,
        like_jobs=node_jobs,
        inferred=dag.log is None,
        first=min([ended, *holds]),
        last=ended,
        is_current=dag.looping_node is not None,
        dag=dag,
        has_since_succeeded=last_success > ended,
    )


def _excerpt(job: Job, dag: Dag) -> Excerpt | None:
    if job.listing is None:
        return None
    ad, excerpt = job.listing.ad, job.listing.excerpt
    what = "DAGMan" if job is dag.job else f"node {ad.dag_node}"
    status = "" if ad.exit_code is None else f", exit code {ad.exit_code}"
    return excerpt._replace(text=f"{excerpt.text} ({what}{status})")


def _complaints(dag: Dag) -> list[Event]:
    return list(dag.log.submit_errors or dag.log.complaints) if dag.log else []


def _own_words(lines: list[Event]) -> str:
    return " ".join(dict.fromkeys(line.reason or line.body for line in lines))


def _in_short(dag: Dag) -> tuple[str, str | None]:
    """Where it failed, and why."""
    if not (failed := dag.failed_nodes):
        return "", _without_a_node(dag)
    if len(failed) > 1:
        return f" at nodes {listed(node.name for node in failed)}", None
    return f" at node {failed[0].name}", failed[0].failure or None


def _without_a_node(dag: Dag) -> str:
    if dag.stop_reason:
        return dag.stop_reason.words
    if dag.log and dag.log.submit_errors:
        return "a node could not be submitted"
    if complaints := _complaints(dag):
        return brief(_own_words(complaints[:1]), 80)
    if suspects := dag.post_script_suspects:
        return f"a POST script failed, probably that of node {listed(node.name for node in suspects)}"
    if dag.counts and dag.counts.failed:
        return f"{counted(dag.counts.failed, 'node')} failed"
    return f"DAGMan exited with status {dag.exit_status}" if dag.exit_status else "DAGMan gave up"


def _why(dag: Dag, scene: Scene) -> Iterator[str]:
    failed = dag.failed_nodes
    for node in failed[:_NODES_TOLD]:
        yield _of_node(node, dag, scene)
    if len(failed) > _NODES_TOLD:
        yield f"{counted(len(failed) - _NODES_TOLD, 'more node')} failed."
    if dag.final_node_hides_a_failure:
        yield "DAGMan exited with status 0 all the same, as it does when a FINAL node succeeds."
    if dag.stop_reason:
        yield f"DAG_Status is {dag.stop_reason}: {dag.stop_reason.words}."
    if failed or (dag.stop_reason and not dag.log):
        return
    if complaints := _complaints(dag):
        yield f"DAGMan logged: {quoted(_own_words(complaints))}"
    elif dag.log:
        yield "The lines that were read do not say why."
    elif dag.post_script_suspects:
        yield "More nodes' jobs exited with status 0 than nodes finished. The node named is the last that ran."
    else:
        yield "No node's job failed in the history that was read."
        yield "A PRE or POST script, a submit file or the DAG file may be at fault."


def _of_node(node: Node, dag: Dag, scene: Scene) -> str:
    tries = f" after {node.tries:,} tries" if node.tries > 1 else ""
    host = scene.name(dag.host_of(node), "")
    where = f" on {host}" if host else ""
    facts = [
        f"job {node.job}{where}" if node.job else "",
        f"submit file {node.submit_file}" if node.submit_file else "",
        f"script {node.script}" if node.script else "",
    ]
    aside = f" ({', '.join(filter(None, facts))})" if any(facts) else ""
    how = f": {node.failure}" if node.failure else ""
    told = f"Node {node.name} failed{tries}{how}{aside}."
    kinds = [line.kind for line in node.evidence]
    if Kind.NODE_NOT_SUBMITTED in kinds:
        up_to = max(1, kinds.index(Kind.NODE_NOT_SUBMITTED))
        return f"{told} DAGMan logged: {quoted(_own_words(node.evidence[:up_to]))}"
    return told


def _progress(dag: Dag) -> str:
    if dag.counts is None:
        return ""
    fate = "were stopped or never ran" if dag.stop_reason is DagStatus.ABORTED else "never ran"
    rest = f", and {dag.unfinished:,} {fate}" if dag.unfinished and dag.has_failed else ""
    return f"Of {counted(dag.counts.total, 'node')}, {dag.counts.done:,} finished{rest}."


def _advice(dag: Dag, owner: str | None, scene: Scene) -> Advice:
    user, host = owner or "its owner", scene.name(dag.host, "the access point")
    rest = ""
    if dag.log is None:
        rest = f"The rest is in {dag.log_file or 'its dagman.out'} on {host}, which was not read. "
    if not dag.has_failed:
        return Advice(f"Have {user} correct what stops the submission. DAGMan tries a few times, then fails the node.")
    has_a_node = dag.failed_nodes or dag.post_script_suspects
    fix = "correct what made the node fail" if has_a_node else "correct what DAGMan complains of"
    # A file's name must not pass for an option.
    file = f"./{dag.file}" if dag.file and dag.file.startswith("-") else dag.file
    resume = ""
    if dag.log and dag.log.rescue:
        resume = f" It resumes from the rescue file {dag.log.rescue}, and skips the nodes that are done."
    elif dag.log is None:
        resume = " If DAGMan wrote a rescue file beside the DAG file, it skips the nodes that are done."
    folder = f" in {dag.folder}" if dag.folder else " in the folder that it was submitted from"
    # With no rescue file, it refuses to overwrite the last run's files. -force would set a rescue file aside.
    command = Command("condor_submit_dag", "-update_submit", file or "FILE")
    return Advice(f"{rest}Have {user} {fix} and run ", command, f"{folder} on {host}.{resume}")
