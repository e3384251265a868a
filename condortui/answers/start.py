"""Has the collector evaluate each clause of a START that is false, on every slot that has it.

`TARGET.Owner =?= "bob"` is false too while no job is given, and only reserves its slot. So a clause closes a slot only
if all that it names is the slot's own.
"""

import re
import shlex
from zlib import crc32

from condortui.answers.analysis import Column, named_in
from condortui.answers.pool_ads import START_IS_FALSE
from condortui.answers.query import Query
from condortui.answers.rows import Row, Table
from condortui.model.answer import Question
from condortui.model.condor.expressions import as_a_string, clauses_of, references_in
from condortui.model.condor.slot_name import ONLY_SLOT
from condortui.model.condor.start import ClosedSlot, Closure
from condortui.model.logs.address import slot_name

_MOST_CLAUSES = 40
_FIRST_WORD = re.compile(r"[A-Za-z]{3,}_|[A-Z][a-z]{3,}(?=[A-Z])")
_OF_NO_SITE = ("Total", "Slot", "Machine", "Condor", "Current", "Entered", "Request", "Remote", "Clock")


def start_query(start: str) -> Query:
    clauses = list(dict.fromkeys(clauses_of(start)))[:_MOST_CLAUSES]
    references = (one for clause in clauses for one in references_in(clause))
    names = list(dict.fromkeys(one.name for one in references if one.scope != "TARGET"))
    expressions = {
        "Name": "Name",
        "Machine": "Machine",
        "Start": "unparse(START)",
        **{Column.START_CLAUSE + clause: f"({clause}) =?= false" for clause in clauses},
        **{Column.SLOT_VALUE + name: f"MY.{name}" for name in names},
        **{Column.NEEDS + name: f"unresolved({name})" for name in names},
    }
    has_it = f"unparse(START) =?= {as_a_string(start)}"
    closed, still_open = f"{START_IS_FALSE} && {has_it}", f'State == "Unclaimed" && START =!= false && {has_it}'
    table = f"-af:Vt {shlex.join(expressions.values())} " + r'''"strcat(\"\"$beside)"'''
    script = "\n".join(
        [
            _find_attributes_beside(names, closed),
            f"$T condor_status -constraint {shlex.quote(closed)} {table} &&",
            # A slot that is open shows whether an attribute that the others lack is a slot's or a job's.
            f"$T condor_status -limit 1 -constraint {shlex.quote(still_open)} {table}",
        ]
    )
    shown, subject = "condor_status -constraint 'START =?= false'", str(crc32(start.encode(errors="replace")))
    return Query(Question.START, shown, script, (*expressions, "Beside"), subject)


def _find_attributes_beside(names: list[str], closed: str) -> str:
    """Sets $beside to arguments for strcat. A check that sets NODE_IS_HEALTHY may give its reason in NODE_HEALTH."""
    words = {found.group() for name in names if (found := _FIRST_WORD.match(name))}.difference(_OF_NO_SITE)
    if not words:
        return "beside="
    program = f"""/^({"|".join(sorted(words))})[A-Za-z0-9_]* = "/ && count++ < 3 """
    program += r"""{ printf ", isString(%s) ? strcat(\"%s = '\", %s, \"'; \") : \"\"", $1, $1, $1 }"""
    return f"beside=$($T condor_status -long -limit 1 -constraint {shlex.quote(closed)} | awk {shlex.quote(program)})"


def closures(table: Table) -> dict[ClosedSlot, Closure]:
    rows = list(table.read(lambda row: row))
    clauses, names = named_in(table.columns, Column.START_CLAUSE), named_in(table.columns, Column.SLOT_VALUE)
    # `unresolved` gives what an attribute needs of a job, and undefined where the slot lacks the attribute.
    needs = {name: {row.text(Column.NEEDS + name) for row in rows} - {None} for name in names}
    own = {name for name in names if needs[name] == {""} or name.lower() == "currenttime"}
    for_any_job = [
        clause
        for clause in clauses
        if all(one.scope == "MY" or (not one.scope and one.name in own) for one in references_in(clause))
    ]
    found = {}
    for row in rows:
        false = [_closure(clause, row) for clause in for_any_job if row.is_true(Column.START_CLAUSE + clause)]
        if false:
            name = slot_name(row.text("Name") or "") or ONLY_SLOT
            slot = ClosedSlot(row.text("Machine") or "", name, row.text("Start") or "")
            found[slot] = min(false, key=lambda closure: closure.is_a_policy)
    return found


def _closure(clause: str, row: Row) -> Closure:
    values = tuple((one.name, row.value(Column.SLOT_VALUE + one.name)) for one in references_in(clause))
    return Closure(clause, values, (row.text("Beside") or "").removesuffix("; "))
