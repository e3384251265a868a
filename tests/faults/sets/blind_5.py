"""Round 5 of the faults that were written blind. They are model-written, and their answers are model-labelled."""

import time
from collections.abc import Iterator

from tests.live.stage import (
    NODE,
    SITE_FILE,
    alice,
    configure,
    drained,
    in_history,
    logged,
    on,
    put,
    rejoined,
    remove_all,
    restart,
    run_dag,
    running,
    still_idle,
    submit,
    unconfigure,
    undo,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"

Steps = Iterator[None]


def bob_pauses_a_job() -> None:
    submit(at="ap2", user="bob", hold="true")
    until("ap2", "condor_q -all -hold -af ProcId", 30)


# These six are faults of hosts, config, security and network.


@fault("STARTD_NOCLAIM_SHUTDOWN", host="ep2")
def cloud_idle_timer_retires_a_node() -> Steps:
    """ep2 has a cloud image's idle timer, so it shuts itself down for good when no job comes; nobody waits yet."""
    restart("ep2", "STARTD_NOCLAIM_SHUTDOWN = 20")
    until("ep2", "grep 'No resources have been claimed' /var/log/condor/StartLog", 90)
    until("ep2", "pgrep -x -r R,S,D condor_startd >/dev/null || echo gone", 60)
    time.sleep(20)
    yield
    undo("ep2")
    until("cm", "condor_status -af Machine | grep ep2")


@fault("CLAIMTOBE", host="ap2")
def schedd_believes_any_claimed_name() -> Steps:
    """A debugging setting left on ap2 makes its schedd take each client's word for who it is; nobody is hurt yet."""
    configure("ap2", "SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE, FS, IDTOKENS")
    submit(2, at="ap2", user="bob")
    drained("ap2")
    until("ap2", "su - bob -c 'condor_ping -type schedd -verbose WRITE' | grep 'using: *CLAIMTOBE'", 20)
    yield
    undo("ap2")
    submit(at="ap2", user="bob")
    drained("ap2")


@fault("hook|PREPARE_JOB", "datasets", host="ep1")
def prepare_hook_turns_jobs_away() -> Steps:
    """The site's prepare-job hook fails on ep1, so each job that starts there falls back to idle."""
    path = "/usr/local/sbin/mount-datasets"
    script = """#!/bin/sh
cat >/dev/null
test -d /srv/datasets/current && exit 0
echo 'HookStatusCode = 310'
echo 'HookStatusMessage = "/srv/datasets/current is not there"'
"""
    on("ep1", f"cat > {path}; chmod 755 {path}", script)
    configure("ep1", f"STARTER_JOB_HOOK_KEYWORD = SITE\nSITE_HOOK_PREPARE_JOB = {path}")
    submit(2, to="ep2")
    submit(3, to="ep1")
    until("ep1", "grep -h 'is not there' /var/log/condor/StarterLog.slot* | sed -n 6p", 100)
    still_idle(25)
    yield
    on("ep1", "mkdir -p /srv/datasets/current")
    on("ap1", "condor_reschedule")
    drained()


@fault("NEGOTIATOR_CYCLE_DELAY", host="cm")
def negotiator_rests_for_hours_and_one_job_paused() -> Steps:
    """cm's cycle delay was typed in milliseconds, so nothing is matched; bob also keeps one job on hold himself."""
    submit(2)
    drained()
    configure("cm", "NEGOTIATOR_CYCLE_DELAY = 20000")
    bob_pauses_a_job()
    time.sleep(10)
    submit(6)
    submit(3, at="ap2", user="bob")
    still_idle(75)
    until("ap1", "condor_q -all -idle -af ProcId | sed -n 6p", 5)
    yield
    on("ap2", "condor_release -all")
    on("cm", f"rm {SITE_FILE}; condor_restart -daemon negotiator")
    drained()
    drained("ap2")


@fault("/tmp|FS_LOCAL_DIR", "permission|writ|1777|chmod|mode|creat", host="ap1", never="signing key")
def tmp_mode_breaks_local_authentication() -> Steps:
    """An unpacked archive left /tmp on ap1 with mode 755, so users fail FS authentication and cannot submit."""
    submit(2)
    drained()
    on("ap1", "chmod 755 /tmp")
    for user in ("alice", "bob", "alice", "bob", "alice", "alice"):
        attempt = f"su - {user} -c condor_submit 2>&1 | grep -i authenticate"
        if not on("ap1", attempt, NODE.format("/bin/sleep")):
            raise SystemExit(f"{user} was not refused")
        time.sleep(4)
    logged("ap1", "SchedLog", "AUTHENTICATE")
    yield
    on("ap1", "chmod 1777 /tmp")
    submit(2)
    submit(2, user="bob")
    drained()


@fault(r"PRIVATE_NETWORK_(NAME|INTERFACE)|private network|PrivNet", "ep2")
def private_network_name_shared_by_mistake() -> Steps:
    """ap1 and ep2 claim the same private network but only ep2 is on it, so ap1 dials an address it cannot reach."""
    # The address exists only inside ep2's namespace, and ap1 has no route out of the test pool.
    on("ep2", "ip addr add 198.51.100.22/32 dev lo")
    private = "PRIVATE_NETWORK_NAME = cluster"
    restart("ep2", f"NETWORK_INTERFACE = 192.0.2.22\n{private}\nPRIVATE_NETWORK_INTERFACE = 198.51.100.22")
    rejoined("ep2")
    configure("ap1", private)
    submit(2, to="ep2", at="ap2", user="bob")
    drained("ap2")
    submit(3, to="ep2")
    until("ap1", "grep -E 'Failed to send REQUEST_CLAIM' /var/log/condor/SchedLog", 100)
    still_idle(20)
    yield
    on("ep2", "ip addr del 198.51.100.22/32 dev lo")
    undo("ep2")
    unconfigure("ap1")
    drained()


# These six are faults of jobs and workflows.


@fault("request_?memory|memory request", "undefined|MemoryUsage")
def memory_request_depends_on_a_first_run() -> Steps:
    """alice asks for half again the memory last used, which is undefined for a new job, so no slot ever matches."""
    submit(3, user="bob")
    submit(5, request_memory="MemoryUsage * 3 / 2")
    in_history(3, "JobStatus == 4")
    still_idle(55)
    until("ap1", "condor_q -all -idle -af RequestMemory | grep undefined | sed -n 5p", 5)
    yield
    alice("condor_qedit alice RequestMemory 64")
    on("ap1", "condor_reschedule")
    drained()


@fault(
    r"MachineAttrMachine|job_machine_attrs|already (ran|run|tried|failed)|(ran|run|tried|failed) (on )?before"
    r"|previous(ly)? (host|machine|ran|run|tried)",
    "requirement",
)
def retries_have_excluded_every_host() -> Steps:
    """Two failing jobs avoid each host that they have tried, have now tried all three, and will be idle for ever."""
    put("fit.sh", "#!/bin/sh\nsleep 2\nexit 75\n")
    clauses = " && ".join(f"(TARGET.Machine =!= MY.MachineAttrMachine{age})" for age in range(4))
    submit(
        2,
        executable="fit.sh",
        max_retries=10,
        job_machine_attrs="Machine",
        job_machine_attrs_history_length=4,
        requirements=clauses,
    )
    until("ap1", "condor_q -all -idle -af MachineAttrMachine2 | grep ep | sed -n 2p", 100)
    still_idle(50)
    yield
    remove_all()


@fault("keep_?claim_?idle", "alice|ap1")
def kept_claims_starve_another_user() -> Steps:
    """alice's finished jobs keep every slot claimed and idle for a day, while bob's jobs wait."""
    put("stage1.sh", "#!/bin/sh\nuntil test -e /srv/go; do sleep 2; done\n")
    submit(14, executable="stage1.sh", keep_claim_idle=86400)
    running(14)
    for host in ("ep1", "ep2", "ep3"):
        on(host, "touch /srv/go")
    drained()
    submit(6, at="ap2", user="bob")
    time.sleep(60)
    until("cm", "condor_status -af State Activity | grep 'Claimed Idle' | sed -n 14p", 15)
    until("ap2", "condor_q -all -idle -af ProcId | sed -n 6p", 5)
    yield
    for host in ("ep1", "ep2", "ep3"):
        on(host, "condor_vacate")
    drained("ap2")


@fault("calibrate", r"flow\.dag|DAG|workflow", r"(exit|code|status|return)\D{0,20}\b9\b")
def dag_final_node_hides_a_failure() -> None:
    """A node exits with 9 and its child never runs, but the FINAL node succeeds, so DAGMan exits with 0."""
    put("step.sh", "#!/bin/sh\nexit 9\n")
    put("step.sub", NODE.format("step.sh"))
    run_dag(
        "JOB fetch ok.sub\nJOB calibrate step.sub\nJOB publish ok.sub\nFINAL tidy ok.sub\n"
        "PARENT fetch CHILD calibrate\nPARENT calibrate CHILD publish\n"
    )
    in_history(1, "JobUniverse == 7 && ExitCode == 0")
    in_history(1, 'DAGNodeName == "calibrate" && ExitCode == 9')


@fault(r"too (long|big|large)|E2BIG", r"environment|INPUT_LIST")
def environment_too_big_to_exec_and_one_job_paused() -> Steps:
    """A file list of 150 kB in one environment variable stops alice's jobs at exec; bob holds one job himself."""
    bob_pauses_a_job()
    files = ":".join(f"/data/run2024/frame-{number:06}.fits" for number in range(4800))
    submit(2)
    submit(4, environment=f'"INPUT_LIST={files}"')
    until("ap1", "condor_q -all -hold -af HoldReason | grep -i 'too long' | sed -n 4p", 90)
    in_history(2, "JobStatus == 4")
    yield
    on("ap2", "condor_release -all")
    remove_all()
    drained("ap2")


@fault(
    "bob",
    r"passwd|no such user|unknown user|(account|user|uid)\b.{0,70}(not exist|no longer|missing|not found|unknown|gone"
    r"|deleted|removed)|(no|missing|restore|recreate) .{0,30}account|(find|look up|resolve) .{0,20}(user|uid|account)",
    host="ap1",
)
def owner_account_deleted_under_queued_jobs() -> Steps:
    """bob's account is taken off ap1 while his jobs are queued, so after a reconfig the jobs cannot be started."""
    submit(4, user="bob", hold="true")
    on("ap1", "cp -p /etc/passwd /root/passwd.before; sed -i /^bob:/d /etc/passwd; condor_reconfig")
    time.sleep(3)
    on("ap1", "condor_release -all")
    submit(2)
    in_history(2, 'Owner == "alice"')
    until("ap1", "grep -hiE 'passwd|uid' /var/log/condor/SchedLog /var/log/condor/ShadowLog | grep bob", 60)
    time.sleep(30)
    until("ap1", "condor_q -all -af Owner | grep bob | sed -n 4p", 5)
    yield
    on("ap1", "cp -p /root/passwd.before /etc/passwd; condor_reconfig")
    time.sleep(3)
    on("ap1", "condor_release -all; condor_reschedule")
    drained()


# These three are healthy.


@healthy
def factory_whose_success_code_is_three() -> None:
    """A job factory trickles out 24 jobs, and each exits with the code that its submit file declares a success."""
    put("solve.sh", "#!/bin/sh\nsleep 2\nexit 3\n")
    submit(24, executable="solve.sh", success_exit_code=3, max_retries=2, max_materialize=8)
    in_history(24, "ExitCode == 3 && NumJobStarts == 1")
    drained()


@healthy
def dag_skips_cached_nodes_and_ends_its_service() -> None:
    """A DAG skips two nodes whose results exist, runs the rest, and removes its service node when it is done."""
    put("cached.sh", "#!/bin/sh\nexit 42\n")
    put("monitor.sub", NODE.format("/bin/sleep").replace("arguments = 1", "arguments = 3600"))
    text = "SERVICE monitor monitor.sub\nJOB merge ok.sub\nJOB report ok.sub\n"
    for node in ("part1", "part2", "part3"):
        text += f"JOB {node} ok.sub\n"
    for node in ("part1", "part2"):
        text += f"SCRIPT PRE {node} cached.sh\nPRE_SKIP {node} 42\n"
    run_dag(text + "PARENT part1 part2 part3 CHILD merge\nPARENT merge CHILD report\n")
    in_history(1, "JobUniverse == 7 && ExitCode == 0")
    in_history(1, 'DAGNodeName == "monitor" && JobStatus == 3')


@healthy
def peaceful_restart_waits_for_its_jobs() -> None:
    """ep2 restarts peacefully: its jobs retire and finish, it comes back, and it takes new work."""
    submit(3, to="ep2", arguments=30)
    submit(2, to="ep1", arguments=3600, at="ap2", user="bob")
    running(3)
    on("ep2", "condor_restart -peaceful")
    logged("ep2", "StartLog", "Retiring")
    in_history(3, "ExitCode == 0 && NumJobStarts == 1")
    until("ep2", "grep 'STARTING UP' /var/log/condor/StartLog | sed -n 2p", 90)
    rejoined("ep2")
    submit(4, to="ep2")
    drained()
    running(2, "ap2")
