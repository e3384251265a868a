"""An opening or a resolution, and how it is written."""

from dataclasses import dataclass
from enum import StrEnum

from condortui.export.json import Json, finding_as_json
from condortui.model.finding import Finding
from condortui.model.words import listed, one_line
from condortui.pool.pool import Pool
from condortui.views.times import day_and_time, iso


class What(StrEnum):
    OPENED = "opened"
    RESOLVED = "resolved"
    SILENCED = "silenced"  # Only for people to read. Programs were promised the other two.


class ChangeReason(StrEnum):
    """Why a change is told, where it is not simply that a problem has just begun or ended."""

    ALREADY_OPEN = "already-open"
    WORSE = "worse"
    SPREAD = "spread"
    SILENCE_ENDED = "silence-ended"
    WITH_ITS_CAUSE = "with-its-cause"
    HOST_LEFT = "host-left"


_REMARKS = {
    ChangeReason.ALREADY_OPEN: "open at the start",
    ChangeReason.WORSE: "was a warning",
    ChangeReason.SPREAD: "on more hosts",
    ChangeReason.SILENCE_ENDED: "no longer silenced",
    ChangeReason.WITH_ITS_CAUSE: "with its cause",
    ChangeReason.HOST_LEFT: "not repaired: its host left the pool",
}


@dataclass(frozen=True)
class ProblemChange:
    what: What
    finding: Finding
    time: float
    reason: ChangeReason | None = None
    explains: tuple[str, ...] = ()  # Problems that were told before, and have turned out to be part of this one.
    held_back: int = 0  # Changes of this problem that `on_problem` was spared, because it was flapping.


def as_text(change: ProblemChange) -> str:
    finding = change.finding
    remarks = []
    if change.reason:
        remarks.append(_REMARKS[change.reason])
    if change.explains:
        remarks.append(f"explains {listed(change.explains)}")
    if change.what is What.SILENCED and finding.silence:
        remarks.append(f"until {day_and_time(finding.silence.until)}: {finding.silence.reason}")
    elif finding.silenced:
        remarks.append("silenced")
    line = f"{day_and_time(change.time)} {change.what:<8} {finding.severity:<7} {finding.id} {finding.summary}"
    return one_line(f"{line} ({'; '.join(remarks)})" if remarks else line)


def as_json(change: ProblemChange, pool: Pool) -> Json:
    """One line of `watch --format json`."""
    return {**_about(change), "finding": finding_as_json(pool, change.finding)}


def as_input(changes: list[ProblemChange], pool: Pool) -> Json:
    """What one run of `on_problem` reads: the first change's finding, with the rest of a storm in `also`."""
    first, *others = (
        {**_about(change), "held_back": change.held_back, **finding_as_json(pool, change.finding)} for change in changes
    )
    return {**first, "also": others}


def _about(change: ProblemChange) -> Json:
    return {"change": change.what, "time": iso(change.time), "reason": change.reason, "explains": change.explains}
