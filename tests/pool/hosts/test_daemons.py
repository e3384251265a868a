"""Which daemons a host is said to have, and which of them are down."""

import pytest

from tests import replies
from tests.helpers import diagnose, problems

BANNER = "09:00:00 ** condor_{0} (CONDOR_{1}) STARTING UP"
GOODBYE = "09:30:00 **** condor_{0} (condor_{1}) pid 77 EXITING WITH STATUS 0"
SPAWNED = '09:00:00 Started DaemonCore process "/usr/sbin/condor_{}", pid and pgroup = 77'


def access_point(logs, daemon_list="MASTER SCHEDD", running=("master", "schedd"), **knobs):
    answers = [replies.processes("ap1", "10:00:00", *running), replies.config("ap1", "10:00:00", daemon_list, **knobs)]
    return diagnose({f"ap1/{file}": text for file, text in logs.items()} | {"answers": answers})


def daemons(told):
    return told["hosts"][0]["daemons"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("SchedAuditLog", "09:00:00 (pid:13) (cid:9) actOnJobs: didn't do any work, aborting"),
        ("GridmanagerLog.alice", f"{BANNER}\n{GOODBYE}".format("gridmanager", "GRIDMANAGER")),
        ("CredMonOAuthLog", "09:00:00 Ignoring an unknown file"),
        ("ToolLog", "09:00:00 Ignoring an unknown file"),
        ("NotYetInventedLog", "09:00:00 Ignoring an unknown file"),
        ("StartLog", f"{BANNER}\n{GOODBYE}".format("startd", "STARTD")),  # From before it became an access point.
    ],
)
def test_a_logs_name_proves_no_daemon_that_can_be_down(file, text):
    told = access_point({file: text})
    assert (daemons(told), problems(told)) == ({"master": "up", "schedd": "up"}, [])


def test_the_audit_log_is_the_schedds():
    told = diagnose({"ap1/SchedAuditLog": "09:00:00 (pid:13) (cid:9) actOnJobs: didn't do any work, aborting"})
    assert daemons(told) == {"schedd": "up"}


def test_a_script_that_the_master_runs_is_up_until_the_master_says_otherwise():
    started = SPAWNED.format("credmon_oauth")
    died = f"{started}\n09:30:00 The CREDMON_OAUTH (pid 77) exited with status 1"
    states = [daemons(access_point({"MasterLog": log}, "MASTER SCHEDD CREDMON_OAUTH")) for log in (started, died)]
    assert [state["credmon_oauth"] for state in states] == ["up", "down"]


def test_a_daemon_under_a_name_of_the_sites_own_can_be_down():
    told = access_point({}, "MASTER BIG", running=["master"], BIG="/usr/sbin/condor_schedd")
    assert daemons(told) == {"master": "up", "schedd": "down"}


def test_a_standby_is_not_down():
    told = access_point({}, running=["master"], MASTER_HA_LIST="SCHEDD")
    assert daemons(told) == {"master": "up"}
