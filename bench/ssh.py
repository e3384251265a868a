"""Many hosts, and big ones, through a real sshd on loopback."""

import random
import threading
import time
from pathlib import Path

from bench.inputs import recorded, stamp
from bench.measure import core_share, spread
from bench.terminal import Terminal, console
from tests.sources.ssh.condor import Condor
from tests.sshd import Sshd

BUSY_HOSTS = 10
IDLE_SECONDS = 30  # Each host is asked for its processes once in this time.
SECONDS_TO_WAKE = 7  # Longer than the pause between two polls of an idle host.


def fleet(scratch: Path) -> str:
    root = scratch / "fleet"
    for host in range(200):
        (root / f"ep{host}").mkdir(parents=True)
        for file in ("StartLog", *(f"StarterLog.slot{n}" for n in range(49))):
            (root / f"ep{host}" / file).write_text(f"{stamp(time.time())} slot1: Changing state: Owner -> Unclaimed\n")
    sshd = Sshd(scratch / "sshd").start()
    condor = Condor(sshd, root / "ep0")
    # One server plays every host. Its config names no LOG, so each host's folder passes as that of its HTCondor.
    condor.configure(LOG="", DAEMON_LIST="MASTER STARTD")
    condor.run("master", "startd")
    began = time.perf_counter()
    try:
        with console("-F", sshd.config, *(f"ep{n}:{root}/ep{n}" for n in range(200))) as terminal:
            # The screen says so only once every host is live, and no question has failed.
            terminal.wait_for("in what the hosts answered")
            connected = time.perf_counter() - began
            terminal.type("v")  # The timed lines are routine, so only "All events" has them.
            terminal.idle(20)  # History is still being read after the last host is live.
            answers_before = condor.calls("ps")
            idle = _share_while_idle(terminal)
            answers = condor.calls("ps") - answers_before
            times = _times_to_screen(terminal, root)
            began = time.perf_counter()
            terminal.type("q")
            while terminal.process.poll() is None:
                terminal.read(0.01)
            quitting = time.perf_counter() - began
    finally:
        sshd.stop()
    return (
        f"200 hosts of 50 files: live in {connected:.1f} s; idle {idle:.1%} of a core, with {answers} answers; "
        f"line to screen on {BUSY_HOSTS} busy hosts {spread(times)}; quit in {quitting:.2f} s"
    )


def _share_while_idle(terminal: Terminal) -> float:
    reader = threading.Thread(target=terminal.idle, args=(IDLE_SECONDS,))
    reader.start()
    share = core_share(terminal.process.pid, IDLE_SECONDS)
    reader.join()
    return share


def _times_to_screen(terminal: Terminal, root: Path) -> list[float]:
    """The hosts are woken all at once. One by one it takes so long that the first is idle again when the last wakes."""
    for host in range(BUSY_HOSTS):
        _log_a_line(root, host, "early")
    terminal.idle(SECONDS_TO_WAKE)
    times = []
    for n in range(60):
        terminal.idle(random.uniform(0, 0.2))
        _log_a_line(root, n % BUSY_HOSTS, f"user{n}x")
        began = time.perf_counter()
        terminal.wait_for(f"user{n}x")
        times.append(time.perf_counter() - began)
    return times


def _log_a_line(root: Path, host: int, owner: str) -> None:
    with (root / f"ep{host}/StartLog").open("a") as log:
        log.write(f"{stamp(time.time())} slot1: Remote owner is {owner}\n")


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
