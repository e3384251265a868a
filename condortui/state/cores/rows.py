"""Each core is in exactly one row: in use, free, or one kind of unusable. The sums can be added up host by host."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Protocol, TypeVar

from condortui.model.condor.start import Closure
from condortui.model.size import Size
from condortui.pool.hosts.slot import State

_IN_USE = (State.CLAIMED, State.PREEMPTING)

_Name = TypeVar("_Name", bound=str)


class Unusable(StrEnum):
    """Why no job can be given something that is not in use. Each reads well after a number."""

    DRAINED = "drained"
    OWNER = "in Owner state"
    STOPPING = "on a startd that is stopping"
    START_FALSE = "with START false"
    MATCHED = "matched"
    FULL = "on full slots"  # Cores with no memory left beside them, or the reverse.
    STRANDED = "stranded"  # The memory or disk that is left beside them is too little for any job that waits.
    SILENT = "on a silent host"  # Its updates have stopped, so even its claimed cores do no work that we know of.
    UNSEEN = "not seen"  # We have lost the host. The collector keeps the ads of a dead host for a while.


_UNUSABLE_STATES: dict[str, Unusable] = {
    State.DRAINED: Unusable.DRAINED,
    State.OWNER: Unusable.OWNER,
    State.MATCHED: Unusable.MATCHED,
}


class Counted(Protocol):
    """A slot's ad, or its row on the board."""

    @property
    def state(self) -> str: ...
    @property
    def is_backfill(self) -> bool: ...
    @property
    def is_stopping(self) -> bool: ...
    @property
    def closure(self) -> Closure | None: ...


@dataclass(slots=True)
class Share:
    """How much of one resource there is. All of it is in use, unusable or free."""

    in_use: int = 0
    total: int = 0
    unusable: Counter[Unusable] = field(default_factory=Counter)

    @property
    def free(self) -> int:
        return self.total - self.in_use - self.unusable.total()

    @property
    def unusable_words(self) -> list[str]:
        return [f"{self.unusable[why]:,} {why}" for why in Unusable if self.unusable[why]]

    def add(self, in_use: int, total: int) -> None:
        self.in_use += in_use
        self.total += total

    def copy(self) -> "Share":
        return replace(self, unusable=self.unusable.copy())


@dataclass(slots=True)
class Usage:
    cores: Share = field(default_factory=Share)
    memory_mb: Share = field(default_factory=Share)
    gpus: Share = field(default_factory=Share)
    cores_by_user: Counter[str] = field(default_factory=Counter)
    memory_by_user: Counter[str] = field(default_factory=Counter)
    cores_by_schedd: Counter[str] = field(default_factory=Counter)
    unsized: int = 0  # Slots that are in none of these sums, because their size is not known.

    def count(
        self, slot: Counted, size: Size | None, owner: str | None, job_id: str | None, otherwise: Unusable | None = None
    ) -> None:
        """A partitionable slot counts with what it has free, so that it and its children add up to the whole.

        A backfill slot adds nothing to the pool: its cores are those of other slots, whose jobs can take them back.
        `otherwise` is why the slot is unusable, if its own state gives no reason.
        """
        if size is None:
            self.unsized += not slot.is_backfill
            return
        taken = size if slot.state in _IN_USE else Size()
        schedd, _, _ = (job_id or "").rpartition("#")
        if taken.cpus and owner:
            self.cores_by_user[owner] += taken.cpus
            self.memory_by_user[owner] += taken.memory_mb
        if taken.cpus and schedd:
            self.cores_by_schedd[schedd] += taken.cpus
        if slot.is_backfill:
            return
        self.cores.add(taken.cpus, size.cpus)
        self.memory_mb.add(taken.memory_mb, size.memory_mb)
        self.gpus.add(taken.gpus, size.gpus)
        if why := _why_unusable(slot, size, otherwise):
            for share, amount in zip((self.cores, self.memory_mb, self.gpus), size, strict=True):
                share.unusable[why] += amount

    def all_unusable(self, why: Unusable) -> "Usage":
        shares = (Share(0, one.total, Counter({why: one.total})) for one in (self.cores, self.memory_mb, self.gpus))
        cores, memory_mb, gpus = shares
        return Usage(cores, memory_mb, gpus, unsized=self.unsized)

    def add(self, other: "Usage") -> None:
        self._merge(other, 1)

    def remove(self, other: "Usage") -> None:
        self._merge(other, -1)

    def _merge(self, other: "Usage", sign: int) -> None:
        for own, theirs in ((self.cores, other.cores), (self.memory_mb, other.memory_mb), (self.gpus, other.gpus)):
            own.add(sign * theirs.in_use, sign * theirs.total)
            _merge_counts(own.unusable, theirs.unusable, sign)
        _merge_counts(self.cores_by_user, other.cores_by_user, sign)
        _merge_counts(self.memory_by_user, other.memory_by_user, sign)
        _merge_counts(self.cores_by_schedd, other.cores_by_schedd, sign)
        self.unsized += sign * other.unsized


def _why_unusable(slot: Counted, size: Size, otherwise: Unusable | None) -> Unusable | None:
    if slot.state in _IN_USE:
        return None
    if slot.is_stopping:
        return Unusable.STOPPING
    if slot.state in _UNUSABLE_STATES:
        return _UNUSABLE_STATES[slot.state]
    if otherwise is Unusable.UNSEEN:
        return otherwise
    if not (size.cpus and size.memory_mb):
        return Unusable.FULL
    return Unusable.START_FALSE if slot.closure else otherwise


def _merge_counts(counts: Counter[_Name], others: Counter[_Name], sign: int) -> None:
    for name, count in others.items():
        counts[name] += sign * count
        if not counts[name]:
            del counts[name]
