"""A slot, as the list of its transitions."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from condortui.model.condor.ads import SlotAd
from condortui.model.condor.slot_name import parent_slot, startd_of
from condortui.model.jobs.job import Account
from condortui.model.logs.event import Event
from condortui.model.size import Size


class State(StrEnum):
    UNCLAIMED = "Unclaimed"
    MATCHED = "Matched"
    CLAIMED = "Claimed"
    OWNER = "Owner"
    PREEMPTING = "Preempting"
    DRAINED = "Drained"
    BACKFILL = "Backfill"
    DELETE = "Delete"  # The slot no longer exists.


class Activity(StrEnum):
    IDLE = "Idle"
    BUSY = "Busy"
    SUSPENDED = "Suspended"
    RETIRING = "Retiring"
    VACATING = "Vacating"
    KILLING = "Killing"
    BENCHMARKING = "Benchmarking"


GONE = State.DELETE.value
STATES = tuple(state.value for state in State if state is not State.DELETE)


class Transition(NamedTuple):
    """`state` and `activity` are text, because a log may name one that `State` or `Activity` lacks."""

    event: Event
    state: str
    activity: str
    account: Account | None
    owner: str | None
    size: Size | None = None  # As it was made. For a partitionable slot, that is the whole.


class Sighting(NamedTuple):
    """A slot as the collector or its startd gave it. It can stand on the board in place of a `Transition`."""

    ad: SlotAd
    at: float  # When the ad was true. These times are by our clock.
    since: float
    job_id: str | None
    event: None = None
    account: None = None

    @property
    def state(self) -> str:
        return self.ad.state

    @property
    def activity(self) -> str:
        return self.ad.activity

    @property
    def owner(self) -> str | None:
        return self.ad.owner


@dataclass(slots=True, eq=False)
class Slot:
    name: str
    history: list[Transition] = field(default_factory=list)
    listed: Transition | None = None  # From the census in a format 1 bundle.
    partitionable: bool = False
    logged_as_backfill: bool = False
    logged_as_data_slot: bool = False
    trimmed: bool = False
    sighting: Sighting | None = None
    made: Event | None = None
    resized: Event | None = None  # The line that made it or, if it is partitionable, last made or deleted a child.

    @property
    def startd(self) -> str:
        return startd_of(self.name)

    @property
    def is_backfill(self) -> bool:
        return self.logged_as_backfill or (self.sighting is not None and self.sighting.ad.is_backfill)

    @property
    def is_data_slot(self) -> bool:
        return self.logged_as_data_slot or (self.sighting is not None and self.sighting.ad.is_data_slot)

    @property
    def parent(self) -> str:
        """The slot that the negotiator knows it by."""
        return parent_slot(self.name)

    @property
    def current(self) -> Transition | None:
        """The last transition that was logged, unless it deleted the slot."""
        if self.history and self.history[-1].state != GONE:
            return self.history[-1]
        return None
