"""What the collector keeps of how hard each daemon works, and of each user's and group's share of the pool."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class Vital(StrEnum):
    """The values are names in JSON and in metrics."""

    DUTY_CYCLE = "duty_cycle"
    LOST_UPDATES = "lost_updates_ratio"
    CYCLE_SECONDS = "cycle_seconds"
    SUBMITTERS_OUT_OF_TIME = "submitters_out_of_time"
    SHADOWS = "shadows"
    MAX_JOBS_RUNNING = "max_jobs_running"
    TRANSFERS = "transfers"
    TRANSFERS_WAITING = "transfers_waiting"
    TRANSFER_WAIT_SECONDS = "transfer_wait_seconds"


class VitalSigns(NamedTuple):
    daemon: str
    name: str
    machine: str
    last_heard: float | None  # By the collector's clock.
    started: float | None
    figures: Mapping[Vital, float]  # One that is not known is left out.


class FairShare(NamedTuple):
    """Of one submitter, such as physics.alice, or of one accounting group."""

    name: str
    is_group: bool
    group: str | None
    priority: float | None  # The lower wins.
    factor: float | None
    cores_used: float | None
    quota: float | None  # This and the next are given only for a group.
    takes_surplus: bool
    share: float | None  # What a submitter is due, of its group's cores or else the pool's.
    cores_wanted: float | None  # By a group.

    @property
    def user(self) -> str:
        name = self.name.partition("@")[0]
        is_in_its_group = self.group and name.lower().startswith(f"{self.group.lower()}.")
        return name[len(self.group or "") + 1 :] if is_in_its_group else name


class PoolVitals(NamedTuple):
    daemons: tuple[VitalSigns, ...]
    shares: tuple[FairShare, ...]
