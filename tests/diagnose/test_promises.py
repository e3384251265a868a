"""Never OK on a broken pool, and never red on a repaired one."""

import pytest

from condortui.answers.job_ads import queue_query
from condortui.answers.processes import processes_query
from condortui.model.settings import Settings, Thresholds
from tests import replies as said
from tests.helpers import diagnose, engine_of, finding, kinds, problems, prose
from tests.replies import HELD, IDLE, REMOVED, RUNNING, SITE_FILE, central_manager, job_ad, slot_ad
from tests.samples import AP, DENIAL, activated, banner, held, master, rejections, shadowed, spawned, stopped

SLOT = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n"
SEGFAULT = "The SCHEDD (pid 13) died due to signal 11\n"
NO_UPDATE = "Failed to start non-blocking update to <192.0.2.12:9618?alias=ap2>.\n"


def only(told):
    (problem,) = problems(told)
    return problem


def test_a_dead_hosts_slots_leave_the_board_its_runs_end_and_its_jobs_hang_beneath_it():
    told = diagnose(
        {
            "ap1/SchedLog": banner("schedd", AP) + shadowed("1.0", "09:30:00"),
            "ep1/MasterLog": master("startd"),
            "ep1/StartLog": SLOT + activated("1.0", "09:30:00"),
            "answers": [
                said.processes("ep1", "10:00:00"),
                said.queue(
                    "ap1",
                    "10:00:00",
                    job_ad("1.0", RUNNING, "09:30:00"),
                    job_ad("2.0", IDLE, "09:40:00", Requirements='TARGET.Machine == "ep1.pool.test"'),
                ),
            ],
        }
    )
    problem = only(told)
    assert (problem["summary"], problem["hosts"], problem["jobs"]) == (
        "HTCondor is not running on ep1",
        ["ep1"],
        ["ap1#2.0"],
    )
    assert told["slots"] == []
    assert told["jobs"][0]["runs"][0]["end"] is not None
    assert told["jobs"][1]["verdict"] == "Idle: HTCondor is not running on ep1."


def test_a_failed_question_is_never_a_dead_daemon_or_an_empty_queue():
    failed = [said.answered("ap1", query, "10:00:00", status=127) for query in (processes_query("/"), queue_query())]
    told = diagnose({"ap1/MasterLog": master("schedd"), "ap1/job.log": held("why"), "answers": failed})
    assert (kinds(told), told["jobs"][0]["status"]) == ({"job-held"}, "held")


def test_config_that_does_not_parse_is_the_cause_of_a_dead_master():
    answers = [said.processes("ep1", "10:00:00"), said.broken_config("ep1", "10:00:00")]
    problem = only(diagnose({"ep1/MasterLog": master("startd"), "answers": answers}))
    assert problem["summary"] == f"The config on ep1 does not parse: {SITE_FILE}, line 2"
    assert problem["severity"] == "error" and "endif" in problem["cause"]


def test_config_that_does_not_parse_is_why_no_starter_can_be_launched():
    answers = [said.processes("ep1", "10:00:00", "master", "startd"), said.broken_config("ep1", "10:00:00")]
    failure = "09:59:00 slot1: ERROR: exec_starter returned 0\n"
    told = diagnose({"ep1/MasterLog": master("startd"), "ep1/StartLog": SLOT + failure, "answers": answers})
    assert finding(told, "exec-failed")["caused_by"] == finding(told, "config-error")["id"]


def test_a_suspended_daemon_is_down():
    answers = [said.processes("ep1", "10:00:00", "master", "startd", frozen=["startd"])]
    assert (
        only(diagnose({"ep1/MasterLog": master("startd"), "answers": answers}))["summary"]
        == "The startd on ep1 is suspended"
    )


def test_a_host_that_rebooted_and_did_not_start_htcondor_says_so():
    answers = [said.processes("ep1", "10:00:00", uptime="05:00")]
    assert "reboot" in only(diagnose({"ep1/MasterLog": master("startd"), "answers": answers}))["summary"]


