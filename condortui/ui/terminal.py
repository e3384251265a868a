"""Our hold on the terminal: Textual's driver, made safe for job control, redirection and a window that closes.

Textual's own draws on standard error, starts a second reader of keys on each SIGCONT, and hangs once a write has
failed. This class leans on its private parts; tests/cli/test_terminal.py fails if they change.
"""

import io
import os
import signal
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

_STDOUT_FD = 1
_LOOK_FOR_FOREGROUND_EVERY = 0.1  # Seconds. A shell sends no signal when `fg` names a job that is running.


class _Output(io.FileIO):
    """Standard output. Once the terminal has gone, what is written is dropped."""

    def __init__(self, on_gone: Callable[[], object]) -> None:
        super().__init__(_STDOUT_FD, "w", closefd=False)
        self._on_gone = on_gone

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            self._on_gone()
            return len(data)


class Terminal(LinuxDriver):
    """In the background the console runs on, but neither draws nor reads keys."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        output = io.BufferedWriter(_Output(on_gone=lambda: self._loop.call_soon_threadsafe(app.exit)))
        self._file = io.TextIOWrapper(output, errors="backslashreplace")
        self._is_wanted = False  # The app is running.
        self._is_held = False  # The terminal is raw, and shows our screen.
        self._raw_settings: list[Any] = []

    def start_application_mode(self) -> None:
        self._is_wanted = True
        # These replace Textual's handlers, which run in the middle of whatever the app is doing.
        self._loop.add_signal_handler(signal.SIGTSTP, self._stop_until_continued, os.getpid())
        self._loop.add_signal_handler(signal.SIGCONT, self._on_continued)
        self._take()

    def stop_application_mode(self) -> None:
        self._is_wanted = False
        self._loop.remove_signal_handler(signal.SIGTSTP)
        self._loop.remove_signal_handler(signal.SIGCONT)
        self._give_back()

    def write(self, data: str) -> None:
        if self._is_held:
            super().write(data)

    def disable_input(self) -> None:
        if self._is_held:
            super().disable_input()

    def suspend_job(self) -> None:
        """Does what Ctrl+Z does on a terminal that is not raw: it also stops a pipeline or a wrapper around us."""
        self._stop_until_continued(-os.getpgrp())

    def _stop_until_continued(self, pid: int) -> None:
        self._give_back()
        # Unlike SIGSTOP, this signal does nothing when there is no shell that could continue us.
        with _handling(signal.SIGTSTP, signal.SIG_DFL):
            os.kill(pid, signal.SIGTSTP)
        self._take()

    def _on_continued(self) -> None:
        """SIGSTOP gives no warning. A shell may have taken the terminal since, changed it and written on it."""
        if not self._is_held:
            return
        if self._is_in_background():
            self._give_back()
            self._take()
        else:
            with suppress(termios.error):
                termios.tcsetattr(self.fileno, termios.TCSANOW, self._raw_settings)
            signal.raise_signal(signal.SIGWINCH)  # If the window changed its size, only the shell was told.
            self._redraw()

    def _take(self) -> None:
        if self._is_held or not self._is_wanted:
            return
        if self._is_in_background():
            self._loop.call_later(_LOOK_FOR_FOREGROUND_EVERY, self._take)
            return
        self._is_held = True
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._raw_settings = termios.tcgetattr(self.fileno)
        self._redraw()

    def _give_back(self) -> None:
        if not self._is_held:
            return
        with suppress(termios.error):
            if self._is_in_background() and termios.tcgetattr(self.fileno) != self._raw_settings:
                self.attrs_before = None  # The shell has put its own settings in place.
        with _handling(signal.SIGTTOU, signal.SIG_IGN):  # Otherwise, in the background, this would stop us.
            super().stop_application_mode()
        self.close()
        self._is_held = False

    def _is_in_background(self) -> bool:
        try:
            return os.tcgetpgrp(self.fileno) != os.getpgrp()
        except OSError:  # It is not our controlling terminal, so it has no job control.
            return False

    def _redraw(self) -> None:
        if self._app.screen_stack:
            self._app.screen.refresh(layout=True)


@contextmanager
def _handling(number: signal.Signals, handler: signal.Handlers) -> Iterator[None]:
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)
