"""SIGTERM and SIGHUP. Left alone, they would end us with the terminal raw and with ssh still running."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
_TIME_TO_TIDY_UP = 10  # Seconds. After that, another signal ends us at once.


class Terminated(BaseException):
    """Is to these signals what `KeyboardInterrupt` is to Ctrl-C."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def tidy_termination() -> Iterator[None]:
    """A signal unwinds the block. Then we die of that signal, which is what shells and systemd expect to see."""
    try:
        with _on_first_signal(_raise):
            yield
    except Terminated as terminated:
        _die_of(terminated.number)


@contextmanager
def ending_by(stop: Callable[[], None]) -> Iterator[None]:
    """For an event loop, which an exception must not interrupt. A signal calls `stop`, and counts after the block."""
    received: list[int] = []

    def note(number: int) -> None:
        received.append(number)
        stop()

    with _on_first_signal(note):
        try:
            yield
        finally:
            if received:
                _raise(received[0])


@contextmanager
def _on_first_signal(act: Callable[[int], None]) -> Iterator[None]:
    """Signals often come in pairs: `timeout` sends two, and so do a closing window and the shell in it."""
    first_came: float | None = None

    def handle(number: int, _frame: object) -> None:
        nonlocal first_came
        if first_came is None:
            first_came = time.monotonic()
            act(number)
        elif time.monotonic() - first_came > _TIME_TO_TIDY_UP:
            _die_of(number)

    before = {number: signal.signal(number, handle) for number in _signals_to_handle()}
    try:
        yield
    finally:
        if first_came is None:  # Otherwise the tidying up goes on, and still needs the handler.
            for number, handler in before.items():
                signal.signal(number, handler)


def _signals_to_handle() -> list[signal.Signals]:
    """Only the main thread can handle signals. One that is ignored, as SIGHUP is under nohup, stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]


def _raise(number: int) -> NoReturn:
    raise Terminated(number)


def _die_of(number: int) -> NoReturn:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    raise SystemExit(128 + number)  # The first process of a container cannot die of a signal that it sends itself.
