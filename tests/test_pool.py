import time

import pytest

from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Caps, Settings
from condortui.views.board import Board
from condortui.views.jobs import timeline
from tests.helpers import NOW, as_json, dated, diagnose, engine_of, finding, kinds, snapshot
from tests.samples import AP, DENIAL, EP, MATCH, accepted, activated, banner, logged, shadowed

IDLE = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n09:00:01 slot2: Changing state: Owner -> Unclaimed\n"
OFFER = f"10:00:00 Matched 1.0 alice@pool.test {AP} preempting none {EP} slot1@ep1.pool.test\n"


def board(told):
    return {slot["name"]: (slot["state"], slot["activity"], slot["job"]) for slot in told["slots"]}


def test_a_one_cpu_host_gives_its_slot_no_prefix():
    assert board(diagnose({"ep1/StartLog": "10:00:00 Changing state: Unclaimed -> Claimed"})) == {
        "slot1": ("Claimed", "Idle", None)
    }


def test_a_restarted_startd_resets_its_slots():
    log = IDLE + banner("startd", EP, "10:00:00") + "10:00:00 slot1: New machine resource allocated"
    assert board(diagnose({"ep1/StartLog": log})) == {"slot1": ("Owner", "Idle", None)}


def test_a_dead_startds_slots_leave_the_board():
    told = diagnose(
        {"ep1/StartLog": IDLE, "ep1/MasterLog": "10:00:00 The STARTD (pid 3) died due to signal 9 (Killed)"}
    )
    assert (told["slots"], told["hosts"][0]["daemons"]) == ([], {"master": "up", "startd": "down"})


@pytest.mark.parametrize(
    ("more", "mark"),
    [
        ({}, "matched, awaiting claim"),
        ({"ap1/SchedLog": f"10:00:01 Request was NOT accepted for claim {MATCH}"}, "matched, claim failed"),
        ({"ap1/SchedLog": shadowed("1.0", "10:00:01")}, None),
        ({"ap1/SchedLog": "10:05:00 Got SIGHUP."}, None),
    ],
)
def test_a_slot_that_skips_matched_is_marked_from_other_logs(more, mark):
    slots = diagnose({"cm/NegotiatorLog": OFFER, "ep1/StartLog": IDLE, **more})["slots"]
    assert [(slot["state"], slot["match"]) for slot in slots] == [("Unclaimed", mark), ("Unclaimed", None)]


def test_the_board_as_it_was():
    claimed = "09:59:00 slot1: Changing state: Unclaimed -> Claimed\n"
    pool = engine_of({"ep1/StartLog": IDLE + claimed + activated("1.0", "10:00:00", "10:10:00")}).pool
    view = Board(pool)
    view.update(pool.latest, at=pool.latest - 300)
    assert [(row.activity, row.job) for row in view.rows] == [("Busy", "192.0.2.11#1.0"), ("Idle", None)]


def test_the_startds_own_answer_adds_quiet_slots_but_newer_lines_win():
    census = "".join(
        f"1798192800 Slot slot{n}@ep1.pool.test Claimed Busy 1798190000 Static ap1.pool.test#{n}.0#1 bob@pool.test\n"
        for n in (1, 2)
    )
    told = diagnose({"ep1/condor_status": census, "ep1/StartLog": "10:00:30 slot1: Changing activity: Busy -> Idle"})
    assert board(told) == {"slot1": ("Claimed", "Idle", None), "slot2": ("Claimed", "Busy", "ap1.pool.test#2.0")}


def test_two_schedds_with_one_job_id_are_two_jobs():
    other = activated("1.0", "10:00:00", slot="slot2").replace("192.0.2.11", "192.0.2.12")
    told = diagnose(
        {
            "ap1/SchedLog": banner("schedd", AP),
            "ap2/SchedLog": banner("schedd", "<192.0.2.12:9618>"),
            "ep1/StartLog": activated("1.0", "10:00:00") + other,
        }
    )
    assert [slot["job"] for slot in told["slots"]] == ["ap1#1.0", "ap2#1.0"]


def test_a_reused_pid_and_a_match_that_another_job_takes():
    told = diagnose(
        {
            "cm/NegotiatorLog": OFFER,
            "ap1/SchedLog": shadowed("1.1", "10:00:01", "10:01:00") + shadowed("2.0", "10:02:00"),
        }
    )
    assert {job["id"]: (job["status"], len(job["runs"])) for job in told["jobs"]} == {
        "ap1#1.0": ("idle", 0),
        "ap1#1.1": ("completed", 1),
        "ap1#2.0": ("running", 1),
    }


def test_an_outcome_is_in_words():
    (job,) = diagnose(
        {"ap1/ShadowLog": accepted("1.0", "10:00:00") + "10:00:09 (1.0) (50): Job 1.0 terminated: killed by signal 11"}
    )["jobs"]
    assert job["verdict"] == "Ran on slot1@ep1.pool.test for 9s and was killed by SIGSEGV."


