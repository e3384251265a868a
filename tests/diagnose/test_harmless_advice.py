"""Advice gives nobody a right that was rightly refused, touches only the jobs that it means, and takes no whole slot."""

import re

import pytest

from condortui.diagnose.tell.units import meant_in_a_smaller_unit
from condortui.state.idle.misfits import TooBig
from tests import replies as said
from tests.helpers import diagnose, finding, problems
from tests.pool.jobs.test_namesakes import CONFIG as WITH_A_SECOND_SCHEDD
from tests.pool.jobs.test_namesakes import second_queue
from tests.replies import HELD, IDLE, REMOVED, RUNNING, job_ad
from tests.samples import banner, held, logged, master

AP1 = "<192.0.2.11:9618?alias=ap1>"
NO_INPUT = (
    "Transfer input files failure at access point ap1 while sending files to execution point slot1@ep1. "
    "Details: reading from file /home/alice/in.dat: (errno 2) No such file or directory"
)
GB = 1024**2  # In KB.


def commands(told):
    return [line for found in told["findings"] for line in re.findall("`([^`]+)`", found["advice"])]


# Access


def refused(user, command, level, address="192.0.2.11", **more):
    line = (
        f"10:00:00 PERMISSION DENIED to {user} from host {address} for command 1 ({command}), access level {level}: "
        f"reason: {level} authorization policy contains no matching ALLOW entry for this request"
    )
    answers = [
        said.config("cm", "10:00:00", "MASTER", **{f"ALLOW_{level}": "someone"}),
        said.queue("ap1", "10:00:00", job_ad("1.0", RUNNING, "09:30:00")),
    ]
    return diagnose({"cm/CollectorLog": line, "ap1/MasterLog": banner("master", AP1), "answers": answers, **more})


@pytest.mark.parametrize(
    ("user", "command", "level"),
    [
        ("alice@pool.test", "DC_RECONFIG_FULL", "ADMINISTRATOR"),
        ("mallory@elsewhere", "VACATE_ALL_CLAIMS", "ADMINISTRATOR"),
        ("unauthenticated@unmapped", "DC_OFF_FAST", "ADMINISTRATOR"),
        ("bob@pool.test", "DC_CONFIG_PERSIST", "CONFIG"),
        ("alice@pool.test", "UPDATE_STARTD_AD", "ADVERTISE_STARTD"),
    ],
)
def test_a_user_who_is_refused_more_than_a_users_rights_is_information(user, command, level):
    told = refused(user, command, level)
    found = finding(told, "permission-denied")
    assert problems(told) == [] and user in found["summary"]
    assert found["advice"].startswith("There is nothing to do") and "ALLOW_" not in found["advice"]


def test_a_daemon_with_a_users_credential_is_a_problem_but_gets_no_ready_line():
    complaint = '10:00:00 SECMAN: FAILED: Received "DENIED" from server for user alice@pool.test using method IDTOKENS.'
    told = refused("alice@pool.test", "UPDATE_STARTD_AD", "ADVERTISE_STARTD", **{"ap1/StartLog": complaint})
    found = finding(told, "permission-denied")
    assert found["severity"] == "warning" and "with the line" not in found["advice"]


def test_a_daemon_that_may_not_drain_is_a_problem_but_gets_no_ready_line():
    found = finding(refused("condor@pool.test", "DRAIN_JOBS", "ADMINISTRATOR"), "permission-denied")
    assert found["severity"] == "warning" and "with the line" not in found["advice"]


def test_only_a_host_of_the_pool_gets_a_line_that_admits_it():
    ours, stranger = (
        finding(refused("condor@pool.test", "UPDATE_STARTD_AD", "DAEMON", address), "permission-denied")["advice"]
        for address in ("192.0.2.11", "203.0.113.9")
    )
    assert ours.endswith("line: ALLOW_DAEMON = $(ALLOW_DAEMON) condor@pool.test/192.0.2.11")
    assert stranger.startswith("If 203.0.113.9 is not yours, leave it shut out") and "with the line" not in stranger


@pytest.mark.parametrize(("answers", "severity"), [([said.queue("ap1", "10:01:00")], "info"), ([], "warning")])
def test_a_refused_change_to_the_config_is_information_where_it_is_seen_to_cost_nothing(answers, severity):
    log = '10:00:00 WARNING: Someone at 192.0.2.11 is trying to modify "A"\n'
    log += "10:00:00 WARNING: Potential security problem, request refused"
    told = diagnose({"ap1/MasterLog": log, "answers": answers})
    assert [found["severity"] for found in told["findings"]] == [severity]


