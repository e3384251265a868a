"""Each DAG, joined from its `dagman.out` and from the ads of DAGMan's job and of its nodes' jobs."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from condortui.model.answer import Answer, Question
from condortui.model.condor.codes import DagStatus, signal_name
from condortui.model.jobs.dag import Counts, DagLog, Node, NodeState
from condortui.model.jobs.dag_files import LOG_SUFFIX, dag_file, dagman_out, is_dagman
from condortui.model.jobs.job import Job, Status, job_order
from condortui.pool.pool import Pool

_MANY_TRIES = 5  # A few are what RETRY is for.
_REMOVED = "its job was removed"


@dataclass(eq=False)
class Dag:
    pool: Pool
    host: str
    job: Job | None = None  # DAGMan's own.
    log: DagLog | None = None
    log_file: str | None = None
    answer: Answer[DagLog] | None = None  # If that is where the log came from.
    node_jobs: list[Job] = field(default_factory=list)  # Those that have an ad.

    @property
    def file(self) -> str | None:
        if self.log and self.log.file:
            return self.log.file
        if self.job and self.job.listing and (file := dag_file(self.job.listing.ad)):
            return file
        if self.log_file and self.log_file.endswith(LOG_SUFFIX):
            return posixpath.basename(self.log_file).removesuffix(LOG_SUFFIX)
        return None

    @property
    def folder(self) -> str | None:
        """Where it was submitted from."""
        if self.job and self.job.listing and self.job.listing.ad.folder:
            return self.job.listing.ad.folder
        if self.log and self.log.nodes_log and self.log.file:
            folder, found, _ = self.log.nodes_log.replace("/./", "/").rpartition(
                f"/{posixpath.normpath(self.log.file)}."
            )
            return folder if found else None
        return None

    @property
    def exit_status(self) -> int | None:
        if self.job and self.job.listing and self.job.status is Status.COMPLETED:
            return self.job.listing.ad.exit_code
        return self.log.exit_status if self.log else None

    @property
    def stop_reason(self) -> DagStatus | None:
        return self.job.listing.ad.dag_status if self.job and self.job.listing else None

    @property
    def has_failed(self) -> bool:
        return self.final_node_hides_a_failure or (self.log.has_failed if self.log else bool(self.exit_status))

    @property
    def final_node_hides_a_failure(self) -> bool:
        """A FINAL node decides the exit status, even if a node failed and others never ran."""
        counts = self.counts
        return (
            self.exit_status == 0
            and counts is not None
            and counts.failed > 0
            and counts.done + counts.failed < counts.total
        )

    @property
    def counts(self) -> Counts | None:
        if self.log and self.log.counts:
            return self.log.counts
        ad = self.job.listing.ad if self.job and self.job.listing else None
        if ad and ad.dag_nodes:
            return Counts(ad.dag_nodes, ad.dag_nodes_done or 0, ad.dag_nodes_failed or 0)
        return None

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """Those whose names are known. Only the log knows of scripts, so it wins over the ads."""
        tries: defaultdict[str, list[Job]] = defaultdict(list)
        for job in sorted(self.node_jobs, key=lambda job: job_order(job.id or "")):
            if job.listing and job.listing.ad.dag_node:
                tries[job.listing.ad.dag_node].append(job)
        nodes = {name: _node_of_ads(name, jobs) for name, jobs in tries.items()}
        log_lists_failures = self.log is not None and self.log.has_failed
        if log_lists_failures or (self.exit_status == 0 and not self.final_node_hides_a_failure):
            for node in nodes.values():
                if node.state is NodeState.FAILED:  # Its POST script must have accepted the job's result.
                    node.state, node.failure = NodeState.DONE, ""
        elif self.stop_reason is DagStatus.ABORTED:
            for node in nodes.values():
                if node.failure == _REMOVED:  # By the abort, so it is not to blame. The log leaves it as running too.
                    node.state, node.failure = NodeState.RUNNING, ""
        return nodes | self.log.nodes if self.log else nodes

    @cached_property
    def failed_nodes(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.state is NodeState.FAILED]

    @cached_property
    def looping_node(self) -> Node | None:
        """While DAGMan runs: the node with the most tries, if they are many and its last one did not succeed."""
        if self.job is None or self.job.status is not Status.RUNNING:
            return None
        looping = [
            node for node in self.nodes.values() if node.tries > _MANY_TRIES and node.state is not NodeState.DONE
        ]
        return max(looping, key=lambda node: node.tries, default=None)

    @property
    def post_script_suspects(self) -> list[Node]:
        """If more nodes' jobs succeeded than nodes finished, a POST script failed. These ran last, the latest first."""
        counts = self.counts
        succeeded = [node for node in self.nodes.values() if node.state is NodeState.DONE]
        if self.log or self.failed_nodes or counts is None or not counts.failed or len(succeeded) <= counts.done:
            return []
        succeeded.sort(key=lambda node: job_order(f"{self.host}#{node.job}"), reverse=True)
        return succeeded[: len(succeeded) - counts.done]

    def last_failure(self, node: Node) -> str:
        """Empty if the ads do not say."""
        tries = [job for job in self.node_jobs if job.listing and job.listing.ad.dag_node == node.name]
        tries.sort(key=lambda job: job_order(job.id or ""), reverse=True)
        return node.failure or next(filter(None, map(_failure, tries)), "")

    @property
    def unfinished(self) -> int | None:
        """How many nodes are neither done nor failed."""
        counts = self.counts
        return max(0, counts.total - counts.done - max(counts.failed, len(self.failed_nodes))) if counts else None

    def job_of(self, node: Node) -> Job | None:
        jobs = self.pool.jobs
        if node.job is None:
            return None
        if job := jobs.by_id.get(f"{self.host}#{node.job}"):
            return job
        # A bare folder's jobs go by the schedd that its logs name, or by none.
        for accounts in self.pool.ledger.accounts.get(node.job, {}).values():
            for account in accounts:
                if account.log.host == self.host:
                    return jobs.by_id.get(jobs.id_of(account) or "")
        return None

    def host_of(self, node: Node) -> str | None:
        job = self.job_of(node)
        if job and job.runs and job.runs[-1].host:
            return job.runs[-1].host
        if job and job.listing and job.listing.ad.slot:
            return self.pool.resolve(job.listing.ad.slot.rpartition("@")[2])
        return None


