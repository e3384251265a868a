"""A child process whose standard input and output are one socket."""

import os
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress


class PipedProcess:
    def __init__(self, command: list[str]) -> None:
        self.socket, theirs = socket.socketpair()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  A pipe would fill, and block the child.
        with theirs:
            # Its own session has no terminal to prompt on, and can be ended whole.
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=self._errors, start_new_session=True
            )
        self.sendall, self.recv, self.settimeout = self.socket.sendall, self.socket.recv, self.socket.settimeout
        self._complaint = ""

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def complaint(self, wait: float = 0.2) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(wait)
        with suppress(ValueError, OSError):
            self._complaint = os.pread(self._errors.fileno(), 8192, 0).decode(errors="replace").strip()
        return self._complaint

    def close(self) -> None:
        self.socket.close()
        if self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self.complaint()
        self._errors.close()
