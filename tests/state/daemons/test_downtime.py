"""An id that was put in a ticket while a daemon was stopped is still found when the daemon runs again."""

import pytest

from tests.helpers import diagnose, finding, problems
from tests.samples import AP, EP, master, shadowed, spawned, stopped

LATER = "10:02:00 Got SIGHUP.\n"
MASTER_EXITS = "10:00:00 **** condor_master (condor_MASTER) pid 10 EXITING WITH STATUS 0\n"
OUTAGE = master("startd") + stopped("startd", "10:00:00") + spawned("startd", "10:04:00")
REJECTIONS = "".join(
    f"10:0{minute}:{second} ---------- Started Negotiation Cycle\n"
    f"10:0{minute}:{second} Rejected 2.0 alice@pool.test {AP}: no match found\n"
    for minute in range(4)
    for second in (10, 30, 50)
)


@pytest.mark.parametrize(
    ("daemons", "goes", "with_master", "kind"),
    [
        (["startd"], ["startd"], False, "daemon-stopped"),
        (["schedd", "startd"], ["schedd", "startd"], True, "daemon-stopped"),
        (["collector", "negotiator"], ["collector"], False, "collector-unreachable"),
        (["collector", "negotiator"], ["collector", "negotiator"], True, "collector-unreachable"),
        (["collector", "negotiator"], ["negotiator"], False, "no-negotiator"),
    ],
)
def test_a_stop_keeps_its_id_and_says_how_long_it_lasted(daemons, goes, with_master, kind):
    log = master(*daemons) + "".join(stopped(one, "10:00:00") for one in goes) + (MASTER_EXITS if with_master else "")
    (opened,) = problems(diagnose({"h/MasterLog": log, "other/MasterLog": LATER}))
    log += master(*daemons, time="10:04:00") if with_master else spawned(goes[0], "10:04:00")
    (resolved,) = diagnose({"h/MasterLog": log})["findings"]
    assert (resolved["id"], resolved["kind"], resolved["severity"]) == (opened["id"], kind, opened["severity"])
    assert not resolved["active"] and "down for 4 min, from 10:00:00 to 10:04:00" in resolved["cause"]


def test_an_open_stop_does_not_name_a_host_that_is_back():
    told = diagnose({"ep1/MasterLog": OUTAGE, "ep2/MasterLog": master("startd") + stopped("startd", "10:00:00")})
    assert [(found["hosts"], found["active"]) for found in told["findings"]] == [(["ep2"], True), (["ep1"], False)]


def test_its_jobs_are_those_that_it_evicted():
    elsewhere = "slot1@ep3.pool.test <192.0.2.23:9618?alias=ep3.pool.test> for alice"
    lines = (
        shadowed("1.0", "09:30:00", "10:00:00", 107)
        + shadowed("1.1", "09:30:00", "10:00:00", 107, pid=51, match=f"slot2@ep1.pool.test {EP} for alice")
        + shadowed("1.2", "09:30:00", "09:59:58", pid=52, match=f"slot3@ep1.pool.test {EP} for alice")
        + shadowed("2.0", "09:30:00", "10:00:00", 107, pid=53, match=elsewhere)
        + shadowed("2.0", "10:04:10", pid=54)
    )
    logs = {
        "ep1/MasterLog": OUTAGE,
        "ap1/SchedLog": "".join(sorted(lines.splitlines(keepends=True))),
        "cm/NegotiatorLog": REJECTIONS,
    }
    stop = finding(diagnose(logs), "daemon-stopped")
    assert stop["jobs"] == ["ap1#1.0", "ap1#1.1"] and "The stop evicted 2 jobs." in stop["cause"]
