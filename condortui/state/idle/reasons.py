"""The reasons for which a job can be idle. `waits.py` chooses one, and `tell/wait_words.py` words it."""

from dataclasses import dataclass
from typing import ClassVar

from condortui.model.condor.vitals import FairShare
from condortui.state.idle.misfits import Misfit
from condortui.state.idle.origins import ConfigOrigin


@dataclass(frozen=True)
class StartsLater:
    at: float


@dataclass(frozen=True)
class CoolsDown:
    until: float


@dataclass(frozen=True)
class NeedsNoSlot:
    universe: int


@dataclass(frozen=True)
class AtItsLimit:
    """Running jobs have used up a limit, quota or ceiling, which works as it was meant to."""

    rejection: str  # In the negotiator's words.


@dataclass(frozen=True)
class LimitIsUsedUp:
    name: str
    most: int


@dataclass(frozen=True)
class AtItsQuota:
    group: str
    quota: float


@dataclass(frozen=True)
class HostsAreDown:
    """The collector keeps a dead host's ads for a while, and the job fits only there."""

    hosts: tuple[str, ...]


@dataclass(frozen=True)
class SlotsWithheld:
    """Those that suit it are drained, or in use by their owners."""


@dataclass(frozen=True)
class SlotsLack:
    """Cores are free, so the pool does not look full, but this has run out beside them."""

    resource: str  # memory or gpus
    asked: int


@dataclass(frozen=True)
class SlotsFull:
    cores: int
    holders: tuple[tuple[str, int], ...]  # Users and their cores, the most first. Empty if that is not known.
    is_the_whole_pool: bool
    behind: "BehindInPriority | GroupHasItsShare | None" = None  # Why it will not be the next to get a slot.


@dataclass(frozen=True)
class BehindInPriority:
    own: FairShare
    rival: FairShare


@dataclass(frozen=True)
class GroupHasItsShare:
    group: FairShare


@dataclass(frozen=True)
class FitsNoSlot:
    misfit: Misfit
    origin: ConfigOrigin | None
    may_run_elsewhere: bool  # Where the schedd flocks or glideins come and go, a slot that fits may yet turn up.


@dataclass(frozen=True)
class Obstacle:
    """The job should have started: a slot would take it, or it needs none. Each of these is a problem."""

    variant: ClassVar[str]  # Of its identity.
    is_certain: ClassVar[bool] = True

    host: str | None = None  # Whose config has the knob.
    knob: str = ""
    subject: str = ""  # The universe, limit, group or user.
    daemon: str = "negotiator"  # Which one reads the knob.


class ScheddPolicy(Obstacle):
    """For a job that runs on the access point itself."""

    variant = "schedd-policy"


class LimitTooSmall(Obstacle):
    variant = "concurrency-limit"


class QuotaTooSmall(Obstacle):
    variant = "group-quota"


@dataclass(frozen=True)
class QuotaReached(Obstacle):
    """Its group may take no surplus, although most of the pool is free."""

    variant = "quota-reached"

    quota: float = 0


@dataclass(frozen=True)
class PassedOver(Obstacle):
    """Its owner has the better priority and starts nothing, while another user's jobs start where it could run."""

    variant = "passed-over"

    rival: str = ""
    priority: float = 0
    rivals_priority: float = 0
    starts: int = 0
    is_bigger: bool = False  # It asks for more cores than those jobs, which take each core that comes free.


class RareCycles(Obstacle):
    variant = "rare-cycles"


class IdleClaims(Obstacle):
    variant = "idle-claims"


class SuspectKnob(Obstacle):
    """It can keep jobs from slots, but nothing shows that it does so here."""

    variant = "suspect-knob"
    is_certain = False


class UnknownObstacle(Obstacle):
    variant = "unknown"
    is_certain = False


_OwnLimit = StartsLater | CoolsDown | NeedsNoSlot | AtItsLimit | LimitIsUsedUp | AtItsQuota
WhyIdle = FitsNoSlot | Obstacle | _OwnLimit | HostsAreDown | SlotsWithheld | SlotsLack | SlotsFull
