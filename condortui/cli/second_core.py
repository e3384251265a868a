"""For a big snapshot, a forked child reads, masks and sifts, while this process makes sense of what is left."""

import fcntl
import os
import pickle
import threading
from collections.abc import Iterator
from contextlib import suppress

from condortui.model.intake import Chunk, Delivery, InputError
from condortui.model.settings import MIB
from condortui.parse.sieve import Sieve

WORTH_IT = 2 * MIB


def sifted(deliveries: Iterator[Delivery], time_format: str | None) -> Iterator[Delivery]:
    """The same events, from fewer lines. So it is not for a caller that keeps the text."""
    sieve, size = Sieve(time_format), 0
    for delivery in deliveries:
        yield delivery
        if isinstance(delivery, Chunk):
            sieve.leave_alone(delivery)
            if (size := size + len(delivery.text)) > WORTH_IT and _can_fork():
                yield from _from_a_child(deliveries, sieve)
                return


def _can_fork() -> bool:
    return hasattr(fcntl, "F_SETPIPE_SZ") and len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _from_a_child(deliveries: Iterator[Delivery], sieve: Sieve) -> Iterator[Delivery]:
    ours, theirs = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, MIB)
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.close(ours)
            with open(theirs, "wb") as pipe:
                for delivery in deliveries:
                    pickle.dump(sieve.sift(delivery) if isinstance(delivery, Chunk) else delivery, pipe)
            status = 0
        finally:
            os._exit(status)
    os.close(theirs)
    try:
        with open(ours, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(pipe)
    finally:
        _, status = os.waitpid(child, 0)
    if status:
        raise InputError("the process that was reading the logs died")
