"""What only the hosts' answers can show."""

import pytest

from tests.helpers import error_roots, finding, problems, snapshot
from tests.live import desk, pool, stage
from tests.live.hosts import HOSTS

pytestmark = pytest.mark.pool

DISCOVER = ("--discover", "cm")


def test_a_discovered_host_that_vanishes_is_missed_until_it_is_back():
    stage.configure("cm", "CLASSAD_LIFETIME = 30")
    for host in HOSTS:
        stage.configure(host, "MASTER_UPDATE_INTERVAL = 10\nNEGOTIATOR_UPDATE_INTERVAL = 10")
    told = desk.snapshot(*DISCOVER)
    assert sorted(desk.short(host["name"]) for host in told["hosts"]) == sorted(HOSTS)
    assert problems(told) == []

    pool.power_off("ep3")
    stage.until("cm", "ads=$(condor_status -any -af Machine) && ! echo $ads | grep -q ep3 && echo gone")

    def assert_missed():
        told = desk.snapshot(*DISCOVER)
        alarms = [(found["kind"], found["severity"], desk.short(found["hosts"][0])) for found in problems(told)]
        assert alarms == [("host-missing", "warning", "ep3")], desk.outline(told)

    # A collector that has just started is given five minutes to hear from every host.
    desk.eventually(assert_missed, seconds=360)

    pool.power_on("ep3")
    stage.rejoined("ep3")

    def assert_back():
        told = desk.snapshot(*DISCOVER)
        assert [host["status"] for host in told["hosts"]] == ["ok"] * len(HOSTS)
        assert [found["kind"] for found in problems(told)] == ["host-rebooted"], desk.outline(told)

    desk.eventually(assert_back)


def test_jobs_that_a_reboot_cut_short_hang_beneath_it():
    stage.submit(2, to="ep2", arguments=3600, job_lease_duration=40)
    stage.running(2)
    stage.power_cycle("ep2")
    stage.until("ap1", "grep 'Job executing' /home/alice/job.log | sed -n 4p")
    told = desk.snapshot(*HOSTS)
    assert error_roots(told) == ["host-rebooted"], desk.outline(told)
    assert finding(told, "job-disconnected")["caused_by"] == finding(told, "host-rebooted")["id"]


@pytest.mark.parametrize(("version", "transport"), [("25", "ssh"), ("23", "paramiko")])
def test_scheduler_and_local_universe_jobs_are_listed(transport):
    for universe in ("scheduler", "local"):
        stage.submit(universe=universe, arguments=1)
        stage.submit(universe=universe, arguments=3600)
    stage.until("ap1", "condor_history -af ProcId | sed -n 2p")
    stage.until("ap1", "condor_q -all -constraint 'JobStatus == 2' -af ProcId | sed -n 2p")
    told = desk.snapshot("--transport", transport, *HOSTS)
    assert {job["id"]: (job["owner"], job["status"]) for job in told["jobs"]} == {
        "ap1#1.0": ("alice", "completed"),
        "ap1#2.0": ("alice", "running"),
        "ap1#3.0": ("alice", "completed"),
        "ap1#4.0": ("alice", "running"),
    }
    assert problems(told) == []


def test_a_bundle_of_a_broken_pool_gives_the_findings_that_the_pool_did(tmp_path):
    stage.submit(to="ep1", transfer_output_files="result.dat")
    stage.kill_daemons("ep3")
    stage.edit("ep2", "if defined HAS_GPU")
    stage.on("ep2", "kill -HUP $(pgrep -x condor_master)")
    stage.stopped("ep2")
    stage.held()
    bundle = tmp_path / "pool.tar.gz"

    def story(told):
        fields = ("id", "kind", "severity", "active", "caused_by", "hosts", "jobs", "summary", "cause", "advice")
        return [{field: found[field] for field in fields} for found in told["findings"]]

    def bundle_while_nothing_changes():
        before = desk.snapshot(*HOSTS)
        assert {found["kind"] for found in problems(before)} == {"config-error", "daemon-down", "transfer-failed"}
        assert desk.run("snapshot", "-o", bundle, *HOSTS).returncode == 0
        assert story(desk.snapshot(*HOSTS)) == story(before)
        return before

    live = desk.eventually(bundle_while_nothing_changes)
    pool.down()
    assert story(snapshot(bundle)) == story(live)
