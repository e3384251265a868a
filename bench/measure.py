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


def cost(*command: object, output: Path = Path(os.devnull)) -> Cost:
    """Through a small launcher, because a child's peak memory starts at its parent's."""
    launcher = (
        "import os, subprocess, sys, time; t = time.perf_counter(); p = subprocess.Popen(sys.argv[2:], "
        "stdout=open(sys.argv[1], 'w'));"
        "_, status, usage = os.wait4(p.pid, 0); print(time.perf_counter() - t, usage.ru_maxrss / 1024); "
        "sys.exit(status != 0)"
    )
    return Cost(
        *map(float, subprocess.check_output([sys.executable, "-c", launcher, output, *map(str, command)]).split())
    )


def typical(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def spread(seconds: list[float]) -> str:
    return f"p50 {median(seconds) * 1000:.0f} ms, p95 {quantiles(seconds, n=20)[-1] * 1000:.0f} ms (n={len(seconds)})"


def core_share(pid: int, seconds: float) -> float:
    def used() -> float:
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
            "SC_CLK_TCK"
        )

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds
