"""On a full pool, our figures are HTCondor's own."""

from collections import Counter

import pytest

from tests.live import desk, stage, truth
from tests.live.hosts import ACCESS_POINTS, DOMAIN, HOSTS

pytestmark = pytest.mark.pool

STATUSES = {"1": "idle", "2": "running", "5": "held"}
REASON = "kernel-update"


def fill_the_pool():
    """Each user has jobs at each schedd, and some jobs take more than one core."""
    stage.submit(3, to="ep1", arguments=3600, request_cpus=2, request_memory=300)
    stage.running(3)
    stage.submit(4, to="ep1", at="ap2", user="bob", arguments=3600)
    stage.submit(5, to="ep2", at="ap2", arguments=3600)
    stage.submit(3, to="ep3", user="bob", arguments=3600)
    stage.submit(2, user="bob", hold="true")
    stage.running(5)
    stage.running(6, at="ap2")


def by_condor_q():
    counts = Counter()
    for schedd in ACCESS_POINTS:
        for job in truth.table(schedd, "condor_q -allusers", "Owner", "JobStatus"):
            counts.update([(job["Owner"], STATUSES[job["JobStatus"]]), (schedd, STATUSES[job["JobStatus"]])])
    return counts


def by_condor_status():
    attributes = ("Name", "State", "Cpus", "Memory", "GPUs", "RemoteOwner", "ClientMachine")
    return truth.table("cm", "condor_status", *attributes)


def assert_same_users(told):
    expected, slots = by_condor_q(), by_condor_status()
    claimed = [slot for slot in slots if slot["State"] == "Claimed"]
    for slot in claimed:
        expected[slot["RemoteOwner"].partition("@")[0], "cpus"] += int(slot["Cpus"])
        expected[desk.short(slot["ClientMachine"]), "cpus"] += int(slot["Cpus"])
    rows = {desk.short(row["name"]): row for row in told["users"] + told["schedds"]}
    assert sorted(rows) == ["alice", "ap1", "ap2", "bob"]
    wanted = [(name, figure) for name in rows for figure in (*STATUSES.values(), "cpus")]
    assert {key: rows[key[0]][key[1]] for key in wanted} == {key: expected[key] for key in wanted}
    for figure, attribute in (("cpus", "Cpus"), ("memory_mb", "Memory")):
        in_use, total = (sum(int(slot[attribute]) for slot in some) for some in (claimed, slots))
        assert (told["totals"][figure]["in_use"], told["totals"][figure]["total"]) == (in_use, total)


def assert_same_slots(told):
    fields = ("state", "cpus", "memory_mb", "gpus")
    ours = {
        f"{slot['name']}@{desk.short(slot['host'])}.{DOMAIN}": [str(slot[field]) for field in fields]
        for slot in told["slots"]
    }
    theirs = {slot["Name"]: [slot[name] for name in ("State", "Cpus", "Memory", "GPUs")] for slot in by_condor_status()}
    assert ours == theirs


@pytest.mark.parametrize(("version", "transport"), [("25", "ssh"), ("23", "paramiko")])
def test_users_and_slots_equal_condor_q_and_condor_status(transport):
    fill_the_pool()

    def assert_same():
        told = desk.snapshot("--transport", transport, *HOSTS)
        assert_same_users(told)
        assert_same_slots(told)
        return told

    totals = desk.eventually(assert_same)["totals"]
    assert totals["cpus"] == {"in_use": 14, "free": 0, "unusable": {}, "total": 14}
    assert [totals[name] for name in (*STATUSES.values(), "jobs_exact", "cpus_exact")] == [4, 11, 2, True, True]

    # With no execute host followed, the collector tells of them all.
    assert_same_users(desk.snapshot("--transport", transport, "cm", *ACCESS_POINTS))

    stage.on("cm", f"condor_drain -reason {REASON} ep1.{DOMAIN}")

    def assert_drained():
        told = assert_same()
        ep1 = next(host for host in told["hosts"] if desk.short(host["name"]) == "ep1")
        assert ep1["drain_reason"] == REASON and ep1["cpus"] == {
            "in_use": 0,
            "free": 0,
            "unusable": {"drained": 8},
            "total": 8,
        }
        assert ep1["load"] is not None and ep1["wasted_seconds"] > 0 and ep1["failed_runs"] == 0

    desk.eventually(assert_drained)
