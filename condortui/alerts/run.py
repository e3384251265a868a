"""One run of the `on_problem` command. Its owner polls it, so nothing waits and no thread is needed."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from condortui.model.words import brief, one_line
from condortui.sources.secrets.secrets import clean

_PIPE_SIZE = 65536
_LAST_WORDS = 2000  # Bytes of its standard error that are kept.


class ProgramRun:
    def __init__(self, command: Sequence[str], data: bytes) -> None:
        """Raises OSError if the command cannot be started."""
        # In a session of its own it has no terminal to write on, and it can be stopped together with its children.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stderr
        self._stdin, self._stderr = self._process.stdin, self._process.stderr
        os.set_blocking(self._stdin.fileno(), False)
        os.set_blocking(self._stderr.fileno(), False)
        self._unsent = data
        self._last_words = b""
        self._feed()

    def has_ended(self) -> bool:
        self._feed()
        has_ended = self._process.poll() is not None
        with suppress(BlockingIOError):
            self._last_words = (self._last_words + os.read(self._stderr.fileno(), _PIPE_SIZE))[-_LAST_WORDS:]
        if has_ended:
            self._close()
        return has_ended

    @property
    def failure(self) -> str | None:
        """Once it has ended."""
        status = self._process.returncode
        if not status:
            return None
        how = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
        _, _, last_line = clean(self._last_words).strip().rpartition("\n")
        return f"{how}: {brief(one_line(last_line))}" if last_line else how

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._close()

    def _feed(self) -> None:
        if self._stdin.closed:
            return
        try:
            self._unsent = self._unsent[os.write(self._stdin.fileno(), self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:  # A command is free not to read its input.
            self._unsent = b""
        if not self._unsent:
            self._stdin.close()

    def _close(self) -> None:
        self._stdin.close()
        self._stderr.close()
