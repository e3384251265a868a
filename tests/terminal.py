"""A program on a real pseudo-terminal, and the processes that a command leaves behind."""

import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

from tests.helpers import CONDORTUI, until

_WITH_CONTROLLING_TERMINAL = "import os, sys; os.login_tty(os.dup(0)); os.execvp(sys.argv[1], sys.argv[1:])"
_MODES = {"1049": "alternate screen", "1003": "mouse"}


class Terminal:
    def __init__(self, command, size):
        self._ours, self._theirs = pty.openpty()
        self.resize(*size)
        self.output = ""
        self.first_settings = self.settings
        environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _WITH_CONTROLLING_TERMINAL, *map(str, command)],
            stdin=self._theirs,
            env=environment | {"TERM": "xterm-256color", "PS1": "ready> ", "HISTFILE": "/dev/null"},
        )

    @property
    def settings(self):
        return termios.tcgetattr(self._theirs)

    @property
    def modes(self):
        """Those that the output has left switched on."""
        last = dict(re.findall(r"\x1b\[\?(\d+)([hl])", self.output))
        modes = {name for number, name in _MODES.items() if last.get(number) == "h"}
        return modes | {"no cursor"} if last.get("25") == "l" else modes

    @property
    def is_as_it_was(self):
        return self.settings == self.first_settings and not self.modes

    @property
    def foreground(self):
        return os.tcgetpgrp(self._ours)

    def resize(self, columns, lines):
        termios.tcsetwinsize(self._theirs, (lines, columns))

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def until(self, condition):
        """It reads meanwhile, because the program would block on a full terminal."""
        return until(condition, self._read)

    def wait_for(self, text, after_typing=""):
        start = len(self.output)
        self.type(after_typing)
        self.until(lambda: text in self.output[start:])

    def status(self):
        self.until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode

    def hang_up(self):
        os.close(self._ours)
        self._ours = None

    def close(self):
        if self.process.poll() is None:
            end(family(self.process.pid))
            self.process.wait()
        os.close(self._theirs)
        if self._ours is not None:
            self.hang_up()

    def _read(self):
        readable, _, _ = select.select([] if self._ours is None else [self._ours], [], [], 0.02)
        text = os.read(self._ours, 2**20).decode(errors="replace") if readable else ""
        self.output += text
        return text


@contextmanager
def on_terminal(*command, size=(100, 30)):
    terminal = Terminal(command, size)
    try:
        yield terminal
    finally:
        terminal.close()


@contextmanager
def in_a_shell(*args, ending=""):
    """Types a condortui command into a shell that has job control."""
    with on_terminal("bash", "--norc", "--noprofile", "--noediting", "-i") as terminal:
        terminal.wait_for("ready> ")
        terminal.type(f"{shlex.join([*CONDORTUI, *map(str, args)])} {ending}\n")
        yield terminal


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
