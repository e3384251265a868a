"""Many hosts, and big ones, through a real sshd on loopback."""

import random
import threading
import time
from pathlib import Path

from bench.inputs import recorded, stamp
from bench.measure import core_share, spread
from bench.terminal import console
from tests.sshd import Sshd

BUSY_HOSTS = 10


def fleet(scratch: Path) -> str:
    root = scratch / "fleet"
    for host in range(200):
        (root / f"ep{host}").mkdir(parents=True)
        for file in ("StartLog", *(f"StarterLog.slot{n}" for n in range(49))):
            (root / f"ep{host}" / file).write_text(f"{stamp(time.time())} slot1: Changing state: Owner -> Unclaimed\n")
    sshd = Sshd(scratch / "sshd").start()
    began = time.perf_counter()
    try:
        with console("-F", sshd.config, *(f"ep{n}:{root}/ep{n}" for n in range(200))) as terminal:
            terminal.wait_for("200/200")
            connected = time.perf_counter() - began
            terminal.type("v")  # The timed lines are routine, so only "All events" has them.
            terminal.idle(20)  # History is still being read after the last host is live.
            reader = threading.Thread(target=terminal.idle, args=(12,))
            reader.start()
            idle = core_share(terminal.process.pid, 12)
            reader.join()
            times = []
            for n in range(70):
                terminal.idle(random.uniform(0, 0.2))
                with (root / f"ep{n % BUSY_HOSTS}/StartLog").open("a") as log:
                    log.write(f"{stamp(time.time())} slot1: Remote owner is user{n}x\n")
                began = time.perf_counter()
                terminal.wait_for(f"user{n}x")
                times.append(time.perf_counter() - began)
            began = time.perf_counter()
            terminal.type("q")
            while terminal.process.poll() is None:
                terminal.read(0.01)
            quitting = time.perf_counter() - began
    finally:
        sshd.stop()
    while_busy = times[BUSY_HOSTS:]  # The first line of each host found it still idle.
    return (
        f"200 hosts of 50 files: live in {connected:.1f} s; idle {idle:.1%} of a core; "
        f"line to screen on {BUSY_HOSTS} busy hosts {spread(while_busy)}; quit in {quitting:.2f} s"
    )


def backlog(scratch: Path) -> str:
    folder = scratch / "backlog"
    text = recorded("busy")["ep1", "StarterLog.slot1_1"]
    folder.mkdir()
    (folder / "StartLog").write_bytes(recorded("busy")["ep1", "StartLog"] * 42)
    (folder / "StarterLog.slot0").write_bytes(text * (10_000_000 // len(text)))
    for n in range(1, 299):
        (folder / f"StarterLog.slot{n}").hardlink_to(folder / "StarterLog.slot0")
    sshd = Sshd(scratch / "backlog-sshd").start()
    began = time.perf_counter()
    try:
        with console("-F", sshd.config, f"ep1:{folder}") as terminal:
            terminal.wait_for("1/1 live")
    finally:
        sshd.stop()
    return f"a host with 300 logs of 10 MB is live in {time.perf_counter() - began:.1f} s"
