"""Picks the few slots of a big pool that an analysis needs. The collector does the search, so only those travel.

The job's values are written into its clauses, which makes each a constraint on slots. If no slot meets them all, those
that are fetched show why: one that meets each clause, one that meets all the others, and the largest.
"""

import shlex
from collections.abc import Iterable, Mapping

from condortui.model.condor.analysis import WITNESSES, is_beyond_a_constraint
from condortui.model.condor.expressions import Reference, as_a_string, references_in, with_references

_LONGEST = 4000
_MOST_CLAUSES_COMPARED = 12
_FETCH = r"""some() { $T condor_status -long -limit "$1" -constraint "SlotType =!= \"Dynamic\" && ($2)"; }"""


class _TooLong(Exception):
    pass


def witnesses(job: Mapping[str, str], clauses: list[str], refusing_starts: Iterable[str]) -> str:
    """A script that prints their ads. `refusing_starts` are the texts of START that are known to refuse the job."""
    terms = _Terms(job)
    tests = {clause: test for clause in clauses if (test := terms.of_the_jobs(clause))}
    wanted = [*tests.values(), f"TotalSlotGPUs >= {gpus}"] if (gpus := terms.request("gpus")) else tests.values()
    suits = _all_of(wanted)
    has_room = (f"{name} >= {asked}" for name in ("Cpus", "Memory", "GPUs") if (asked := terms.request(name)))
    may_accept = _all_of(
        f"unparse(START) =!= {as_a_string(start)} || ({terms.of_the_slots(start) or 'true'})"
        for start in refusing_starts
    )
    is_open = _all_of(['State == "Claimed" || State == "Unclaimed" && Draining =!= true', suits, may_accept])
    is_free = _all_of(['State == "Unclaimed"', *has_room, is_open])
    return "\n".join(
        [
            _FETCH,
            f"suitable=$(some {WITNESSES} {shlex.quote(suits)}) || exit",
            """if [ -n "$suitable" ]; then printf '%s\\n\\n' "$suitable\"""",
            *(f"some {WITNESSES} {shlex.quote(test)} || exit" for test in (is_free, is_open)),
            "else some 1 true || exit; is_a_conflict=yes",
            *(line for clause, test in tests.items() for line in _for_one_clause(clause, test, terms)),
            'if [ -n "$is_a_conflict" ]; then :',
            *(f"some 1 {shlex.quote(test)} || exit" for test in _all_but_one(list(tests.values()))),
            "fi; fi",
        ]
    )


def _for_one_clause(clause: str, test: str, terms: "_Terms") -> Iterable[str]:
    yield f"one=$(some 1 {shlex.quote(test)}) || exit"
    yield """if [ -n "$one" ]; then printf '%s\\n\\n' "$one"; else is_a_conflict="""
    for name in (one.name for one in references_in(clause) if not terms.is_the_jobs(one)):
        if terms.is_a_resource(name):
            yield f"most=$($T condor_status -af TotalSlot{name} | sort -n | tail -n 1)"
            yield f'some 1 "TotalSlot{name} >= ${{most:-0}}" || exit'
        else:
            yield f"some 1 '{name} =!= undefined' || exit"
    yield "fi"


def _all_but_one(tests: list[str]) -> list[str]:
    places = range(min(len(tests), _MOST_CLAUSES_COMPARED))
    return [_all_of(tests[:place] + tests[place + 1 :]) for place in places]


def _all_of(tests: Iterable[str]) -> str:
    return " && ".join(f"({test})" for test in tests) or "true"


class _Terms:
    """Rewrites expressions in terms of a slot's ad alone, with the slot as it would be if it were empty."""

    def __init__(self, job: Mapping[str, str]) -> None:
        self._job = {name.lower(): expression for name, expression in job.items()}
        self._room = 0

    def is_the_jobs(self, reference: Reference) -> bool:
        return reference.scope == "MY" or (not reference.scope and reference.name.lower() in self._job)

    def is_a_resource(self, name: str) -> bool:
        return f"request{name.lower()}" in self._job

    def request(self, resource: str) -> str | None:
        asks = self._job.get(f"request{resource.lower()}", "0") != "0"
        return self.of_the_jobs(f"MY.Request{resource}") if asks else None

    def of_the_jobs(self, expression: str) -> str | None:
        """None if the collector cannot evaluate it."""
        return None if is_beyond_a_constraint(expression) else self._bounded(expression, is_the_jobs=True)

    def of_the_slots(self, expression: str) -> str | None:
        return self._bounded(expression, is_the_jobs=False)

    def _bounded(self, expression: str, is_the_jobs: bool) -> str | None:
        """A job's attributes may refer to each other without end."""
        self._room = _LONGEST
        try:
            return with_references(expression, self._in_the_job if is_the_jobs else self._in_the_slot)
        except (_TooLong, RecursionError):
            return None

    def _in_the_job(self, reference: Reference) -> str:
        return self._jobs_value(reference.name) if self.is_the_jobs(reference) else self._emptied(reference.name)

    def _in_the_slot(self, reference: Reference) -> str:
        if reference.scope == "TARGET":
            return self._jobs_value(reference.name)
        if reference.scope or reference.name.lower() not in self._job:
            return self._emptied(reference.name)
        return f"({self._emptied(reference.name)} ?: {self._jobs_value(reference.name)})"

    def _jobs_value(self, name: str) -> str:
        expression = self._job.get(name.lower(), "undefined")
        self._room -= len(expression)
        if self._room < 0:
            raise _TooLong
        return f"({with_references(expression, self._in_the_job)})"

    def _emptied(self, name: str) -> str:
        return f"TotalSlot{name}" if self.is_a_resource(name) else name
