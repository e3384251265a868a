"""A program on a real pseudo-terminal."""

import os
import pty
import re
import select
import shlex
import termios
from contextlib import contextmanager

from tests.forked import Forked, become
from tests.helpers import CONDORTUI, until
from tests.processes import end, family

_MODES = {"1049": "alternate screen", "1003": "mouse"}


def _log_in(command):
    os.login_tty(os.dup(0))
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    os.environ.update(TERM="xterm-256color", PS1="ready> ", HISTFILE="/dev/null")
    become(command)


class Terminal:
    def __init__(self, command, size):
        self._ours, self._theirs = pty.openpty()
        self.resize(*size)
        self.output = ""
        self.first_settings = self.settings
        self.process = Forked([self._theirs] * 3, _log_in, command)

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
        return self.process.poll()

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
