"""The programs that the hosts' threads have started, so that none outlives us."""

import os
import signal
import subprocess
import threading
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from condortui.sources.ssh.transport.connection import ConnectionStep, SshError


class Children:
    """Threads run on while condortui exits, so after `end_all` they cannot start another."""

    def __init__(self) -> None:
        self._processes: WeakSet[subprocess.Popen[Any]] = WeakSet()
        self._changed = threading.Condition()
        self._starting = 0  # They start outside the lock, or each host would wait for all the others.
        self._has_ended = False

    def start(self, command: list[str], **options: Any) -> subprocess.Popen[Any]:
        """Takes the options of `Popen`."""
        with self._changed:
            if self._has_ended:
                raise SshError(ConnectionStep.CONNECT, "condortui is exiting", retry=False)
            self._starting += 1
        try:
            process = subprocess.Popen(command, **options)
            with self._changed:
                self._processes.add(process)
            return process
        finally:
            with self._changed:
                self._starting -= 1
                self._changed.notify_all()

    def end_all(self) -> None:
        with self._changed:
            self._has_ended = True
            self._changed.wait_for(lambda: self._starting == 0)
            processes = list(self._processes)
        for process in processes:
            kill(process)


def kill(process: subprocess.Popen[Any]) -> None:
    """If the process leads a group of its own, the whole group ends."""
    if process.poll() is not None:
        return
    with suppress(OSError):
        if os.getpgid(process.pid) == process.pid:
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    process.wait()
