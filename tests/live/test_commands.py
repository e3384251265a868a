"""Runs every form of command that advice can contain, and its undo, and sees it do what the advice says.

`tests/diagnose/test_commands.py` fails when advice gains a form that no test here tries.
"""

import re

import pytest

from condortui.diagnose.tell import remedies
from condortui.model.advice import Command
from tests.helpers import problems
from tests.live import desk
from tests.live.commands import note, run, tries
from tests.live.hosts import HOSTS
from tests.live.stage import NODE, alice, configure, drained, edit, logged, on, put, running, submit, until

pytestmark = pytest.mark.pool

SECOND = "second@ap1.pool.test"
SECOND_SCHEDD = """\
SCHEDD2 = $(SCHEDD)
SCHEDD2_ARGS = -local-name schedd2
SCHEDD2.SCHEDD_NAME = second
SCHEDD2.SCHEDD_LOG = $(LOG)/Schedd2Log
SCHEDD2.SPOOL = /var/lib/condor/spool2
DAEMON_LIST = $(DAEMON_LIST) SCHEDD2
DC_DAEMON_LIST = + SCHEDD2"""
WAITS_FOR_A_FILE = "#!/bin/sh\nuntil [ -e /run/finish ]; do sleep 1; done\n"
NEVER_MATCHES = {"request_memory": 8000}


def lines_of(advice):
    return [part.line for part in advice.parts if isinstance(part, Command)]


def advised(kind, *hosts):
    """Waits for the only problem of this kind, and gives it with its commands."""

    def look():
        told = desk.snapshot(*hosts)
        found = [one for one in problems(told) if one["kind"] == kind]
        assert len(found) == 1, desk.outline(told)
        return found[0], re.findall("`([^`]+)`", found[0]["advice"])

    return desk.eventually(look)


def pid_of(host, daemon):
    return on(host, f"pgrep -r R,S,D -x {f'condor_{daemon}'[:15]}").strip()


def runs_anew(host, daemon, old):
    until(host, f"pgrep -r R,S,D -x {f'condor_{daemon}'[:15]} | grep -vx '{old}'")


def queued(*attributes, name=""):
    return on("ap1", f"condor_q {name} -all -af:j {' '.join(attributes)}").splitlines()


LOOKS = [
    ("ep3", "condor_config_val LOG", "^/var/log/condor$"),
    ("ep3", "condor_config_val -v DAEMON_LIST", "# at: "),
    ("ep3", "condor_config_val -verbose START", "# at: "),
    ("ep3", "condor_config_val -subsystem STARTD -v NUM_CPUS", r"10-pool\.conf, line \d+"),
    ("ep3", "condor_config_val -dump AUTHENTICATION_METHODS", "METHODS = FS, IDTOKENS"),
    ("ep3", "condor_config_val -dump -expand ALLOW_ DENY_", "ALLOW_DAEMON = "),
    ("ep3", 'df -h "$(condor_config_val LOG)"', "Avail"),
    ("ep3", 'df -i "$(condor_config_val LOG)"', "IFree"),
    ("ep3", "free -m", "^Mem:"),
    ("ep3", "ss -ltnp", ":9618 .*condor_shared_p"),
    ("ep3", "getent hosts cm.pool.test", "^192.0.2.10 "),
    ("ap1", "getent passwd alice", "/home/alice"),
    ("ap1", "condor_q -allusers", "^alice "),
    ("ap1", "condor_q -allusers -factory", r"^ *2\. +alice "),
    ("ap1", "condor_qusers", "^alice@pool.test "),
]


@tries(
    "condor_config_val",
    "condor_config_val -v",
    "condor_config_val -verbose",
    "condor_config_val -subsystem -v",
    "condor_config_val -dump",
    "condor_config_val -dump -expand",
    "df -h",
    "df -i",
    "free -m",
    "ss -ltnp",
    "getent hosts",
    "getent passwd",
    "condor_q -allusers",
    "condor_q -allusers -factory",
    "condor_qusers",
    "condor_ping -pool -name -type",
    "condortui doctor",
    "condor_token_create -identity -authz",
    "condor_token_list",
    "condor_token_request_list",
    "condor_token_request_approve -reqid",
)
def test_commands_that_look_and_commands_for_tokens():
    submit(**NEVER_MATCHES)
    submit(5, max_idle=1, **NEVER_MATCHES)
    for host, line, shows in LOOKS:
        assert re.search(shows, run(host, line), re.MULTILINE), line
    ping = "condor_ping -pool cm.pool.test -name ap1.pool.test -type SCHEDD WRITE"
    assert "succeeded as alice@pool.test" in run("ap1", ping, user="alice")
    assert desk.run("doctor", "ep3").returncode == 0
    note("condortui", "doctor")

    token = run("cm", "condor_token_create -identity condor@pool.test -authz ADVERTISE_STARTD -authz READ")
    on("ep3", "umask 077; mkdir -p /etc/condor/tokens.d; cat > /etc/condor/tokens.d/new", token)
    assert "ADVERTISE_STARTD" in run("ep3", "condor_token_list")

    on("cm", "su - alice -c 'condor_token_request -authz READ -token asked' >/tmp/asked 2>&1 </dev/null &")
    until("cm", "condor_token_request_list | grep RequestId")
    request = re.search(r'RequestId = "(\d+)"', run("cm", "condor_token_request_list"))[1]
    run("cm", f"condor_token_request_approve -reqid {request}", stdin="yes\n")
    until("cm", "cat /home/alice/.condor/tokens.d/asked")


