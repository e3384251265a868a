"""Faults that were written with the product in view. What each must say is model-labelled."""

import time

from tests.live.hosts import HOSTS
from tests.live.stage import (
    NODE,
    alice,
    configure,
    drained,
    edit,
    held,
    link,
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
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"


@fault("SUSPEND = TotalJobRunTime", host="ep2", is_warning=True)
def suspend_policy():
    """ep2 suspends every job after 3 s, and never lets it go on."""
    configure("ep2", "WANT_SUSPEND = true\nSUSPEND = TotalJobRunTime > 3\nCONTINUE = false\nPOLLING_INTERVAL = 2")
    submit(2, to="ep2", arguments=600)
    logged("ep2", "StartLog", "Suspended")
    time.sleep(35)
    yield
    unconfigure("ep2")
    logged("ep2", "StartLog", "Suspended -> Busy")


@fault("PREEMPT = TotalJobRunTime", "times in a row", host="ep2")
def preempt_loop():
    """ep2 preempts every job after 4 s. The snapshot is taken while the job runs again."""
    configure("ep2", "PREEMPT = TotalJobRunTime > 4\nWANT_SUSPEND = false\nPOLLING_INTERVAL = 1")
    submit(to="ep2", arguments=600)
    until("ap1", "condor_q -all -constraint 'NumJobStarts > 3 && JobStatus == 2' -af ProcId")
    yield
    unconfigure("ep2")
    running(1)


@fault("health.sh", "NODE_IS_HEALTHY =\\?= true", host="ep2")
def startd_cron_fails():
    """START on ep2 needs an attribute from a cron job whose program is missing."""
    cron = "STARTD_CRON_JOBLIST = health\nSTARTD_CRON_health_EXECUTABLE = /opt/site/health.sh\nSTARTD_CRON_health_PERIOD = 10"
    restart("ep2", f"{cron}\nSTART = NODE_IS_HEALTHY =?= true")
    submit(2, to="ep2")
    still_idle(40)


@fault("should_transfer_files", 'FileSystemDomain is "ap1', host="ap1")
def no_shared_file_system():
    """A job that transfers no files needs the access point's file system, which no execute host has."""
    submit(2, should_transfer_files="no")
    still_idle(35)


@fault("no disk", "RESERVED_DISK = 100000000", host="ep2")
def reserved_disk():
    """RESERVED_DISK leaves no disk, so ep2's slots are broken. Their ads give the reason on two lines."""
    restart("ep2", "RESERVED_DISK = 100000000")
    submit(2, to="ep2")
    still_idle(40)


@fault(r"JOB_TRANSFORM_site = SET Requirements \(\$\(MY.Requirements\)\)", host="ap1")
def transform_adds_a_clause():
    """ap1 makes every job ask for an attribute that no slot has."""
    transform = "JOB_TRANSFORM_site @=end\n SET Requirements ($(MY.Requirements)) && TARGET.HasCvmfs\n@end"
    configure("ap1", f"JOB_TRANSFORM_NAMES = site\n{transform}")
    submit(2)
    still_idle(35)


@fault("JOB_DEFAULT_REQUESTMEMORY", host="ap1")
def default_request_too_big():
    """A job that names no memory gets a default that no slot has."""
    configure("ap1", "JOB_DEFAULT_REQUESTMEMORY = 2048000")
    alice("condor_submit", "executable = /bin/true\nshould_transfer_files = yes\nqueue 2\n")
    still_idle(35)


@fault("STARTD_ATTRS does not name it", host="ep2")
def attribute_not_listed():
    """ep2 sets an attribute that jobs need, and does not advertise it."""
    configure("ep2", "HasScratchSsd = true")
    submit(2, requirements="HasScratchSsd")
    still_idle(35)
    yield
    configure("ep2", "STARTD_ATTRS = $(STARTD_ATTRS) HasScratchSsd")
    drained()


@fault("ENABLE_URL_TRANSFERS", host="ep2")
def url_transfers_turned_off():
    """The only host that a job may use has no file transfer plugins."""
    restart("ep2", "ENABLE_URL_TRANSFERS = false")
    submit(2, to="ep2", transfer_input_files="http://ap1.pool.test/input")
    still_idle(40)
    yield
    remove_all()


@fault("connection broker", "CCB_ADDRESS = ap2", host="ep2")
def wrong_ccb_address():
    """ep2 reaches the collector, and not the broker through which others would reach it."""
    restart("ep2", "CCB_ADDRESS = ap2.pool.test:9999\nPRIVATE_NETWORK_NAME = rack2")
    logged("ep2", "SharedPortLog", "connection to CCB server")
    time.sleep(30)
    yield
    undo("ep2")


@fault("MAX_TRANSFER_INPUT_MB = 1", host="ap1")
def input_over_the_limit():
    """ap1 allows less input than a job has."""
    configure("ap1", "MAX_TRANSFER_INPUT_MB = 1")
    alice("head -c 5000000 /dev/zero > big")
    submit(2, transfer_input_files="big")
    held(2)


@fault("SYSTEM_PERIODIC_HOLD = JobStatus == 2", host="ap1")
def site_holds_in_its_own_words():
    """The hold reason names no policy."""
    policy = 'SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - EnteredCurrentStatus > 3\nSYSTEM_PERIODIC_HOLD_REASON = "Job ran too long"'
    configure("ap1", f"{policy}\nPERIODIC_EXPR_INTERVAL = 3")
    submit(3, arguments=600)
    held(3)


@fault("removed by SYSTEM_PERIODIC_REMOVE_Walltime", host="ap1")
def site_removes_in_its_own_words():
    """One of two named policies removes jobs, with a reason that names neither."""
    configure(
        "ap1",
        "SYSTEM_PERIODIC_REMOVE_NAMES = Disk Walltime\nSYSTEM_PERIODIC_REMOVE_Disk = DiskUsage > 100000000\n"
        "SYSTEM_PERIODIC_REMOVE_Walltime = JobStatus == 2 && time() - EnteredCurrentStatus > 3\n"
        'SYSTEM_PERIODIC_REMOVE_Walltime_REASON = "Job ran too long"\nPERIODIC_EXPR_INTERVAL = 3',
    )
    submit(3, arguments=600)
    drained()


@fault("Permission denied", "UID_DOMAIN = other.test", host="ep2")
def jobs_run_as_nobody():
    """In another UID_DOMAIN, jobs cannot write to their owner's folder on a shared file system."""
    configure("ep2", "UID_DOMAIN = other.test\nFILESYSTEM_DOMAIN = ap1.pool.test")
    submit(3, to="ep2", should_transfer_files="no", output="out.$(Process)")
    held(3)


@fault("condor_shadow", "No such file or directory", host="ap1")
def shadow_missing():
    """The line that is known says what failed, and the line before it says why."""
    on("ap1", "rm /usr/sbin/condor_shadow")
    submit(2)
    logged("ap1", "SchedLog", "spawnJobHandlerRaw")


@fault("the folder for out does not exist", "DAG flow.dag waits for its node a", host="ap1")
def dag_node_held():
    """A DAG's only node cannot store its output."""
    put("a.sub", f"output = /nowhere/out\n{NODE.format('/bin/sleep')}")
    put("flow.dag", "JOB a a.sub\n")
    alice("condor_submit_dag flow.dag")
    held()


@fault("DENY_WRITE lists alice@", host="ap1")
def user_denied():
    """The schedd's line blames the address, although the entry names a user."""
    configure("ap1", "DENY_WRITE = alice@*")
    for _ in range(3):
        alice("condor_submit", "executable = /bin/true\nqueue\n")


@fault("it asks for 900 TB of disk")
def too_much_disk():
    """Since 25.12 it is the slot that tests this, and not the job's own Requirements."""
    submit(request_disk="900T")
    still_idle(35)


@fault("periodic_vacate", host="ap1")
def vacate_loop():
    """Only the job's ad says who evicts it."""
    configure("ap1", "PERIODIC_EXPR_INTERVAL = 2")
    submit(to="ep1", arguments=600, periodic_vacate="JobStatus == 2 && time() - EnteredCurrentStatus > 3")
    until("ap1", "condor_q -all -constraint 'NumJobStarts > 3' -af ProcId", 90)


@fault("DAEMON_LIST = MASTER", host="ep2")
def only_a_master():
    """A new line replaces ep2's DAEMON_LIST."""
    restart("ep2", "DAEMON_LIST = MASTER")
    submit(2, to="ep2")
    still_idle(35)


@fault("/etc/hosts", "192.0.2.99", host="ep2")
def stale_hosts_file():
    """ep2 has an old address for the central manager."""
    on("ep2", "sed -i 's/192.0.2.10/192.0.2.99/' /etc/hosts")
    restart("ep2")
    time.sleep(35)
    yield
    on("ep2", "sed -i 's/192.0.2.99/192.0.2.10/' /etc/hosts; condor_reconfig")
    rejoined("ep2")


@fault("node align 6 times", "status 1")
def dag_retries_for_ever():
    """A node that always fails has so many retries that its DAG does not end."""
    put("bad.sub", NODE.format("/bin/false"))
    put("flow.dag", "JOB align bad.sub\nRETRY align 1000\n")
    alice("condor_submit_dag flow.dag")
    until("ap1", "condor_history -af ProcId | sed -n 6p", 150)


@fault("/etc/condor/site.local", "does not exist", host="ep2", is_warning=True)
def local_config_file_missing():
    """ep2's daemons still run, but could not start again."""
    edit("ep2", "REQUIRE_LOCAL_CONFIG_FILE = true\nLOCAL_CONFIG_FILE = /etc/condor/site.local")
    yield
    on("ep2", "touch /etc/condor/site.local")


@healthy
def debug_everywhere():
    """Every daemon logs all that it can, through jobs and a restart."""
    for host in HOSTS:
        edit(host, "ALL_DEBUG = D_FULLDEBUG D_SECURITY D_COMMAND\nMAX_DEFAULT_LOG = 200000")
        on(host, "condor_reconfig")
    submit(10)
    drained()
    on("ep2", "condor_restart")
    submit(4, arguments=600)
    running(4)
    time.sleep(15)


@healthy
def rank_preempts_once():
    """ep3 prefers bob. The jobs that made way for him wait their turn."""
    configure("ep3", 'RANK = Owner == "bob"')
    configure("cm", "NEGOTIATOR_CONSIDER_PREEMPTION = true")
    submit(2, to="ep3", arguments=600)
    running(2)
    submit(2, to="ep3", at="ap2", user="bob", arguments=600)
    running(2, "ap2")
    time.sleep(35)


@healthy
def blips_and_typos():
    """A link drops briefly, two daemons restart, and users type commands that are refused."""
    submit(6, arguments=600)
    running(6)
    link("ep2", "down")
    time.sleep(25)
    link("ep2", "up")
    on("ap1", "condor_restart -fast -schedd")
    on("cm", "condor_restart")
    time.sleep(25)
    alice("condor_suspend 1.0; condor_hold 1.1; condor_rm 1.2; condor_submit", "executable = /nowhere\nqueue\n")
    alice("condor_rm 99; condor_q 77; condor_release 1.4; condor_qedit 1.3 Owner 3")
    on("ap1", "su - bob -c 'condor_rm 1.3; condor_hold alice; condor_off'")
    time.sleep(10)


@fault(r"time\(\) - JobStart", host="ep2", never="memory")
def startd_holds():
    """ep2 holds jobs for their run time, with a subcode that was copied from an example about memory."""
    policy = 'use POLICY : WANT_HOLD_IF(TooLong, 102, "ran too long")\nTooLong = (time() - JobStart) > 5'
    configure("ep2", f"{policy}\nPOLLING_INTERVAL = 2")
    submit(2, to="ep2", arguments=100)
    held(2)


@fault("missed its time", never="milliseconds")
def cron_window_missed():
    """The jobs' deferral_time had passed when they were submitted."""
    submit(2, deferral_time=int(time.time()) - 100)
    still_idle()


@fault("STARTD_NOCLAIM_SHUTDOWN = 10", host="ep2", never="on purpose", is_warning=True)
def noclaim_shutdown():
    """A knob that was meant for glideins stops HTCondor on ep2 as soon as it is idle."""
    restart("ep2", "STARTD_NOCLAIM_SHUTDOWN = 10")
    time.sleep(60)


@fault("state.dat", "transfer_checkpoint_files", never="hung")
def checkpoint_file_missing():
    """A job never writes its checkpoint. Its starter goes on restarting it after the hold, and is killed."""
    put("c.sh", "#!/bin/sh\nsleep 2\nexit 85\n")
    submit(1, to="ep2", executable="c.sh", checkpoint_exit_code=85, transfer_checkpoint_files="state.dat")
    logged("ep2", "StartLog", "hardkill")


@fault("hook", "cvmfs is down", host="ep2")
def prepare_hook_fails():
    """ep2's hook fails for every job, and prints why."""
    script = "#!/bin/sh\necho cvmfs is down >&2\nexit 1\n"
    on("ep2", "cat > /usr/local/bin/prep; chmod 755 /usr/local/bin/prep", script)
    configure("ep2", "STARTER_JOB_HOOK_KEYWORD = SITE\nSITE_HOOK_PREPARE_JOB = /usr/local/bin/prep")
    submit(3, to="ep2")
    held(3)


@fault("SEC_DEFAULT_ENCRYPTION = NEVER", "policies conflict", host="ep2", never="firewall")
def encryption_never():
    """ep2 refuses the encryption that the collector requires. The collector's line names no client."""
    restart("ep2", "SEC_DEFAULT_ENCRYPTION = NEVER")
    time.sleep(45)


@fault("POST script", "node A", is_warning=True)
def dag_post_fails():
    """A node's job succeeds and its POST script fails, in a folder that the admin cannot read."""
    put("post.sh", "#!/bin/sh\nexit 2\n")
    run_dag("JOB A ok.sub\nJOB B ok.sub\nPARENT A CHILD B\nSCRIPT POST A post.sh\n")


@fault("expression for RequestMemory that is undefined", "request_memory")
def request_is_undefined():
    """The request names an attribute that a job has only once it has run."""
    submit(2, request_memory="MemoryUsage * 2")
    still_idle()


@fault("Accountantnew.log", host="cm")
def accountant_log_corrupt():
    """A record in the middle of the negotiator's saved state is damaged."""
    submit(2)
    drained()
    stop("cm")
    on("cm", "sed -i '3s/.*/zzz garbage/' /var/spool/condor/Accountantnew.log")
    start("cm")
    time.sleep(10)
    submit(2)
    still_idle()


@fault("9619", host="cm")
def collector_moves_port():
    """Only the central manager is told of the collector's new port."""
    restart("cm", "SHARED_PORT_PORT = 9619\nCOLLECTOR_HOST = cm.pool.test:9619")
    time.sleep(50)


@fault("FLOCK_TO", host="ap1", never="CONDOR_HOST", is_warning=True)
def flock_target_dead():
    """ap1 flocks to a host that runs no collector."""
    configure("ap1", "FLOCK_TO = ep3.pool.test\nFLOCK_INCREMENT = 1\nMIN_FLOCK_LEVEL = 1")
    submit(30, arguments=25)
    time.sleep(50)
    yield
    remove_all()
    undo("ap1")


@fault("out of disk space in /data", host="ap1")
def home_full():
    """The disk that the jobs' output goes to is full."""
    on("ap1", "mkdir /data; mount -t tmpfs -o size=1m,mode=777 tmpfs /data")
    put("o.sh", "#!/bin/sh\nhead -c 3000000 /dev/zero > out\n")
    submit(2, executable="/home/alice/o.sh", initialdir="/data")
    held(2)
    yield
    on("ap1", "mount -o remount,size=50m /data; condor_release -all")
    drained()


@fault("LOG folder belongs to root", host="ep2")
def log_dir_unwritable():
    """ep2's master cannot start, and cannot log why."""
    stop("ep2")
    on("ep2", "chown -R root:root /var/log/condor")
    start("ep2")
    time.sleep(45)


@fault("MEMORY = 4 ", host="ep1")
def memory_knob_in_gigabytes():
    """The only host with cores enough for the jobs now offers 4 MB."""
    restart("ep1", "MEMORY = 4")
    submit(3, request_cpus=2)
    still_idle(55)


@fault("MAX_JOBS_PER_OWNER", host="ap1", is_warning=True)
def owner_cap_stalls_dag():
    """DAGMan itself is the one job that its owner may have, so it can submit no node."""
    configure("ap1", "MAX_JOBS_PER_OWNER = 1")
    run_dag("JOB A ok.sub\n")


@fault("No such file", "x509up_u1")
def proxy_vanished():
    """The jobs' proxy file is gone. The starter sees only that a transfer stops, and the shadow says why."""
    submit(2, hold="true")
    on("ap1", """condor_qedit 1 x509userproxy '"/tmp/x509up_u1"'; condor_release -all""")
    time.sleep(40)


@fault("SEC_DEFAULT_AUTHENTICATION_METHODS = SSL", host="ep2", never="firewall")
def ssl_only():
    """ep2 offers only a method that the collector does not take."""
    restart("ep2", "SEC_DEFAULT_AUTHENTICATION_METHODS = SSL")
    time.sleep(45)
    yield
    undo("ep2")


@fault("Unterminated double-quote", "STARTER_JOB_ENVIRONMENT", host="ep2")
def starter_env_bad():
    """ep2's starters give up on a knob that does not parse, in a line that has no error word."""
    configure("ep2", 'STARTER_JOB_ENVIRONMENT = "A=1 B')
    submit(3, to="ep2")
    time.sleep(45)


@fault("second negotiator", "DAEMON_LIST", host="ap2", is_warning=True)
def second_negotiator():
    """An access point was given the central manager's list of daemons."""
    restart("ap2", "DAEMON_LIST = MASTER SCHEDD NEGOTIATOR")
    submit(20, arguments=10)
    time.sleep(55)
    yield
    undo("ap2")
    drained()


@fault("schedd on ap1 is suspended", host="ap1")
def schedd_frozen():
    """The schedd gets SIGSTOP. Its ad goes stale, which the negotiator complains of."""
    submit(2, arguments=5)
    on("ap1", "kill -STOP $(pgrep -x condor_schedd)")
    time.sleep(40)
    yield
    on("ap1", "kill -CONT $(pgrep -x condor_schedd)")
    drained()


@healthy
def priorities_and_edits():
    """An admin and a user run their everyday tools on a busy queue, and condor_preen logs errors of its own."""
    submit(20, arguments=15)
    running(5)
    on("cm", "condor_userprio -setfactor alice@pool.test 5000")
    alice("condor_prio -p 5 1.19; condor_suspend 1.0; sleep 4; condor_continue 1.0")
    alice("condor_hold 1.1; sleep 3; condor_release 1.1; condor_tail 1.2; condor_ssh_to_job 1.3 true; condor_rm 1.4")
    on("ap1", "condor_preen; condor_q -better-analyze 1.19")
    drained()