@pytest.mark.parametrize(
    ("elsewhere", "is_problem"), [([], True), ([said.daemon_ad("Negotiator", "cm2", "09:58:00")], False)]
)
def test_a_manager_with_no_negotiator_is_a_problem_unless_the_pool_has_one_elsewhere(elsewhere, is_problem):
    answers = [
        said.processes("cm", "10:00:00", "master", "collector"),
        said.config("cm", "10:00:00", "MASTER COLLECTOR"),
        said.collector("cm", "10:00:00", *elsewhere),
    ]
    found = problems(diagnose({"answers": answers}))
    assert [f"DAEMON_LIST = MASTER COLLECTOR in {SITE_FILE}, line 1" in one["advice"] for one in found] == (
        [True] if is_problem else []
    )


def test_a_standby_negotiator_is_not_down():
    answers = [
        said.processes("cm", "10:00:00", "master", "collector", "had"),
        said.config("cm", "10:00:00", "MASTER COLLECTOR NEGOTIATOR HAD", MASTER_NEGOTIATOR_CONTROLLER="HAD"),
        said.collector("cm", "10:00:00"),
    ]
    assert diagnose({"answers": answers})["findings"] == []


@pytest.mark.parametrize(("last_cycle", "count"), [("09:30:00", 1), ("09:59:00", 0)])
def test_a_negotiator_must_finish_cycles(last_cycle, count):
    log = f"{last_cycle} ---------- Started Negotiation Cycle\n{last_cycle} ---------- Finished Negotiation Cycle"
    assert len(problems(diagnose({"cm/NegotiatorLog": log, "answers": central_manager("10:00:00")}))) == count


def test_a_stopped_collector_is_an_error_before_anyone_complains():
    log = master("collector", "negotiator") + stopped("collector", "09:59:00")
    problem = only(
        diagnose({"cm/MasterLog": log, "answers": [said.processes("cm", "10:00:00", "master", "negotiator")]})
    )
    assert (problem["kind"], problem["severity"]) == ("collector-unreachable", "error")
    assert problem["summary"] == "The collector on cm was stopped on purpose, and is still down"


@pytest.mark.parametrize(
    ("withdrew", "settings", "severities"),
    [(False, Settings(), ["error"]), (True, Settings(), ["info"]), (False, Settings(transient=("cloud*",)), [])],
)
def test_a_host_that_was_in_the_pool_is_missed_unless_it_is_meant_to_go(withdrew, settings, severities):
    answers = [*central_manager("10:00:00"), said.known_hosts("cm", "10:00:00", "cloud7", "09:00:00", withdrew)]
    assert [found["severity"] for found in diagnose({"answers": answers}, settings)["findings"]] == severities


def test_no_host_is_missed_just_after_the_collector_restarted():
    answers = [
        *central_manager("10:00:00"),
        said.processes("cm", "10:00:00", "master", "collector", "negotiator", age="01:00"),
        said.processes("ep1", "10:00:00", "master", "startd"),
        said.config("ep1", "10:00:00"),
    ]
    assert diagnose({"answers": answers})["findings"] == []


@pytest.mark.parametrize(("changed", "severity"), [("07:00:00", "error"), ("09:59:00", "warning")])
def test_slots_are_counted_against_the_config(changed, severity):
    answers = [
        *central_manager("10:00:00", slot_ad("ep1", "09:59:00")),
        said.processes("ep1", "10:00:00", "master", "startd"),
        said.config("ep1", "10:00:00", changed=changed, NUM_SLOTS_TYPE_1=4),
    ]
    problem = only(diagnose({"answers": answers}))
    assert (problem["summary"], problem["severity"]) == ("ep1 lacks 3 slots that the config asks for", severity)


def test_shadows_killed_by_an_orderly_stop_are_no_error():
    schedd = shadowed("1.0", "09:30:00") + "10:00:01 Shadow pid 50 died with signal 9 (Killed)\n"
    log = (
        master("schedd")
        + "10:00:00 Sent SIGTERM to SCHEDD (pid 13)\n10:00:02 The SCHEDD (pid 13) exited with status 0\n"
    )
    told = diagnose({"ap1/SchedLog": schedd, "ap1/MasterLog": log + "10:01:00 Got SIGHUP."})
    assert [(found["kind"], found["severity"]) for found in told["findings"]] == [
        ("daemon-stopped", "warning"),
        ("shadow-exception", "info"),
    ]


