"""A DAG's nodes, and what one run of DAGMan has logged about them."""

import re
from collections import deque
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from condortui.model.logs.event import Event, job_number
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_MOMENT

_COMPLAINTS_KEPT = 3
_RESTARTS = 3  # DAGMan exits with this status to have the schedd start it again.
_REMOVED = "its job was removed"
_NUMBER_IN_BANNER = re.compile(r"condor_scheduniv_exec\.(?P<cluster>\d{1,12})\.0")
_SUBMIT_PROGRESS = re.compile(r"Submitting job|Logging submit|\d+ job\(s\) submitted|WARNING|\W*$")
_IN_OUR_WORDS = (
    (re.compile(r"Job proc \S+ failed with status"), "its job exited with status"),
    (re.compile(r"Job proc \S+ failed with signal|Job died on signal"), "its job was killed by signal"),
    (re.compile(r"Job exited"), "its job exited"),
    (re.compile(r"Job failed due to DAGMAN error -1002"), _REMOVED),
    (re.compile(r"Job failed due to DAGMAN error 0 and "), ""),
    (re.compile(r"\w*Condor reported ULOG_JOB_ABORTED event.*"), _REMOVED),
    (re.compile(r"Job submit failed"), "its job could not be submitted"),
    (re.compile(r"(?P<script>PRE|POST) [Ss]cript"), r"its \g<script> script"),
)


class NodeState(StrEnum):
    """In the order in which nodes are listed."""

    FAILED = "failed"
    RUNNING = "running"  # Its job is in the queue, or one of its scripts runs.
    NEVER_RAN = "never ran"
    DONE = "done"


class Counts(NamedTuple):
    total: int
    done: int
    failed: int


@dataclass(slots=True)
class Node:
    name: str
    state: NodeState = NodeState.RUNNING
    job: str | None = None  # The cluster.proc of its latest try.
    tries: int = 1
    failure: str = ""  # Such as "its job exited with status 3".
    submit_file: str | None = None
    script: str | None = None  # The PRE or POST script that failed.
    evidence: list[Event] = field(default_factory=list)


