"""What schedds really answer about their jobs, in the cases that are easily misread."""

import pytest

from tests.helpers import finding
from tests.live import desk, stage, truth
from tests.live.follower import following
from tests.live.hosts import DOMAIN, HOSTS

pytestmark = pytest.mark.pool

SECOND_SCHEDD = """\
SCHEDD2 = $(SCHEDD)
SCHEDD2_ARGS = -local-name SCHEDD2
SCHEDD2.SCHEDD_LOG = $(LOG)/Schedd2Log
SCHEDD2.SPOOL = /var/spool/condor2
SCHEDD2.SCHEDD_NAME = second@$(FULL_HOSTNAME)
DAEMON_LIST = $(DAEMON_LIST) SCHEDD2
DC_DAEMON_LIST = + SCHEDD2
"""


def jobs_in(told):
    return {job["id"]: (job["owner"], job["status"], job["exit_code"]) for job in told["jobs"]}


def shadow_starts():
    commands = ("condor_q -global -allusers", "condor_history -file /var/spool/condor2/history")
    ads = (ad for command in commands for ad in truth.table("ap1", command, "GlobalJobId", "NumShadowStarts"))
    return {truth.job_id(ad): int(ad["NumShadowStarts"].replace("undefined", "0")) for ad in ads}


@pytest.mark.parametrize("version", ["25", "23"])
def test_two_schedds_on_one_host_keep_their_own_jobs():
    stage.on("ap1", "install -d -o condor -g condor /var/spool/condor2")
    stage.restart("ap1", SECOND_SCHEDD)
    stage.until("cm", "condor_status -schedd -af Name | grep second@")
    stage.rejoined("ap1")
    stage.submit(4, arguments=3600, to="ep1")
    jobs = "\n".join(["3600 64 /etc/hostname", "0 64 /etc/hostname", "1 64 /missing.dat", "1 900000 /etc/hostname"])
    queue = f"queue arguments, request_memory, transfer_input_files from (\n{jobs}\n)\n"
    # HTCondor 23's condor_submit cannot find a second schedd on its own host by name.
    address = stage.on("ap1", f"condor_status -schedd second@ap1.{DOMAIN} -af MyAddress").strip()
    stage.on("ap1", f"su - bob -c 'condor_submit -addr \"{address}\"'", f"executable = /bin/sleep\n{queue}")

    def assert_each_is_right():
        told = desk.snapshot(*HOSTS)
        assert jobs_in(told) == {f"ap1#1.{proc}": ("alice", "running", None) for proc in range(4)} | {
            "second@ap1#1.0": ("bob", "running", None),
            "second@ap1#1.1": ("bob", "completed", 0),
            "second@ap1#1.2": ("bob", "held", None),
            "second@ap1#1.3": ("bob", "idle", None),
        }
        # Most start once, but a busy startd may miss a first try.
        assert {job["id"]: len(job["runs"]) for job in told["jobs"]} == shadow_starts()
        assert sum(slot["job"] == "second@ap1#1.0" for slot in told["slots"]) == 1
        assert {found["kind"] for found in told["findings"]} >= {"transfer-failed", "no-match"}
        assert finding(told, "transfer-failed")["jobs"] == ["second@ap1#1.2"]
        assert finding(told, "no-match")["jobs"] == ["second@ap1#1.3"]
        assert "memory" in finding(told, "no-match")["summary"]
        assert told["totals"]["jobs_exact"]

    desk.eventually(assert_each_is_right)


@pytest.mark.parametrize("version", ["25", "23"])
def test_no_job_hides_another_or_misleads_about_its_end(tmp_path):
    stage.submit(arguments=0, leave_in_queue="true")
    stage.submit(arguments='"C:\\data\\"', hold="true")
    stage.on("ap1", r"""condor_qedit 2.0 HoldReason "$(printf '"\tTraceback"')" """)
    stage.put("crashes-once", "#!/bin/sh\ngrep -q ^ExitSignal .job.ad || kill -SEGV $$\n")
    stage.submit(executable="crashes-once", on_exit_remove="ExitBySignal == false")
    stage.completed(1)
    stage.until("ap1", "condor_q -all -constraint 'JobStatus == 4 && ClusterId == 1' -af ProcId")
    expected = {"ap1#1.0": ("alice", "completed", 0), "ap1#2.0": ("alice", "held", None)}
    expected["ap1#3.0"] = ("alice", "completed", 0)

    def assert_as_expected():
        assert expected.items() <= jobs_in(view()).items()

    with following(tmp_path / "view.json", "ap1") as view:
        desk.eventually(assert_as_expected)
        # The first job is written to the history last, and as having ended long ago. No log tells of the fourth.
        stage.on("ap1", "condor_qedit 1.0 EnteredCurrentStatus 1000000000")
        stage.submit(hold="true")
        stage.on("ap1", "condor_rm 4; sleep 1; condor_qedit 1.0 LeaveJobInQueue false; condor_rm 1")
        stage.in_history(1, "ClusterId == 1")
        assert stage.on("ap1", "condor_history -af ClusterId").split() == ["1", "4", "3"]
        del expected["ap1#1.0"]
        expected["ap1#4.0"] = ("alice", "removed", None)
        desk.eventually(assert_as_expected)
    assert expected.items() <= jobs_in(desk.snapshot("ap1")).items()