def test_a_restart_does_not_excuse_a_fault_that_outlasts_it():
    refused = "attempt to connect to <192.0.2.21:9618?alias=ep1> failed: Connection refused\n"
    log = master("startd") + stopped("startd", "10:00:00") + spawned("startd", "10:00:05")
    during, after = (f"10:00:02 {refused}", "".join(f"10:0{n}:02 {refused}" for n in range(4)))
    assert problems(diagnose({"ep1/MasterLog": log, "ap1/SchedLog": during})) == []
    assert only(diagnose({"ep1/MasterLog": log, "ap1/SchedLog": after}))["kind"] == "connect-failed"


@pytest.mark.parametrize(
    ("then", "is_active"),
    [
        ("10:10:00 Got SIGHUP.", True),
        ("10:12:00 Got SIGHUP.", False),
        (stopped("schedd", "10:02:00") + master("schedd", time="10:02:05"), False),
    ],
    ids=["up nine minutes", "up eleven minutes", "master restarted"],
)
def test_a_daemon_that_keeps_dying_must_stay_up(then, is_active):
    loop = "".join(f"10:0{n}:00 {SEGFAULT}" + spawned("schedd", f"10:0{n}:10") for n in range(2))
    assert finding(diagnose({"ap1/MasterLog": master("schedd") + loop + then}), "daemon-crash")["active"] is is_active


@pytest.mark.parametrize(
    ("later", "linger", "is_active"), [("10:59:00", 3600, True), ("11:01:00", 3600, False), ("10:05:00", 60, False)]
)
def test_a_hosts_fault_that_does_not_come_back_stays_for_an_hour(later, linger, is_active):
    told = diagnose(
        {"ep1/StartLog": f"10:00:00 {DENIAL}x\n{later} Got SIGHUP."}, Settings(Thresholds(linger_seconds=linger))
    )
    assert finding(told, "permission-denied")["active"] is is_active


def test_a_wrong_condor_host_is_the_clients_fault_until_its_ads_arrive():
    logs = {"ep1/StartLog": f"09:59:00 {NO_UPDATE}09:59:30 {NO_UPDATE}", "ap2/MasterLog": master("schedd")}
    host = [said.processes("ep1", "10:00:00", "master", "startd"), said.config("ep1", "10:00:00", CONDOR_HOST="ap2")]
    problem = only(diagnose(logs | {"answers": [*central_manager("10:00:00"), *host]}))
    assert (problem["hosts"][0], problem["summary"]) == ("ep1", "ep1 reports to ap2, which runs no collector")
    assert f"CONDOR_HOST = ap2 in {SITE_FILE}, line 2" in problem["advice"]
    assert (
        problems(diagnose(logs | {"answers": [*central_manager("10:00:00", slot_ad("ep1", "09:59:50")), *host]})) == []
    )


def test_a_knob_is_given_with_its_value_file_and_line():
    logs = {
        "ep1/StartLog": f"10:00:00 {DENIAL}DAEMON authorization policy denies IP address 192.0.2.11",
        "answers": [said.config("ep1", "10:00:00", STARTD__DENY_DAEMON="192.0.2.11")],
    }
    (found,) = engine_of(logs).pool.findings
    assert f"ep1 sets STARTD.DENY_DAEMON = 192.0.2.11 in {SITE_FILE}, line 2." in found.advice
    assert "condor_config_val" not in found.advice
    assert [(one.host, one.setting.knob, one.setting.line) for one in found.config] == [
        ("ep1", "STARTD.DENY_DAEMON", 2)
    ]


@pytest.mark.parametrize(("past", "status"), [([job_ad("1.0", REMOVED, "10:10:00")], "removed"), ([], "unknown")])
def test_problems_of_jobs_end_when_the_jobs_leave_the_queue(past, status):
    logs = {"ap1/job.log": held("why"), "cm/NegotiatorLog": rejections(3).replace("1.0", "2.0"), "ep1/StartLog": SLOT}
    assert len(problems(diagnose(logs))) == 2
    told = diagnose(logs | {"answers": [said.queue("ap1", "10:20:00"), said.history("ap1", "10:20:00", *past)]})
    assert (problems(told), told["jobs"][0]["status"]) == ([], status)


