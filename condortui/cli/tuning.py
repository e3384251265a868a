"""Every change that we make to how Python runs: garbage collection, thread switching and forking.

Each says what it buys. Those that are context managers put back what they changed.
"""

import atexit
import fcntl
import gc
import logging
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, NoReturn, TypeVar

from condortui.model.intake import InputError
from condortui.model.settings import MIB

_Item = TypeVar("_Item")

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1500
_YOUNG_COLLECTIONS_PER_MIDDLE_ONE = 1
_NEVER = 1 << 30
_SWITCH_THREADS_EVERY = 0.001  # Seconds. Python's default is 0.005.
_PIPE_SIZE = MIB


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Saves a third of a snapshot's time, which the collector would spend on millions of objects still in use."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # These two calls move every object to the oldest generation. Otherwise the next collection visits them all.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()


@contextmanager
def quick_answers_to_keys() -> Iterator[None]:
    """Removes two delays between a key and the screen.

    A full garbage collection stalls the screen, so only small ones run by themselves. The console asks for a full one
    when nobody is typing. And threads switch more often, so that a key does not wait 5 ms for each busy source.
    """
    thresholds = gc.get_threshold()
    switch_interval = sys.getswitchinterval()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, _YOUNG_COLLECTIONS_PER_MIDDLE_ONE, _NEVER)
    sys.setswitchinterval(_SWITCH_THREADS_EVERY)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(switch_interval)


def skip_collection_at_exit() -> None:
    """Makes the program end at once, where Python would first free its objects one by one.

    Nothing changes until the process ends, so there is nothing to put back.
    """
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)


def can_use_second_core() -> bool:
    """Forking is safe only with a single thread. It pays only with a second core and with Linux's large pipes."""
    return hasattr(fcntl, "F_SETPIPE_SZ") and len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


@contextmanager
def on_second_core(items: Iterable[_Item]) -> Iterator[Iterator[_Item]]:
    """Runs the iteration in a forked child, so that making the items and using them each have a core.

    No item may be None. On leaving, the pipe is closed and the child has ended.
    """
    read_end, write_end = os.pipe()
    with suppress(OSError):  # A pipe of the default size is only slower.
        fcntl.fcntl(write_end, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
    child = os.fork()
    if child == 0:
        os.close(read_end)
        _send_and_exit(items, write_end)
    os.close(write_end)
    try:
        with open(read_end, "rb") as pipe:
            yield _receive(pipe)
    finally:
        os.kill(child, signal.SIGKILL)  # If we leave early, it may be waiting for input that never comes.
        os.waitpid(child, 0)


def _send_and_exit(items: Iterable[object], write_end: int) -> NoReturn:
    try:
        with open(write_end, "wb") as pipe:
            for item in items:
                pickle.dump(item, pipe)
            pickle.dump(None, pipe)  # This tells the parent that nothing is missing.
    except Exception:
        logging.getLogger(__name__).exception("the second process crashed")
    finally:
        os._exit(0)  # The child must never return into the parent's code, or flush the parent's output.


def _receive(pipe: IO[bytes]) -> Iterator[_Item]:
    try:
        while (item := pickle.load(pipe)) is not None:
            yield item
    except (EOFError, pickle.UnpicklingError):
        raise InputError("the process that was doing half of the work died") from None
