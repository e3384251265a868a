"""A slot whose START is false, whatever the job."""

from typing import NamedTuple

from condortui.model.condor.analysis import Value
from condortui.model.condor.expressions import references_in

# A START that names only these is a policy at work: it waits for a desktop's owner, for the night, or for room.
_COME_AND_GO = frozenset(
    """keyboardidle consoleidle loadavg condorloadavg totalloadavg totalcondorloadavg cpubusy cpuisbusy cpubusytime
    clockmin clockday currenttime mycurrenttime state activity enteredcurrentstate enteredcurrentactivity slotid
    slottype partitionableslot dynamicslot cpus memory gpus numdynamicslots""".split()  # noqa: SIM905
)


class Closure(NamedTuple):
    clause: str  # The part of START that is false.
    values: tuple[tuple[str, Value], ...] = ()  # Of the attributes that it names.
    beside: str = ""  # Texts among the attributes with names like theirs, in which a health check gives its reason.

    @property
    def is_a_policy(self) -> bool:
        names = [reference.name.lower() for reference in references_in(self.clause)]
        return bool(names or "time()" in self.clause) and _COME_AND_GO.issuperset(names)


class ClosedSlot(NamedTuple):
    machine: str
    name: str
    start: str