@pytest.mark.parametrize(("asked", "status"), [("09:59:00", "held"), ("10:01:00", "idle")])
def test_the_newer_of_an_answer_and_a_line_wins(asked, status):
    told = diagnose(
        {"ap1/job.log": held("why"), "answers": [said.queue("ap1", asked, job_ad("1.0", IDLE, "09:00:00"))]}
    )
    assert told["jobs"][0]["status"] == status


def test_a_hold_that_only_the_queue_knows_is_diagnosed_by_its_reason():
    reason = "Transfer input files failure at access point ap1. Details: reading from file /home/a/in.dat: (errno 2) No such file"
    ad = job_ad("1.0", HELD, "09:30:00", HoldReason=reason, HoldReasonCode=13, HoldReasonSubCode=2)
    problem = only(diagnose({"answers": [said.queue("ap1", "12:00:00", ad)]}))
    assert (problem["kind"], problem["hosts"]) == ("transfer-failed", ["ap1"])
    assert "in.dat does not exist" in prose(problem) and "condor_release 1.0" in problem["advice"]


def test_an_owners_hold_of_a_running_job_is_information():
    ad = job_ad("1.0", HELD, "09:40:00", HoldReason="via condor_hold (by user alice)", HoldReasonCode=1)
    told = diagnose(
        {"ap1/SchedLog": shadowed("1.0", "09:30:00", "09:40:00", 102), "answers": [said.queue("ap1", "10:00:00", ad)]}
    )
    assert (problems(told), told["jobs"][0]["verdict"]) == ([], "Held: alice ran condor_hold.")


def test_a_corrected_condor_host_is_resolved_though_the_wrong_host_was_tried_for_minutes():
    failures = "".join(
        f"{time} attempt to connect to <192.0.2.12:9618?alias=ap2> failed: Connection refused (connect errno = 111).\n"
        f"{time} Failed to start non-blocking update to <192.0.2.12:9618?alias=ap2>.\n"
        for time in ("09:55:00", "09:56:00", "09:57:00")
    )
    not_passed_on = "".join(
        f"{time} SharedPortServer: server was busy, failed to connect to collector as requested by "
        "<192.0.2.21:34823?alias=ep1>: primary (<cookie>/collector): Connection refused (111)\n"
        for time in ("09:55:00", "09:56:00", "09:57:00")
    )
    logs = {"ep1/StartLog": failures, "ap2/MasterLog": master("schedd"), "ap2/SharedPortLog": not_passed_on}
    before = diagnose({**logs, "answers": said.central_manager("09:57:10")})
    assert [found["kind"] for found in problems(before)] == ["collector-unreachable"]
    assert {one["severity"] for one in before["findings"] if one["kind"] == "connect-failed"} == {"error"}
    heard = said.central_manager("10:00:00", said.slot_ad("ep1", "09:59:00"))
    assert problems(diagnose({**logs, "answers": heard})) == []


@pytest.mark.parametrize("reconfigured", ["09:55:00", "09:55:01", "09:58:00"])
def test_a_refused_master_is_resolved_by_a_reconfig_and_its_hosts_next_ad(reconfigured):
    denial = (
        "09:55:00 PERMISSION DENIED to condor@password from host ep1 for command 2 (UPDATE_MASTER_AD), access level "
        "ADVERTISE_MASTER: reason: ADVERTISE_MASTER authorization policy contains no matching ALLOW entry\n"
    )
    request = "09:55:01 Token requested; please ask collector cm admin to approve request ID 4215873.\n"
    heard = said.central_manager("10:00:00", said.slot_ad("ep1", "09:59:00"))
    its_cause = "09:55:00 Got SIGHUP.  Re-reading config files.\n"
    logs = {"cm/CollectorLog": its_cause + denial, "ep1/MasterLog": request * 3, "answers": heard}
    assert [found["kind"] for found in problems(diagnose(logs))] == ["permission-denied"]
    logs["cm/CollectorLog"] += f"{reconfigured} Got SIGHUP.  Re-reading config files.\n"
    assert problems(diagnose(logs)) == []
