"""One engine stays open while the pool changes under it."""

import pytest

from tests.helpers import problems
from tests.live import stage, truth
from tests.live.desk import eventually, outline, short
from tests.live.follower import following
from tests.live.hosts import HOSTS
from tests.live.truth import job_id

pytestmark = pytest.mark.pool

IN_THE_QUEUE = {"1": "idle", "2": "running", "5": "held"}  # By JobStatus.


def assert_alarms(told, *expected):
    alarms = [(found["kind"], short(found["hosts"][0])) for found in problems(told)]
    assert sorted(alarms) == sorted(expected), outline(told)


def assert_agrees_with_htcondor(told):
    queue = {job_id(ad): (IN_THE_QUEUE.get(ad["JobStatus"]), ad["Owner"]) for ad in truth.jobs("condor_q -all")}
    gone = {job_id(ad) for ad in truth.jobs("condor_history")}
    listed = {job["id"]: (job["status"], job["owner"]) for job in told["jobs"]}
    assert {name: job for name, job in listed.items() if name not in gone} == queue
    assert {job["id"] for job in told["jobs"] if job["status"] in ("completed", "removed")} == gone

    ads = truth.table("cm", "condor_status", "Name", "State", "Activity", "GlobalJobId")
    slots = {short(ad["Name"]): (ad["State"], ad["Activity"], job_id(ad)) for ad in ads}
    board = {f"{slot['name']}@{slot['host']}": (slot["state"], slot["activity"], slot["job"]) for slot in told["slots"]}
    assert board == slots


def test_alarms_come_and_go_and_the_view_ends_as_htcondors_own(tmp_path):
    with following(tmp_path / "view.json", *HOSTS) as view:
        stage.submit(3, to="ep2", arguments=3600, job_lease_duration=40)
        stage.submit(6, to="ep1", arguments=1)
        stage.submit(2, to="ep3", arguments=3600, at="ap2", user="bob")
        stage.until("ap1", "condor_history -af ProcId | sed -n 6p")
        stage.running(3)
        eventually(lambda: assert_agrees_with_htcondor(view()))
        assert_alarms(view())

        stage.submit(to="ep1", transfer_output_files="result.dat")
        stage.held()
        eventually(lambda: assert_alarms(view(), ("transfer-failed", "ep1")))
        stage.alice("condor_rm 3")
        eventually(lambda: assert_alarms(view()))

        stage.kill_daemons("ep2")
        eventually(lambda: assert_alarms(view(), ("daemon-down", "ep2")))
        stage.until("ap1", "grep 'reconnection failed' /home/alice/job.log | sed -n 3p")

        def assert_nothing_is_on_ep2():
            told = view()
            assert [slot for slot in told["slots"] if short(slot["host"]) == "ep2"] == []
            assert [job["owner"] for job in told["jobs"] if job["status"] == "running"] == ["bob", "bob"]
            assert_alarms(told, ("daemon-down", "ep2"))

        eventually(assert_nothing_is_on_ep2)
        stage.start("ep2")
        stage.running(3)
        eventually(lambda: assert_alarms(view()))

        # More jobs than slots. Those that wait are then held and removed, which no daemon's log tells of.
        stage.submit(40, arguments=3600)
        stage.running(12)
        stage.alice("condor_hold 4.30 4.31; condor_rm 4.37 4.38 4.39 1.0; condor_release 4.31")
        stage.on("ap2", "condor_rm 1.1")
        stage.running(13)
        eventually(lambda: assert_agrees_with_htcondor(view()))
        assert [found for found in problems(view()) if found["severity"] == "error"] == []
