"""Each function here is a test on a fresh pool: see `trial.fault`. What each must say is model-labelled."""

import time

from tests.live.hosts import EXECUTE_HOSTS, HOSTS
from tests.live.stage import (
    NODE,
    alice,
    configure,
    drained,
    edit,
    held,
    kill_daemons,
    logged,
    on,
    power_cycle,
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
    unmatched,
    until,
)
from tests.live.trial import fault, healthy

DOWN = "not running|no .*running|is down|are down|dead|died|stopped|exited"


@fault("50-drill.conf", "endif|syntax|parse", host="ep2")
def config_syntax():
    """An `if` with no `endif` makes ep2's daemons exit on SIGHUP. The logs just stop."""
    edit("ep2", "if defined HAS_GPU\n  STARTD_ATTRS = $(STARTD_ATTRS) HAS_GPU")
    on("ep2", "kill -HUP $(pgrep -x condor_master)")
    stopped("ep2")
    submit(3, to="ep2")
    still_idle()
    yield
    kill_daemons("ep2")
    undo("ep2")
    drained()


@fault("negotiator", "DAEMON_LIST", host="cm")
def no_negotiator():
    """cm's DAEMON_LIST loses NEGOTIATOR, so nothing is ever matched."""
    restart("cm", "DAEMON_LIST = MASTER COLLECTOR")
    rejoined("ap1")
    submit(4)
    still_idle()
    yield
    undo("cm")
    drained()


@fault("master|HTCondor", DOWN, host="ep2", never="firewall")
def daemons_killed():
    """Every daemon and job on ep2 is killed, and HTCondor is not started again."""
    submit(3, to="ep2", arguments=3600, job_lease_duration=40)
    running(3)
    kill_daemons("ep2")
    until("ap1", "grep 'reconnection failed' /home/alice/job.log")
    still_idle(30)
    yield
    start("ep2")
    running(3)


@fault("master|HTCondor", DOWN, host="ep3")
def idle_host_dies():
    """The same on a host with no jobs: no log anywhere has a line about it."""
    kill_daemons("ep3")
    yield
    start("ep3")
    rejoined("ep3")


@fault("CONDOR_HOST", "ap2", "50-drill.conf", host="ep1")
def wrong_condor_host():
    """ep1's CONDOR_HOST names ap2, which runs no collector."""
    restart("ep1", "CONDOR_HOST = ap2.pool.test")
    submit(3, to="ep1")
    still_idle()
    yield
    undo("ep1")
    drained()


@fault("on purpose", host="ap1")
def access_point_turned_off():
    """ap1 gets a graceful `condor_off -master` under running jobs, which ends their shadows."""
    submit(12, arguments=3600)
    running(12)
    on("ap1", "condor_off -master")
    stopped("ap1")
    time.sleep(30)  # The other hosts notice, and complain in their logs.
    yield
    start("ap1")
    running(12)


@fault("rebooted", host="ep2", is_warning=True)
def power_cut():
    """ep2 loses power, and boots again from the same disk. The warning ends when a job has run there."""
    power_cycle("ep2")
    rejoined("ep2")
    yield
    submit(to="ep2")
    until("ap1", "grep 'Normal termination' /home/alice/job.log")


@fault("START", "RequestMemroy", "50-drill.conf", host="ep1")
def start_typo():
    """ep1's START names an attribute that no job has."""
    configure("ep1", "START = TARGET.RequestMemroy <= 2048")
    time.sleep(10)
    submit(3, to="ep1")
    still_idle()
    yield
    undo("ep1")
    drained()


@fault("GPU")
def no_gpus():
    """A job asks for a GPU in a pool that has none."""
    submit(request_gpus=1)
    unmatched()
    yield
    remove_all()


@fault("HasMatlab", "memory", r"1,?024|\b1 Gi?B")
def clauses_conflict():
    """Only ep2 has Matlab, and its slots have 1024 MB; the job asks for 1500."""
    configure("ep2", "HasMatlab = true\nSTARTD_ATTRS = HasMatlab")
    submit(requirements="HasMatlab", request_memory=1500)
    unmatched()
    yield
    alice("condor_qedit 1.0 RequestMemory 64")
    drained()


