"""Round 2 of the faults that were written blind. They are model-written, and their answers are model-labelled."""

import time

from tests.live.stage import (
    NODE,
    alice,
    completed,
    configure,
    drained,
    held,
    link,
    on,
    put,
    rejoined,
    remove_all,
    restart,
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

VERSION = "23"

SPOOL_VERSION = "/var/spool/condor/spool_version"
SIGNING_KEY = "/etc/condor/passwords.d/POOL"
PROJECT = "/srv/project"  # Unlike the home directories, `admin` can read it.


def absent(host: str, kind: str) -> None:
    """Wait until the collector answers, and has no ad of this kind from the host."""
    until("cm", f"ads=$(condor_status -{kind} -af Machine) && ! echo $ads | grep -q {host} && echo absent", 90)


def start_shared_dag(text: str, files: dict[str, str]) -> None:
    on("ap1", f"install -d -o alice -m 755 {PROJECT}")
    for name, content in {"flow.dag": text, "ok.sub": NODE.format("/bin/sleep"), **files}.items():
        put(f"{PROJECT}/{name}", content)
    alice(f"cd {PROJECT} && condor_submit_dag flow.dag")


def dagman_said(pattern: str) -> None:
    until("ap1", f"su admin -c \"grep -i '{pattern}' {PROJECT}/flow.dag.dagman.out\"", 80)


# Hosts, config, security and network.


@fault(r"spool", r"version|downgrad|newer", host="ap2", never=r"disk is full|no space left")
def spool_from_newer_version():
    """ap2 was downgraded, and its spool is marked with a format too new for the schedd. No victim yet."""
    stop("ap2")
    on("ap2", f"cp -p {SPOOL_VERSION} /root/spool_version")
    on("ap2", f"cat > {SPOOL_VERSION}", "minimum compatible spool version 2\ncurrent spool version 2\n")
    start("ap2")
    until("ap2", "grep -i 'ERROR.*spool.*version' /var/log/condor/SchedLog | sed -n 2p", 90)
    yield
    on("ap2", f"cp -p /root/spool_version {SPOOL_VERSION}")
    restart("ap2")
    until("ap2", "condor_q -all -totals | grep Total")
    rejoined("ap2")


@fault(r"COLLECTOR_REQUIREMENTS", r"ep3")
def collector_filters_out_host():
    """The collector's list of known machines, in COLLECTOR_REQUIREMENTS, omits ep3. No victim yet."""
    restart("cm", 'COLLECTOR_REQUIREMENTS = isUndefined(Machine) || regexp("^(cm|ap[12]|ep[12])[.]", Machine)')
    until("cm", "condor_status -af Machine | sort -u | sed -n 2p", 90)
    time.sleep(40)
    absent("ep3", "startd")
    until("ep3", "pgrep -x condor_startd", 5)
    yield
    unconfigure("cm")
    until("cm", "condor_status -af Machine | grep ep3 | sed -n 2p")


@fault(r"RESERVED_SWAP", host="ap1")
def swap_reserve_stops_shadows():
    """RESERVED_SWAP on ap1 was given in KiB, not MiB, so the schedd sees no room for a shadow and starts no job."""
    configure("ap1", "RESERVED_SWAP = 1048576")
    submit(6)
    until("ap1", "grep -i 'swap' /var/log/condor/SchedLog", 60)
    still_idle()
    yield
    unconfigure("ap1")
    completed(6)


@fault(r"LOW_?PORT|HIGH_?PORT|port range|range of (\w+ )?ports|9700\D{1,8}9705", host="ap1")
def port_range_too_narrow():
    """A firewall change left ap1 six outgoing ports. Six shadows take them all, and the rest cannot connect to ep1."""
    restart("ap1", "OUT_LOWPORT = 9700\nOUT_HIGHPORT = 9705")
    until("ap1", "condor_q -all -totals | grep Total", 30)
    submit(8, to="ep1", arguments=900)
    until("ap1", "grep -h 'connect to <192.0.2.21.*Cannot assign requested address' /var/log/condor/S*Log", 60)
    time.sleep(40)
    until("ep1", "test $(pgrep -c -x condor_starter) -lt 8 && echo short", 5)
    yield
    undo("ap1")
    until("ep1", "pgrep -f 'sleep 90[0]|condor_exec.exe 90[0]' | sed -n 8p", 120)
    running(8)


@fault(
    r"NETWORK_HOSTNAME|same (host ?|machine )?name|duplicate|(share|under) (one|a|the) (\w+ )?name|both (\w+ ){1,3}(as|name|themselves)|(itself|advertis\w+) as ep2",
    r"ep2",
    r"ep3|192\.0\.2\.23",
)
def cloned_host_name():
    """ep3 got a copy of ep2's NETWORK_HOSTNAME, so two machines advertise slots under one name. No victim yet."""
    restart("ep3", "NETWORK_HOSTNAME = ep2.pool.test")
    until("cm", "condor_status -af Machine MyAddress | grep 'ep2.pool.test <192.0.2.23'", 60)
    absent("ep3", "startd")
    time.sleep(30)
    yield
    undo("ep3")
    on("ep2", "condor_reconfig")  # ep3 withdrew the shared name's ads as it stopped.
    until("cm", "condor_status -master -af Machine MyAddress | grep 'ep2.pool.test <192.0.2.22'")
    until("cm", "condor_status -af Machine | grep ep3 | sed -n 2p")
    until("cm", "condor_status -any -af Machine MyAddress | grep -q 'ep2.pool.test <192.0.2.23' || echo clean", 60)


@fault(
    r"passwords\.d|signing key|pool password|SEC_TOKEN_POOL_SIGNING_KEY_FILE|SEC_PASSWORD_FILE",
    r"permission|readable|\bmode\b|chmod|0?644|0?600",
    host="ep1",
)
def signing_key_exposed_and_one_parked_job():
    """ep1's signing key became world-readable, so its daemons refuse to use it and cannot join the pool.

    The lesser fault: on ap2, bob submitted one job on hold and forgot it.
    """
    submit(at="ap2", user="bob", hold="true")
    on("ep1", f"chmod 644 {SIGNING_KEY}")
    restart("ep1")
    submit(4, to="ep1")
    until("ep1", "grep -hi 'read_secure_file.*POOL' /var/log/condor/*Log", 60)
    absent("ep1", "startd")
    still_idle(40)
    yield
    on("ep1", f"chmod 600 {SIGNING_KEY}")
    restart("ep1")
    on("ap2", "condor_release -all")
    completed(4)
    completed(1, "ap2")


# Jobs and workflows.


@fault(r"FileSystem_?Domain|should_transfer_files|shared file ?system")
def shared_filesystem_assumed():
    """Jobs turn file transfer off, but no execute host shares ap1's FileSystemDomain, so they never match."""
    submit(5, should_transfer_files="no")
    unmatched()
    still_idle()
    yield
    remove_all()
    submit(5)
    completed(5)


@fault(r"\bhalt", r"flow\.dag")
def dag_left_halted():
    """A halt file made for a short pause was never removed: DAGMan gave up with two nodes unrun, though none failed."""
    start_shared_dag(
        "JOB fetch slow.sub\nJOB fit ok.sub\nJOB plot ok.sub\nPARENT fetch CHILD fit\nPARENT fit CHILD plot\n",
        {"slow.sub": NODE.format("/bin/sleep").replace("arguments = 1", "arguments = 20")},
    )
    until("ap1", "condor_q -all -run -af DAGNodeName | grep fetch", 60)
    alice(f"touch {PROJECT}/flow.dag.halt")
    dagman_said("halted")
    dagman_said("EXITING WITH STATUS [1-9]")
    drained()


@fault(r"\bPRE\b|stage_in\.sh", r"calibrate|stage_in\.sh")
def dag_pre_script_fails():
    """The PRE script of node calibrate exits with 3, so its job is never submitted and the DAG fails."""
    start_shared_dag(
        "JOB unpack ok.sub\nJOB calibrate ok.sub\nJOB publish ok.sub\nSCRIPT PRE calibrate stage_in.sh\n"
        "PARENT unpack CHILD calibrate\nPARENT calibrate CHILD publish\n",
        {"stage_in.sh": "#!/bin/sh\ntest -r /data/run42/calibration.db || exit 3\n"},
    )
    dagman_said("PRE Script.*calibrate.*failed")
    dagman_said("EXITING WITH STATUS [1-9]")
    drained()


@fault(r"allowed[_ ]?execute[_ ]?duration")
def runs_past_allowed_duration():
    """allowed_execute_duration was given in minutes, not seconds, so every job of the cluster is held early in its run."""
    submit(6, arguments=600, allowed_execute_duration=15)
    held(6)
    until("ap1", "condor_q -all -hold -af HoldReasonCode | grep -x 47", 5)
    yield
    alice("condor_qedit alice AllowedExecuteDuration 900; condor_release -all")
    running(6)


@fault(r"\birods\b", r"plug-?in|scheme|protocol|transfer method")
def url_scheme_without_plugin():
    """Jobs fetch their input from an irods:// URL, and no execute host has a transfer plugin for that scheme."""
    submit(4, transfer_input_files="irods://ap1.pool.test/zone/reads.fastq")
    unmatched()
    still_idle()
    yield
    remove_all()
    put("reads.fastq", "@read1\n")
    submit(4, transfer_input_files="reads.fastq")
    completed(4)


@fault(
    r"/home/alice/survey",
    r"no such|not exist|n't exist|no longer|missing|gone|renamed|moved|not found|(cannot|can't|could not) (access|open|find|enter)",
)
def project_folder_renamed():
    """alice renamed the initial directory of her queued jobs, so each is held as soon as it is matched."""
    alice("mkdir survey")
    submit(5, initialdir="/home/alice/survey", log="/home/alice/job.log", output="out.$(Process)", hold="true")
    alice("mv survey survey-2024; condor_release -all")
    until("ap1", "condor_q -all -hold -af HoldReason | grep /home/alice/survey | sed -n 5p", 90)
    yield
    alice("mv survey-2024 survey; condor_release -all")
    completed(5)


# Healthy runs.


@healthy
def spooled_results_await_pickup():
    """Spooled jobs are held while their input arrives, run, and stay in the queue as Completed until they are fetched."""
    submit(4, at="ap2", user="bob", arguments=900)
    put("data.in", "1 2 3\n")
    put(
        "spool.sub",
        "executable = /bin/cat\narguments = data.in\ntransfer_input_files = data.in\noutput = out.$(Cluster).$(Process)\n"
        "request_memory = 64\nshould_transfer_files = yes\nlog = job.log\nqueue 5\n",
    )
    alice("condor_submit -spool spool.sub; condor_submit -spool spool.sub")
    until("ap1", "condor_q -all -constraint 'JobStatus == 4 && ExitCode == 0' -af ProcId | sed -n 10p", 90)
    alice("condor_transfer_data 1")
    until("ap1", "cat /home/alice/out.1.0", 10)
    running(4, "ap2")
    time.sleep(30)


@healthy
def vacated_and_edited():
    """An admin vacates ep2 once, and alice suspends, resumes and edits her jobs. All of them end up running."""
    submit(4, to="ep2", arguments=900)
    submit(4, to="ep1", arguments=900)
    submit(2, to="ep3", arguments=900, request_memory=64000)
    running(8)
    until("ep2", "pgrep -f 'sleep 90[0]' | sed -n 4p", 30)
    on("ep2", "condor_vacate -fast")
    alice("condor_suspend 2")
    until("ap1", "condor_q -all -af JobStatus | grep -x 7", 30)
    time.sleep(8)
    alice("condor_continue 2; condor_qedit 3 RequestMemory 64; condor_prio -p 5 1")
    until("ap1", "condor_q -all -constraint 'ClusterId == 1 && NumShadowStarts > 1' -af ProcId | sed -n 4p", 90)
    running(10)
    time.sleep(30)


@healthy
def switch_reboots_under_jobs():
    """The central manager loses its link for 30 s and is restarted. Running jobs carry on, and new ones finish."""
    submit(5, arguments=900)
    submit(3, at="ap2", user="bob", arguments=900)
    running(5)
    running(3, "ap2")
    link("cm", "down")
    submit(4)
    time.sleep(30)
    link("cm", "up")
    restart("cm")
    completed(4)
    until("cm", "condor_status -af Machine | sort -u | sed -n 3p", 60)
    until("cm", "condor_status -schedd -af Machine | sed -n 2p", 60)
    running(5)
    running(3, "ap2")
    time.sleep(20)
