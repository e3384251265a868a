"""What a host says of its processes is quoted truly, and only its own daemons count."""

import pytest

from condortui.answers.job_ads import queue_query
from condortui.answers.processes import processes_query
from tests import replies
from tests.helpers import as_json, diagnose, engine_of, finding, problems, prose

NOW = "10:00:00"
HOST = "owner 101\n1 0 0 9-00:00:00 Ss systemd\n52 0 101 09:41 Ss condor_master\n"
BLOCKED = HOST + "55 0 1001 09:41 Ss condor_schedd\n"
BLOCKED_WITH_ONE_UID = (
    "owner 101\n1 0 9-00:00:00 Ss systemd\n52 101 09:41 Ss condor_master\n55 1001 09:41 Ss condor_schedd\n"
)
MASTER_SAYS = 'IsReady = true\nMASTER = "Alive"\nMASTER_PID = 52\n'


def told_of(output, daemon_list="MASTER SCHEDD", queue_status=None):
    answers = [replies.answered("h", processes_query("/"), NOW, output), replies.config("h", NOW, daemon_list)]
    if queue_status:
        answers.append(replies.answered("h", queue_query(), NOW, status=queue_status))
    return as_json(engine_of({"h/MasterLog": "09:00:00 Reconfiguring all managed daemons.", "answers": answers}))


def evidence(problem):
    return [(line["file"], line["text"]) for line in problem["evidence"]]


@pytest.mark.parametrize("output", [BLOCKED, BLOCKED_WITH_ONE_UID])
def test_a_schedd_that_waits_on_a_users_file_is_stuck_and_not_gone(output):
    told = told_of(output, queue_status=124)
    (problem,) = problems(told)
    assert (problem["summary"], problem["severity"]) == ("The schedd on h runs, but does not answer", "error")
    assert evidence(problem) == [
        (queue_query().shown, "condor_q did not answer in time"),
        ("ps -A", "condor_schedd has pid 55, uid 1001 and state Ss"),
    ]
    assert "getent passwd 1001" in prose(problem) and "condor_on" not in prose(problem)
    assert told["hosts"][0]["daemons"]["schedd"] == "up"


def test_a_schedd_that_has_a_users_uid_for_a_moment_is_no_problem():
    assert problems(told_of(BLOCKED)) == []


@pytest.mark.parametrize(
    ("daemon", "lines"),
    [
        ("startd", "70 1003 1003 01:00 S condor_master\n71 1003 1003 01:00 S condor_startd"),
        ("startd", "71 1003 1003 01:00 S condor_startd"),
        ("schedd", "71 1003 1003 01:00 S condor_schedd"),
        ("startd", "71 1003 01:00 S condor_startd"),
        ("schedd", "70 1003 01:00 S condor_master\n71 1003 01:00 S condor_schedd"),
    ],
)
def test_a_users_daemon_is_not_the_hosts_but_is_not_denied(daemon, lines):
    (problem,) = problems(told_of(HOST + lines, f"MASTER {daemon}"))
    assert problem["summary"].startswith(f"The {daemon} on h is not running")
    words = f"condor_{daemon} has pid 71, uid 1003 and state S; there is none of root's or condor's"
    assert evidence(problem) == [("ps -A", words)]


@pytest.mark.parametrize(
    ("output", "daemon", "summary", "command", "words"),
    [
        (HOST, "JOB_ROUTER", "not running", "ps -A", "no condor_job_router process"),
        (HOST + "55 0 0 09:41 Z condor_schedd <defunct>", "SCHEDD", "not running", "ps -A", "state Z, a zombie"),
        (HOST + "55 0 101 09:41 t condor_schedd", "SCHEDD", "suspended", "ps -A", "pid 55, uid 101 and state t"),
        (MASTER_SAYS + 'SCHEDD = "Hung"', "SCHEDD", "does not answer", "condor_who -quick", 'SCHEDD = "Hung"'),
        (MASTER_SAYS + 'SCHEDD = "Hold"', "SCHEDD", "not running", "condor_who -quick", 'SCHEDD = "Hold"'),
        (MASTER_SAYS, "SCHEDD", "not running", "condor_who -quick", "it lists only MASTER"),
        ("cannot connect to <192.0.2.1:9618>", "SCHEDD", "not running", "condor_who -quick", "<192.0.2.1:9618>"),
    ],
)
def test_the_evidence_is_what_the_host_said_to_the_command_that_said_it(output, daemon, summary, command, words):
    (problem,) = problems(told_of(output, f"MASTER {daemon}"))
    ((source, text),) = evidence(problem)
    assert (summary in problem["summary"], source, text[-len(words) :]) == (True, command, words)


@pytest.mark.parametrize("daemon", ["master", "negotiator"])
def test_a_suspended_daemon_is_thawed_by_its_pid(daemon):
    output = f"{HOST}55 0 101 09:41 Ss condor_negotiat".replace(f"Ss condor_{daemon[:8]}", f"Ts condor_{daemon[:8]}")
    (problem,) = problems(told_of(output, "MASTER NEGOTIATOR"))
    assert problem["advice"] == f"On h, run `kill -CONT {52 if daemon == 'master' else 55}`."


def test_a_host_whose_ad_expired_stays_missing_until_it_is_heard_again():
    log = '08:00:00 **** Removing stale ad: "< ep1 >"\n11:00:00 Got QUERY_STARTD_ADS\n'
    back = '11:00:01 MasterAd     : Inserting ** "< ep1 >"'
    logs = {"ep1/MasterLog": "07:00:00 Reconfiguring all managed daemons.", "cm/MasterLog": "11:00:00 Got SIGHUP."}
    missing = [finding(diagnose(logs | {"cm/CollectorLog": text}), "host-missing") for text in (log, log + back)]
    assert [one["active"] for one in missing] == [True, False]
