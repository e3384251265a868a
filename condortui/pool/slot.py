"""A slot, as the list of its transitions."""

from dataclasses import dataclass, field
from typing import NamedTuple

from condortui.model.event import Event
from condortui.model.job import Account

GONE = "Delete"
STATES = ("Unclaimed", "Matched", "Claimed", "Owner", "Preempting", "Drained", "Backfill")


class Transition(NamedTuple):
    event: Event
    state: str
    activity: str
    account: Account | None
    owner: str | None


@dataclass(slots=True, eq=False)
class Slot:
    name: str
    history: list[Transition] = field(default_factory=list)
    listed: Transition | None = None  # What the startd said when it was last asked.
    partitionable: bool = False
    trimmed: bool = False

    @property
    def parent(self) -> str:
        """The slot that the negotiator knows it by."""
        return parent_slot(self.name)


def parent_slot(name: str) -> str:
    head, _, tail = name.rpartition("_")
    return head if tail.isdigit() and head[-1:].isdigit() else name