@tries(
    "condor_off -peaceful -startd",
    "condor_on -startd",
    "condor_restart -peaceful -startd",
    "condor_restart -peaceful",
    "condor_restart -fast -schedd",
)
def test_stops_and_restarts_evict_no_job():
    put("wait.sh", WAITS_FOR_A_FILE)
    for host in ("ep1", "ep2", "ep3"):
        submit(executable="wait.sh", to=host)
    running(3)
    startds = {host: pid_of(host, "startd") for host in ("ep1", "ep2", "ep3")}

    schedd = pid_of("ap1", "schedd")
    run("ap1", *lines_of(remedies.restart("schedd")))
    runs_anew("ap1", "schedd", schedd)
    until("ap1", "grep 'Reconnect SUCCESS' /var/log/condor/ShadowLog | sed -n 3p")

    run("ep1", *lines_of(remedies.restart("startd")))
    run("ep2", *lines_of(remedies.restart("master")))
    stop, undo = lines_of(remedies.KEEP_JOBS_AWAY)
    run("ep3", stop)
    logged("ep3", "StartLog", "Busy -> Retiring")
    run("ep3", undo)
    submit(to="ep3", arguments=0)

    # The undo waits for the last job, as the advice says. Until then, the stop is a problem.
    found, _ = advised("daemon-stopped", "cm", "ap1", "ep3")
    assert "is shutting down" in found["summary"]
    until("ap1", "condor_q 4.0 -af LastRejMatchReason | grep 'no match'")
    assert queued("JobStatus") == ["1.0 2", "2.0 2", "3.0 2", "4.0 1"]

    for host, old in startds.items():
        assert pid_of(host, "startd") == old
        on(host, "touch /run/finish")
    for host, old in startds.items():
        runs_anew(host, "startd", old)
    drained()
    events = on("ap1", "cat /home/alice/job.log")
    assert events.count("Job executing") == events.count("Normal termination (return value 0)") == 4
    assert "daemon-stopped" not in [one["kind"] for one in problems(desk.snapshot(*HOSTS))]


@tries(
    "kill -CONT",
    "condor_off -fast -daemon",
    "condor_on -daemon",
    "condor_restart -daemon",
    "condor_reconfig",
    "condor_reconfig -daemon",
    "condor_status -claimed",
    "condor_vacate",
)
def test_commands_for_daemons():
    submit(to="ep2", arguments=600)
    running(1)

    master = pid_of("ep3", "master")
    on("ep3", f"kill -STOP {master}")
    _, (thaw,) = advised("daemon-down", "cm", "ep3")
    run("ep3", thaw)
    assert pid_of("ep3", "master") == master

    negotiator = pid_of("cm", "negotiator")
    run("cm", "condor_off -fast -daemon NEGOTIATOR")
    run("cm", remedies.turn_on("negotiator").line)
    runs_anew("cm", "negotiator", negotiator)
    for daemon in ("negotiator", "collector"):
        old = pid_of("cm", daemon)
        until("cm", f"condor_ping -type {daemon} READ | grep succeeded")
        until("cm", "condor_status -negotiator -af Name")
        run("cm", *lines_of(remedies.restart(daemon)))
        runs_anew("cm", daemon, old)

    edit("ep3", "DAEMON_LIST = $(DAEMON_LIST) SCHEDD")
    run("ep3", "condor_reconfig -daemon master")
    runs_anew("ep3", "schedd", "")
    on("ep3", "rm /etc/condor/config.d/50-*")
    run("ep3", remedies.RECONFIG.line)
    until("ep3", "pgrep -r R,S,D -x condor_schedd >/dev/null || echo gone")
    assert queued("JobStatus", "NumShadowStarts") == ["1.0 2 1"]

    until("cm", "condor_status -claimed | grep ep2")
    slot = re.search(r"slot\d+@", run("cm", "condor_status -claimed"))[0] + "ep2.pool.test"
    run("cm", f"condor_vacate {slot}")
    until("ap1", "grep 'Job was evicted' /home/alice/job.log")


