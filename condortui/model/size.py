"""How big a slot is."""

from collections.abc import Iterable
from typing import NamedTuple


class Size(NamedTuple):
    cpus: int = 0
    memory_mb: int = 0
    gpus: int = 0

    def without(self, part: "Size") -> "Size":
        """What is left, which is never less than nothing."""
        return Size(*(max(0, whole - taken) for whole, taken in zip(self, part, strict=True)))


def total_size(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(*sizes, strict=True)))
