"""Who holds the slots: sums over slots, which can be added up host by host."""

from collections import Counter
from dataclasses import dataclass, field

from condortui.model.size import Size
from condortui.pool.slot import State

_IN_USE = (State.CLAIMED, State.PREEMPTING)


@dataclass(slots=True)
class Share:
    """How much of one resource there is, and how much of that is claimed."""

    in_use: int = 0
    total: int = 0

    def add(self, in_use: int, total: int) -> None:
        self.in_use += in_use
        self.total += total


@dataclass(slots=True)
class Usage:
    cores: Share = field(default_factory=Share)
    memory_mb: Share = field(default_factory=Share)
    gpus: Share = field(default_factory=Share)
    cores_by_user: Counter[str] = field(default_factory=Counter)
    cores_by_schedd: Counter[str] = field(default_factory=Counter)
    unsized: int = 0  # Slots that are in none of these sums, because their size is not known.

    def count(self, size: Size | None, state: str, owner: str | None, job_id: str | None) -> None:
        """A partitionable slot counts with what it has free, so that it and its children add up to the whole."""
        if size is None:
            self.unsized += 1
            return
        taken = size if state in _IN_USE else Size()
        self.cores.add(taken.cpus, size.cpus)
        self.memory_mb.add(taken.memory_mb, size.memory_mb)
        self.gpus.add(taken.gpus, size.gpus)
        schedd, _, _ = (job_id or "").rpartition("#")
        if taken.cpus and owner:
            self.cores_by_user[owner] += taken.cpus
        if taken.cpus and schedd:
            self.cores_by_schedd[schedd] += taken.cpus

    def add(self, other: "Usage") -> None:
        self._merge(other, 1)

    def remove(self, other: "Usage") -> None:
        self._merge(other, -1)

    def _merge(self, other: "Usage", sign: int) -> None:
        for own, theirs in ((self.cores, other.cores), (self.memory_mb, other.memory_mb), (self.gpus, other.gpus)):
            own.add(sign * theirs.in_use, sign * theirs.total)
        _merge_counts(self.cores_by_user, other.cores_by_user, sign)
        _merge_counts(self.cores_by_schedd, other.cores_by_schedd, sign)
        self.unsized += sign * other.unsized


def _merge_counts(counts: Counter[str], others: Counter[str], sign: int) -> None:
    for name, count in others.items():
        counts[name] += sign * count
        if not counts[name]:
            del counts[name]
