"""Stretches of time, each with an owner, that can be searched for those that meet another."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import itemgetter
from typing import Generic, TypeVar

Owner = TypeVar("Owner")

_START, _END = itemgetter(0), itemgetter(1)


class Spans(Generic[Owner]):
    def __init__(self) -> None:
        self._spans: list[tuple[float, float, Owner]] = []
        self._reach: list[float] = []  # The latest end of each span and of all before it. Empty until it is needed.
        self._later: list[tuple[Iterable[tuple[float, float]], Owner]] = []

    def add(self, start: float, end: float, owner: Owner) -> None:
        """A span that overlaps the one before it, and has the same owner, lengthens that one."""
        self._reach = []
        if self._spans:
            last_start, last_end, last_owner = self._spans[-1]
            if last_owner is owner and last_start <= start <= last_end:
                self._spans[-1] = last_start, max(end, last_end), owner
                return
        self._spans.append((start, end, owner))

    def add_later(self, spans: Iterable[tuple[float, float]], owner: Owner) -> None:
        """They are gone through only if someone searches, and for most topics nobody does."""
        self._reach = []
        self._later.append((spans, owner))

    def meeting(self, first: float, last: float) -> Iterator[tuple[float, float, Owner]]:
        """Those that overlap that time. The one that began last comes first."""
        if not self._reach:
            spans = self._spans + [(start, end, owner) for spans, owner in self._later for start, end in spans]
            self._spans, self._later = [], []
            for span in sorted(spans, key=_START):
                self.add(*span)
            self._reach = list(accumulate(map(_END, self._spans), max))
        index = bisect_right(self._spans, last, key=_START) - 1
        while index >= 0 and self._reach[index] >= first:
            if _END(self._spans[index]) >= first:
                yield self._spans[index]
            index -= 1
