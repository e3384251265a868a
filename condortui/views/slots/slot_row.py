"""One row of the slot board."""

from typing import NamedTuple

from condortui.model.condor.slot_name import parent_slot
from condortui.model.condor.start import Closure
from condortui.model.size import Size
from condortui.pool.hosts.slot import State
from condortui.views.slots.offers import CLAIM_FAILED

# HTCondor calls a partitionable slot Unclaimed even when its children have taken all of it. We say one of these.
FULL = "Full"
FREE = "Free"
SPLIT = "Split"  # It has children, and what they have left is not known.
ROOM_GLYPHS = {FREE: "○", FULL: "●", SPLIT: "◌"}


class SlotRow(NamedTuple):
    host: str
    name: str
    state: str
    activity: str
    job: str | None
    owner: str | None
    since: float
    partitionable: bool
    stale: bool
    offer: str | None = None  # What the negotiator and schedd say, where the startd skips Matched.
    offered_job: str | None = None
    cpus: int | None = None  # For a partitionable slot, these three are what is still free.
    memory_mb: int | None = None
    gpus: int | None = None
    whole: Size | None = None  # Of a partitionable slot, with all that its children have taken.
    children: int = 0
    drain_reason: str | None = None
    is_backfill: bool = False
    is_data_slot: bool = False
    is_stopping: bool = False
    closure: Closure | None = None
    is_stranded: bool = False
    is_past: bool = False  # Then its START is not known, so it is never called free.

    @property
    def size(self) -> Size | None:
        return None if self.cpus is None else Size(self.cpus, self.memory_mb or 0, self.gpus or 0)

    @property
    def is_child(self) -> bool:
        return parent_slot(self.name) != self.name

    @property
    def room(self) -> str | None:
        """For a partitionable slot that is open to jobs, the word that is shown in place of its state."""
        is_open = self.state in (State.UNCLAIMED, State.MATCHED) and not self.offer and not self.is_stopping
        if not self.partitionable or not is_open or self.closure:
            return None
        if self.cpus is None:
            return SPLIT if self.children else None
        if self.cpus == 0 or self.memory_mb == 0 or self.is_stranded:
            return FULL
        return None if self.is_past else FREE

    @property
    def remark(self) -> str:
        """What sets it apart from other slots in its state."""
        kinds = {
            "stopping": self.is_stopping,
            "START is false": self.closure is not None,
            "backfill": self.is_backfill,
            "common files": self.is_data_slot,
        }
        return ", ".join(words for words, applies in kinds.items() if applies)

    @property
    def counted_state(self) -> str:
        """A partitionable slot may have room for no job or for a hundred, so it is not one of the Unclaimed."""
        return self.room or self.state

    @property
    def shown_state(self) -> str:
        return self.room or f"{self.state}/{self.activity}"

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.host}"

    @property
    def is_stuck(self) -> bool:
        """A partitionable slot may sit in Matched on a healthy pool."""
        return self.offer == CLAIM_FAILED or (self.state == State.MATCHED and not self.partitionable)

    @property
    def text(self) -> str:
        return (
            f"{self.name}@{self.host} {self.shown_state} {self.job or ''} {self.owner or ''} "
            f"{self.offer or self.drain_reason or self.remark}"
        )

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        """The values that a filter term such as `host:` tests. None for a term that only events have."""
        match name:
            case "host":
                return (self.host,)
            case "slot":
                return (self.full_name,)
            case "job":
                return self.job, self.offered_job
            case "user":
                return (self.owner,)
            case "state":
                return self.state, self.activity, State.MATCHED if self.offer else None, self.room
            case "schedd":
                return ((self.job or self.offered_job or "").rpartition("#")[0],)
        return None


class Extremes(NamedTuple):
    """The most that any row has ever had. Columns are made this wide, so they do not jump as slots come and go."""

    job_number: int = 0  # Characters.
    cpus: int | None = None
    gpus: int = 0
    has_children: bool = False
    schedds: frozenset[str] = frozenset()

    def with_rows(self, rows: list[SlotRow]) -> "Extremes":
        numbers = [len(row.job.rpartition("#")[2]) for row in rows if row.job]
        cpus = [row.cpus for row in rows if row.cpus is not None]
        return Extremes(
            job_number=max([self.job_number, *numbers]),
            cpus=max([self.cpus or 0, *cpus]) if cpus else self.cpus,
            gpus=max([self.gpus, *(row.gpus for row in rows if row.gpus)]),
            has_children=self.has_children or any(row.is_child for row in rows),
            schedds=self.schedds.union(row.job.rpartition("#")[0] for row in rows if row.job),
        )
