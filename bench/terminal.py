"""The real console, on a pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from bench.measure import CONDORTUI


class Terminal:
    def __init__(self, fd: int, process: subprocess.Popen) -> None:
        self._fd = fd
        self.process = process

    def type(self, keys: str) -> None:
        os.write(self._fd, keys.encode())

    def wait_for(self, text: str, seconds: float = 120) -> None:
        seen, deadline = b"", time.monotonic() + seconds
        while text.encode() not in seen:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} never came: {seen[-500:]!r}")
            seen = seen[-500:] + self.read(0.5)

    def read(self, seconds: float) -> bytes:
        readable, _, _ = select.select([self._fd], [], [], seconds)
        return os.read(self._fd, 2**20) if readable else b""

    def idle(self, seconds: float) -> None:
        """Waits while reading the output, because the console would block on a full terminal."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)


def console(*args: object) -> AbstractContextManager[Terminal]:
    return on_a_terminal([CONDORTUI, *map(str, args)])


@contextmanager
def on_a_terminal(command: list[str]) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (45, 160))
    environment = os.environ | {"TERM": "xterm-256color"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
