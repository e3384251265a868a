"""Pieces of a `dagman.out`, and a failed DAG's history."""

from tests import replies as said


def start(cluster=1):
    return f"""\
10:00:00 ** condor_dagman (CONDOR_DAGMAN) STARTING UP
10:00:00 Workflow batch-id: <{cluster}.0>
10:00:00 Default node log file is: </home/alice/./flow.dag.nodes.log>
10:00:00 DAG Input file is flow.dag
"""


def _node(name, cluster, result):
    return f"""\
10:00:20 Submitting HTCondor Node {name} job(s)...
10:00:20 \tassigned HTCondor ID ({cluster}.0.0)
10:00:20 Event: ULOG_SUBMIT for HTCondor Node {name} ({cluster}.0.0) {{12/25/26 10:00:20}}
10:00:20 Node {name} job proc ({cluster}.0.0) {result}.
"""


def good_node(name, cluster):
    return _node(name, cluster, "completed successfully")


def failed_node(name, cluster):
    return _node(name, cluster, "failed with status 3")


def end(failed, done, total):
    text = "10:00:30 ERROR: the following job(s) failed:\n"
    for name in failed:
        text += f"""\
10:00:30       Node Name: {name}
10:00:30           Error: Job proc (3.0.0) failed with status 3 (after 2 node retries)
10:00:30 PARENTS: fetch WAITING: 0 CHILDREN: report
"""
    return f"""{text}\
10:00:30 Aborting DAG...
10:00:30 Writing Rescue DAG to flow.dag.rescue001...
10:00:30 Of {total} nodes total:
10:00:30     {done}       0        0       0       0          0        {len(failed)}        1
10:00:30 **** condor_dagman (condor_DAGMAN) pid 51 EXITING WITH STATUS 1
"""


def dagman_ad(**more):
    own = {"Cmd": "/usr/bin/condor_dagman", "JobUniverse": 7, "Arguments": "-f -Dag flow.dag", "ExitCode": 1}
    counts = {"Iwd": "/home/alice", "DAG_NodesTotal": 3, "DAG_NodesDone": 1, "DAG_NodesFailed": 1}
    return said.job_ad("1.0", said.COMPLETED, "10:00:30", **own | counts | more)


def history(**more):
    def node(number, name, code):
        facts = {"DAGManJobId": 1, "DAGNodeName": name, "ExitCode": code, "LastRemoteHost": "slot1@ep2"}
        return said.job_ad(number, said.COMPLETED, "10:00:20", **facts)

    nodes = node("4.0", "align", 3), node("3.0", "align", 3), node("2.0", "fetch", 0)
    return said.history("ap1", "10:01:00", dagman_ad(**more), *nodes)