def dags_of(pool: Pool) -> list[Dag]:
    """Of a DAGMan that was restarted, only the latest run."""
    dags: dict[str | DagLog, Dag] = {}
    for logged in pool.ledger.dags:
        job_id = pool.jobs.id_of(logged.account)
        job = pool.jobs.by_id.get(job_id or "")
        dags[job_id or logged.told] = Dag(pool, logged.log.host, job, logged.told, logged.log.file)
    node_jobs: defaultdict[str, list[Job]] = defaultdict(list)
    for job_id, job in pool.jobs.of_dags.items():
        if dagman_id := job.dagman_id:
            node_jobs[dagman_id].append(job)
        if job_id not in dags and job.listing and is_dagman(job.listing.ad):
            host = job.listing.excerpt.host
            schedd = f"{job.other_schedd.name}#" if job.other_schedd else ""
            answer = pool.hosts[host].answers.to(Question.DAG_LOG, schedd + job.listing.ad.number)
            told = answer.value if answer and answer.value and answer.value.has_failed else None
            dags[job_id] = Dag(pool, host, job, told, dagman_out(job.listing.ad), answer if told else None)
    for job_id, jobs in node_jobs.items():
        if job_id in dags:
            dags[job_id].node_jobs = jobs
    return list(dags.values())


def _node_of_ads(name: str, jobs: list[Job]) -> Node:
    """Each try is a cluster, and the latest decides."""
    clusters: defaultdict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        cluster, _, _ = _number(job).partition(".")
        clusters[cluster].append(job)
    *_, latest = clusters.values()
    # DAGMan removes the rest of a cluster when one of its jobs fails, so a removal is blamed last.
    for job in sorted(latest, key=lambda job: job.status is Status.REMOVED):
        if failure := _failure(job):
            return Node(name, NodeState.FAILED, _number(job), len(clusters), failure)
    state = NodeState.DONE if all(job.is_finished for job in latest) else NodeState.RUNNING
    return Node(name, state, _number(latest[0]), len(clusters))


def _number(job: Job) -> str:
    return job.listing.ad.number if job.listing else ""


def _failure(job: Job) -> str:
    if job.status is Status.REMOVED:
        return _REMOVED
    if job.listing is None or job.status is not Status.COMPLETED:
        return ""
    ad = job.listing.ad
    if ad.exit_signal:
        return f"its job was killed by {signal_name(str(ad.exit_signal))}"
    return f"its job exited with status {ad.exit_code}" if ad.exit_code else ""
