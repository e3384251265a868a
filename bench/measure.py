"""Running things, and timing them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

CONDORTUI = str(Path(sys.executable).with_name("condortui"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


# A child's peak memory starts at its parent's, so the command is run by this small program and not by us.
_LAUNCHER = """
import os, subprocess, sys, time
output, *command = sys.argv[1:]
began = time.perf_counter()
process = subprocess.Popen(command, stdout=open(output, "w"))
_, status, usage = os.wait4(process.pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / 1024)
sys.exit(1 if status else 0)
"""

# Fields of /proc/PID/stat, counted from the one after the program's name.
_OWN_TICKS = slice(11, 13)  # User and system time.
_TICKS_WITH_CHILDREN = slice(11, 15)  # The same, and then those of the children that have ended.


def cost(*command: object, output: Path = Path(os.devnull)) -> Cost:
    seconds, megabytes = subprocess.check_output([sys.executable, "-c", _LAUNCHER, output, *map(str, command)]).split()
    return Cost(float(seconds), float(megabytes))


def typical(costs: list[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), median(cost.megabytes for cost in costs))


def spread(seconds: list[float]) -> str:
    p95 = quantiles(seconds, n=20)[-1]
    return f"p50 {median(seconds) * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms (n={len(seconds)})"


def core_share(pid: int, seconds: float) -> float:
    """The part of one core that the process uses during the next `seconds`."""
    before = _cpu_seconds(pid)
    time.sleep(seconds)
    return (_cpu_seconds(pid) - before) / seconds


def resident_megabytes() -> float:
    _total_pages, resident_pages, *_ = Path("/proc/self/statm").read_text().split()
    return int(resident_pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds_in(stat: str, ticks: slice = _TICKS_WITH_CHILDREN) -> float:
    """`stat` is the text of /proc/PID/stat."""
    _, _, after_name = stat.rpartition(")")
    return sum(map(int, after_name.split()[ticks])) / os.sysconf("SC_CLK_TCK")


def _cpu_seconds(pid: int) -> float:
    return cpu_seconds_in(Path(f"/proc/{pid}/stat").read_text(), _OWN_TICKS)
