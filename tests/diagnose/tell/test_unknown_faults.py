"""Faults in words that no rule knows. Each must still get its host, its line and its knob."""

import pytest

from condortui.model.settings import Settings
from tests import replies
from tests.helpers import diagnose, error_roots, finding, kinds, problems, prose
from tests.samples import master, rejections, spawned

STUCK = "Frobnicator failed on /dev/widget7 (try 3): the widget is stuck"
DIED = "10:00:01 The STARTD (pid 11) exited with status 1\n"


def test_one_wording_is_one_warning_however_many_hosts_log_it():
    logs = {f"ep{n}/StartLog": f"10:00:0{n} Frobnicator failed on /dev/widget{n} (try {n})" for n in range(1, 6)}
    (found,) = problems(diagnose(logs))
    assert (found["kind"], found["severity"], found["count"]) == ("unfamiliar-error", "warning", 5)
    assert found["hosts"] == ["ep1", "ep2", "ep3", "ep4", "ep5"]
    assert "Frobnicator failed on /dev/widget5 (try 5)" in found["cause"]


@pytest.mark.parametrize("entry", [STUCK.replace("7", "9"), "Frobnicator failed", "*widget is stuck"])
def test_the_config_can_mark_a_line_harmless(entry):
    logs = {"ep1/StartLog": f"10:00:00 {STUCK}\n10:05:00 Gizmo failed too"}
    (found,) = problems(diagnose(logs, Settings(harmless=(entry,))))
    assert "Gizmo" in found["summary"]


def test_last_words_explain_a_death_and_the_first_that_tells_why_is_quoted():
    words = f"09:59:58 Gizmo failed\n09:59:59 {STUCK}\n10:00:01 Cleanup failed: there is nothing to clean"
    (found,) = problems(diagnose({"ep1/MasterLog": master("startd") + DIED, "ep1/StartLog": words}))
    assert (found["kind"], found["hosts"]) == ("daemon-crash", ["ep1"])
    assert STUCK in found["cause"]
    assert "nothing to clean" not in prose(found)


@pytest.mark.parametrize(("log", "time"), [("ep2/StartLog", "10:00:00"), ("ep1/StartLog", "09:45:00")])
def test_an_error_on_another_host_or_long_before_is_not_taken_for_the_cause(log, time):
    crash, unfamiliar = problems(diagnose({"ep1/MasterLog": master("startd") + DIED, log: f"{time} {STUCK}"}))
    assert "widget" not in prose(crash)
    assert unfamiliar["kind"] == "unfamiliar-error"


def test_a_knob_that_the_line_names_is_given_with_its_place():
    logs = {
        "ep1/StartLog": "10:00:00 Invalid value for WIDGET_COUNT",
        "answers": [replies.config("ep1", "10:00:30", WIDGET_COUNT="many")],
    }
    found = finding(diagnose(logs), "unfamiliar-error")
    assert found["config"] == [
        {"host": "ep1", "knob": "WIDGET_COUNT", "value": "[left out]", "file": replies.SITE_FILE, "line": 2}
    ]


@pytest.mark.parametrize(("written", "is_blamed"), [("09:59:50", True), ("07:00:00", False)])
def test_a_file_is_a_suspect_only_if_it_changed_before_the_reconfig(written, is_blamed):
    logs = {
        "ep1/MasterLog": master("startd") + "09:59:56 Got SIGHUP.  Re-reading config files.",
        "ep1/StartLog": "10:00:00 Gizmo failed",
        "answers": [replies.config("ep1", "10:00:30", changed=written, GIZMO_MODE="fast")],
    }
    cause = finding(diagnose(logs), "unfamiliar-error")["cause"]
    assert ("4 s before this began" in cause) == is_blamed
    assert (f"GIZMO_MODE ({replies.SITE_FILE}, line 2)" in cause) == is_blamed