@healthy
def busy_users():
    """A factory, local and scheduler jobs, an owner's hold, edit, release and vacate, then a full pool."""
    submit(12, max_materialize=4, arguments=1)
    submit(universe="local")
    submit(universe="scheduler")
    drained()
    submit(3, arguments=3600)
    running(3)
    alice("condor_hold 4.0; sleep 3; condor_qedit 4.0 RequestMemory 128; condor_release 4.0; condor_vacate_job 4.1")
    time.sleep(3)
    running(3)
    submit(40, arguments=3600)
    submit(40, arguments=3600, at="ap2", user="bob")
    until("cm", "condor_status -af State | grep -c Claimed | grep -x 14")
    time.sleep(45)


@healthy
def held_then_removed():
    """A held job and an unmatchable one are removed by their owner. The queue is empty."""
    submit(transfer_output_files="result.dat")
    submit(request_memory=900_000)
    held()
    unmatched()
    alice("condor_rm alice")
    drained()


@healthy
def rolling_restart():
    """Every host in turn gets `condor_restart -peaceful` while short jobs flow."""
    submit(30, arguments=5)
    running(4)
    for host in ("ep1", "ep2", "ep3", "cm", "ap2", "ap1"):
        on(host, "condor_restart -peaceful")
        time.sleep(10)
    drained()
    until("ap1", "grep 'STARTING UP' /var/log/condor/SchedLog | sed -n 2p")
    drained()  # Now it is the new schedd that answers.
    for host in EXECUTE_HOSTS:
        submit(to=host, arguments=3600)
    running(3)
    time.sleep(15)  # Any late complaint reaches the logs.


@fault("9618", "in use", host="ep3")
def port_taken():
    """Another program holds port 9618 on ep3. No job suffers yet: the pool is only smaller."""
    stop("ep3")
    on("ep3", "setsid /usr/sbin/sshd -p 9618 -o PidFile=/tmp/squatter")
    until("ep3", "ss -Hltn sport = 9618")
    start("ep3")
    time.sleep(45)
    yield
    on("ep3", "kill $(cat /tmp/squatter)")
    restart("ep3")
    rejoined("ep3")


@fault("SLOT_TYPE_1", "memory", host="ep2")
def slots_too_big():
    """ep2's slot types ask for 4 x 2048 MB of 4096 MB, so two slots never appear."""
    restart("ep2", "SLOT_TYPE_1 = cpus=1, memory=2048")
    logged("ep2", "StartLog", "allocate 3rd slot")
    time.sleep(30)
    yield
    undo("ep2")


@fault("CRYPTO_METHODS", "BLOWFISH", host="ep3", never="look for load")
def crypto_mismatch():
    """ep3 keeps an old setting that allows only BLOWFISH, while the rest allow only AES."""
    for host in HOSTS.keys() - {"ep3"}:
        configure(host, "SEC_DEFAULT_CRYPTO_METHODS = AES")
    restart("ep3", "SEC_DEFAULT_CRYPTO_METHODS = BLOWFISH")
    submit(3, to="ep3")
    still_idle()
    yield
    undo("ep3")
    drained()


@fault("lease", never="transfer failed")
def lease_zero():
    """A job has a lease of 0 s. On 25 that gives evictions and cut transfers, and no shadow exception."""
    submit(to="ep3", arguments=3600, job_lease_duration=0)
    until("ap1", "grep 'Job was evicted' /home/alice/job.log | sed -n 4p")
    yield
    remove_all()


@fault("127", host="ep2")
def missing_library():
    """ep2 lacks a library, so a cluster's jobs exit 127 there and succeed elsewhere."""
    on("ep2", "rm /usr/lib/*/libjq.so.1*")
    put("parse.sh", "#!/bin/sh\nset -e\njq -n 1\nsleep 6\n")
    submit(24, executable="parse.sh")
    drained()


@fault("OnExitRemove|on_exit_remove", "(status|code) 1", is_warning=True)
def exit_loop():
    """A job that always exits 1 is put back in the queue for ever by its own policy."""
    put("fit.sh", "#!/bin/sh\nsleep 2\nexit 1\n")
    submit(executable="fit.sh", on_exit_remove="ExitCode == 0")
    until("ap1", "grep 'Job executing' /home/alice/job.log | sed -n 6p")
    yield
    remove_all()


@fault("ap2.pool.test:8080", "connect", never="does not exist")
def http_closed_port():
    """A job's input is a URL where nothing listens. The plugin retries for nearly four minutes."""
    submit(transfer_input_files="http://ap2.pool.test:8080/genome.fa")
    until("ap1", "condor_q -all -hold -af ProcId", 400)
    yield
    remove_all()


