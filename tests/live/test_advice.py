"""Each test causes a fault, follows the advice to the letter, and sees the fault end.

Commands, hosts, files and lines come from the problem. A test supplies only what is left to the reader's judgement,
such as a corrected value.
"""

import time

import pytest

from condortui.diagnose.tell import remedies
from condortui.model.advice import Command
from tests.live.desk import short
from tests.live.reader import Reader, replace_line
from tests.live.stage import (
    alice,
    configure,
    edit,
    held,
    kill_daemons,
    logged,
    on,
    put,
    restart,
    running,
    submit,
    until,
)

pytestmark = pytest.mark.pool

SECONDS_TO_RECOVER = 90
NO_MATCH_SESSIONS = "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false"  # They bypass the ALLOW and DENY lists.
LONG_BACK_OFF = "MASTER_BACKOFF_CONSTANT = 3000"  # The master's own next try comes too late to pass a test.


def job_finishes():
    until("ap1", "grep 'Normal termination (return value 0)' /home/alice/job.log", SECONDS_TO_RECOVER)


def a_job_runs_on(host):
    submit(to=host, arguments=0)
    job_finishes()


def in_the_pool(host, slots=1):
    fresh = f'Machine == "{host}.pool.test" && LastHeardFrom > {int(time.time())}'
    until("cm", f"condor_status -constraint '{fresh}' -af Name | sed -n {slots}p", SECONDS_TO_RECOVER)


def follow_to_remove_a_denial(reader):
    told = reader.told(r"remove the entry that matches it from (?P<knob>\w+)")
    reader.edit(told["knob"], lambda value: None)
    reader.run_commands()


def follow_to_add_a_daemon(reader):
    told = reader.told(r"add (?P<daemon>[A-Z]+) to (?P<knob>[A-Z_]+)")
    reader.edit(told["knob"], lambda value: f"{value} {told['daemon']}")
    reader.run_commands()


def test_permission_denied_for_a_claim():
    for host in ("cm", "ap1"):
        configure(host, NO_MATCH_SESSIONS)
    restart("ep2", f"{NO_MATCH_SESSIONS}\nSTARTD.DENY_DAEMON = 192.0.2.11\nMATCH_TIMEOUT = 10")
    submit(to="ep2", arguments=0)
    logged("ep2", "StartLog", "PERMISSION DENIED")
    reader = Reader("permission-denied")
    follow_to_remove_a_denial(reader)
    job_finishes()
    reader.sees_it_resolved()


def test_permission_denied_for_the_negotiator():
    configure("cm", NO_MATCH_SESSIONS)
    restart("ap1", f"{NO_MATCH_SESSIONS}\nSCHEDD.ALLOW_NEGOTIATOR = nobody@pool.test")
    until("ap1", "condor_q -totals")
    submit(arguments=0)
    logged("ap1", "SchedLog", "PERMISSION DENIED")
    reader = Reader("permission-denied")
    told = reader.told(r"append (?P<entry>\S+) to (?P<knob>\w+)")
    reader.edit(told["knob"], lambda value: f"{value} {told['entry']}")
    reader.run_commands()
    job_finishes()
    reader.sees_it_resolved()


def test_permission_denied_for_ads_by_the_allow_list_behind_an_unset_one():
    others = " ".join(f"*/192.0.2.{last}" for last in (10, 11, 12, 21, 22))
    configure("cm", f"ALLOW_DAEMON = {others}")
    restart("ep3")
    logged("cm", "CollectorLog", "PERMISSION DENIED.*ADVERTISE_STARTD")
    reader = Reader("permission-denied")
    setting = reader.problem["config"][0]
    on(short(setting["host"]), f"cat >> {setting['file']}", reader.told(r"with the line: (?P<line>.+)")["line"] + "\n")
    reader.run_commands()
    in_the_pool("ep3")
    in_the_pool("ep2")
    reader.sees_it_resolved()


def test_permission_denied_for_ads_by_the_deny_list_behind_an_unset_one():
    configure("cm", "DENY_DAEMON = 192.0.2.23")
    restart("ep3")
    logged("cm", "CollectorLog", "PERMISSION DENIED.*ADVERTISE_STARTD")
    reader = Reader("permission-denied")
    follow_to_remove_a_denial(reader)
    in_the_pool("ep3")
    reader.sees_it_resolved()


