"""The console's start, and its answer to keys under load."""

import multiprocessing
import random
import time
from pathlib import Path
from statistics import median

from bench.inputs import Work, append, copies
from bench.measure import spread
from bench.terminal import console

LINES_PER_SECOND = 5000


def start(scratch: Path) -> str:
    folder = copies(scratch, "busy", 20)
    times = []
    for _ in range(7):
        began = time.perf_counter()
        with console(folder) as terminal:
            terminal.wait_for("Problems")
            times.append(time.perf_counter() - began)
    return f"{median(times):.2f} s to the first screen, with a million lines still to load"


def keys(scratch: Path) -> str:
    """From writing `j` to reading the pane title that names the next slot."""
    root = scratch / "wide"
    work = Work(hosts=500, slots=40)
    append(root, work.opening(time.time() - 3600))
    append(root, (piece for n in range(18_000) for piece in work.job(time.time() - 1800 + n / 10)))
    with console(root) as terminal:
        terminal.wait_for("501/501", 300)
        writer = multiprocessing.Process(target=_write, args=(root, work, 60))
        writer.start()
        terminal.idle(8)
        terminal.type("\t")
        terminal.wait_for("slot1@ep0")
        times = []
        for row in range(1, 200):
            terminal.idle(random.uniform(0.03, 0.12))
            began = time.perf_counter()
            terminal.type("j")
            terminal.wait_for(f"events · slot{row % work.slots + 1}@ep{row // work.slots}")
            times.append(time.perf_counter() - began)
        writer.kill()
    return f"key to paint {spread(times)}, with 20,000 slots, a full store and {LINES_PER_SECOND:,} lines/s"


def _write(root: Path, work: Work, seconds: int) -> None:
    began = time.time()
    for n in range(seconds * LINES_PER_SECOND // Work.LINES):
        time.sleep(max(0, began + n * Work.LINES / LINES_PER_SECOND - time.time()))
        append(root, work.job(time.time()))
