"""A DAG's `dagman.out`. Older versions say `Job` for `Node`, and `Condor` for `HTCondor`."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import REASON, WARNING

_NODE = r"(?P<node>\S+)"
_NODE_JOB = r"\((?P<cluster>\d{1,12})\.(?P<proc>\d{1,12})(?:\.\d+)?\)"
_OF_NODE = rf"for (?:HT)?Condor (?:Node|Job) {_NODE} {_NODE_JOB}(?: \{{\S+ (?P<clock>\d\d:\d\d:\d\d)\}})?"
_COUNT = r"\d{1,9}"

# fmt: off
MESSAGES = (
    Message(Kind.DAG_FACT, r"Workflow batch-id: <(?P<dag>\d{1,12})\.0>", "the DAG is job {dag}.0",
        "Workflow batch-id: <1.0>"),
    Message(Kind.DAG_FACT, r"Running: \S*condor_rm -const \W{0,3}DAGManJobId\W{1,12}(?P<dag>\d{1,12})", "removing the jobs of DAG {dag}.0",
        "Running: /usr/bin/condor_rm -const DAGManJobId==1"),
    Message(Kind.DAG_FACT, r"DAG Input file is (?P<file>.+)", "the DAG file is {file}",
        "DAG Input file is flow.dag"),
    Message(Kind.DAG_FACT, r"Default node log file is: <(?P<nodes_log>.+)>", "the nodes' log is {nodes_log}",
        "Default node log file is: </home/alice/./flow.dag.nodes.log>"),
    Message(Kind.DAG_FACT, rf"Dag contains (?P<total>{_COUNT}) total", "the DAG has {total} nodes",
        "Dag contains 3 total nodes"),
    Message(Kind.DAG_FACT, rf"Of (?P<total>{_COUNT}) nodes total", "the DAG has {total} nodes",
        "Of 3 nodes total:"),
    # A row of the table: Done, Pre, Queued, Post, Ready, Un-Ready, Failed and, in newer versions, Futile.
    Message(Kind.DAG_FACT, rf"(?:0|1|2|3|4|5|6|7|8|9)\d{{0,8}}(?: +{_COUNT}){{5}} +(?P<failed>{_COUNT})(?: +{_COUNT})? *$", "{failed} nodes have failed",
        "1       0        0       0       0          0        1        1"),
    Message(Kind.DAG_FACT, r"Writing Rescue DAG to (?P<rescue>.+?)\.\.\.", "wrote the rescue file {rescue}",
        "Writing Rescue DAG to flow.dag.rescue001..."),
    Message(Kind.DAG_REMOVED, r"Received SIGUSR1", "the DAG was removed",
        "Received SIGUSR1"),
    Message(Kind.DAG_STOP_REASON, r"(?:DAG is halted because|Exiting because|Aborting DAG because|DAGMan exiting due to) ", "{body}",
        "DAG is halted because halt file flow.dag.halt exists", WARNING),
    Message(Kind.DAG_ABORTING, r"Aborting DAG\.\.\.", "the DAG stops",
        "Aborting DAG...", WARNING),
    Message(Kind.DAG_ABORTING, r"ERROR: the following (?:job|Node)\(s\) failed", "nodes have failed",
        "ERROR: the following job(s) failed:", WARNING),

    Message(Kind.NODE_STARTED, rf"(?:Submitting HTCondor |Submitting Condor )(?:Node|Job) {_NODE}", "submitting node {node}",
        "Submitting HTCondor Node align job(s)..."),
    Message(Kind.NODE_STARTED, rf"Running (?:PRE|POST) script of (?:Node|Job) {_NODE}\.\.\.", "running a script of node {node}",
        "Running PRE script of Node align..."),
    Message(Kind.NODE_FACT, rf"Submitting node {_NODE} from file (?P<submit_file>.+?) using", "node {node} is described in {submit_file}",
        "Submitting node align from file align.sub using direct job submission"),
    Message(Kind.NODE_SUBMITTED, rf"(?:assigned HTCondor ID |assigned Condor ID ){_NODE_JOB}", "submitted as cluster {cluster}",
        "assigned HTCondor ID (3.0.0)"),
    Message(Kind.NODE_SUBMITTED, rf"Event: ULOG_SUBMIT {_OF_NODE}", "node {node} is job {cluster}.{proc}",
        "Event: ULOG_SUBMIT for HTCondor Node align (3.0.0) {12/25/26 10:00:00}"),
    Message(Kind.NODE_HELD, rf"Event: ULOG_JOB_HELD {_OF_NODE}", "the job of node {node} is held",
        "Event: ULOG_JOB_HELD for HTCondor Node align (3.0.0) {12/25/26 10:00:00}"),
    Message(Kind.JOB_HELD, rf"Hold reason: {REASON}", "put on hold: {reason}",
        "Hold reason: via condor_hold (by user alice)", WARNING),
    Message(Kind.NODE_RELEASED, rf"Event: ULOG_JOB_RELEASED {_OF_NODE}", "the job of node {node} is released",
        "Event: ULOG_JOB_RELEASED for HTCondor Node align (3.0.0) {12/25/26 10:00:00}"),
    Message(Kind.JOB_REMOVED, rf"Event: ULOG_JOB_ABORTED {_OF_NODE}", "the job of node {node} was removed",
        "Event: ULOG_JOB_ABORTED for HTCondor Node align (3.0.0) {12/25/26 10:00:00}"),
    Message(Kind.NODE_SUCCEEDED, rf"Node {_NODE} job proc {_NODE_JOB} completed successfully", "the job of node {node} succeeded",
        "Node fetch job proc (2.0.0) completed successfully."),
    Message(Kind.NODE_SUCCEEDED, rf"POST Script of (?i:node|job) {_NODE} (?P<script>completed) successfully", "the POST script of node {node} succeeded",
        "POST Script of node fetch completed successfully."),
    Message(Kind.NODE_FAILED, rf"Node {_NODE} job proc {_NODE_JOB} (?P<how>failed with \w+ -?\d+)", "the job of node {node} {how}",
        "Node align job proc (3.0.0) failed with status 3.", WARNING),
    Message(Kind.NODE_FAILED, rf"(?P<script>PRE Script|POST Script) of (?i:node|job) {_NODE} (?P<how>(?:failed|died) [^.\n]*)", "the {script} of node {node} {how}",
        "POST Script of node align failed with status 1", WARNING),
    Message(Kind.NODE_RETRIED, rf"Retrying node {_NODE} \(retry #(?P<retry>{_COUNT})", "node {node} gets retry {retry}",
        "Retrying node align (retry #1 of 2)..."),
    Message(Kind.NODE_NOT_SUBMITTED, r"(?:ERROR: submit attempt failed|Job submit try \d+/\d+ failed|Job submit failed after)", "a node could not be submitted",
        "Job submit try 1/6 failed, will try again in >= 1 second.", WARNING),
    Message(Kind.SUBMIT_OUTPUT, rf"(?:From submit:|Read so far:) *{REASON}", "condor_submit said: {reason}",
        "From submit: Submitting job(s)."),

    # As it ends, DAGMan describes each failed node in a block of lines.
    Message(Kind.NODE_LISTED, rf"Node Name: {_NODE}", "node {node} failed",
        "Node Name: align", WARNING),
    Message(Kind.NODE_FACT, rf"Error: (?P<error>(?:Job (?:proc|exited|died|failed|submit) |P(?:RE|OST) [Ss]cript |(?:HT)?Condor reported ).*?)(?: \(after (?P<retry>{_COUNT}) node retries\))? *$", "{error}",
        "Error: Job proc (5.0.0) failed with status 3 (after 2 node retries)", WARNING),
    Message(Kind.NODE_FACT, r"Job Submit File: (?P<submit_file>.+)", "its submit file is {submit_file}",
        "Job Submit File: align.sub"),
    Message(Kind.NODE_FACT, r"POST Script: (?P<post>\S+)", "its POST script is {post}",
        "POST Script: check.sh $RETURN"),
    Message(Kind.NODE_FACT, r"PRE Script: (?P<pre>\S+)", "its PRE script is {pre}",
        "PRE Script: prepare.sh"),
    Message(Kind.NODE_FACT, rf"(?:HTCondor Job ID: |Condor Job ID: ){_NODE_JOB}", "its job is {cluster}.{proc}",
        "HTCondor Job ID: (5.0.0)"),
    Message(Kind.NODE_FACT, r"PARENTS: .{0,4000}?CHILDREN:(?P<children>.*)", "the nodes that wait for it:{children}",
        "PARENTS: fetch WAITING: 0 CHILDREN: report"),
)
