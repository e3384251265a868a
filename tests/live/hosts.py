"""The six hosts of the test pool, and their HTCondor config."""

from dataclasses import dataclass

DOMAIN = "pool.test"


@dataclass(frozen=True)
class Host:
    address: str
    zone: str
    config: str


EXECUTE = "use ROLE: Execute\nMEMORY = 4096\n"
STATIC = "NUM_SLOTS_TYPE_1 = {}\nSLOT_TYPE_1 = cpus=1\nSLOT_TYPE_1_PARTITIONABLE = false\n"
HOSTS = {
    "cm": Host("192.0.2.10", "UTC", "use ROLE: CentralManager\n"),
    "ap1": Host("192.0.2.11", "UTC", "use ROLE: Submit\n"),
    "ap2": Host("192.0.2.12", "UTC", "use ROLE: Submit\n"),
    "ep1": Host("192.0.2.21", "UTC", EXECUTE + "NUM_CPUS = 8\n"),
    "ep2": Host("192.0.2.22", "UTC", EXECUTE + "NUM_CPUS = 4\n" + STATIC.format(4)),
    "ep3": Host("192.0.2.23", "America/Chicago", EXECUTE + "NUM_CPUS = 2\n" + STATIC.format(2)),
}
ACCESS_POINTS = ("ap1", "ap2")
EXECUTE_HOSTS = ("ep1", "ep2", "ep3")

# Stock logging and security; only the timers are shortened.
COMMON = f"""\
CONDOR_HOST = cm.{DOMAIN}
TRUST_DOMAIN = {DOMAIN}
UID_DOMAIN = {DOMAIN}
FILESYSTEM_DOMAIN = $(FULL_HOSTNAME)
ENABLE_IPV6 = false
SEC_DEFAULT_AUTHENTICATION_METHODS = FS, IDTOKENS
NEGOTIATOR_INTERVAL = 10
NEGOTIATOR_CYCLE_DELAY = 2
NEGOTIATOR_MIN_INTERVAL = 2
NEGOTIATOR_INFORM_STARTD = true
UPDATE_INTERVAL = 10
SCHEDD_INTERVAL = 10
SCHEDD_MIN_INTERVAL = 1
RUNBENCHMARKS = false
BASE_CGROUP =
SINGULARITY =
ENABLE_KERNEL_TUNING = false
"""
