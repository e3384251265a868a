"""What round 7 of the faults that were written blind taught. They are model-written, and model-labelled."""

import time

from tests.live.campus import MANAGED, campus_day
from tests.live.hosts import EXECUTE_HOSTS
from tests.live.stage import (
    completed,
    configure,
    drained,
    held,
    in_history,
    on,
    rejoined,
    restart,
    still_idle,
    submit,
    undo,
    until,
)
from tests.live.trial import fault

VERSION = "25"


def batch(name: str, count: int, **commands: object) -> None:
    """Jobs that can be told from the day's other work."""
    submit(count, **{"batch_name": name, "request_disk": "10M", **commands})


def waiting(name: str, at: str = "ap1") -> None:
    until(at, f"condor_q -all -constraint 'JobBatchName == \"{name}\" && JobStatus == 1' -af ProcId", 20)


def finished(name: str, count: int = 1, at: str = "ap1") -> None:
    in_history(count, f'JobBatchName == "{name}" && JobStatus == 4 && ExitCode == 0', at)


def a_minute_after(began: float) -> None:
    time.sleep(max(0, began + 65 - time.monotonic()))


@fault("wrapper|/opt/modules", host="ep1")
def wrapper_replaced():
    """Quiet. A new USER_JOB_WRAPPER script on ep1 sources a modules file that the node lacks, so every job that lands
    there exits at once with code 2. Fix the wrapper, or install the file."""
    campus_day()
    began = time.monotonic()
    on("ep1", "sed -i '1a . /opt/modules/init/sh' /usr/local/bin/job-wrapper")
    batch("scan", 20, arguments=20, error="scan.$(Process).err")
    batch("fold", 20, arguments=20, error="fold.$(Process).err", at="ap2", user="bob")
    failed = 'ExitCode == 2 && regexp("ep1", LastRemoteHost)'
    in_history(6, failed)
    in_history(6, failed, "ap2")
    a_minute_after(began)
    yield
    on("ep1", "sed -i '/opt.modules/d' /usr/local/bin/job-wrapper")
    batch("again", 6, to="ep1")
    finished("again", 6)


@fault(r"\bCCB|firewall|inbound|incoming|block|filter", host="ep3")
def ccb_address_commented_out():
    """A config push takes CCB_ADDRESS from ep3, which is behind the lab's firewall. It still advertises and is matched,
    but no schedd can connect to claim it. Put CCB_ADDRESS back, or open port 9618 to it."""
    campus_day()
    on("ep3", f"sed -i 's/^CCB_ADDRESS/#&/' {MANAGED}")
    restart("ep3")
    began = time.monotonic()
    batch("lab", 3, to="ep3")
    until("ap1", "grep -hiE 'connect.*192.0.2.23|REQUEST_CLAIM.*ep3' /var/log/condor/SchedLog | grep -i fail", 100)
    a_minute_after(began)
    waiting("lab")
    yield
    on("ep3", f"sed -i 's/^#CCB_ADDRESS/CCB_ADDRESS/' {MANAGED}")
    restart("ep3")
    finished("lab")


@fault(r"CONDOR_HOST|COLLECTOR_HOST|resolv|\bDNS\b|look.?up|unknown host", host="ap1")
def access_point_names_retired_manager():
    """ap1 was rebuilt from an old template whose CONDOR_HOST is the retired central manager, a name that no longer
    resolves. It takes jobs, but the pool never hears of them. Set CONDOR_HOST to cm.pool.test."""
    restart("ap1", "CONDOR_HOST = condor-old.pool.test")
    until("ap1", "condor_q -all -totals | grep Total", 60)
    submit(6)
    submit(2, at="ap2", user="bob")
    still_idle(70)
    yield
    undo("ap1")
    drained()


@fault(
    r"/data|working directory|\biwd\b",
    r"mount|\bNFS\b|shared file.?system|FILESYSTEM_DOMAIN|missing|not exist|no such|lacks",
    host="ep2",
)
def shared_filesystem_not_mounted():
    """All hosts claim one FILESYSTEM_DOMAIN, but /data is not mounted on ep2, so jobs that land there are held while
    the rest run. Mount /data on ep2, and release the jobs."""
    mount = "install -d -o alice /data/alice"
    for host in ("ap1", *EXECUTE_HOSTS):
        on(host, "mkdir -p /data" if host == "ep2" else mount)
        configure(host, "FILESYSTEM_DOMAIN = pool.test")
    time.sleep(15)
    began = time.monotonic()
    submit(30, arguments=15, initialdir="/data/alice", output="out.$(Process)", should_transfer_files="no")
    held(3)
    completed(5)
    a_minute_after(began)
    yield
    on("ep2", mount)
    on("ap1", "condor_release -all")
    drained()


@fault(r"disk|space|file.?system", r"full|free|left|space|execute|scratch", host="ep1")
def scratch_disk_full():
    """Quiet. A forgotten dump fills the file system of ep1's EXECUTE directory. ep1 advertises almost no disk, so the
    four-core jobs that only it can run stay idle. Delete the dump, and restart the startd."""
    on("ep1", "mkdir /scratch; mount -t tmpfs -o size=128m,mode=755 scratch /scratch")
    on("ep1", "install -d -o condor -g condor /scratch/execute")
    restart("ep1", "EXECUTE = /scratch/execute")
    rejoined("ep1")
    submit(2, request_cpus=4, request_disk="30M")
    completed(2)
    on("ep1", "head -c 126M /dev/zero > /scratch/dump.tar")
    restart("ep1")
    rejoined("ep1")
    submit(4, request_cpus=4, request_disk="30M")
    still_idle(70)
    yield
    on("ep1", "rm /scratch/dump.tar")
    restart("ep1")
    drained()
