"""Live pools: real HTCondor daemons and real sshds, as in the live tests. These need root."""

import compileall
import io
import json
import os
import random
import subprocess
import tarfile
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path

from bench.measure import CONDORTUI, Cost, cost, cpu_seconds_in, spread, typical
from bench.terminal import Terminal, on_a_terminal
from condortui.answers.job_ads import queue_query
from condortui.answers.pool_ads import collector_query
from tests.live import crowd, image, pool, stage

HOSTS = 5000
SLOTS_PER_HOST = 20
JOBS = 100_000
FIRST_RELEASE = "4201dba"

_PROJECT = Path(__file__).parents[1]
_DAEMONS = {"collector": "cm", "schedd": "ap1"}
_SECONDS_ALONE = 30
_SECONDS_WATCHED = 240  # It takes in two or three rounds of the big queries.
_SECONDS_OF_KEYS = 150  # Both big answers come again in this time.
_REAL_SLOTS = 7  # They come first on the board.

Benchmark = Callable[[Path], str]


def _on_a_pool(benchmark: Benchmark) -> Benchmark:
    @wraps(benchmark)
    def run(scratch: Path) -> str:
        if os.geteuid() != 0:
            return "skipped: a live pool needs root"
        if not image.is_installed():
            return "skipped: the pool's image is not built; run tests/pool/pool.py install"
        os.environ.setdefault("POOL_NAME", "bench")
        with pool.fresh():
            return benchmark(scratch)

    return run


@_on_a_pool
def six_hosts(scratch: Path) -> str:
    """The pool has jobs that have ended, run, are held and fit nowhere, so every follow-up question is asked."""
    if not _unpack(FIRST_RELEASE, scratch / "released"):
        return f"skipped: git does not have commit {FIRST_RELEASE} here"
    stage.submit(10, arguments=1)
    stage.drained()
    stage.submit(6, arguments=3600)
    stage.submit(2, hold="true")
    stage.submit(2, request_memory="900 GB")
    stage.running(6)
    our_costs = []
    released_costs = []
    for _ in range(9):
        our_costs.append(_snapshot(scratch, _PROJECT))
        released_costs.append(_snapshot(scratch, scratch / "released"))
    ours, released = typical(our_costs), typical(released_costs)
    return f"ours {ours}; commit {FIRST_RELEASE} {released}; time {ours.seconds / released.seconds:.2f}"


@_on_a_pool
def snapshot(scratch: Path) -> str:
    _fill()
    our_costs = []
    their_costs = []
    for _ in range(3):
        our_costs.append(_snapshot(scratch, _PROJECT))
        _require_the_whole_crowd(json.loads((scratch / "out.json").read_text()))
        status = cost(*pool.inside("cm", ["sh", "-c", collector_query().script]))
        queue = cost(*pool.inside("ap1", ["sh", "-c", queue_query().script]))
        their_costs.append(Cost(status.seconds + queue.seconds, max(status.megabytes, queue.megabytes)))
    ours, theirs = typical(our_costs), typical(their_costs)
    return f"ours {ours}; condor_status and condor_q {theirs.seconds:.2f} s; time {ours.seconds / theirs.seconds:.2f}"


@_on_a_pool
def share(scratch: Path) -> str:
    """The console's start is included, when it asks everything at once."""
    _fill()
    alone = _daemons_core_shares(_SECONDS_ALONE)
    with _console(scratch) as terminal:
        reader = threading.Thread(target=terminal.idle, args=(_SECONDS_WATCHED,))
        reader.start()
        watched = _daemons_core_shares(_SECONDS_WATCHED)
        reader.join()
        if terminal.process.poll() is not None:
            raise RuntimeError("the console ended by itself")
    return "; ".join(
        f"{daemon} {watched[daemon] - alone[daemon]:.1%} of a core more than its own {alone[daemon]:.1%}"
        for daemon in _DAEMONS
    )


@_on_a_pool
def keys(scratch: Path) -> str:
    """From writing `j` to reading the pane title that names the next slot."""
    _fill()
    with _console(scratch) as terminal:
        terminal.wait_for(f"{JOBS // 2:,} jobs were held", 300)
        terminal.idle(10)
        terminal.type("\t")
        terminal.wait_for("slot1@ep1")
        terminal.type("j" * _REAL_SLOTS)
        terminal.wait_for("events · slot1@node0")
        times = []
        deadline = time.monotonic() + _SECONDS_OF_KEYS
        while time.monotonic() < deadline:
            terminal.idle(random.uniform(0.03, 0.3))
            host, slot = divmod(len(times) + 1, SLOTS_PER_HOST)
            began = time.perf_counter()
            terminal.type("j")
            terminal.wait_for(f"events · slot{slot + 1}@node{host}")
            times.append(time.perf_counter() - began)
    return f"key to paint {spread(times)}, at worst {max(times) * 1000:.0f} ms"


def _fill() -> None:
    crowd.fill_collector(HOSTS, SLOTS_PER_HOST)
    crowd.fill_schedd(held=JOBS // 2, idle=JOBS // 2)
    stage.unmatched()  # By then the schedd has sorted its new jobs, and is at rest.


def _condortui(scratch: Path, source: Path, *command: str) -> list[str]:
    """It remembers the pool's hosts in the scratch folder."""
    environment = ["env", f"PYTHONPATH={source}", f"XDG_STATE_HOME={scratch / 'state'}"]
    return pool.at_desk([*environment, CONDORTUI, *command, "-F", str(pool.ssh_config()), "--discover", "cm"])


def _snapshot(scratch: Path, source: Path) -> Cost:
    return cost(*_condortui(scratch, source, "snapshot", "--format", "json"), output=scratch / "out.json")


def _console(scratch: Path) -> AbstractContextManager[Terminal]:
    return on_a_terminal(_condortui(scratch, _PROJECT))


def _require_the_whole_crowd(told: dict) -> None:
    """A snapshot whose queries failed would be quick."""
    if len(told["jobs"]) < JOBS or told["totals"]["cpus"]["total"] < HOSTS * SLOTS_PER_HOST:
        raise RuntimeError(f"the snapshot lacks jobs or slots: {told['notes']}")


def _unpack(commit: str, folder: Path) -> bool:
    archive = subprocess.run(["git", "-C", _PROJECT, "archive", commit, "condortui"], capture_output=True)
    if archive.returncode != 0:
        return False
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return compileall.compile_dir(folder, quiet=1)


def _daemons_core_shares(seconds: float) -> dict[str, float]:
    before = {daemon: _cpu_seconds(daemon) for daemon in _DAEMONS}
    time.sleep(seconds)
    return {daemon: (_cpu_seconds(daemon) - before[daemon]) / seconds for daemon in _DAEMONS}


def _cpu_seconds(daemon: str) -> float:
    """Of the daemon and of the workers that it has forked, whether or not they have ended."""
    stats = stage.on(_DAEMONS[daemon], f"for pid in $(pgrep -f '^condor_{daemon}'); do cat /proc/$pid/stat; done")
    if not stats:
        raise pool.PoolError(f"the {daemon} is not running")
    return sum(map(cpu_seconds_in, stats.splitlines()))
