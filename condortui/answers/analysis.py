"""Has HTCondor evaluate an idle job's clauses against each slot, and each slot's START against the job.

`condor_q -better-analyze` prints differently in each version, and counts a full partitionable slot as too small. So the
job's ad is put into each slot's ad under the name TARGET, and `condor_status` evaluates one column for each clause.
"""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from condortui.answers.pool_ads import IS_STOPPING
from condortui.answers.query import Query
from condortui.answers.rows import Row, rows
from condortui.answers.witnesses import witnesses
from condortui.model.answer import Question, Reply
from condortui.model.condor.analysis import (
    MOST_SLOTS,
    WITNESSES,
    Analysis,
    SlotFit,
    Value,
    clauses_of_job,
    is_beyond_a_constraint,
)
from condortui.model.condor.expressions import clauses_of, references_in

MASKED = '"***"'

WITNESS = "Witness"
_MOST_CLAUSES = 40
_LONGEST_ATTRIBUTE = 4000
_MOST_ATTRIBUTES = 400
_ATTRIBUTE = re.compile(r"(?P<name>[A-Za-z_]\w*) = (?P<expression>.+)")
# These may hold secrets, and no match depends on them.
_PRIVATE = "Env|Environment|Args|Arguments|TransferInput|TransferOutputRemaps|OutputDestination"

# An awk program. The job's attributes come first, so that the slot's own win. Last come those that make the slot empty:
# it has the whole of each resource, no children, and in a list such as AvailableGPUs every device that is not offline.
_MERGE = r"""
function text(line) { sub(/^[^"]*"/, "", line); sub(/"$/, "", line); gsub(/ /, "", line); return line }
function free_devices(kind,    ids, count, i, device, list, online) {
    count = split(assigned[kind], ids, ",")
    for (i = 1; i <= count; i++) {
        if (index("," offline[kind] ",", "," ids[i] ",")) continue
        device = kind "_" ids[i]
        gsub(/[^A-Za-z0-9]+/, "_", device)
        list = list (online++ ? ", " : "") device
    }
    printf "Available%s = { %s }\n%s = %d\n", kind, list, kind, online
}
function end(    kind) {
    if (!open) return
    printf "%s", emptied
    for (kind in assigned) if (("Available" kind) in seen) free_devices(kind)
    printf "NewNames_ = \"%s\"\n\n", names
    open = 0; emptied = names = ""; split("", assigned); split("", offline)
}
/^$/ { end(); next }
!open { open = 1; print ENVIRON["JOB"]; if (!ads++) print ENVIRON["NAMES"] }
!seen[$1]++ { names = names " " $1 }
/^TotalSlot[A-Za-z][A-Za-z0-9_]/ { emptied = emptied substr($0, 10) "\n" }
/^Child[A-Za-z0-9_]+ = [{]/ { emptied = emptied $1 " = {}\n" }
/^NumDynamicSlots = / { emptied = emptied $1 " = 0\n" }
/^Assigned[A-Za-z0-9_]+ = "/ { assigned[substr($1, 9)] = text($0) }
/^Offline[A-Za-z0-9_]+ = "/ { offline[substr($1, 8)] = text($0) }
{ print }
END { end() }
"""


class Column(StrEnum):
    """How a column's name starts. The rest is a clause or an attribute, so that a reply can be read by itself."""

    CLAUSE = "clause "
    START_CLAUSE = "start "
    SLOT_VALUE = "slot "
    JOB_VALUE = "job "
    NEEDS = "needs "


def job_ad(number: str) -> Query:
    script = f"all=$($T condor_q -allusers -long {shlex.quote(number)}) && "
    script += f"""{{ printf '%s\\n' "$all" | grep -Ev '^({_PRIVATE}) = '; true; }}"""
    return Query(Question.JOB_AD, f"condor_q -long {number}", script, subject=number)


def attributes_of(reply: Reply) -> dict[str, str]:
    """A value that was masked may no longer parse, so `MASKED` stands in for all of it."""
    found = (_ATTRIBUTE.fullmatch(line) for line in reply.output.split("\n") if len(line) < _LONGEST_ATTRIBUTE)
    return {one["name"]: MASKED if "***" in one["expression"] else one["expression"] for one in found if one}


def needs_a_secret(expressions: Iterable[str], job: Mapping[str, str]) -> bool:
    """Whether they use an attribute of the job that was masked. Their value would then be a guess."""
    unseen = {name.lower(): expression for name, expression in job.items()}
    waiting = list(expressions)
    while waiting:
        expression = waiting.pop()
        if expression == MASKED:
            return True
        names = {reference.name.lower() for reference in references_in(expression)}
        waiting += [unseen.pop(name) for name in names if name in unseen]
    return False


