"""What round 6 of the faults that were written blind taught. They are model-written, and model-labelled."""

import time

from tests.live.campus import campus_day
from tests.live.stage import (
    completed,
    configure,
    drained,
    held,
    in_history,
    logged,
    on,
    put,
    rejoined,
    restart,
    running,
    start,
    stop,
    submit,
    unconfigure,
    undo,
    until,
)
from tests.live.trial import fault, healthy

VERSION = "25"


def linger(began: float, seconds: int = 65) -> None:
    time.sleep(max(0, began + seconds - time.time()))


def started_since(at: str, since: float, constraint: str = "true") -> None:
    """Waits until a job that meets the constraint has begun to execute after that time."""
    query = f"-constraint 'JobCurrentStartExecutingDate > {int(since)} && ({constraint})' -af ProcId"
    until(at, f"condor_q -all {query}; condor_history {query}", 150)


def waiting(at: str, constraint: str, count: int = 1) -> None:
    """Waits until that many such jobs have been idle for a minute."""
    idle = f"JobStatus == 1 && time() - EnteredCurrentStatus > 60 && ({constraint})"
    until(at, f"condor_q -all -constraint '{idle}' -af ProcId | sed -n {count}p", 150)


@fault(
    r"GPU",
    r"discovery|inventory|driver|detect|no longer|lost|(no|0|zero) GPUs|GPUs? (are |is |have |has )?(gone|missing)",
    host="ep1",
)
def gpus_vanish():
    """Quiet. After a restart, GPU discovery on ep1, the only GPU node, finds no device (as when the driver is gone
    after a kernel update), so GPU jobs wait for ever. Get discovery to see the GPUs again and restart the startd."""
    campus_day()
    began = time.time()
    restart("ep1", "MACHINE_RESOURCE_INVENTORY_GPUs = $(LIBEXEC)/condor_gpu_discovery -properties")
    rejoined("ep1")
    submit(3, at="ap2", user="carol", request_gpus=1, arguments=10)
    until("cm", "condor_status -constraint 'regexp(\"ep1\", Machine) && !(TotalGPUs ?: 0)' -af Name", 60)
    waiting("ap2", "RequestGPUs > 0", 3)
    linger(began)
    yield
    since = time.time()
    undo("ep1")
    started_since("ap2", since, "RequestGPUs > 0")


@fault(r"SYSTEM_PERIODIC_HOLD", r"ResidentSetSize|units?\b|KiB|SYSTEM_PERIODIC_HOLD_Memory", host="ap1")
def hold_policy_in_wrong_units():
    """Quiet. A new system hold policy on ap1 compares ResidentSetSize (KiB) with RequestMemory (MiB), so everybody's
    jobs are held for memory that they do not use, and then removed. Compare MemoryUsage, or drop the policy."""
    campus_day()
    began = time.time()
    configure(
        "ap1",
        "SYSTEM_PERIODIC_HOLD_NAMES = Memory\n"
        "SYSTEM_PERIODIC_HOLD_Memory = JobStatus == 2 && ResidentSetSize > 2 * RequestMemory\n"
        'SYSTEM_PERIODIC_HOLD_Memory_REASON = "Job used more than twice the memory that it requested"',
    )
    for user in ("alice", "bob", "dave"):
        submit(4, user=user, arguments=45, request_memory=128, priority=5)
    held(3)
    linger(began)
    until("ap1", "condor_q -all -hold -af HoldReason | grep twice | sed -n 2p", 90)
    yield
    unconfigure("ap1", 2)
    since = time.time()
    on("ap1", "condor_release -all")
    submit(2, arguments=15, priority=10)
    in_history(2, f"JobStatus == 4 && ExitCode == 0 && JobCurrentStartDate > {int(since)}")


@fault(r"CCB|firewall", host="ep3")
def lab_node_loses_ccb():
    """CCB_ADDRESS was blanked on ep3, which sits behind the lab's firewall: it still advertises and is matched, but no
    schedd can reach it. Set CCB_ADDRESS = $(COLLECTOR_HOST) again, or open port 9618."""
    campus_day()
    began = time.time()
    restart("ep3", "CCB_ADDRESS =")
    rejoined("ep3")
    submit(3, to="ep3", user="dave")
    waiting("ap1", 'Owner == "dave" && RequestMemory == 64', 3)
    until("ap1", "grep -hiE '(fail|timed out).*192.0.2.23' /var/log/condor/SchedLog*", 90)
    linger(began)
    yield
    since = time.time()
    undo("ep3")
    started_since("ap1", since, 'regexp("ep3", RemoteHost ?: LastRemoteHost)')


@fault(r"space|\bfull\b|ENOSPC", r"spool|job_queue|queue log", host="ap1")
def spool_fills_under_the_schedd():
    """The partition that holds SPOOL on ap1 has filled up, so the schedd dies each time that it writes its job
    queue. Free space there."""
    spool = on("ap1", "condor_config_val SPOOL").strip()
    stop("ap1")
    on("ap1", f"cp -a {spool} /root/spool; mount -t tmpfs -o size=16m,mode=755 spool {spool}")
    until("ap1", f"df {spool} | grep '^spool '", 5)
    on("ap1", f"cp -a /root/spool/. {spool}")
    start("ap1")
    rejoined("ap1")
    submit(30, arguments=10)
    running(8)
    began = time.time()
    on("ap1", f"head -c 17M /dev/zero > {spool}/history.backup.tar")
    logged("ap1", "MasterLog", "SCHEDD.*(exited with status [1-9]|died)")
    linger(began)
    yield
    on("ap1", f"rm {spool}/history.backup.tar")
    restart("ap1")
    rejoined("ap1")
    drained()


@fault(r"UID_DOMAIN", host="ep1")
def uid_domain_of_its_own():
    """Quiet. ep1 was rebuilt with its own name as UID_DOMAIN, so jobs run there as nobody, cannot read their owners'
    files and exit 1, while the same jobs succeed elsewhere. Set UID_DOMAIN = pool.test on ep1."""
    for host in ("ep1", "ep2", "ep3"):
        configure(host, "TRUST_UID_DOMAIN = false")
        on(host, "install -d -o alice -m 700 /srv/alice; echo 42 > /srv/alice/calibration")
    put("fit.sh", "#!/bin/sh\nsleep 4\ncat /srv/alice/calibration || exit 1\nsleep 4\n")
    began = time.time()
    restart("ep1", "UID_DOMAIN = $(FULL_HOSTNAME)")
    rejoined("ep1")
    submit(130, executable="fit.sh", error="fit.$(Process).err")
    in_history(16, 'ExitCode == 1 && regexp("ep1", LastRemoteHost)')
    completed(6)
    linger(began)
    yield
    undo("ep1")
    since = int(time.time())
    submit(8, executable="fit.sh", to="ep1")
    in_history(8, f'ExitCode == 0 && regexp("ep1", LastRemoteHost) && JobCurrentStartDate >= {since}')
    drained()


@healthy
def planned_restarts():
    """During a campus day the manager is stopped for 20 s and ap2's schedd is restarted. Running jobs carry on, and
    every host comes back."""
    campus_day()
    stop("cm")
    time.sleep(20)
    start("cm")
    for host in ("ap1", "ap2", "ep1", "ep2", "ep3"):
        rejoined(host)
    on("ap2", "condor_restart -fast -daemon schedd")
    time.sleep(15)
    since = time.time()
    for at in ("ap1", "ap2"):
        submit(2, at=at, user="dave")
    for at in ("ap1", "ap2"):
        started_since(at, since)
    time.sleep(60)
    yield
