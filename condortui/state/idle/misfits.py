"""Why no slot can ever run a job, from HTCondor's analysis of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import combinations

from condortui.model.condor.analysis import Analysis, SlotFit, Value
from condortui.model.condor.expressions import clauses_of, comparison_in, references_in

_RESOURCES = ("cpus", "memory", "gpus", "disk")
_EXAMPLES = 3
_ALIKE = 0.8  # How near a name must be to count as a misspelling, from 0 to 1.
_NOT_FOR_JOBS_NOW = ("Owner", "Drained")


@dataclass(frozen=True, slots=True)
class TooBig:
    resource: str  # In lower case, as a slot names it.
    asked: float
    largest: float | None  # None if the slots' sizes are not known.
    or_more: bool = False  # It stands for several jobs, and some ask for more.


@dataclass(frozen=True, slots=True)
class NoSuchAttribute:
    name: str
    nearest: str | None


@dataclass(frozen=True, slots=True)
class NoSuchValue:
    name: str
    asked: str
    existing: tuple[str, ...]  # The nearest first. Empty in a big pool, where only a few slots are seen.


@dataclass(frozen=True, slots=True)
class Unmet:
    clause: str
    undefined_request: str | None = None  # Such as RequestMemory, if the job's expression for it gives no value.


Lack = TooBig | NoSuchAttribute | NoSuchValue | Unmet


@dataclass(frozen=True, slots=True)
class Conflict:
    """Some slots meet the clauses, and others have what it asks for besides."""

    clauses: tuple[str, ...]
    lack: Lack  # Among the slots that meet them.
    machines: tuple[str, ...]  # Empty in a big pool.


@dataclass(frozen=True, slots=True)
class Refusal:
    clause: str
    missing: NoSuchAttribute | None  # The clause names this, and the job does not have it.
    undefined: str | None = None  # The clause names this, and neither the slot nor the job has it.

    @property
    def looks_unintended(self) -> bool:
        """Whether it would refuse any job, rather than keep the host for some."""
        return self.clause.lower() == "false" or bool(self.missing and self.missing.nearest)


Misfit = Lack | Conflict | Refusal


def misfit_of(analysis: Analysis) -> Misfit | None:
    """None if some slot could run the job, or might."""
    if not analysis.slots or not analysis.is_conclusive:
        return None
    if suitable := analysis.suitable:
        return refusal_by(suitable[0], analysis) if len(refusing(analysis)) == len(suitable) else None
    slots = list(analysis.slots)
    for clause in analysis.clauses:
        if all(clause in slot.unmet for slot in slots):
            return _lack(clause, slots, analysis)
    return _conflict(slots, analysis)


def name_of(misfit: Misfit) -> tuple[str, tuple[str, ...]]:
    """The variant and subject of its identity. What the slots have, and how much is asked for, may change."""
    match misfit:
        case TooBig(resource):
            return f"too-big/{resource}", ()
        case NoSuchAttribute(name):
            return "no-such-attribute", (name,)
        case NoSuchValue(name, asked):
            return "no-such-value", (name, asked)
        case Unmet(clause, request):
            return "unmet", (clause, request or "")
        case Conflict(clauses, lack):
            variant, subject = name_of(lack)
            return f"conflict/{variant}", (*subject, *clauses)
        case _:
            return "refused", (misfit.clause, misfit.missing.name if misfit.missing else misfit.undefined or "")


def in_common(misfits: Sequence[Misfit]) -> Misfit:
    """What is true of all these, which have one name."""
    lacks = [one.lack if isinstance(one, Conflict) else one for one in misfits]
    sizes = [lack for lack in lacks if isinstance(lack, TooBig)]
    if not sizes:
        return misfits[0]
    least = min(sizes, key=lambda size: size.asked)
    least = replace(least, or_more=any(size.asked > least.asked for size in sizes))
    return replace(misfits[0], lack=least) if isinstance(misfits[0], Conflict) else least


def refusing(analysis: Analysis) -> list[SlotFit]:
    """A slot that is drained, or in use by its owner, refuses every job for a while. That is no fault."""
    return [
        slot
        for slot in analysis.suitable
        if not slot.accepts
        and not slot.withholds_its_start
        and (slot.state not in _NOT_FOR_JOBS_NOW or slot.start.lower() == "false")
    ]


def _lack(clause: str, slots: list[SlotFit], analysis: Analysis) -> Lack:
    names = [reference.name for reference in references_in(clause)]
    for name in map(str.lower, names):
        asked = analysis.job_values.get(f"request{name}")
        if isinstance(asked, float) and analysis.is_pasted and name in _RESOURCES and len(names) == 2:
            return TooBig(name, asked, None)
        if isinstance(asked, float) and not analysis.is_pasted:
            largest = max(_number(slot.values.get(name)) for slot in slots)
            if asked > largest and (name in _RESOURCES or largest):
                return TooBig(name, asked, largest)
    if analysis.is_pasted:
        return Unmet(clause)
    known = {name.lower() for name in analysis.slot_attributes}
    for reference in references_in(clause):
        name = reference.name.lower()
        is_the_jobs = reference.scope == "MY" or (not reference.scope and name in analysis.job_values)
        if name not in known and not is_the_jobs and "||" not in clause:
            return NoSuchAttribute(reference.name, nearest_attribute(reference.name, analysis.slot_attributes))
    if compared := comparison_in(clause):
        values = (slot.values.get(compared.name.lower()) for slot in slots)
        if texts := sorted({value for value in values if isinstance(value, str)}):
            existing = get_close_matches(compared.text, texts, _EXAMPLES, cutoff=0)
            return NoSuchValue(compared.name, compared.text, tuple(existing) if analysis.is_complete else ())
    undefined = (name for name in names if analysis.job_values.get(name.lower(), "") is None)
    return Unmet(clause, next((name for name in undefined if name.lower().startswith("request")), None))


def _conflict(slots: list[SlotFit], analysis: Analysis) -> Conflict:
    """The fewest clauses that no slot meets together. The one about a size, if any, is told last."""
    narrowing = [clause for clause in analysis.clauses if any(clause in slot.unmet for slot in slots)]
    pairs = (pair for pair in combinations(narrowing, 2) if all(slot.unmet.intersection(pair) for slot in slots))
    *others, last = sorted(next(pairs, narrowing), key=lambda clause: "request" in clause.lower())
    while not (meeting := [slot for slot in slots if slot.unmet.isdisjoint(others)]):
        *others, last = others
    if not analysis.is_complete:
        return Conflict(tuple(others), Unmet(last), ())
    machines = tuple(dict.fromkeys(slot.machine for slot in meeting))
    return Conflict(tuple(others), _lack(last, meeting, analysis), machines)


def refusal_by(slot: SlotFit, analysis: Analysis) -> Refusal:
    clause = slot.refusals[0] if slot.refusals else " && ".join(clauses_of(slot.start))
    own = {name.lower() for name in analysis.job_attributes}
    for reference in references_in(clause):
        if reference.scope == "TARGET" and reference.name.lower() not in own:
            return Refusal(
                clause, NoSuchAttribute(reference.name, nearest_attribute(reference.name, analysis.job_attributes))
            )
    for reference in references_in(clause):
        name = reference.name.lower()
        if name not in own and _is_undefined(name, slot, analysis):
            if not reference.scope and (nearest := nearest_attribute(reference.name, analysis.job_attributes)):
                return Refusal(clause, NoSuchAttribute(reference.name, nearest))
            return Refusal(clause, None, undefined=reference.name)
    return Refusal(clause, None)


def _is_undefined(name: str, slot: SlotFit, analysis: Analysis) -> bool:
    if name in slot.values:
        return slot.values[name] is None
    return bool(analysis.slot_attributes) and name not in map(str.lower, analysis.slot_attributes)


def nearest_attribute(name: str, names: tuple[str, ...]) -> str | None:
    """Only what follows "Request" is compared, or RequestGPUs would pass for a misspelling of RequestCpus."""
    prefix = "request" if name.lower().startswith("request") else ""
    by_rest = {other.lower().removeprefix(prefix): other for other in names if other.lower().startswith(prefix)}
    found = get_close_matches(name.lower().removeprefix(prefix), by_rest, 1, _ALIKE)
    return by_rest[found[0]] if found else None


def _number(value: Value) -> float:
    return value if isinstance(value, float) else 0.0