def test_a_suspended_job():
    (job,) = diagnose(
        {
            "ap1/job.log": logged(1, "10:00:00", f"Job executing on host: {EP}")
            + logged(10, "10:01:00", "Job was suspended.")
        }
    )["jobs"]
    assert job["status"] == "suspended"


def pair(startd_time):
    return {
        "ap1/SchedLog": banner("schedd", AP) + shadowed("1.0", "10:00:00"),
        "ap1/ShadowLog": accepted("1.0", "10:00:00"),
        "ep1/StartLog": activated("1.0", startd_time),
    }


@pytest.mark.parametrize(
    ("time", "offset", "skew"),
    [("15:30:00", 19800, 0), ("15:45:01", 20700, 1), ("04:10:00", -21600, 600), ("09:59:53", 0, -7)],
)
def test_zone_and_skew_come_from_a_moment_that_both_hosts_logged(time, offset, skew):
    engine = engine_of(pair(time))
    ep1 = as_json(engine)["hosts"][1]
    assert (ep1["utc_offset_seconds"], ep1["clock_skew_seconds"]) == (offset, skew)
    assert [row.event.kind for row in timeline(engine.pool, engine.pool.jobs.by_id["ap1#1.0"])][:2] == [
        "shadow-started",
        "activation-requested",
    ]


def test_the_submit_host_is_read_in_this_machines_zone(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    assert [host["utc_offset_seconds"] for host in diagnose(pair("09:00:00"))["hosts"]] == [9 * 3600, 8 * 3600]


def test_an_epoch_in_the_logs_fixes_the_zone_wherever_we_are(recorded, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    assert {host["utc_offset_seconds"] for host in snapshot(recorded("incident"))["hosts"]} == {0, -21600}


def test_timezone_overrides(recorded):
    hosts = snapshot(recorded("healthy"), "--timezone", "ep3=Europe/Berlin", "--timezone", "+02:00")["hosts"]
    assert {host["name"]: host["utc_offset_seconds"] for host in hosts if host["name"] in ("ap1", "ep3")} == {
        "ap1": 7200,
        "ep3": 3600,
    }


@pytest.mark.parametrize("zones", [{}, {"*": "America/Chicago"}])
def test_a_run_through_the_end_of_daylight_saving_lasts_as_long_as_it_did(zones):
    log = shadowed("1.0", "11/01/26 01:50:00", "11/01/26 01:10:00") + shadowed(
        "2.0", "11/01/26 01:55:00", "11/01/26 02:05:00"
    )
    jobs = engine_of({"ap1/SchedLog": log}, Settings(zones=zones)).pool.jobs.by_id.values()
    first, second = sorted(job.runs[0][2:4] for job in jobs)
    assert (first[1] - first[0], second[0] - first[1], second[1] - second[0]) == (1200, 2700, 600)


def test_if_the_whole_pool_disagrees_with_this_machine_no_host_is_blamed():
    engine = engine_of({})
    for host, skew in (("a", 300), ("b", 301), ("c", 300), ("d", 500)):
        engine.accept(HostReport(host, Link.LIVE, zone="UTC", skew=skew))
        engine.accept(Chunk(host, "condor_status", f"1798192800 Clock is +{skew} s\n", NOW))
    engine.settle()
    assert finding(as_json(engine), "clock-skew")["hosts"] == ["d"]


def test_caps_keep_running_jobs_and_the_evidence_of_active_findings():
    engine = engine_of(
        {"ep1/StartLog": f"09:00:00 {DENIAL}x", "ap2/SchedLog": shadowed("1.0", "09:00:00", pid=1)},
        Settings(caps=Caps(events=100, finished_jobs=20, slot_history=10)),
    )
    for n in range(2, 400):
        at = f"{10 + n // 60}:{n % 60:02}:00"
        engine.accept(Chunk("ap2", "SchedLog", dated(shadowed(f"{n}.0", at, at, pid=n)), NOW))
        engine.accept(Chunk("ep1", "StartLog", dated(f"{at} slot1: Changing state: Owner -> Unclaimed"), NOW))
        if n % 10 == 9:
            engine.settle()
            list(engine.pool.trim())
    told, pool = as_json(engine), engine.pool
    assert pool.store.size <= 113 and len(pool.hosts["ep1"].slots["slot1"].history) == 10
    assert len(pool.ledger.accounts) == len(pool.jobs.by_id) <= 23
    assert told["jobs"][0]["status"] == "running" and told["jobs"][-1]["id"] == "ap2#399.0"
    assert kinds(told) == {"permission-denied"} and "PERMISSION DENIED" in told["findings"][0]["evidence"][0]["text"]
    assert "left out" in told["notes"][0]
