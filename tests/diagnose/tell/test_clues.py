"""What happened near a fault is a clue, until something ties it to the fault."""

import re
from pathlib import Path

import pytest

from tests import replies
from tests.faults.recordings import BUNDLES
from tests.helpers import diagnose, finding, kinds, prose, snapshot
from tests.samples import EP, activated, master, spawned

DIED = "10:00:01 The STARTD (pid 11) exited with status 1\n"
RECONFIG = "09:59:00 Got SIGHUP.  Re-reading config files.\n"
STUCK = "Frobnicator failed on /dev/widget7: the widget is stuck"
A_GOOD_RUN = {
    "ep1/StartLog": activated("1.0", "09:59:30", "09:59:40"),
    "ep1/StarterLog.slot1": """
        09:59:30 (pid:70) ** condor_starter (CONDOR_STARTER) STARTING UP
        09:59:30 (pid:70) Starting a VANILLA universe job with ID: 1.0
        09:59:30 (pid:70) Create_Process succeeded, pid=71
        09:59:40 (pid:70) Process exited, pid=71, status=0
        09:59:40 (pid:70) **** condor_starter (condor_STARTER) pid 70 EXITING WITH STATUS 0
    """,
}


def crash(*answers, after="", **logs):
    told = diagnose({"ep1/MasterLog": master("startd") + RECONFIG + DIED + after, "answers": answers, **logs})
    return finding(told, "daemon-crash")


def edit(changed="09:58:50", asked="10:00:05", **knobs):
    return replies.config("ep1", asked, changed=changed, **knobs)


def test_a_knob_since_which_nothing_has_worked_is_the_cause_and_leads_the_advice():
    found = crash(edit("07:00:00", "09:00:00"), edit(RANK="1"))
    assert f"ep1 took in RANK = 1 ({replies.SITE_FILE}, line 2)" in found["cause"]
    assert found["advice"].startswith("Correct RANK on ep1")
    assert "RANK" in [one["knob"] for one in found["config"]]


def test_a_knob_with_which_a_job_ran_well_is_only_a_clue():
    found = crash(edit(RANK="1"), **A_GOOD_RUN)
    assert "RANK" not in prose(found)
    assert "reconfig of ep1" in found["clues"][0] and "RANK = 1" in found["clues"][0]


def test_no_knob_is_picked_from_a_large_change():
    found = crash(edit(RANK="1", PREEMPT="false", SUSPEND="false", KILL="false"))
    assert "took in" not in found["cause"]
    assert "took in" in found["clues"][0]


def test_a_change_to_what_is_logged_is_only_a_clue():
    found = crash(edit("09:57:00", "09:57:10"), edit(STARTD_DEBUG="D_FULLDEBUG"))
    assert "STARTD_DEBUG" not in prose(found)
    assert "STARTD_DEBUG" in found["clues"][0]


def test_a_reconfig_that_changed_nothing_is_no_clue():
    found = crash(edit("07:00:00", "09:00:00", RANK="1"), edit(RANK="1"))
    assert "RANK" not in prose(found)
    assert found["clues"] == []


def test_a_later_edit_does_not_change_a_resolved_story():
    peers = [replies.config(host, "10:00:05") for host in ("ep2", "ep3")]
    logs = {"ep2/MasterLog": master(), "ep3/MasterLog": master(), "after": spawned("startd", "10:00:11")}
    before = crash(edit(RANK="1"), *peers, replies.config("ep2", "10:20:00"), **logs)
    after = crash(edit(RANK="1"), *peers, edit("10:11:00", "10:20:00", RANK="2", PREEMPT="true"), **logs)
    assert not before["active"] and "RANK = 1" in before["cause"]
    assert "RANK = 1" in after["cause"]
    assert "PREEMPT" not in f"{prose(after)} {after['clues']}" and "RANK = 2" not in prose(after)


@pytest.mark.parametrize(("knob", "is_the_cause"), [("PRIVATE_NETWORK_NAME", True), ("RANK", False)])
def test_a_new_knob_is_the_cause_only_of_a_step_that_it_governs(knob, is_the_cause):
    failed = f"09:59:10 attempt to connect to {EP} failed: Network is unreachable (connect errno = 101).\n"
    logs = {
        "ap1/MasterLog": master("schedd") + RECONFIG,
        "ap1/SchedLog": failed * 3,
        "answers": [replies.config("ap1", "10:00:00", "MASTER SCHEDD", "09:58:50", **{knob: "1"})],
    }
    found = finding(diagnose(logs), "connect-failed")
    assert found["advice"].startswith(f"Correct {knob} on ap1") == is_the_cause
    assert (knob in prose(found)) == is_the_cause
    assert (knob in " ".join(found["clues"])) != is_the_cause


@pytest.mark.parametrize(("host", "is_blamed"), [("ap1", True), ("ep1", False)])
def test_a_word_in_a_nearby_line_ties_only_a_knob_of_the_host_that_logged_it(host, is_blamed):
    failed = f"09:59:10 attempt to connect to {EP} failed: Network is unreachable (connect errno = 101).\n"
    logs = {
        "ap1/MasterLog": master("schedd") + RECONFIG,
        "ap1/SchedLog": f"09:59:10 {STUCK}\n" + failed * 3,
        "ep1/MasterLog": master("startd") + RECONFIG,
        "answers": [replies.config(host, "10:00:00", "MASTER", "09:58:50", WIDGET_COUNT="1")],
    }
    found = finding(diagnose(logs), "connect-failed")
    assert STUCK in found["cause"]
    assert ("WIDGET_COUNT" in prose(found)) == is_blamed


def test_a_line_from_before_the_fault_is_no_symptom():
    told = diagnose({"ep1/MasterLog": master("startd") + DIED, "ep1/StartLog": f"09:59:20 {STUCK}"})
    assert "unfamiliar-error" not in kinds(told)
    assert STUCK in finding(told, "daemon-crash")["cause"]


def test_a_line_after_which_a_job_ran_well_is_only_a_clue():
    found = crash(**{**A_GOOD_RUN, "ep1/StartLog": f"09:59:20 {STUCK}\n{A_GOOD_RUN['ep1/StartLog']}"})
    assert "widget" not in prose(found)
    assert STUCK in found["clues"][0]


def test_the_line_of_another_daemon_is_only_a_clue():
    found = crash(**{"ep1/SchedLog": f"09:59:50 {STUCK}"})
    assert "widget" not in prose(found)
    assert STUCK in found["clues"][0]


def test_holds_on_a_host_in_another_uid_domain_are_the_admins_to_mend():
    found = finding(snapshot(BUNDLES / "jobs-run-as-nobody.tar.gz"), "job-held")
    assert found["advice"].startswith("Correct UID_DOMAIN on ep2")
    assert "folder" not in found["advice"] and "condor_release" in found["advice"]
    assert found["scope"] == "pool"


def test_on_a_healthy_and_noisy_site_nothing_nearby_is_blamed():
    """Every host there was restarted with a new config a few minutes before, and its schedds log harmless errors."""
    findings = snapshot(Path(__file__).parents[2] / "fixtures/campus-day.tar.gz")["findings"]
    roots = [one for one in findings if not one["caused_by"] and one["kind"] != "unfamiliar-error"]
    nearby = re.compile(r"restart|reconfig|took in|Unlike the hosts|ERROR in transform")
    assert [found["summary"] for found in roots if nearby.search(f"{found['summary']} {found['cause']}")] == []
    assert any(nearby.search(clue) for found in roots for clue in found["clues"])
