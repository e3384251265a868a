"""Failed DAGs, from `dagman.out`, from the history, and from both."""

import os
import subprocess
from getpass import getuser

import pytest

from condortui.answers.users_files import MOST_BYTES, dag_log_query
from condortui.sources.ssh.asking.follow_ups import FollowUps
from tests import replies as said
from tests.dags import dagman_ad, end, failed_node, good_node, history, start
from tests.helpers import dated, diagnose, finding, kinds, problems, prose, snapshot

LOG = "ap1/flow.dag.dagman.out"
FAILED = start() + good_node("fetch", 2) + failed_node("align", 3) + end(["align"], done=1, total=3)
NOT_SUBMITTED = """\
10:00:10 Submitting HTCondor Node merge job(s)...
10:00:10 ERROR: submit attempt failed, errno=2 No such file or directory
10:00:10 could not open submit file : merge.sub - can't open file
10:00:10 Job submit try 1/6 failed, will try again in >= 1 second.
"""
EXIT = "10:00:30 **** condor_dagman (condor_DAGMAN) pid 51 EXITING WITH STATUS {}\n"


def test_a_failed_node_is_its_owners_warning_and_dagman_is_no_daemon():
    told = diagnose({LOG: FAILED})
    (found,) = told["findings"]
    assert (found["kind"], found["severity"], found["scope"], found["hosts"]) == (
        "dag-failed",
        "warning",
        "job",
        ["ap1"],
    )
    assert found["summary"] == "DAG flow.dag failed at node align: its job exited with status 3"
    assert "after 3 tries" in found["cause"] and "1 finished, and 1 never ran" in found["cause"]
    assert (
        "`condor_submit_dag -update_submit flow.dag` in /home/alice" in found["advice"]
        and "rescue001" in found["advice"]
    )
    assert not told["hosts"][0]["daemons"]
    assert [(job["id"], job["status"], job["exit_code"]) for job in told["jobs"]] == [("ap1#1.0", "completed", 1)]


def test_a_paste_and_a_folder_with_a_rescue_file_say_the_same(tmp_path):
    (tmp_path / "flow.dag.dagman.out").write_text(dated(FAILED))
    (tmp_path / "flow.dag.rescue001").write_text("# Created 12/25/2026 10:00:30 UTC\n# Nodes that failed: 1\n")
    for told in (snapshot(tmp_path), snapshot("-", input=f"Please help:\n\n{dated(FAILED)}")):
        assert ["at node align" in found["summary"] for found in told["findings"]] == [True]


def test_a_dag_that_does_not_parse_quotes_dagman():
    log = "10:00:01 ERROR: flow.dag (line 4): Unknown Node repot\n10:00:01 Failed to parse flow.dag\n"
    (found,) = diagnose({LOG: start() + log + EXIT.format(1)})["findings"]
    assert "(line 4): Unknown Node repot" in found["summary"]


def test_a_submission_that_fails_is_a_problem_until_one_works():
    (found,) = diagnose({LOG: start() + NOT_SUBMITTED})["findings"]
    assert "is stuck at node merge" in found["summary"] and "merge.sub" in found["cause"]
    assert not diagnose({LOG: start() + NOT_SUBMITTED + good_node("merge", 2)})["findings"]


@pytest.mark.parametrize("ending", [EXIT.format(0), EXIT.format(3), "10:00:29 Received SIGUSR1\n" + EXIT.format(2)])
def test_a_dag_that_succeeds_restarts_or_is_removed_has_not_failed(ending):
    assert not diagnose({LOG: start() + failed_node("align", 3) + ending})["findings"]


def test_a_later_success_resolves_it():
    again = (start(cluster=9) + EXIT.format(0)).replace("10:00:", "10:05:")
    assert problems(diagnose({LOG: FAILED}))
    assert not finding(diagnose({LOG: FAILED + again}), "dag-failed")["active"]


def test_a_nodes_hold_is_the_cause_unless_it_was_released():
    event = "10:00:{} Event: ULOG_JOB_{} for HTCondor Node align (3.0.0)\n".format
    held = start() + event(10, "HELD") + "10:00:10   Hold reason: The job ran for too long\n"
    told = diagnose({LOG: held + event(15, "ABORTED") + end(["align"], done=1, total=3)})
    assert [found["kind"] for found in problems(told)] == ["job-held"]
    assert finding(told, "dag-failed")["caused_by"] == finding(told, "job-held")["id"]
    assert "job-held" not in kinds(diagnose({LOG: held + event(15, "RELEASED")}))


def test_the_history_alone_names_the_node_and_the_file_that_has_the_rest():
    found = finding(diagnose({"answers": [history()]}), "dag-failed")
    assert found["summary"] == "DAG flow.dag of alice failed at node align: its job exited with status 3"
    for words in ("after 2 tries", "job 4.0 on ep2", "1 never ran", "/home/alice/flow.dag.dagman.out"):
        assert words in prose(found)
    assert not diagnose({"answers": [history(ExitCode=0, DAG_NodesFailed=0)]})["findings"]
    assert "FINAL node" in prose(finding(diagnose({"answers": [history(ExitCode=0)]}), "dag-failed"))


def ad_of(**more):
    (ad,) = said.history("ap1", "10:01:00", dagman_ad(**more)).value
    return ad


@pytest.mark.parametrize(("cluster", "is_used"), [(1, True), (7, False)])
def test_the_end_of_the_log_is_used_if_it_is_of_this_run(cluster, is_used):
    text = dated(start(cluster) + NOT_SUBMITTED + EXIT.format(1))
    tail = said.answered("ap1", dag_log_query(ad_of()), "10:01:01", text)
    found = finding(diagnose({"answers": [said.history("ap1", "10:01:00", dagman_ad()), tail]}), "dag-failed")
    assert ("merge.sub" in prose(found)) is is_used


def test_only_a_failed_dags_log_is_asked_for_and_only_once():
    logs, others = FollowUps(), ({"ExitCode": 0}, {"Cmd": "/bin/sleep"}, {"Iwd": None})
    logs.note(said.history("ap1", "10:01:00", *(dagman_ad(**other) for other in others), dagman_ad()))
    assert [query.subject for query in logs.take()] == ["1.0"]
    assert not logs.take()


def test_only_the_end_of_a_regular_file_is_read_whatever_its_name(tmp_path):
    folder = tmp_path / "it's $(echo odd)"
    folder.mkdir()
    file = folder / "flow.dag.dagman.out"

    def output(owner=None):
        script = dag_log_query(ad_of(Iwd=str(folder), Owner=owner or getuser())).script
        return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True, timeout=60).stdout

    assert output() == ""
    file.write_text("a line\n" * MOST_BYTES)
    assert set(output().splitlines()) == {"a line"} and len(output()) <= MOST_BYTES
    assert output(owner="nobody") == "", "a job may name a file that is not its owner's"
    file.symlink_to(file.rename(folder / "other"))
    assert output() == ""
    file.unlink()
    os.mkfifo(file)
    assert output() == ""