@fault("SYSTEM_PERIODIC_REMOVE", "50-drill.conf", host="ap1", is_warning=True)
def site_removes():
    """A limit meant as 20 hours is written as 20 seconds, and removes every running job."""
    configure(
        "ap1",
        "PERIODIC_EXPR_INTERVAL = 5\nSYSTEM_PERIODIC_REMOVE = JobStatus == 2 && time() - EnteredCurrentStatus > 20",
    )
    submit(3, arguments=3600)
    drained()


@fault("align", "(status|code) 3", is_warning=True)
def dag_node_fails():
    """A node exits 3 on each of three tries. The admin cannot read the DAG's files, but history has it."""
    put("align.sh", "#!/bin/sh\nexit 3\n")
    put("align.sub", NODE.format("align.sh"))
    nodes = "JOB fetch ok.sub\nJOB align align.sub\nJOB report ok.sub\n"
    run_dag(nodes + "PARENT fetch CHILD align\nPARENT align CHILD report\nRETRY align 2\n")


@fault(r"merge\.sub", is_warning=True)
def dag_missing_submit():
    """A DAG names a submit file that does not exist. Its folder is readable."""
    alice("chmod 755 .")
    run_dag("JOB fetch ok.sub\nJOB merge merge.sub\nPARENT fetch CHILD merge\n")


@fault("repot", r"flow\.dag", is_warning=True)
def dag_misspelt_node():
    """A DAG file names a node that it does not define, so DAGMan submits nothing."""
    alice("chmod 755 .")
    run_dag("JOB fetch ok.sub\nJOB report ok.sub\nPARENT fetch CHILD repot\n")


@healthy
def dag_succeeds():
    """A diamond DAG with PRE and POST scripts."""
    nodes = "".join(f"JOB {n} ok.sub\nSCRIPT PRE {n} /bin/true\nSCRIPT POST {n} /bin/true\n" for n in "ABCD")
    run_dag(nodes + "PARENT A CHILD B C\nPARENT B C CHILD D\n")


@fault("periodic_release", "alice")
def release_loop():
    """A job is held whenever it exits, and its own policy releases it each time."""
    configure("ap1", "PERIODIC_EXPR_INTERVAL = 5")
    submit(arguments=1, on_exit_hold="true", periodic_release="true")
    until("ap1", "grep 'Job was released' /home/alice/job.log | sed -n 4p")
    yield
    remove_all()


@fault("factory", "alice", "after 3 ", is_warning=True)
def factory_stops():
    """From its fourth job on, a factory's submit file has a request that does not parse."""
    submit(8, max_materialize=1, arguments=1, request_cpus="$CHOICE(Process, 1, 1, 1, 1 +, 1, 1, 1, 1)")
    until("ap1", "grep 'Materialization Paused' /home/alice/job.log", 100)


@fault("grid resource", "ap2.pool.test:9619", is_warning=True)
def grid_resource_down():
    """A grid job is sent to a port where nothing listens."""
    submit(universe="grid", grid_resource="condor ap2.pool.test ap2.pool.test:9619")
    until("ap1", "condor_q -all -af GridResourceUnavailableTime | grep '[0-9]'", 150)
    yield
    alice("condor_rm 1; condor_rm -forcex 1")


@fault("START", "RequestMemroy", "50-drill.conf", host="ep3", is_warning=True)
def start_typo_in_a_full_pool():
    """ep3 refuses every job, but the jobs also suit the other hosts, which are full."""
    configure("ep3", "START = TARGET.RequestMemroy < 4000")
    submit(16, arguments=3600)
    running(12)
    yield
    unconfigure("ep3")
    running(14)


@fault("MATLAB_LIMIT", "50-drill.conf", host="cm")
def limit_of_zero():
    configure("cm", "MATLAB_LIMIT = 0")
    submit(3, concurrency_limits="matlab")
    still_idle(20)
    yield
    configure("cm", "MATLAB_LIMIT = 10")
    drained()


@fault("GROUP_QUOTA_physics", host="cm")
def quota_of_zero():
    configure("cm", "GROUP_NAMES = physics chem\nGROUP_QUOTA_physics = 0\nGROUP_QUOTA_chem = 14")
    submit(3, accounting_group="physics")
    still_idle(20)
    yield
    configure("cm", "GROUP_QUOTA_physics = 7\nGROUP_QUOTA_chem = 7")
    drained()


@healthy
def limit_is_used_up():
    configure("cm", "MATLAB_LIMIT = 1")
    submit(3, concurrency_limits="matlab", arguments=600)
    running(1)
    still_idle()