@dataclass(eq=False)
class DagLog:
    """One run of DAGMan. Any part of its log may be missing."""

    number: str | None = None  # The cluster.proc of DAGMan's own job.
    file: str | None = None
    nodes_log: str | None = None
    rescue: str | None = None
    counts: Counts | None = None
    nodes: dict[str, Node] = field(default_factory=dict)
    exit_status: int | None = None
    was_removed: bool = False
    ending: list[Event] = field(default_factory=list)  # The lines that show that it gave up.
    submit_errors: list[Event] = field(default_factory=list)  # Until a submission works.
    complaints: deque[Event] = field(default_factory=lambda: deque(maxlen=_COMPLAINTS_KEPT))  # Since it last got on.
    _has_list: bool = False
    _previous: Event | None = None
    _total: int | None = None
    _node: Node | None = None  # The node that a line is about if it names none.

    @property
    def has_failed(self) -> bool:
        if self.was_removed or self.exit_status in (0, _RESTARTS):
            return False
        return bool(self.ending)

    @property
    def has_left_the_queue(self) -> bool:
        """The schedd starts DAGMan again after any other exit."""
        return self.exit_status is not None and self.exit_status < _RESTARTS

    @property
    def is_stuck(self) -> bool:
        """It has not ended, and its last try to submit a node failed."""
        return bool(self.submit_errors) and self.exit_status is None and not self.was_removed

    def take(self, event: Event) -> None:
        match event.kind:
            case Kind.DAEMON_STARTED | Kind.DAEMON_EXITED:
                self._banner(event)
            case Kind.DAG_FACT:
                self._fact(event)
            case Kind.DAG_REMOVED:
                self.was_removed = True
            case Kind.DAG_ABORTING:
                self.ending = self.ending or [event]
            case Kind.FATAL_ERROR:
                self.complaints.append(event)
                self.ending = self.ending or [event]
            case Kind.SUBMIT_OUTPUT:
                if not _SUBMIT_PROGRESS.match(event.reason):
                    self.complaints.append(event)
            case Kind.NODE_NOT_SUBMITTED:
                self._not_submitted(event)
            case Kind.JOB_HELD:
                pass  # It is the job's trouble, and the node waits.
            case _ if "node" in event.fields or event.kind in (Kind.NODE_FACT, Kind.NODE_SUBMITTED):
                self._of_node(event)
            case _ if event.message.severity is not Severity.INFO and not self.ending:
                if "Warning is fatal" in event.text and self._previous:
                    self.complaints.append(self._previous)  # That is the warning.
                if not event.body.lower().startswith("warning"):
                    self.complaints.append(event)
        self._previous = event

    def _banner(self, event: Event) -> None:
        if found := _NUMBER_IN_BANNER.search(event.text):
            self.number = job_number(found["cluster"], 0)
        if event.kind is Kind.DAEMON_EXITED:
            self.exit_status = int(event.fields["status"][:9])
            self.ending = [*self.ending[:1], event]

    def _fact(self, event: Event) -> None:
        get = event.fields.get
        if cluster := get("dag"):
            self.number = job_number(cluster, 0)
        if total := get("total"):
            self._total = int(total)
            if not self.counts and not self.ending:
                self.complaints.clear()  # The DAG was parsed, so nothing before this stopped it.
        if (failed := get("failed")) and self._total is not None:
            done, *_ = event.body.split()
            if done.isdecimal():
                self.counts = Counts(self._total, int(done), int(failed))
        self.file = get("file") or self.file
        self.nodes_log = get("nodes_log") or self.nodes_log
        self.rescue = get("rescue") or self.rescue

    def _not_submitted(self, event: Event) -> None:
        """The reason is in the lines just before, or else in this one."""
        just_before = [line for line in self.complaints if event.stamp - line.stamp <= ONE_MOMENT]
        is_same_try = self.submit_errors and event.stamp - self.submit_errors[-1].stamp <= ONE_MOMENT
        if just_before or not is_same_try:
            self.submit_errors = [*just_before, event]
        self.complaints.clear()
        if self._node:
            self._node.state, self._node.failure = NodeState.FAILED, "its job could not be submitted"
            self._node.evidence = list(self.submit_errors)

    def _of_node(self, event: Event) -> None:
        fields = event.fields
        if name := fields.get("node"):
            self._node = self.nodes.get(name) or self.nodes.setdefault(name, Node(name))
        if event.kind is Kind.NODE_SUBMITTED:
            self.submit_errors = []
        if (node := self._node) is None:
            return
        # Once one job of a cluster has failed, DAGMan removes the others, which are not to blame.
        is_aftermath = node.state is NodeState.FAILED and "script" not in fields
        if "cluster" in fields and not (is_aftermath and node.job):
            node.job = job_number(fields["cluster"], fields["proc"])
        if "retry" in fields:
            node.tries = int(fields["retry"]) + 1
        match event.kind:
            case Kind.NODE_STARTED | Kind.NODE_RETRIED:
                node.state, node.failure, node.evidence = NodeState.RUNNING, "", []
                self.complaints.clear()
            case Kind.NODE_SUCCEEDED if not is_aftermath:
                node.state = NodeState.DONE
            case Kind.NODE_FAILED if not is_aftermath:
                node.state, node.evidence = NodeState.FAILED, [event]
                node.failure = _in_our_words(f"{fields.get('script', 'Job proc (id)')} {fields['how']}")
            case Kind.JOB_REMOVED if not is_aftermath and not self.ending:
                node.state, node.failure, node.evidence = NodeState.FAILED, _REMOVED, [event]
            case Kind.NODE_LISTED:
                self._begin_list()
                node.state = NodeState.FAILED
                node.evidence.append(event)
                self.ending = self.ending or [event]
            case Kind.NODE_FACT:
                self._node_fact(node, event)

    def _begin_list(self) -> None:
        """DAGMan removes a service node's job when it has no more use for it, and does not list that as failed."""
        if not self._has_list:
            self._has_list = True
            for node in self.nodes.values():
                if node is not self._node and node.failure == _REMOVED:
                    node.state = NodeState.DONE

    def _node_fact(self, node: Node, event: Event) -> None:
        get = event.fields.get
        node.submit_file = get("submit_file") or node.submit_file
        if error := get("error"):
            node.failure = _in_our_words(error)
            node.evidence.append(event)
        if "PRE script" in node.failure:
            node.script = get("pre") or node.script
        elif "POST script" in node.failure:
            node.script = get("post") or node.script
        for child in get("children", "").split():
            self.nodes.setdefault(child, Node(child, NodeState.NEVER_RAN, tries=0))


def _in_our_words(error: str) -> str:
    for pattern, words in _IN_OUR_WORDS:
        error = pattern.sub(words, error)
    return error
