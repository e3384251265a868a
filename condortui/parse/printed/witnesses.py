"""Turns the counts of `condor_q -better-analyze` into the few slots that must exist if those counts are true."""

import re
from typing import NamedTuple

from condortui.model.condor.analysis import ITS_REQUIREMENTS
from condortui.model.condor.expressions import clauses_of
from condortui.parse.printed.pasted_text import MatchCounts

_STEP = re.compile(r"(?<![\w)\]])\[(?P<step>\d{1,4})\]")
_ONLY_ANDS = re.compile(r"(?:\[\d+\]|&&|[() ])+")
_LONGEST_CLAUSE = 2000
_MOST_CLAUSES = 10


class Witness(NamedTuple):
    unmet: str | None  # The one clause of the job that it fails.
    accepts: bool = True


def witnesses(counts: MatchCounts, requirements: str) -> list[Witness]:
    """None at all if the text does not tell whether any slot would run the job."""
    if counts.willing:
        return [Witness(None)]
    if counts.refusing:
        return [Witness(None, accepts=False)]
    needed = _needed_steps(counts, requirements)
    unmet = next((text for matched, text in needed if not matched and not _ONLY_ANDS.fullmatch(text)), None)
    if unmet:
        return [Witness(_bare(unmet))]
    if counts.willing is None and all(matched for matched, _ in needed):
        return []
    most = max([counts.slots or 0, *(matched for matched, _ in needed)])
    narrowing = [_bare(text) for matched, text in needed if matched < most and not _ONLY_ANDS.fullmatch(text)]
    if 1 < len(narrowing) <= _MOST_CLAUSES:
        return [Witness(clause) for clause in dict.fromkeys(narrowing)]
    return [Witness(narrowing[0] if len(narrowing) == 1 else ITS_REQUIREMENTS)]


def _needed_steps(counts: MatchCounts, requirements: str) -> list[tuple[int, str]]:
    """Those that must hold. No slot need meet one side of an `||`, so such a step counts only within the whole."""
    texts: dict[int, str] = {}
    sides: set[int] = set()
    for step, (_, text) in counts.steps.items():
        if not _ONLY_ANDS.fullmatch(text):
            sides.update(int(found["step"]) for found in _STEP.finditer(text))
            text = _STEP.sub(lambda found: texts.get(int(found["step"]), found[0]), text)[:_LONGEST_CLAUSE]
        texts[step] = text
    choices = [_squeezed(clause) for clause in clauses_of(requirements) if "||" in clause]
    wholes = {_squeezed(clause) for clause in clauses_of(requirements)}
    return [
        (counts.steps[step][0], text)
        for step, text in texts.items()
        if step not in sides and (_squeezed(text) in wholes or not any(_squeezed(text) in one for one in choices))
    ]


def _bare(clause: str) -> str:
    return " && ".join(clauses_of(clause)) or clause


def _squeezed(clause: str) -> str:
    return re.sub(r"[\s()]", "", clause).lower()
