"""What one sign can explain and another can ask about. Two topics meet when they are equal.

A host of None means that the lines do not say which host.
"""

from collections.abc import Hashable
from dataclasses import dataclass

from condortui.model.answer import Excerpt
from condortui.model.jobs.job import Account, Run
from condortui.model.logs.event import Event


@dataclass(frozen=True, slots=True)
class SameRun:
    """Whatever went wrong with one run. Every sign that has a `run` explains this, and asks about it first."""

    account: Account

    @classmethod
    def of(cls, run: Run) -> "SameRun":
        return cls(run.accounts[0])


@dataclass(frozen=True, slots=True)
class SameLine:
    """One line may tell of a failure and of its cause, as when a transfer fails for lack of space."""

    line: Hashable

    @classmethod
    def of(cls, evidence: Event | Excerpt) -> "SameLine":
        return cls(evidence if isinstance(evidence, Excerpt) else (evidence.log, evidence.seq))


@dataclass(frozen=True, slots=True)
class HostDown:
    """The host cannot submit jobs, or run them."""

    host: str | None


@dataclass(frozen=True, slots=True)
class DaemonDown:
    """One daemon is not running, or does not answer."""

    host: str | None
    daemon: str


@dataclass(frozen=True, slots=True)
class Killed:
    """One process died on one signal."""

    host: str | None
    daemon: str
    pid: str | None
    signal: str | None


@dataclass(frozen=True, slots=True)
class Starved:
    """A daemon lacked something that it needs, and so may stop with an error. That explains no death on a signal."""

    host: str
    daemon: str


@dataclass(frozen=True, slots=True)
class CannotLog:
    """A daemon cannot write its log, and so exits with status 44."""

    host: str
    daemon: str


@dataclass(frozen=True, slots=True)
class Refused:
    """The server did not authorize the client."""

    server: str | None
    client: str | None


@dataclass(frozen=True, slots=True)
class Refuses:
    """A daemon did not authorize someone."""

    server: str | None
    daemon: str


@dataclass(frozen=True, slots=True)
class Unauthenticated:
    """The two could not authenticate."""

    server: str | None
    client: str | None


@dataclass(frozen=True, slots=True)
class ShutOut:
    """Some server will not deal with the client."""

    client: str | None


@dataclass(frozen=True, slots=True)
class Isolated:
    """A fault of its own keeps the host from reaching others."""

    host: str


@dataclass(frozen=True, slots=True)
class Unreachable:
    """Others have lost contact with the host."""

    host: str | None


@dataclass(frozen=True, slots=True)
class NoRoute:
    """Connections to the server fail: from this client or, with None, from any."""

    server: str | None
    client: str | None = None


@dataclass(frozen=True, slots=True)
class StarterDied:
    """A starter died, and no line says which job it had."""

    host: str | None


@dataclass(frozen=True, slots=True)
class ClaimsFail:
    """Schedds cannot claim the host's slots."""

    host: str | None


@dataclass(frozen=True, slots=True)
class JobWaits:
    """Why a job is idle."""

    job: str | None


@dataclass(frozen=True, slots=True)
class JobStopped:
    """Why a job was held, where the line about the hold belongs to none of its runs."""

    job: str | None


@dataclass(frozen=True, slots=True)
class Misconfigured:
    """The host's config does not parse, so no daemon there can start or be reconfigured."""

    host: str | None


@dataclass(frozen=True, slots=True)
class CannotUpdate:
    """The host's updates do not reach the collector."""

    host: str | None


@dataclass(frozen=True, slots=True)
class NoMatchmaking:
    """No job in the pool can be matched."""


@dataclass(frozen=True, slots=True)
class StartsNoJobs:
    """The host's schedd starts no more jobs, whatever slots are free."""

    host: str | None


@dataclass(frozen=True, slots=True)
class TooFewSlots:
    """The host has fewer slots than it should."""

    host: str | None


@dataclass(frozen=True, slots=True)
class LacksResource:
    """Some host offers less of it than it should."""

    resource: str  # In lower case, such as gpus.


@dataclass(frozen=True, slots=True)
class TakesNoJobs:
    """The host's slots are there, and no job may have them."""

    host: str | None


@dataclass(frozen=True, slots=True)
class AttributesMissing:
    """The host's slots lack attributes that they should have."""

    host: str | None


@dataclass(frozen=True, slots=True)
class RefusesSubmits:
    """The host's schedd turns submissions away."""

    host: str | None


@dataclass(frozen=True, slots=True)
class KnownFaultOn:
    """A daemon there logged an error that we know. Every error that cannot say why asks about this last."""

    host: str | None


@dataclass(frozen=True, slots=True)
class TroubleOn:
    """Something is wrong on the host. Every sign of a host's own fault explains this, for what lies within its time."""

    host: str | None


@dataclass(frozen=True, slots=True)
class PoolIsShort:
    """Some slots are missing from the pool. A sign that explains why an execute host is away explains this too."""