@pytest.mark.parametrize(("daemon_complains", "severity"), [(False, "info"), (True, "error")])
def test_a_users_command_with_no_token_is_information(daemon_complains, severity):
    why = "AUTHENTICATE:1003:Failed to authenticate with any method|AUTHENTICATE:1004:Failed to authenticate using FS"
    own = "10:00:00 SECMAN: required authentication with startd at <192.0.2.21:9618?alias=ep1> failed, so aborting command REQUEST_CLAIM.\n"
    logs = {
        "ep1/StartLog": f"10:00:00 DC_AUTHENTICATE: required authentication of 192.0.2.11 failed: {why}",
        "ap1/SchedLog": banner("schedd", AP1) + (own if daemon_complains else ""),
        "answers": said.central_manager("10:00:10", said.daemon_ad("Scheduler", "ap1", "09:59:00")),
    }
    assert finding(diagnose(logs), "authentication-failed")["severity"] == severity


# Jobs


def lacks_input(number):
    return job_ad(number, HELD, "10:00:00", HoldReason=NO_INPUT, HoldReasonCode=13, HoldReasonSubCode=2)


def held_by_hand(number):
    return job_ad(number, HELD, "10:05:00", HoldReason="wait for me (by user condor)", HoldReasonCode=1)


def releases(*answers, **logs):
    told = diagnose({"answers": answers, **logs})
    return {line for line in commands(told) if line.startswith("condor_release")}


def test_a_whole_cluster_is_released_by_its_number():
    jobs = [lacks_input(f"2.{proc}") for proc in range(20)]
    assert releases(said.queue("ap1", "10:06:00", *jobs, lacks_input("3.0"))) == {"condor_release 2 3.0"}


def test_a_cluster_with_a_deliberate_hold_is_released_job_by_job():
    queue = said.queue("ap1", "10:06:00", lacks_input("2.0"), held_by_hand("2.1"), lacks_input("2.2"))
    assert releases(queue) == {"condor_release 2.0 2.2"}


def test_a_cluster_with_a_factory_is_released_job_by_job():
    factory = said.factories("ap1", "10:06:00", {"ClusterId": 2, "Owner": "alice", "JobMaterializePaused": 1})
    queue = said.queue("ap1", "10:06:00", lacks_input("2.0"), lacks_input("2.1"))
    assert releases(queue, factory) == {"condor_release 2.0 2.1"}


def test_each_schedd_has_its_own_command():
    told = diagnose({"answers": [said.queue(host, "10:06:00", lacks_input("2.0")) for host in ("ap1", "ap2")]})
    advice = finding(told, "transfer-failed")["advice"]
    assert "run `condor_release 2.0` on ap1, and `condor_release 2.0` on ap2." in advice


def test_a_second_schedd_on_the_host_is_named():
    second = second_queue(lacks_input("2.0"), lacks_input("2.1"))
    first = said.queue("ap1", "10:00:00", lacks_input("2.0"), held_by_hand("2.1"))
    assert releases(WITH_A_SECOND_SCHEDD, first, second) == {
        "condor_release 2.0",
        "condor_release -name second@ap1.pool.test 2",
    }


@pytest.mark.parametrize(
    "now",
    [
        said.queue("ap1", "10:06:00", held_by_hand("1.0")),
        said.queue("ap1", "10:06:00", job_ad("1.0", IDLE, "10:05:00")),
        said.queue("ap1", "10:06:00"),
        said.history("ap1", "10:06:00", job_ad("1.0", REMOVED, "10:05:00")),
    ],
    ids=["held on purpose", "released", "left", "removed"],
)
def test_a_job_that_the_fault_no_longer_holds_is_not_released(now):
    log = {"ap1/job.log": held(NO_INPUT, 13, 2)}
    assert releases(**log) == {"condor_release 1.0"}
    assert releases(now, **log) == set()


def test_logs_alone_show_that_the_hold_is_now_a_deliberate_one():
    log = held(NO_INPUT, 13, 2) + logged(13, "10:01:00", "Job was released.\n\tvia condor_release (by user alice)")
    log += logged(12, "10:02:00", "Job was held.\n\tlater (by user alice)\n\tCode 1 Subcode 0")
    assert releases(**{"ap1/job.log": log}) == set()


def test_a_job_that_another_fault_holds_now_is_released_only_for_that():
    ad = job_ad("1.0", HELD, "10:05:00", HoldReason="Job has gone over memory limit of 64 megabytes", HoldReasonCode=34)
    told = diagnose({"ap1/job.log": held(NO_INPUT, 13, 2), "answers": [said.queue("ap1", "10:06:00", ad)]})
    assert "condor_release" not in finding(told, "transfer-failed")["advice"]
    assert "`condor_release 1.0`" in finding(told, "out-of-memory")["advice"]