def analysis(job_id: str, job: Mapping[str, str], refusing_starts: Sequence[str] = (), is_big: bool = False) -> Query:
    """`refusing_starts` are the texts of START that an earlier analysis found to refuse the job."""
    clauses = list(dict.fromkeys(clauses_of_job(job.get("Requirements", "true"))))
    if len(clauses) > _MOST_CLAUSES:
        clauses = [job["Requirements"]]
    names = list(dict.fromkeys(reference.name for clause in clauses for reference in references_in(clause)))
    of_starts = (clause for start in refusing_starts for clause in clauses_of(start) if "***" not in clause)
    start_clauses = list(dict.fromkeys(of_starts))[:_MOST_CLAUSES]
    in_start = (reference.name for clause in start_clauses for reference in references_in(clause))
    all_names = list(dict.fromkeys([*names, *in_start]))
    own = {name.lower() for name in job}
    expressions = {
        "Machine": "Machine",
        "State": "State",
        "Start": "unparse(START)",
        "Accepts": "START && true",
        "IsStopping": IS_STOPPING,
        "NewNames": "NewNames_",
        "JobNames": "JobNames_",
        **{Column.CLAUSE + clause: f"TARGET.Clause_{index}" for index, clause in enumerate(clauses)},
        **{Column.START_CLAUSE + clause: f"({clause}) && true" for clause in start_clauses},
        **{Column.SLOT_VALUE + name: f"MY.{name}" for name in all_names},
        **{Column.JOB_VALUE + name: f"TARGET.{name}" for name in all_names if name.lower() in own},
    }
    slots = f"""$T condor_status -long -limit {MOST_SLOTS} -constraint 'SlotType =!= "Dynamic"'"""
    if is_big:
        slots, expressions[WITNESS] = witnesses(job, clauses, refusing_starts), "Name"
    environment = f"JOB={shlex.quote(_as_target(job, clauses, names))} NAMES={shlex.quote(_names_line(job))}"
    script = (
        f"all=$({slots}) && "
        f"""printf '%s\\n' "$all" | {environment} awk {shlex.quote(_MERGE)} | """
        f"$T condor_status -ads - -af:Vt {shlex.join(expressions.values())}"
    )
    return Query(Question.ANALYSIS, "condor_status -long", script, tuple(expressions), job_id)


def read_analysis(reply: Reply) -> Analysis:
    table = list(rows(reply))
    slot_attributes = _words(table, "NewNames")
    if are_witnesses := WITNESS in reply.columns:
        table = list({row.text(WITNESS): row for row in table}.values())
    clauses, start_clauses = named_in(reply.columns, Column.CLAUSE), named_in(reply.columns, Column.START_CLAUSE)
    slot_values, job_values = named_in(reply.columns, Column.SLOT_VALUE), named_in(reply.columns, Column.JOB_VALUE)
    slots = []
    for row in table:
        start = row.expression("Start") or "undefined"
        refusals = (one for one in clauses_of(start) if one in start_clauses)
        fit = SlotFit(
            machine=row.text("Machine") or "",
            state=row.text("State") or "",
            start=start,
            accepts=row.is_true("Accepts"),
            unmet=frozenset(clause for clause in clauses if not row.is_true(Column.CLAUSE + clause)),
            refusals=tuple(clause for clause in refusals if not row.is_true(Column.START_CLAUSE + clause)),
            values=_values(row, Column.SLOT_VALUE, slot_values),
            is_stopping=row.is_true("IsStopping"),
        )
        slots.append(fit)
    is_complete = not are_witnesses and len(slots) < MOST_SLOTS
    return Analysis(
        clauses=clauses,
        slots=tuple(slots),
        job_values=_values(table[0], Column.JOB_VALUE, job_values) if table else {},
        job_attributes=_words(table, "JobNames"),
        slot_attributes=slot_attributes,
        is_complete=is_complete,
        is_conclusive=is_complete or (are_witnesses and _are_conclusive(slots, clauses, start_clauses)),
        is_pasted=reply.question is Question.PASTED_ANALYSIS,
        counted=table[0].integer("Counted") if table else None,
    )


def _are_conclusive(slots: list[SlotFit], clauses: tuple[str, ...], start_clauses: tuple[str, ...]) -> bool:
    """Not if the search had to stop, and its finds all fail a test that the collector was not given."""
    if len(slots) < WITNESSES or any(slot.accepts and not slot.unmet for slot in slots):
        return True
    if suitable := [slot for slot in slots if not slot.unmet]:
        starts = {slot.start for slot in suitable if not slot.withholds_its_start}
        return all(clause in start_clauses for start in starts for clause in clauses_of(start))
    return not any(map(is_beyond_a_constraint, clauses))


def _as_target(job: Mapping[str, str], clauses: list[str], named: list[str]) -> str:
    """Lines for a slot's ad. START may name the job's attributes with or without `TARGET.`, so both are given."""
    attributes = dict(list(job.items())[:_MOST_ATTRIBUTES])
    inside = [f"{name} = {expression}" for name, expression in attributes.items()]
    inside += [f"Clause_{index} = ({clause}) && true" for index, clause in enumerate(clauses)]
    # Where the job looks for an attribute in the slot, it must not find its own.
    looked_for = {name.lower() for name in named if not name.lower().startswith("request")}
    aliases = [f"{name} = TARGET.{name}" for name in attributes if name.lower() not in looked_for]
    return "\n".join([f"TARGET = [TARGET = parent; {'; '.join(inside)}]", *aliases])


def _names_line(job: Mapping[str, str]) -> str:
    return f'JobNames_ = "{" ".join(job)}"'


def named_in(columns: Iterable[str], kind: Column) -> tuple[str, ...]:
    return tuple(column.removeprefix(kind) for column in columns if column.startswith(kind))


def _values(row: Row, kind: Column, names: Iterable[str]) -> dict[str, Value]:
    return {name.lower(): row.value(kind + name) for name in names}


def _words(table: list[Row], column: str) -> tuple[str, ...]:
    return tuple(word for row in table for word in (row.text(column) or "").split())