@tries(
    "condor_hold",
    "condor_release",
    "condor_qedit",
    "condor_q -hold",
    "condor_q -long",
    "condor_q -better-analyze",
    "condor_history -long",
    "condor_hold -name",
    "condor_release -name",
    "condor_qedit -name",
    "condor_q -name -hold",
    "condor_q -name -long",
    "condor_q -name -better-analyze",
    "condor_history -name -long",
)
def test_commands_for_jobs_on_either_schedd():
    on("ap1", "install -d -o condor /var/lib/condor/spool2")
    configure("ap1", SECOND_SCHEDD)
    until("ap1", f"condor_q -name {SECOND} -totals")
    for name in ("", f"-name {SECOND}"):
        for _ in range(2):
            alice(f"condor_submit {name}", "executable = /bin/sleep\nrequest_memory = 8000\nqueue 2\n")
        assert "Requirements = " in run("ap1", f"condor_q {name} -long 1.0")
        assert "Memory >= RequestMemory" in run("ap1", f"condor_q {name} -better-analyze 1.0")
        run("ap1", f"condor_hold {name} 1 2.1")
        assert queued("JobStatus", name=name) == ["1.0 5", "1.1 5", "2.0 1", "2.1 5"]
        assert "via condor_hold" in run("ap1", f"condor_q {name} -hold 1.0")
        run("ap1", f"condor_qedit {name} 1 2.1 RequestMemory 9000")
        run("ap1", f"condor_release {name} 1 2.1")
        assert queued("JobStatus", "RequestMemory", name=name) == [
            "1.0 1 9000",
            "1.1 1 9000",
            "2.0 1 8000",
            "2.1 1 9000",
        ]
        on("ap1", f"condor_rm {name} -all")
        until("ap1", f"condor_history {name} 1.0 -af ProcId")
        assert "Err = " in run("ap1", f"condor_history {name} -long 1.0")


@tries("condor_release", "condor_qedit", "condor_submit_dag -update_submit")
def test_advice_for_jobs_mends_them_and_leaves_a_deliberate_hold():
    alice("touch in.dat")
    for _ in range(2):
        submit(2, transfer_input_files="in.dat", arguments=0, hold="true")
    alice("rm in.dat; condor_release 1 2.0")
    submit(request_disk="512000000", arguments=0)
    put("ok.sub", NODE.format("/bin/sleep"))
    put("flow.dag", "JOB A ok.sub\nPARENT A CHILD B\n")
    alice("condor_submit_dag flow.dag")
    until("ap1", "condor_q -all -constraint 'HoldReasonCode == 13' -af ProcId | sed -n 3p")

    _, (release,) = advised("transfer-failed", "cm", "ap1")
    assert release == "condor_release 1 2.0"
    alice("touch in.dat")
    run("ap1", release)

    found, (shrink,) = advised("no-match", "cm", "ap1")
    assert "Was that meant as 500 " in found["advice"]
    run("ap1", shrink)

    _, (rerun,) = advised("dag-failed", "cm", "ap1")
    assert not on("ap1", "ls /home/alice/*rescue*")
    put("flow.dag", "JOB A ok.sub\n")
    run("ap1", rerun, user="alice")

    until("ap1", "condor_history -constraint 'ExitCode == 0' -af ProcId | sed -n 6p")
    assert queued("JobStatus", "HoldReasonCode") == ["2.1 5 15"]


@tries("condor_drain -cancel", "runuser -u --")
def test_a_drain_is_lifted_and_an_error_file_is_read():
    put("fail.sh", "#!/bin/sh\necho no such sample >&2; exit 3\n")
    submit(3, executable="fail.sh", error="fail.$(Process).err")
    drained()
    _, (tail,) = advised("batch-fails", *HOSTS)
    assert run("ap1", tail) == "no such sample\n"

    on("cm", "condor_drain -reason test ep3.pool.test")
    until("cm", "condor_status -constraint Draining -af Name")
    submit(to="ep3", arguments=0)
    _, (cancel,) = advised("cores-unusable", *HOSTS)
    run("cm", cancel)
    drained()


@tries(
    "condor_who -quick",
    "condor_status -any",
    "condor_config_val -summary",
    "condor_tail -f",
    "condor_q -better-analyze -reverse -machine",
    "condor_q -name -better-analyze -reverse -machine",
)
def test_what_a_paste_is_told_to_fetch_says_what_was_promised():
    put("talk.sh", "#!/bin/sh\necho still here; sleep 600\n")
    submit(executable="talk.sh", output="talk.out")
    submit(hold="true")
    running(1)
    until("ap1", "su - alice -c 'timeout 3 condor_tail -f 1.0' | grep here")
    note("condor_tail", "-f")
    assert "SCHEDD" in run("ap1", "condor_who -quick")
    assert "Scheduler" in run("ap1", "condor_status -any")
    assert "DAEMON_LIST" in run("ap1", "condor_config_val -summary")
    for name in ("", "-name ap1.pool.test"):
        analysis = run("ap1", f"condor_q {name} -better-analyze -reverse -machine slot1@ep3.pool.test 2.0")
        assert "START" in analysis
