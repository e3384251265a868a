"""A child process whose standard input and output are one socket."""

import os
import socket
import subprocess
import tempfile
from contextlib import suppress

from condortui.sources.ssh.transport.children import Children, kill

_LONGEST_COMPLAINT = 8192


class PipedProcess:
    def __init__(self, command: list[str], children: Children) -> None:
        self.socket, theirs = socket.socketpair()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  A pipe would fill, and block the child.
        with theirs:
            # In a new session it cannot prompt on our terminal, and its children can be ended with it.
            self._process = children.start(
                command, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=self._errors, start_new_session=True
            )
        self.sendall = self.socket.sendall
        self.recv = self.socket.recv
        self.settimeout = self.socket.settimeout
        self._complaint = ""

    @property
    def status(self) -> int | None:
        return self._process.poll()

    @property
    def is_closed(self) -> bool:
        return self.socket.fileno() < 0

    def complaint(self, wait: float = 0.2) -> str:
        """What the process wrote to standard error. It is given `wait` seconds to finish."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(wait)
        with suppress(ValueError, OSError):  # After `close`, the text that was last read is kept.
            self._complaint = os.pread(self._errors.fileno(), _LONGEST_COMPLAINT, 0).decode(errors="replace").strip()
        return self._complaint

    def close(self) -> None:
        self.socket.close()
        kill(self._process)
        self.complaint()
        self._errors.close()


def last_line(text: str) -> str:
    return text.split("\n")[-1]