def test_a_host_is_compared_with_its_working_peers():
    peers = [replies.config(host, "10:00:30", GIZMO_MODE="slow", NUM_CPUS="4", RANK="1") for host in ("ep2", "ep3")]
    own = replies.config("ep1", "10:00:30", GIZMO_MODE="fast", NUM_CPUS="64", RANK="2")
    logs = {"ep1/StartLog": "10:00:00 Gizmo failed", "ep2/MasterLog": master(), "ep3/MasterLog": master()}
    found = finding(diagnose({**logs, "answers": [own, *peers]}), "unfamiliar-error")
    assert f"GIZMO_MODE ({replies.SITE_FILE}, line 2), where they have another value" in found["cause"]
    assert "RANK" not in prose(found)
    assert found["clues"] == [
        f"Unlike the hosts that work, ep1 has RANK = 2 ({replies.SITE_FILE}, line 4), where they have 1."
    ]


def test_a_job_that_does_not_match_never_outranks_a_fault():
    logs = {
        "cm/NegotiatorLog": rejections(3),
        "ep1/StartLog": "09:00:00 slot1: Changing state: Owner -> Unclaimed",
        "ep2/StartLog": f"10:00:00 {STUCK}",
    }
    assert [found["kind"] for found in problems(diagnose(logs))] == ["unfamiliar-error", "no-match"]


def test_a_log_that_cannot_be_opened_is_not_blamed_on_space():
    note = (
        'dprintf() had a fatal error in pid 11\nCan\'t open "/var/log/condor/StartLog"\n errno: 13 (Permission denied)'
    )
    told = diagnose({"ep1/MasterLog": DIED.replace("status 1", "status 44"), "ep1/dprintf_failure.STARTD": note})
    (found,) = problems(told)
    assert 'Can\'t open "/var/log/condor/StartLog" errno: 13 (Permission denied)' in found["cause"]
    assert "disk-full" not in kinds(told)


def test_a_shared_port_that_the_master_never_managed_to_start_is_down():
    logs = {
        "ep1/MasterLog": master("shared_port", "startd") + master("startd", time="09:55:00"),
        "answers": [
            replies.processes("ep1", "10:00:00", "master", "startd", age="05:00"),
            replies.config("ep1", "10:00:00"),
        ],
    }
    assert "shared_port" in finding(diagnose(logs), "daemon-down")["summary"]
    logs["ep1/MasterLog"] += "09:59:00 Sock::bind failed: errno = 98 Address already in use"
    assert [found["kind"] for found in problems(diagnose(logs))] == ["daemon-error"]


def test_last_words_are_resolved_with_their_incident():
    back = spawned("startd", "10:00:11")
    told = diagnose({"ep1/MasterLog": master("startd") + DIED + back, "ep1/StartLog": f"10:00:00 {STUCK}"})
    assert [(found["kind"], found["active"]) for found in told["findings"]] == [
        ("daemon-crash", False),
        ("unfamiliar-error", False),
    ]


@pytest.mark.parametrize(
    ("line", "times", "is_a_problem"),
    [
        ("Failed to send frob reply to peer", 2, False),
        ("Failed to send frob reply to peer", 3, True),
        ("Failed to send frob reply: Connection reset by peer", 1, False),
        ("Failed to send frob reply: Permission denied", 1, True),
    ],
)
def test_a_lost_connection_is_a_problem_only_if_it_keeps_happening(line, times, is_a_problem):
    told = diagnose({"ap1/SchedLog": f"10:00:00 {line}\n" * times})
    assert bool(problems(told)) is is_a_problem


def test_a_hint_alone_is_no_problem():
    assert diagnose({"cm/CollectorLog": "10:00:00 User token has been expired for 6 seconds.\n" * 9})["findings"] == []


def test_a_known_error_on_a_host_explains_one_there_that_cannot_say_why():
    log = "10:00:00 Swap space estimate reached! No more jobs can be run!\n"
    master = "10:00:05 The SCHEDD (pid 3) exited with status 1\n"
    assert error_roots(diagnose({"ap1/SchedLog": log, "ap1/MasterLog": master})) == ["daemon-error"]
    assert error_roots(diagnose({"ap1/SchedLog": log, "ap2/MasterLog": master})) == ["daemon-crash", "daemon-error"]
