"""How one idle job and each slot suit each other, as HTCondor evaluated it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from condortui.model.condor.expressions import clauses_of, references_in

MOST_SLOTS = 1000
"""No more slots than this are fetched to be analysed one by one. Dynamic slots do not count."""

WITNESSES = 20
"""In a big pool, the most slots of one sort that the collector is asked to find."""

ITS_REQUIREMENTS = "Requirements"
UNKNOWN_START = "START"
"""These stand for the job's and the slot's expressions, where a paste does not have them."""

Value = str | float | bool | None
"""None stands for undefined and for error."""

_LEFT_TO_THE_SLOT = re.compile(
    r'versionGE\(split\(TARGET\.CondorVersion\)\[1\], ?"[\d.]+"\) \|\| \((?P<clause>[^|&()]*)\)'
)


def clauses_of_job(requirements: str) -> list[str]:
    """Since 25.12 a job leaves the test of its disk to a slot that is as new, which then makes the same test itself."""
    return [found["clause"] if (found := _LEFT_TO_THE_SLOT.fullmatch(one)) else one for one in clauses_of(requirements)]


def is_beyond_a_constraint(clause: str) -> bool:
    """It looks at a slot's free devices or its children, and the collector cannot think those away."""
    return any(one.name.lower().startswith(("available", "child", "numdynamic")) for one in references_in(clause))


class SlotFit(NamedTuple):
    """A partitionable slot is judged by its whole size, as if it were empty."""

    machine: str
    state: str
    start: str  # The text of its START.
    accepts: bool  # Whether that is true for the job.
    unmet: frozenset[str]  # The job's clauses that this slot does not meet.
    refusals: tuple[str, ...]  # The clauses of its START that are not true for the job, if they were asked about.
    values: Mapping[str, Value]  # Of the attributes that the clauses of either name. The keys are in lower case.
    is_stopping: bool = False

    @property
    def withholds_its_start(self) -> bool:
        """A slot's ad has no START while it is matched, preempting, draining or stopping. No job is to blame."""
        return self.start == "undefined" and (self.state != "Unclaimed" or self.is_stopping)


class Analysis(NamedTuple):
    clauses: tuple[str, ...]  # Of the job's Requirements.
    slots: tuple[SlotFit, ...]
    job_values: Mapping[str, Value]  # As for a slot.
    job_attributes: tuple[str, ...]  # The names of all that the job has.
    slot_attributes: tuple[str, ...]  # And of all that any slot has.
    is_complete: bool = True  # If not, the slots are only witnesses.
    is_conclusive: bool = True  # If none of these slots would run the job, none in the pool would.
    is_pasted: bool = False  # The slots were made up from counts, so no value of theirs is known.
    counted: int | None = None  # How many slots those counts were of.

    @property
    def suitable(self) -> list[SlotFit]:
        """Those that meet the job's Requirements, whatever they think of the job."""
        return [slot for slot in self.slots if not slot.unmet]
