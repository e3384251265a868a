"""Round 3 of the faults that were written blind. They are model-written, and their answers are model-labelled."""

import time

from tests.live.hosts import HOSTS
from tests.live.stage import (
    NODE,
    SITE_FILE,
    alice,
    completed,
    configure,
    drained,
    edit,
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
    unmatched,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"


def finished(count: int, at: str = "ap1") -> None:
    """Wait until `count` jobs have ended well and the queue is empty."""
    completed(count, at)
    drained(at)


# Hosts, config, security and network.


@fault(r"USER_JOB_WRAPPER|wrapper", r"USER_JOB_WRAPPER|site-env\.sh", host="ep2")
def job_wrapper_not_deployed():
    """ep2's USER_JOB_WRAPPER names a script that was never installed, so no job can start there."""
    configure("ep2", "USER_JOB_WRAPPER = /usr/local/libexec/site-env.sh")
    submit(4, to="ep2")
    until("ep2", "grep -h site-env.sh /var/log/condor/StarterLog.slot* | sed -n 4p", 80)
    time.sleep(25)
    yield
    script = "/usr/local/libexec/site-env.sh"
    on("ep2", f"mkdir -p /usr/local/libexec; cat > {script}; chmod 755 {script}", '#!/bin/sh\nexec "$@"\n')
    on("ap1", "condor_release -all; condor_reschedule")
    finished(4)


@fault(r"CLASSAD_LIFETIME|ClassAdLifetime|UPDATE_INTERVAL")
def ads_expire_between_updates():
    """The collector keeps ads for 30 s (minutes were meant) and ep3 reports every 300 s, so ep3 drops out. No jobs yet."""
    configure("cm", "CLASSAD_LIFETIME = 30")
    restart("ep3", "UPDATE_INTERVAL = 300")
    until("cm", "grep 'stale ad' /var/log/condor/CollectorLog | grep slot.@ep3", 100)
    until("cm", "condor_status -af Machine | grep -q ep3 || echo gone", 20)
    yield
    unconfigure("cm", wait=3)
    for host in HOSTS:
        on(host, "condor_reconfig")
    rejoined("ep3")
    submit(2, to="ep3")
    finished(2)


@fault(r"ENABLE_IPV6|IPv6", host="ap2")
def ipv6_required_but_absent():
    """ap2 has ENABLE_IPV6 = true and no IPv6 address, so HTCondor does not come back from a restart. No jobs yet."""
    on("ap2", "ip -6 addr flush dev eth0; ip -6 addr flush dev lo")
    stop("ap2")
    edit("ap2", "ENABLE_IPV6 = true")
    until("ap2", "timeout 10 condor_master 2>&1 </dev/null | cat - /var/log/condor/MasterLog | grep ENABLE_IPV6", 30)
    time.sleep(20)
    until("ap2", "pgrep -x -r R,S,D condor_schedd >/dev/null || echo gone", 10)
    yield
    on("ap2", f"rm {SITE_FILE}")
    start("ap2")
    rejoined("ap2")
    submit(2, at="ap2")
    finished(2, "ap2")


@fault(r"NEGOTIATOR_SUBMITTER_CONSTRAINT|submitter.constraint")
def negotiator_skips_access_point_and_one_disk_hog():
    """A leftover NEGOTIATOR_SUBMITTER_CONSTRAINT starves all of ap2. The lesser fault: one job on ap1 wants 900 TB of disk."""
    configure("cm", 'NEGOTIATOR_SUBMITTER_CONSTRAINT = ScheddName == "ap1.pool.test"')
    submit(12, at="ap2")
    submit(8, at="ap2", user="bob")
    submit(3)
    submit(1, user="bob", request_disk="900T")
    until("ap1", "condor_history -af ProcId | sed -n 3p", 60)
    time.sleep(55)
    until("ap2", "condor_q -all -idle -af ProcId | sed -n 20p", 5)
    yield
    unconfigure("cm", wait=3)
    remove_all()
    finished(20, "ap2")


@fault(r"LIMIT_DIRECTORY_ACCESS", host="ap1")
def shadow_confined_to_old_directories():
    """LIMIT_DIRECTORY_ACCESS on ap1 leaves out /home, so the shadow refuses files whose permissions are fine."""
    configure("ap1", "LIMIT_DIRECTORY_ACCESS = /srv/projects, /var/spool/condor")
    for user in ("alice", "bob"):
        on("ap1", f"su - {user} -c 'echo 1 2 3 > data.txt'")
        submit(
            3,
            user=user,
            executable="/bin/cat",
            arguments="data.txt",
            transfer_executable="false",
            transfer_input_files="data.txt",
            output="out.$(Process)",
        )
    until("ap1", "grep LIMIT_DIRECTORY_ACCESS /var/log/condor/ShadowLog | sed -n 6p", 70)
    time.sleep(20)
    until("ap1", "condor_q -all -af ProcId | sed -n 6p", 5)
    yield
    unconfigure("ap1", wait=3)
    on("ap1", "condor_release -all")
    finished(6)


@fault(r"MAX_JOBS_RUNNING|MaxJobsRunning", host="ap1")
def running_cap_rounds_to_zero():
    """ap1's MAX_JOBS_RUNNING divides megabytes by bytes and comes to 0, so it starts nothing in an empty pool."""
    configure("ap1", "SHADOW_BYTES = 10485760\nMAX_JOBS_RUNNING = $(DETECTED_MEMORY) / $(SHADOW_BYTES)")
    until("cm", "condor_status -schedd -constraint 'MaxJobsRunning == 0' -af Name", 30)
    submit(6)
    submit(4, user="bob")
    submit(2, at="ap2")
    finished(2, "ap2")
    time.sleep(45)
    until("ap1", "condor_q -all -idle -af ProcId | sed -n 10p", 5)
    yield
    unconfigure("ap1", wait=3)
    finished(10)


# Jobs and workflows.


@fault(r"periodic.?hold", r"ResidentSetSize|kilobytes|\bKi?B\b")
def own_hold_rule_mixes_units():
    """alice's periodic_hold compares ResidentSetSize (KiB) with RequestMemory (MiB), so it holds jobs that use 2 MB."""
    configure("ap1", "PERIODIC_EXPR_INTERVAL = 10")
    submit(5, arguments=600, periodic_hold="JobStatus == 2 && ResidentSetSize > RequestMemory")
    until("ap1", "condor_q -all -hold -af HoldReason | grep PeriodicHold | sed -n 5p", 100)
    yield
    alice('condor_qedit alice PeriodicHold "JobStatus == 2 && ResidentSetSize > 1024 * RequestMemory"')
    alice("condor_release alice")
    running(5)
    time.sleep(25)
    until("ap1", "condor_q -all -run -af ProcId | sed -n 5p", 5)


@fault(r"abort", r"validate|\b42\b")
def dag_aborted_by_its_check_node():
    """Node `validate` exits with 42, on which ABORT-DAG-ON ends the workflow and removes its running nodes."""
    put("validate.sh", "#!/bin/sh\nsleep 12\nexit 42\n")
    put("validate.sub", NODE.format("validate.sh"))
    put("long.sub", NODE.format("/bin/sleep").replace("arguments = 1", "arguments = 600"))
    run_dag(
        "JOB validate validate.sub\nJOB fit1 long.sub\nJOB fit2 long.sub\nJOB fit3 long.sub\nJOB publish ok.sub\n"
        "PARENT validate fit1 fit2 fit3 CHILD publish\nABORT-DAG-ON validate 42 RETURN 1\n"
    )
    until("ap1", "grep -i 'Aborting DAG' /home/alice/flow.dag.dagman.out", 5)


@fault(r"docker", r"\b(no|none|not|never|lacks?|without|missing|undefined|0)\b")
def docker_jobs_in_a_pool_without_docker():
    """Docker universe jobs wait for ever, because no execute host has Docker."""
    submit(5, universe="docker", docker_image="analysis:1.4", transfer_executable="false")
    submit(2, user="bob")
    unmatched()
    still_idle(35)
    yield
    remove_all()
    submit(5)
    finished(7)


@fault(r"on.?exit.?hold", r"\b17\b")
def exit_code_trips_own_hold():
    """Every job exits with 17, on which alice's on_exit_hold parks it. The hold reason does not give the code."""
    put("fit.sh", '#!/bin/sh\n[ "$(cat model.cfg)" = ok ] || exit 17\n')
    put("model.cfg", "broken\n")
    submit(4, executable="fit.sh", transfer_input_files="model.cfg", on_exit_hold="ExitCode =!= 0")
    until("ap1", "condor_q -all -hold -constraint 'ExitCode == 17' -af HoldReason | grep OnExitHold | sed -n 4p", 40)
    yield
    put("model.cfg", "ok\n")
    alice("condor_release alice")
    finished(4)


@fault(r"result\.dat|alice/final", r"permission|read.only|not writable|cannot (be )?writ")
def earlier_results_write_protected():
    """alice made her results folder read-only after the last run, so the new results cannot be stored on ap1."""
    put("run.sh", "#!/bin/sh\necho 1 > result.dat\n")
    alice("mkdir -m 555 final")
    remap = '"result.dat = final/result.dat.$(Process)"'
    submit(4, executable="run.sh", transfer_output_files="result.dat", transfer_output_remaps=remap)
    until("ap1", "condor_q -all -hold -af HoldReason | grep 'result.dat.*Permission denied' | sed -n 4p", 40)
    yield
    alice("chmod 755 final; condor_release alice")
    finished(4)


@fault(r"sym(bolic)?.?link", r"lib64")
def output_holds_link_to_directory():
    """The jobs leave a link to a directory (venv/lib64) in their output, which file transfer refuses."""
    build = "#!/bin/sh\nmkdir -p results/venv/lib\necho 1 > results/answer\nln -s lib results/venv/lib64\nsleep 2\n"
    put("build.sh", build)
    submit(4, executable="build.sh", transfer_output_files="results")
    until("ap1", "condor_q -all -hold -af HoldReason | grep lib64 | sed -n 4p", 70)
    yield
    put("build.sh", build + "rm -r results/venv\n")
    on("ap1", "condor_release -all")
    finished(4)


# Healthy runs.


@healthy
def dag_removed_then_rescued():
    """alice removes her running DAG and submits it again. It goes on from the rescue file and succeeds."""
    submit(6, at="ap2", user="bob", arguments=600)
    put("ok.sub", NODE.format("/bin/sleep"))
    put("slow.sub", NODE.format("/bin/sleep").replace("arguments = 1", "arguments = 12"))
    put("flow.dag", "JOB first ok.sub\nJOB second slow.sub\nPARENT first CHILD second\n")
    alice("condor_submit_dag flow.dag")
    until("ap1", """condor_q -all -constraint 'DAGNodeName == "second" && JobStatus == 2' -af ProcId""", 70)
    alice('condor_rm -constraint "JobUniverse == 7"')
    until("ap1", "ls /home/alice/flow.dag.rescue001", 30)
    drained()
    alice("condor_submit_dag flow.dag")
    until("ap1", "grep 'EXITING WITH STATUS 0' /home/alice/flow.dag.dagman.out", 70)
    drained()
    running(6, "ap2")


@healthy
def nightly_jobs_wait_and_others_pause():
    """Cron jobs idle until their hour, a throttled factory finishes, and bob suspends his jobs and continues them."""
    submit(3, cron_minute=0, cron_hour=(time.gmtime().tm_hour + 8) % 24, cron_prep_time=60, on_exit_remove="false")
    submit(4, user="bob", arguments=600)
    submit(12, at="ap2", max_materialize=4, arguments=2)
    running(4)
    on("ap1", "su - bob -c 'condor_suspend bob'")
    until("ap1", "condor_q bob -constraint 'JobStatus == 7' -af ProcId | sed -n 4p", 30)
    time.sleep(25)
    on("ap1", "su - bob -c 'condor_continue bob'")
    running(4)
    finished(12, "ap2")
    time.sleep(25)
    until("ap1", "condor_q alice -idle -af ProcId | sed -n 3p", 5)


@healthy
def new_user_is_rightly_refused():
    """bob tries a few commands that are not his to run and is refused, as he should be. All work goes on."""
    submit(6, arguments=600)
    submit(8, at="ap2", arguments=10)
    running(6)
    for command in (
        "condor_rm 1.0",
        "condor_hold 1.1",
        "condor_qedit 1.2 RequestMemory 128",
        "condor_reconfig",
        "condor_vacate ep1.pool.test",
        "condor_userprio -setfactor bob@pool.test 1",
    ):
        on("ap1", f"su - bob -c '{command}'")
    until("ap1", "su - bob -c 'condor_rm 1.3' >/dev/null 2>&1 || echo refused", 5)
    submit(4, user="bob")
    until("ap1", "condor_history bob -af ProcId | sed -n 4p", 60)
    finished(8, "ap2")
    time.sleep(10)
    until("ap1", "condor_q alice -run -constraint 'NumShadowStarts == 1' -af ProcId | sed -n 6p", 5)
