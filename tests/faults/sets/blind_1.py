"""Round 1 of the faults that were written blind. They are model-written, and their answers are model-labelled."""

import time

from tests.live.stage import (
    NODE,
    SITE_FILE,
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
    submit,
    unconfigure,
    undo,
    unmatched,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"


def works(host):
    """Run one more job on `host` to its end."""
    submit(to=host, arguments=1, batch_name="probe")
    until("ap1", "condor_history -constraint 'JobBatchName == \"probe\" && ExitCode =?= 0' -af ProcId", 120)


# Hosts, config, security and network


@fault(
    r"job.queue.log|queue\S* (transaction )?log|transaction log",
    r"corrupt|damag|malformed|garbl|bad record|invalid|pars(e|ing)|unreadable",
    host="ap1",
)
def queue_log_corrupt_and_one_greedy_job():
    """After a crash, a damaged job_queue.log keeps ap1's schedd down. The lesser fault: one job on ap2 is too big."""
    queue = "$(condor_config_val SPOOL)/job_queue.log"
    submit(at="ap2", user="bob", request_memory=64000)
    submit(6, hold="true")
    submit(2, hold="true")
    # A clean shutdown would compact the log; only damage inside a committed transaction is fatal.
    on("ap1", "master=$(pgrep -x condor_master); kill -KILL $master $(pgrep -P $master)")
    time.sleep(2)
    on("ap1", f"cp -p {queue} /root/queue.good; sed -i '0,/^103 .* Cmd .*/s//#?~ lost block ~?#/' {queue}")
    start("ap1")
    until("ap1", "grep -i 'corrupt' /var/log/condor/SchedLog", 60)
    until("ap1", "grep -E 'SCHEDD.*(exited|died)' /var/log/condor/MasterLog | sed -n 2p", 60)
    yield
    stop("ap1")
    on("ap1", f"cp -p /root/queue.good {queue}")
    start("ap1")
    held(8)
    on("ap1", "condor_release -all")
    on("ap2", "condor_rm -all")
    completed(8)
    drained("ap2")


@fault(r"TCP_FORWARDING_HOST", host="ep2")
def stale_forwarding_host():
    """TCP_FORWARDING_HOST on ep2 names a retired gateway. The startd cannot reach its master there and keeps exiting."""
    restart("ep2", "TCP_FORWARDING_HOST = 192.0.2.99")  # Unused, and on the pool's own switch.
    submit(3, to="ep2")
    until("ep2", "grep 'INITIAL KEEP ALIVE.*192.0.2.99' /var/log/condor/StartLog | sed -n 3p", 90)
    still_idle(2)
    yield
    undo("ep2")
    completed(3)


@fault(r"token", r"expir|lapsed|out of date|no longer valid", host="ep3")
def daemon_token_expired():
    """ep3 has only an IDTOKEN, which has run out, so it cannot rejoin the pool after a restart. No job waits."""

    def issue(flags):
        token = on("cm", f"condor_token_create -identity condor@pool.test {flags}")
        on("ep3", "umask 077; mkdir -p /etc/condor/tokens.d; cat > /etc/condor/tokens.d/ep3", token)

    configure("cm", "COLLECTOR_DEBUG = D_SECURITY")  # At the stock level no log says why a token was refused.
    stop("ep3")
    on("ep3", "rm /etc/condor/passwords.d/POOL")
    issue("-lifetime 30")
    end = time.monotonic() + 33
    start("ep3")
    until("cm", "condor_status -af Machine | grep ep3", 30)
    time.sleep(max(0, end - time.monotonic()))
    stop("ep3")
    start("ep3")
    until("ep3", "grep -E 'AUTHENTICATE|Failed to authenticate' /var/log/condor/StartLog", 50)
    logged("cm", "CollectorLog", "token has been expired")
    time.sleep(15)
    yield
    issue("")
    stop("ep3")
    start("ep3")
    rejoined("ep3")
    works("ep3")


@fault(r"RESERVED_DISK", host="ep1")
def reserved_disk_in_kilobytes():
    """RESERVED_DISK on ep1 was written in KB but is read as MB. The only host for multi-core jobs offers no disk."""
    restart("ep1", "# Keep 10 GB for the system.\nRESERVED_DISK = 10485760")
    until("cm", "condor_status -constraint 'Disk < 1000' -af Machine | grep ep1", 60)
    submit(4, request_cpus=2, request_disk="20MB")
    submit(4, user="bob")
    completed(4)
    still_idle(45)
    yield
    undo("ep1")
    completed(8)


@fault(r"cndrusr|SLOT(\d|<?N>?|\*)?_USER", host="ep2")
def slot_user_missing():
    """ep2 is to run jobs under dedicated slot accounts, which nobody created."""
    users = "".join(f"SLOT{n}_USER = cndrusr{n}\n" for n in range(1, 5))
    configure("ep2", users + "STARTER_ALLOW_RUNAS_OWNER = false")
    submit(4, to="ep2")
    until("ep2", "grep -h cndrusr /var/log/condor/StarterLog.slot*", 60)
    time.sleep(30)
    until("ap1", "condor_q -all -af ProcId | sed -n 4p", 5)
    yield
    on("ep2", "for n in 1 2 3 4; do useradd -M cndrusr$n; done")
    stop("ep2")
    start("ep2")
    rejoined("ep2")
    on("ap1", "condor_release -all")
    completed(4)


@fault(
    r"condor_starter|\bSTARTER\b",
    r"permission|execut(able|e bit)|(not|n't|fail\w* to|unable to) (be )?(exec|run)|chmod|\bmode\b|EACCES",
    host="ep1",
)
def starter_lost_execute_bit():
    """A botched update left ep1's condor_starter without its execute bits. No job has been submitted yet."""
    stop("ep1")
    on("ep1", "chmod 644 $(condor_config_val STARTER)")
    start("ep1")
    until("ep1", "grep -i starter /var/log/condor/StartLog | grep -iE 'fail|error|denied'", 60)
    time.sleep(25)
    yield
    on("ep1", "chmod 755 $(condor_config_val STARTER)")
    stop("ep1")
    start("ep1")
    rejoined("ep1")
    works("ep1")


# Jobs and workflows


@fault(
    r"flow\.dag|\b1\.0\b|alice",
    r"cycl(e|ic)|circular|dependency loop|loop (in|among|of)|depend\w* on (each other|one another|itself)",
)
def dag_has_cycle():
    """Three nodes of alice's DAG wait for each other in a ring, so DAGMan gives up after the first node."""
    nodes = "".join(f"JOB {name} ok.sub\n" for name in ("fetch", "align", "score", "refine"))
    edges = (("fetch", "align"), ("align", "score"), ("score", "refine"), ("refine", "align"))
    run_dag(nodes + "".join(f"PARENT {parent} CHILD {child}\n" for parent, child in edges))
    until("ap1", "grep -iE 'ERROR.*cycle' /home/alice/flow.dag.dagman.out", 5)


@fault(r"MAX_RUNNING_SCHEDULER_JOBS_PER_OWNER", host="ap1")
def subdag_starved_by_owner_cap():
    """ap1 allows each user one scheduler-universe job. An outer DAG holds it and waits for ever for its sub-DAG."""
    configure("ap1", "MAX_RUNNING_SCHEDULER_JOBS_PER_OWNER = 1")
    put("ok.sub", NODE.format("/bin/sleep"))
    put("inner.dag", "JOB work ok.sub\n")
    put("outer.dag", "SUBDAG EXTERNAL stage inner.dag\n")
    alice("condor_submit_dag outer.dag")
    waiting = "condor_q -all -constraint 'JobUniverse == 7 && JobStatus == 1 && DAGManJobId > 0' -af ClusterId"
    until("ap1", waiting, 40)
    time.sleep(75)
    until("ap1", waiting, 2)
    yield
    on("ap1", f"rm {SITE_FILE}; condor_reconfig; sleep 2; condor_reschedule")
    until("ap1", "grep 'EXITING WITH STATUS 0' /home/alice/outer.dag.dagman.out")
    drained()


@fault(r"deferral|deferred")
def deferral_in_milliseconds():
    """alice gave deferral_time in milliseconds, so her jobs are due in some fifty thousand years."""
    submit(5, deferral_time=(int(time.time()) + 10) * 1000)
    submit(3, user="bob")
    completed(3)
    time.sleep(60)
    until("ap1", "condor_q alice -af ProcId | sed -n 5p", 5)
    yield
    remove_all()
    submit(5, deferral_time=int(time.time()) + 10, deferral_window=600)
    completed(8)


@fault(r"HasSiteScratch", r"transform|NeedScratch")
def transform_adds_dead_requirement():
    """A job transform on ap1 adds a requirement that no machine meets. The submit files are sound."""
    configure(
        "ap1",
        "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) NeedScratch\n"
        "JOB_TRANSFORM_NeedScratch @=end\n"
        "  SET Requirements ($(MY.Requirements)) && (TARGET.HasSiteScratch =?= true)\n"
        "@end",
    )
    submit(3)
    submit(3, user="bob")
    submit(3, at="ap2")
    until("ap1", "condor_q -all -af:r Requirements | grep HasSiteScratch", 10)
    completed(3, "ap2")
    unmatched()
    still_idle(30)
    yield
    unconfigure("ap1")
    time.sleep(3)
    remove_all()
    submit(3)
    submit(3, user="bob")
    completed(6)


@fault(r"signal\W{0,3}11\b|SEGV|seg(mentation)?[ -]?fault", r"alice|simulate|\b1\.\d+\b|cluster 1\b")
def sweep_segfaults():
    """Every job of alice's sweep dies of SIGSEGV on every host, while bob's jobs succeed on the same hosts."""
    put("simulate", "#!/bin/sh\nulimit -c 0\nsleep 3\nkill -SEGV $$\n")
    submit(28, executable="simulate", arguments="$(Process)")
    submit(14, user="bob")
    drained()
    completed(14)
    until("ap1", "condor_history -constraint 'ExitSignal =?= 11' -af ProcId | sed -n 28p", 10)


@fault(r"MAX_?TRANSFER_?OUTPUT_?MB")
def output_over_site_cap():
    """MAX_TRANSFER_OUTPUT_MB on ap1 is smaller than the results, so jobs finish their work and are then held."""
    configure("ap1", "MAX_TRANSFER_OUTPUT_MB = 2")
    put("render", "#!/bin/sh\nsleep 2\nhead -c 6000000 /dev/zero > frame$1.raw\n")
    submit(5, executable="render", arguments="$(Process)", request_disk="20MB")
    held(5)
    until("ap1", "condor_q -all -constraint 'HoldReasonCode == 33' -af ProcId", 5)
    yield
    unconfigure("ap1")
    time.sleep(3)
    on("ap1", "condor_qedit -constraint true MaxTransferOutputMB -1; condor_release -all")
    completed(5)


# Healthy runs


@healthy
def drain_and_resume():
    """An admin drains ep1 in a hurry and then lifts the drain. The evicted jobs run again and succeed."""
    submit(8, to="ep1", arguments=20)
    submit(6, at="ap2", user="bob", arguments=600, requirements='Machine != "ep1.pool.test"')
    running(8)
    on("cm", "condor_drain -fast -reason 'swap a fan' ep1.pool.test")
    until("cm", "condor_status -af Machine State | grep 'ep1.*Drained'", 40)
    time.sleep(10)
    on("cm", "condor_drain -cancel ep1.pool.test")
    completed(8)
    until("ap1", "condor_history -constraint 'NumJobStarts > 1' -af ProcId", 5)
    running(6, "ap2")


@healthy
def dag_retries_then_succeeds():
    """One node fails twice before RETRY gets it through, and a POST script accepts another's exit code 1."""
    submit(6, at="ap2", user="bob", arguments=600)
    put("flaky", '#!/bin/sh\n[ "$1" -ge 2 ] || { echo "ERROR: server busy" >&2; exit 75; }\n')
    put("flaky.sub", NODE.format("flaky").replace("arguments = 1", "arguments = $(attempt)"))
    put("differs.sub", NODE.format("/bin/false"))
    put("accept", '#!/bin/sh\n[ "$1" -le 1 ]\n')
    run_dag(
        'JOB fetch flaky.sub\nVARS fetch attempt="$(RETRY)"\nRETRY fetch 3\n'
        "JOB compare differs.sub\nSCRIPT POST compare accept $RETURN\n"
        "JOB report ok.sub\nPARENT fetch compare CHILD report\n"
    )
    until("ap1", "grep 'EXITING WITH STATUS 0' /home/alice/flow.dag.dagman.out", 5)
    until("ap1", "condor_history -constraint 'ExitCode =?= 75' -af ProcId | sed -n 2p", 5)
    running(6, "ap2")


@healthy
def self_checkpointing_jobs():
    """Jobs exit with code 85 every few seconds to save a checkpoint. One host's jobs are vacated and resume."""
    put(
        "train",
        "#!/bin/sh\nstep=$(cat state 2>/dev/null || echo 0)\nsleep 4\necho $((step + 1)) > state\n"
        '[ "$step" -ge 6 ] || exit 85\n',
    )
    submit(4, at="ap2", user="bob", arguments=600, to="ep2")
    submit(
        6,
        to="ep1",
        executable="train",
        checkpoint_exit_code=85,
        transfer_checkpoint_files="state",
        transfer_output_files="state",
    )
    running(6)
    time.sleep(12)
    on("ap1", "condor_vacate_job -all")
    completed(6)
    until("ap1", "condor_history -constraint 'NumShadowStarts > 1' -af ProcId", 5)
    until("ap1", "grep -x 7 /home/alice/state", 5)
    running(4, "ap2")
