"""Keeps slow drawing from taking the whole processor."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf


class Pacer:
    """Spaces out a repeated piece of work: the longer it took, the later it is next due."""

    def __init__(self, share: float, longest: float, clock: Callable[[], float] = time.monotonic) -> None:
        """The work gets `share` of the time, but at most `longest` seconds pass from one start to the next."""
        self._share, self._longest = share, longest
        self._clock = clock
        self._due = -inf

    @property
    def is_due(self) -> bool:
        return self._clock() >= self._due

    @contextmanager
    def working(self) -> Iterator[None]:
        began = self._clock()
        yield
        period = (self._clock() - began) / self._share
        self._due = began + min(self._longest, period)
