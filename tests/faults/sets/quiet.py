"""Faults that no error line tells of, and healthy pools that look like them. What each must say is model-labelled."""

import time

from tests.live.hosts import DOMAIN, EXECUTE_HOSTS
from tests.live.stage import (
    NODE,
    alice,
    configure,
    drained,
    edit,
    link,
    on,
    put,
    restart,
    running,
    still_idle,
    submit,
    unconfigure,
    undo,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"
HEALTH_CHECK = """
STARTD_CRON_JOBLIST = health
STARTD_CRON_health_EXECUTABLE = /usr/local/bin/node-health
STARTD_CRON_health_PERIOD = 5s
START = NODE_IS_HEALTHY =?= true && TARGET.WantsNoNode =!= true
"""


def slot_on(host, constraint):
    until("cm", f"condor_status -constraint 'Machine == \"{host}.{DOMAIN}\" && ({constraint})' -af Name")


def backlog():
    submit(120, arguments=20)
    still_idle(45)


@fault("14 cores", "drain", "kernel update")
def all_drained():
    for host in EXECUTE_HOSTS:
        on("cm", f"condor_drain -reason 'kernel update' {host}.{DOMAIN}")
        slot_on(host, 'State == "Drained"')
    submit(10)
    still_idle(45)
    yield
    for host in EXECUTE_HOSTS:
        on("cm", f"condor_drain -cancel {host}.{DOMAIN}")
    drained()


@fault("4 cores", "START is false", "50-drill.conf", host="ep2")
def start_left_false():
    configure("ep2", "START = false")
    backlog()


@fault(
    "8 cores", "NODE_IS_HEALTHY is false", "node-health", "/scratch is not mounted", host="ep1", never="change START"
)
def health_check_fails():
    check = "echo 'NODE_IS_HEALTHY = false'; echo 'NODE_HEALTH = \"/scratch is not mounted\"'"
    on("ep1", "cat > /usr/local/bin/node-health; chmod 755 /usr/local/bin/node-health", f"#!/bin/sh\n{check}\n")
    configure("ep1", HEALTH_CHECK)
    backlog()


@fault("stranded", "64 MB of memory for each core", "MEMORY = 512", host="ep1")
def too_little_memory():
    restart("ep1", "MEMORY = 512")
    submit(20, arguments=900, request_memory=400)
    still_idle(45)


@fault("physics is at its quota of 2", "12 free cores", host="cm")
def quota_leaves_the_pool_free():
    configure("cm", "GROUP_NAMES = physics\nGROUP_QUOTA_physics = 2")
    submit(30, arguments=900, accounting_group="physics", accounting_group_user="alice")
    still_idle(45)


@fault("bob", "alice, whose priority is worse", "DEFRAG")
def big_job_is_passed_over():
    configure("ep1", "CLAIM_WORKLIFE = 0")
    on("cm", f"condor_userprio -setfactor alice@{DOMAIN} 100000")
    submit(200, to="ep1", arguments="$$([3 + random(20)])")
    running(8)
    submit(1, user="bob", request_cpus=8)
    still_idle(80)


@fault("All 20 jobs", "sweep", "status 127", r"tail /home/alice/sweep\.\d+\.err")
def sweep_fails():
    put("sweep.sh", "#!/bin/sh\nexec analyse --seed $1\n")
    submit(20, executable="sweep.sh", arguments="$(Process)", error="sweep.$(Process).err", batch_name="sweep")
    drained()


@fault("status 3", r"ends with: no such sample: \[left out\]", never="hunter2")
def sweep_fails_in_an_open_folder():
    put("sweep.sh", '#!/bin/sh\necho "no such sample: $1" >&2; exit 3\n')
    submit(5, executable="sweep.sh", arguments="hunter2", error="/tmp/sweep.$(Process).err")
    drained()


@fault("stuck in file transfer", "alice")
def transfer_hangs():
    put("plugin", '#!/bin/sh\nif [ "$1" = -classad ]; then echo \'SupportedMethods = "slow"\'; else sleep 900; fi\n')
    submit(1, transfer_plugins="slow=plugin", transfer_input_files="slow://server/data", request_disk="1M")
    time.sleep(80)


@fault("checkpoints in a loop", "alice")
def checkpoint_loop():
    put("step.sh", "#!/bin/sh\necho 1 > state; sleep 1; exit 85\n")
    submit(1, executable="step.sh", checkpoint_exit_code=85, transfer_checkpoint_files="state")
    time.sleep(60)


@fault("flow.dag", "PRE script still runs")
def pre_script_hangs():
    put("ok.sub", NODE.format("/bin/sleep"))
    put("flow.dag", "JOB first ok.sub\nSCRIPT PRE first /bin/sleep 900\n")
    alice("condor_submit_dag flow.dag")
    time.sleep(80)


@fault("needs a reconfig", "MAXJOBRETIREMENTTIME = 7200", "50-drill.conf", host="ep3", never="hunter2")
def reconfig_forgotten():
    for host in EXECUTE_HOSTS:
        edit(host, "MAXJOBRETIREMENTTIME = 7200\nSITE_WORD = hunter2")
    for host in ("ep1", "ep2"):
        on(host, "condor_reconfig")
    time.sleep(65)
    yield
    on("ep3", "condor_reconfig")


@fault("needs a restart", "NUM_CPUS = 16", "runs with 8", host="ep1")
def restart_needed():
    configure("ep1", "NUM_CPUS = 16")
    time.sleep(65)
    yield
    restart("ep1")
    slot_on("ep1", "TotalCpus == 16")


@fault("gone silent", "8 cores", host="ep1")
def host_cut_off():
    submit(1, to="ep1", arguments=900)
    running(1)
    link("ep1", "down")
    time.sleep(55)


@fault("advertises", "192.0.2.99", "TCP_FORWARDING_HOST", host="ep2", never="no firewall")
def advertises_another_address():
    """Its own daemons still reach each other, by the private network."""
    restart(
        "ep2", "TCP_FORWARDING_HOST = 192.0.2.99\nPRIVATE_NETWORK_NAME = lab\nPRIVATE_NETWORK_INTERFACE = 192.0.2.22"
    )
    submit(2, to="ep2")
    still_idle(60)
    yield
    undo("ep2")
    drained()


@fault("limit of 3 running jobs|MAX_JOBS_RUNNING", host="ap1")
def schedd_at_its_limit():
    configure("ap1", "MAX_JOBS_RUNNING = 3")
    submit(10, arguments=900)
    still_idle(45)


@fault("CLAIMTOBE", "anyone", host="ap1")
def anyone_may_claim_to_be():
    configure("ap1", "SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE, FS, IDTOKENS")
    yield
    unconfigure("ap1")


@healthy
def nodes_are_reserved():
    """Each START is false while no job is given, and would be true for one of bob's."""
    configure("ep2", 'START = Owner =?= "bob"')
    configure("ep3", 'IsBobs = TARGET.Owner =?= "bob"\nSTARTD_ATTRS = IsBobs\nSTART = IsBobs && Memory > 0')
    backlog()


@healthy
def one_host_is_in_maintenance():
    on("cm", f"condor_drain -reason 'new disk' ep3.{DOMAIN}")
    configure("ap1", "MAX_JOBS_RUNING = 5")
    backlog()
