"""Makes the running pool big: ads of hosts that do not exist in its collector, and jobs that never run in a schedd."""

import time

from tests.live import pool
from tests.live.stage import configure, on, submit, until

DOMAIN = "crowd.invalid"
"""No name that ends in .invalid resolves anywhere."""

_AD_LIFETIME = 7 * 86400
_JOBS_PER_CLUSTER = 10_000
_USERS = 50


def host_name(number: int) -> str:
    return f"node{number}.{DOMAIN}"


def fill_collector(hosts: int, slots_per_host: int) -> None:
    """Each host has a master and static slots, all busy. The negotiator does not see them, and they fit no job."""
    configure("cm", "NEGOTIATOR_SLOT_CONSTRAINT = InCrowd =!= true")
    now = int(time.time())
    _advertise("UPDATE_MASTER_AD", [_master_ad(host, now) for host in range(hosts)])
    slots = range(1, slots_per_host + 1)
    _advertise("UPDATE_STARTD_AD", [_slot_ad(host, slot, now) for host in range(hosts) for slot in slots])
    last_slot = f"slot{slots_per_host}@{host_name(hosts - 1)}"
    until("cm", f"""condor_status -constraint 'Name == "{last_slot}"' -af Name""")


def fill_schedd(held: int, idle: int, at: str = "ap1") -> None:
    """The idle jobs wait for the slots of `fill_collector`, so they leave the real slots free."""
    for size in _cluster_sizes(held):
        submit(size, at=at, log="", hold="true")
    for size in _cluster_sizes(idle):
        submit(size, at=at, log="", requirements="TARGET.InCrowd")


def _cluster_sizes(jobs: int) -> list[int]:
    return [min(_JOBS_PER_CLUSTER, jobs - first) for first in range(0, jobs, _JOBS_PER_CLUSTER)]


def _advertise(command: str, ads: list[str]) -> None:
    said = on("cm", f"condor_advertise -tcp -multiple {command} 2>&1", "\n".join(ads))
    if f"Sent {len(ads)} of {len(ads)} ads" not in said:
        raise pool.PoolError(f"condor_advertise {command}: {said[-500:]}")


def _daemon_attributes(host: int, now: int) -> str:
    return f"""\
Machine = "{host_name(host)}"
MyAddress = "<{host_name(host)}:9618>"
DaemonStartTime = {now - 86400}
ClassAdLifetime = {_AD_LIFETIME}
InCrowd = true
"""


def _master_ad(host: int, now: int) -> str:
    return f'MyType = "DaemonMaster"\nName = "{host_name(host)}"\n{_daemon_attributes(host, now)}'


def _slot_ad(host: int, slot: int, now: int) -> str:
    return f"""\
MyType = "Machine"
Name = "slot{slot}@{host_name(host)}"
{_daemon_attributes(host, now)}\
Requirements = false
START = true
SlotType = "Static"
State = "Claimed"
Activity = "Busy"
EnteredCurrentActivity = {now - (host * 7 + slot * 131) % 3600}
RemoteOwner = "user{(host + slot) % _USERS}@{DOMAIN}"
GlobalJobId = "ap.{DOMAIN}#{host + 1}.{slot}#{now - 7200}"
Arch = "X86_64"
OpSys = "LINUX"
HasFileTransfer = true
Disk = 10000000
Cpus = 1
Memory = 2048
TotalSlotCpus = 1
TotalSlotMemory = 2048
TotalLoadAvg = {host % 200 / 10}
"""