def failing(job):
    text = ""
    for minute in range(3):
        text += logged(1, f"10:0{minute}:00", "Job executing on host: <192.0.2.21:9618?alias=ep1>", job)
        text += logged(7, f"10:0{minute}:05", "Shadow exception!\n\tError from slot1@ep1: it broke", job)
    return text


def test_a_loop_is_stopped_only_for_jobs_that_still_loop():
    log = "".join(failing(f"00{cluster}.000.000") for cluster in (1, 2, 3, 4))
    log += logged(1, "10:03:00", "Job executing on host: <192.0.2.22:9618?alias=ep2>", "004.000.000")
    ads = job_ad("1.0", IDLE, "10:02:05"), held_by_hand("2.0"), job_ad("4.0", RUNNING, "10:03:00")
    told = diagnose({"ap1/job.log": log, "answers": [said.queue("ap1", "10:20:00", *ads)]})
    assert [line for line in commands(told) if line.startswith("condor_hold")] == ["condor_hold 1.0"]


def test_a_job_that_has_left_is_looked_up_in_the_history():
    log = "10:00:00 Shadow pid 50 for job 1.0 exited with status 112"
    assert commands(diagnose({"ap1/SchedLog": log})) == ["condor_q -hold 1.0"]
    told = diagnose({"ap1/SchedLog": log, "answers": [said.queue("ap1", "10:06:00")]})
    assert commands(told) == ["condor_history -long 1.0"]


# Requests


@pytest.mark.parametrize(
    ("resource", "asked", "largest", "meant"),
    [
        ("disk", 500_000 * 1024, 78 * GB, 500 * 1024),  # 500000M
        ("disk", 500 * GB, 78 * GB, 500 * 1024),  # 500G
        ("disk", 500_000_000, 78 * GB, 500 * 1024),  # In bytes.
        ("disk", 2 * 1024 * GB, 78 * GB, 2 * GB),
        ("memory", 2048 * 1024, 4096, 2048),  # 2048G
        ("memory", 2_000_000, 4096, 2000),
        ("memory", 2 * 1024**3, 4096, 2048),  # In bytes.
        ("memory", 64 * 1024, 4096, None),
        ("memory", 4096 * 1024, 4096, None),  # That would be the whole slot.
        ("disk", 100 * GB, 78 * GB, None),
        ("cpus", 4096, 8, None),
    ],
)
def test_a_slip_of_the_unit(resource, asked, largest, meant):
    assert meant_in_a_smaller_unit(TooBig(resource, asked, largest)) == meant


@pytest.mark.parametrize(
    ("resource", "asked", "says", "command"),
    [
        ("Disk", 512_000_000, "It asks for 488.3 GB. Was that meant as 500 MB?", "RequestDisk 512000"),
        ("Disk", 90_000_000, "Ask its owner what it really needs", "RequestDisk KILOBYTES"),
        ("Memory", 512_000, "It asks for 500 GB. Was that meant as 500 MB?", "RequestMemory 500"),
        ("Cpus", 64, "Ask its owner what it really needs", "RequestCpus NUMBER"),
    ],
)
def test_a_request_that_fits_nowhere_is_never_raised_to_a_whole_slot(resource, asked, says, command):
    clause = f"TARGET.{resource} >= Request{resource}"
    largest = {"Disk": 81_969_208, "Memory": 4096, "Cpus": 8}[resource]
    query = said.analysis("ap1#1.0", {"Requirements": clause, f"Request{resource}": str(asked)})
    row = dict.fromkeys(query.columns) | {"Machine": "ep1", "State": "Unclaimed", "Start": "true", "Accepts": True}
    for column in query.columns:
        if column.startswith("clause "):
            row[column] = False
        elif column.lower().endswith(resource.lower()):
            row[column] = asked if "request" in column.lower() else largest
    answers = [
        said.queue("ap1", "10:00:00", job_ad("1.0", IDLE, "09:00:00", Requirements=clause)),
        *said.central_manager("10:00:00", said.slot_ad("ep1", "10:00:00")),
        said.answered("cm", query, "10:00:00", said.table(query.columns, [row])),
    ]
    advice = finding(diagnose({"answers": answers}), "no-match")["advice"]
    assert advice.startswith(says) and f"`condor_qedit 1.0 {command}`" in advice


# Daemons


def test_a_suspended_daemon_is_named_by_its_pid():
    running = said.processes("cm", "10:00:00", "master", "collector", frozen=["collector"])
    assert "kill -CONT 11" in commands(diagnose({"cm/MasterLog": master("collector"), "answers": [running]}))
