"""The processes that a test has started, and those that they leave behind."""

import os
import signal
import subprocess
from contextlib import suppress


def _processes():
    """The parent and the command line of each process that is alive, by id."""
    lines = subprocess.check_output(["ps", "-eww", "-o", "pid=,ppid=,stat=,args="], text=True, errors="replace")
    rows = [line.split(None, 3) for line in lines.splitlines()]
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if not state.startswith("Z")}


def family(pid):
    """A process and all that it started."""
    processes, found = _processes(), [pid]
    for member in found:  # The loop also visits the children that it adds.
        found += [child for child, (parent, _) in processes.items() if parent == member]
    return found


def running(words):
    """The processes that have these words on their command line. Give words that only this test uses."""
    return [pid for pid, (_, args) in _processes().items() if words in args]


def is_stopped(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.startswith("T")


def end(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
