"""Builds what a screen shows in slices, so that a key never waits for the whole of it."""

import time
from collections.abc import Callable, Iterator
from math import inf


class Builder:
    """Runs one build at a time. The longer the last one took, the later the next is due."""

    def __init__(self, share: float = 1, shortest: float = 0, clock: Callable[[], float] = time.monotonic) -> None:
        """Builds get `share` of the time, and begin at least `shortest` seconds apart."""
        self._share, self._shortest = share, shortest
        self._clock = clock
        self._steps: Iterator[None] | None = None
        self._began = self._seconds_worked = 0.0
        self._due = -inf

    @property
    def is_building(self) -> bool:
        return self._steps is not None

    @property
    def is_due(self) -> bool:
        return not self.is_building and self._clock() >= self._due

    def start_over(self) -> None:
        """Drops the build that is under way and makes the next due now, because the user has asked for another."""
        self._steps, self._due = None, -inf

    def begin(self, steps: Iterator[None]) -> None:
        """Takes the first step at once. A small build has no other."""
        self._steps, self._began, self._seconds_worked = steps, self._clock(), 0.0
        self.advance(budget=0)

    def advance(self, budget: float) -> None:
        """Takes one step, and more until `budget` seconds have passed."""
        if self._steps is None:
            return
        began = self._clock()
        for _ in self._steps:
            if self._clock() >= began + budget:
                break
        else:
            self._steps = None
        self._seconds_worked += self._clock() - began
        self._due = self._began + max(self._shortest, self._seconds_worked / self._share)
