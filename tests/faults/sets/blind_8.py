"""What round 8 of the faults that were written blind taught. They are model-written, and model-labelled."""

import time

from tests.live import pool
from tests.live.campus import campus_day
from tests.live.stage import (
    drained,
    on,
    rejoined,
    restart,
    still_idle,
    submit,
    until,
)
from tests.live.trial import fault

VERSION = "25"


def lasted(began: float, seconds: int = 65) -> None:
    time.sleep(max(0, began + seconds - time.time()))


def works(to: str = "", at: str = "ap1", user: str = "alice") -> None:
    """Waits until a new job has run well."""
    name = f"check{int(time.time())}"
    submit(1, to=to, at=at, user=user, arguments=1, batch_name=name, priority=20)
    until(at, f"condor_history -constraint 'JobBatchName == \"{name}\" && ExitCode == 0' -af ProcId")


def absent(host: str) -> None:
    """Waits until the collector answers, but has no fresh ad of the host."""
    query = "condor_status -any -constraint 'time() - LastHeardFrom < 45 && MyType != \"Accounting\"' -af Machine"
    until("cm", f'ads=$({query}) && ! echo "$ads" | grep -q {host} && echo absent', 120)


@fault(
    r"\bdown\b|unreachable|(cannot|can't|not) be reached|powered off|crashed|off the network|offline|\bdead\b",
    r"power|network|boot|console",
    host="ep1",
)
def gpu_node_loses_power():
    """ep1, the only GPU node, loses power with jobs on it, and stays off. Power it on again."""
    campus_day()
    until("cm", "condor_status -constraint 'State == \"Claimed\"' -af Machine | grep ep1")
    began = time.time()
    pool.power_off("ep1")
    absent("ep1")
    lasted(began, 90)
    yield
    pool.power_on("ep1")
    rejoined("ep1")
    works("ep1")


@fault(r"resol|\bDNS\b|/etc/hosts|look.?up", r"cm\.pool\.test|central manager|collector", host="ep1")
def node_cannot_resolve_manager():
    """ep1 can no longer resolve cm.pool.test, and after a restart it cannot join the pool. Jobs that need its large
    slot wait. Mend name resolution (/etc/hosts) on ep1."""
    on("ep1", "cp /etc/hosts /root/hosts.good && grep -v cm.pool.test /root/hosts.good > /etc/hosts")
    until("ep1", "getent hosts cm.pool.test >/dev/null || echo unknown", 30)
    began = time.time()
    restart("ep1")
    submit(3, request_cpus=2)
    absent("ep1")
    lasted(began, 80)
    still_idle(0)
    yield
    on("ep1", "cat /root/hosts.good > /etc/hosts")
    restart("ep1")
    rejoined("ep1")
    drained()