def test_daemon_down():
    kill_daemons("ep3")
    reader = Reader("daemon-down")
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_daemon_stopped():
    on("ep3", "condor_off -startd")
    reader = Reader("daemon-stopped")
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_collector_unreachable_because_it_is_off():
    on("cm", "condor_off -collector")
    reader = Reader("collector-unreachable")
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_collector_unreachable_because_it_is_not_in_the_daemon_list():
    restart("cm", "DAEMON_LIST = MASTER NEGOTIATOR")
    reader = Reader("collector-unreachable")
    follow_to_add_a_daemon(reader)
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_collector_unreachable_because_of_a_wrong_host():
    restart("ep3", "CONDOR_HOST = ap2.pool.test")
    reader = Reader("collector-unreachable")
    told = reader.told(r"make (?P<knob>\w+) name (?P<host>\w+)")
    reader.edit(told["knob"], lambda value: told["host"])
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_config_error():
    edit("ep3", "START = true\nthis is no setting")
    on("ep3", "kill -HUP $(pgrep -x condor_master)")
    until("ep3", "pgrep -r R,S,D 'condor_(master|startd|shared)' >/dev/null || echo gone")
    reader = Reader("config-error")
    told = reader.told(r"On (?P<host>\w+), correct (?P<file>\S+), line (?P<line>\d+)")
    replace_line(told["host"], told["file"], int(told["line"]), "")
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_no_negotiator():
    restart("cm", "DAEMON_LIST = MASTER COLLECTOR")
    submit(arguments=0)
    reader = Reader("no-negotiator")
    follow_to_add_a_daemon(reader)
    job_finishes()
    reader.sees_it_resolved()


def test_daemon_crash():
    restart("ap1", f"{LONG_BACK_OFF}\nMAX_JOBS_RUNNING = lots")
    logged("ap1", "MasterLog", "restarting .*condor_schedd in")
    reader = Reader("daemon-crash")
    reader.edit("MAX_JOBS_RUNNING", lambda value: "200")
    reader.run_commands()
    until("ap1", "condor_q -totals", SECONDS_TO_RECOVER)
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_transfer_failed():
    alice("mkdir data; echo 1 > data/params.dat")
    submit(transfer_input_files="data/params.dat", arguments=0, hold="true")
    alice("rm data/params.dat; condor_release 1.0")
    until("ap1", "grep 'Code 13' /home/alice/job.log")
    reader = Reader("transfer-failed")
    told = reader.told(r"Put (?P<file>\S+) in place on (?P<host>\w+)")
    on(told["host"], f"echo 1 > {told['file']}")
    reader.run_commands()
    job_finishes()
    reader.sees_it_resolved()


def test_exec_failed():
    configure("ep3", "USER_JOB_WRAPPER = /opt/site/wrapper")
    submit(to="ep3", arguments=0)
    logged("ep3", "StarterLog.slot*", "USER_JOB_WRAPPER")
    reader = Reader("exec-failed")
    reader.edit(reader.told(r"remove (?P<knob>\w+)")["knob"], lambda value: None)
    reader.run_commands()
    job_finishes()
    reader.sees_it_resolved()


def test_out_of_memory():
    configure("ep1", "POLLING_INTERVAL = 2\nSTARTER_UPDATE_INTERVAL = 2\nuse POLICY : Hold_If_Memory_Exceeded")
    put("big.pl", "#!/usr/bin/perl\n$x = 'x' x 180e6; sleep 25;\n")
    submit(executable="big.pl", to="ep1")
    held()
    reader = Reader("out-of-memory")
    reader.run_commands()
    job_finishes()
    reader.sees_it_resolved()


def test_lease_expired():
    submit(to="ep3", arguments=10, job_lease_duration=0)
    until("ap1", "grep 'Job was evicted' /home/alice/job.log | sed -n 2p")
    reader = Reader("lease-expired")
    reader.run_commands()
    job_finishes()
    reader.sees_it_resolved()


def test_authentication_failed():
    on("ep3", "echo another-key > /etc/condor/passwords.d/POOL")
    restart("ep3")
    logged("ep3", "StartLog", "AUTHENTICATE")
    reader = Reader("authentication-failed")
    client = reader.told(r"` on (?P<host>\w+) shows them")["host"]
    told = reader.told(r"a new one on (?P<server>\w+)\. Where hosts share a signing key instead, that in (?P<knob>\w+)")
    key = f"$(condor_config_val {told['knob']})/POOL"
    on(client, f"cat > {key}", on(told["server"], f"cat {key}"))
    reader.run_commands()
    a_job_runs_on("ep3")
    reader.sees_it_resolved()


def test_slots_missing():
    restart("ep2", "SLOT_TYPE_1 = cpus=1, memory=2048")
    logged("ep2", "StartLog", "allocate 3rd slot")
    reader = Reader("slots-missing")
    reader.edit(reader.told(r"lower (?P<knob>\w+)")["knob"], lambda value: value.replace("2048", "1024"))
    reader.run_commands()
    in_the_pool("ep2", slots=4)
    reader.sees_it_resolved()


@pytest.mark.parametrize(("daemon", "host", "log"), [("schedd", "ap1", "SchedLog"), ("startd", "ep3", "StartLog")])
def test_the_restart_that_is_advised_evicts_no_job(daemon, host, log):
    submit(to="ep3", arguments=20)
    running(1)
    (command,) = [part for part in remedies.restart(daemon).parts if isinstance(part, Command)]
    on(host, command.line)
    until(host, f"grep 'STARTING UP' /var/log/condor/{log} | sed -n 2p", SECONDS_TO_RECOVER)
    job_finishes()
    assert on("ep3", "cat /var/log/condor/StarterLog.slot*").count("Create_Process succeeded") == 1
