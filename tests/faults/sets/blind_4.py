"""Round 4 of the faults that were written blind. They are model-written, and their answers are model-labelled."""

import time
from collections.abc import Iterator

from tests.live.stage import (
    NODE,
    alice,
    completed,
    configure,
    drained,
    held,
    logged,
    on,
    put,
    rejoined,
    remove_all,
    restart,
    run_dag,
    running,
    start,
    still_idle,
    stop,
    stopped,
    submit,
    unconfigure,
    undo,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"

EXECUTE = "/var/lib/condor/execute"


# Hosts, config, security and network.


@fault(r"no.?exec|\bmount", host="ep2")
def execute_mounted_noexec() -> Iterator[None]:
    """ep2's execute partition is mounted noexec, so programs that run well on other hosts cannot start there."""
    stop("ep2")
    on("ep2", f"mount -t tmpfs -o noexec,size=40g,mode=755,uid=condor,gid=condor tmpfs {EXECUTE}")
    start("ep2")
    rejoined("ep2")
    submit(4, to="ep1")
    completed(4)
    submit(10, arguments=5)
    submit(10, arguments=5, at="ap2", user="bob")
    submit(3, to="ep2")
    held(3)
    for at in ("ap1", "ap2"):
        until(at, "condor_q -all -constraint 'JobStatus != 5' -af ProcId | grep -q . || echo settled")
    yield
    on("ep2", f"mount -o remount,exec {EXECUTE}")
    for at in ("ap1", "ap2"):
        on(at, "condor_release -all")
    drained("ap1")
    drained("ap2")


@fault("token", "revo[ck]|black.?list|block.?list", "ep3", never="token (has |is )?expired")
def host_token_revoked() -> Iterator[None]:
    """The central manager revokes the token that ep3 uses, so ep3 cannot rejoin the pool after a restart."""

    def issue(token_file: str) -> None:
        token = on("cm", "condor_token_create -identity condor@pool.test")
        on("ep3", f"umask 077; mkdir -p /etc/condor/tokens.d; cat > /etc/condor/tokens.d/{token_file}", token)

    issue("ep3")
    restart("ep3")
    rejoined("ep3")
    jti = on("ep3", "condor_token_list").split('"jti":"')[1].split('"')[0]
    on("ep3", "condor_off -master")
    stopped("ep3")
    configure("cm", f'SEC_TOKEN_REVOCATION_EXPR = jti =?= "{jti}"')
    start("ep3")
    logged("ep3", "StartLog", "AUTHENTICATE")
    time.sleep(35)
    yield
    issue("ep3")
    restart("ep3")
    rejoined("ep3")
    submit(2, to="ep3")
    drained()


@fault("history", "permission|owne[dr]|writ(e|able|ing)|chown|errno.{0,3}13", host="ap1")
def history_file_owned_by_root() -> Iterator[None]:
    """A restore left ap1's history file owned by root, so jobs still run but finished ones leave no record."""
    history = on("ap1", "condor_config_val HISTORY").strip()
    submit(2)
    completed(2)
    stop("ap1")
    on("ap1", f"chown root:root {history}; chmod 644 {history}")
    start("ap1")
    rejoined("ap1")
    until("ap1", "condor_q -all")
    submit(8)
    drained()
    submit(8)
    drained()
    logged("ap1", "SchedLog", "(ERROR|[Ff]ailed).*history")
    yield
    on("ap1", f"chown condor:condor {history}")
    restart("ap1")
    rejoined("ap1")
    until("ap1", "condor_q -all")
    submit(2)
    completed(4)


@fault("SUBMIT_REQUIREMENT|submit.?requirement", "MemoryCap|RequestMemroy", host="ap1")
def submit_rule_refuses_everyone() -> Iterator[None]:
    """A submit requirement on ap1 misspells an attribute, so the schedd refuses every new job of every user."""
    submit(2)
    completed(2)
    configure("ap1", "SUBMIT_REQUIREMENT_NAMES = MemoryCap\nSUBMIT_REQUIREMENT_MemoryCap = RequestMemroy <= 4096")
    for user in ("alice", "bob") * 4:
        if "MemoryCap" not in on("ap1", f"su - {user} -c condor_submit 2>&1", NODE.format("/bin/sleep")):
            raise SystemExit("the rule did not refuse the job")
        time.sleep(4)
    yield
    unconfigure("ap1", wait=3)
    submit(2)
    submit(2, user="bob")
    completed(6)


@fault(r"NETWORK_INTERFACE|loopback|127\.0\.0\.1", host="ep2")
def startd_bound_to_loopback() -> Iterator[None]:
    """ep2's config names the loopback interface, so its daemons run but no other host can work with them."""
    restart("ep2", "NETWORK_INTERFACE = 127.0.0.1")
    until("ep2", "grep '^<127.0.0.1' /var/log/condor/.startd_address")
    submit(3, to="ep2")
    still_idle(60)
    yield
    undo("ep2")
    drained()


@fault("drain", host="ep1")
def drain_never_lifted_and_one_job_on_hold() -> Iterator[None]:
    """ep1 was drained and never resumed, so jobs that only it can fit wait; bob also holds one job of his own."""
    on("cm", "condor_drain -reason 'firmware update' ep1.pool.test")
    until("cm", 'condor_status -constraint \'State == "Drained" && Activity == "Idle"\' -af Name', 60)
    submit(at="ap2", user="bob", hold="true")
    submit(6, request_cpus=4)
    still_idle(80)
    yield
    on("cm", "condor_drain -cancel ep1.pool.test")
    on("ap2", "condor_rm -all")
    drained("ap1")
    drained("ap2")


# Jobs and workflows.


@fault("checkpoint", r"state\.ckpt")
def checkpoint_file_misnamed() -> Iterator[None]:
    """Self-checkpointing jobs write state.chk but list state.ckpt, so each fails at its first checkpoint."""
    put("sim.sh", "#!/bin/sh\n[ -e state.chk ] && exit 0\nsleep 5\necho 1 > state.chk\nexit 85\n")
    submit(3, executable="sim.sh", checkpoint_exit_code=85, transfer_checkpoint_files="state.ckpt")
    held(3)
    yield
    remove_all()


@fault("parallel|dedicated|machine_count|M(in|ax)Hosts", r"\b(8|eight)\b", r"\b(6|six)\b|only|fewer|enough|more than")
def parallel_job_hoards_slots() -> Iterator[None]:
    """A parallel job wants eight dedicated slots in a pool that has six, so it never starts."""
    for host in ("ep2", "ep3"):
        configure(host, 'DedicatedScheduler = "DedicatedScheduler@ap1.pool.test"\nSTARTD_ATTRS = DedicatedScheduler')
    submit(universe="parallel", machine_count=6)
    completed(1)
    submit(universe="parallel", machine_count=8)
    still_idle(60)
    yield
    remove_all()
    for host in ("ep2", "ep3"):
        on(host, "condor_vacate")
    until("cm", "condor_status -af State | grep -qx Claimed || echo free", 60)


@fault("defer", "missed|past|too late|passed|window|expired|elapsed|ago")
def start_time_missed() -> Iterator[None]:
    """Timed jobs wait behind other work until their deferral window has closed, so they can never match."""
    submit(2, to="ep3", arguments=35)
    running(2)
    submit(2, to="ep3", deferral_time=int(time.time()) + 10, deferral_window=5, deferral_prep_time=60)
    completed(2)
    still_idle(40)
    yield
    remove_all()


@fault(r"flow\.dag|DAG", r"\bPOST\b|\bscripts?\b")
def dag_post_script_rejects_good_run() -> None:
    """A node's job succeeds, but its POST script looks for the wrong file, so the DAG fails before its last node."""
    put("check.sh", "#!/bin/sh\ntest -s results/summary.csv\n")
    run_dag(
        "JOB prepare ok.sub\nJOB analyse ok.sub\nJOB publish ok.sub\nSCRIPT POST analyse check.sh\n"
        "PARENT prepare CHILD analyse\nPARENT analyse CHILD publish\n"
    )
    until("ap1", "grep 'POST Script.*failed' /home/alice/flow.dag.dagman.out", 5)


@fault(r"\b127\b", r"not found|\bPATH\b|(missing|find) .{0,20}(command|program)", "alice|align")
def command_missing_from_job_path_and_one_removed() -> None:
    """alice's jobs call a tool that is only on her login PATH, so all exit 127; bob also removes one job of his."""
    alice("mkdir bin")
    put("bin/aligner", "#!/bin/sh\nsleep 2\n")
    put("align.sh", '#!/bin/sh\naligner --sample "$1"\n')
    submit(at="ap2", user="bob", arguments=3600)
    running(1, "ap2")
    submit(40, executable="align.sh", arguments="$(Process)", error="align.$(Process).err", max_retries=2)
    on("ap2", "su - bob -c 'condor_rm 1.0'")
    drained("ap1")
    drained("ap2")
    until("ap1", "condor_history -constraint 'ExitCode == 127' -af ProcId | sed -n 40p", 10)


@fault(r"result\.csv", "overwrit|clobber|same (output|file|path|name)|one (output )?file|share|collid")
def sweep_writes_to_one_output_file() -> Iterator[None]:
    """Every job of a running sweep sends its results to the same file, so all but one result will be lost."""
    put("fit.sh", '#!/bin/sh\necho "sample,$1"\nsleep 3600\n')
    submit(12, executable="fit.sh", arguments="$(Process)", output="result.csv", error="fit.$(Process).err")
    running(12)
    until("ap1", "condor_q -all -af Out | grep -x result.csv | sed -n 12p", 5)
    time.sleep(20)
    yield
    remove_all()


# Healthy runs.


@healthy
def log_level_raised_and_schedd_restarted() -> None:
    """An admin raises one log level for a moment, takes it back and restarts the schedd; the jobs all finish."""
    submit(4, arguments=45)
    running(4)
    configure("ap1", "SCHEDD_DEBUG = D_FULLDEBUG")
    time.sleep(5)
    unconfigure("ap1", wait=3)
    on("ap1", "condor_restart -daemon schedd")
    until("ap1", "grep 'STARTING UP' /var/log/condor/SchedLog | sed -n 2p")
    completed(4)
    submit(2, arguments=3600)
    running(2)


@healthy
def dag_throttled_with_deferred_pre_script() -> None:
    """A DAG's PRE script defers until its data arrives, one node is skipped, the rest run two at a time and succeed."""
    put("ready.sh", "#!/bin/sh\necho . >> polls\n[ $(wc -l < polls) -ge 3 ] || exit 4\n")
    put("cached.sh", "#!/bin/sh\nexit 7\n")
    parts = "".join(f"JOB part{n} ok.sub\nCATEGORY part{n} io\nPARENT fetch CHILD part{n}\n" for n in range(4))
    run_dag(
        "JOB fetch ok.sub\nSCRIPT DEFER 4 5 PRE fetch ready.sh\n"
        f"JOB index ok.sub\nSCRIPT PRE index cached.sh\nPRE_SKIP index 7\n{parts}MAXJOBS io 2\n"
    )
    until("ap1", "grep 'EXITING WITH STATUS 0' /home/alice/flow.dag.dagman.out", 5)


@healthy
def new_node_joins_a_backlog() -> None:
    """ep1 comes into service while two users have a backlog, and the full pool keeps working through it."""
    on("ep1", "condor_off -master")
    stopped("ep1")
    submit(80, arguments=20)
    submit(50, arguments=20, at="ap2", user="bob")
    time.sleep(25)
    start("ep1")
    rejoined("ep1")
    logged("ep1", "StarterLog.slot1_*", "Create_Process succeeded")
    time.sleep(50)
    until("ap1", "condor_q -all -idle -af ProcId", 5)
