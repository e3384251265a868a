"""What the journal remembers: problems with their start and end, and samples of where the cores and jobs were."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.lengths import DAY, HOUR
from condortui.model.logs.kinds import Severity

THINNING = ((3 * HOUR, 60), (2 * DAY, 600), (15 * DAY, HOUR))
"""Of the samples that are older than the first figure, one is kept for each stretch as long as the second."""


class Figure(StrEnum):
    """The values are names in the journal and in JSON."""

    IDLE = "idle"
    RUNNING = "running"
    HELD = "held"
    FAILED = "failed_last_hour"
    WAIT = "median_wait_seconds"  # Of the jobs that are idle.
    CPUS = "cpus"
    IN_USE = "cpus_in_use"
    UNUSABLE = "cpus_unusable"
    USED = "cpus_used"  # This and the next add up to the claimed cores whose use has been reported.
    UNUSED = "cpus_unused"


class Sample(NamedTuple):
    time: float
    figures: Mapping[str, float]  # One that was not known is left out.
    is_estimated: bool = False  # Nothing watched then. It was worked out later, from the schedds' history.


class PastProblem(NamedTuple):
    finding: Finding  # With the worst severity and the most harm that it had.
    opened: float
    last_open: float  # When it was last seen to be open.
    resolved: float | None  # When it was first seen to be over.


class Spell(NamedTuple):
    """As much of a problem as it takes to mark it on a time axis."""

    opened: float
    last_open: float
    severity: Severity


class Past(NamedTuple):
    samples: Sequence[Sample] = ()
    spells: Sequence[Spell] = ()


NO_PAST = Past()


def vital_name(daemon: str, name: str, vital: str) -> str:
    """Its key among the figures of a sample of vital signs."""
    return f"{vital} {daemon} {name}"
