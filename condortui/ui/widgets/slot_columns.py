"""Which columns of the board fit. It depends only on the width and the whole board, so all rows stay in line."""

from functools import lru_cache
from typing import NamedTuple

from condortui.model.size import Size

USUAL_STATE = len("Unclaimed")
USUAL_STATE_AND_ACTIVITY = len("Unclaimed/Idle")

_MEMORY = len("384M")
_AGE = len(" 12m")
_MARK_AGE_AND_GAPS = len(" ○ ") + len(" ") + _AGE
_OWNER = len(" alice ")
_WIDTH_FOR_A_WIDE_INDENT = 60
_UNIT_STEP = 1024


class Columns(NamedTuple):
    """Widths that follow the pool's names, and the states that its slots have been in."""

    host: int = 3
    slot: int = 9
    job: int = 7
    state: int = USUAL_STATE
    state_and_activity: int = USUAL_STATE_AND_ACTIVITY
    job_number: int = len("12.0")
    cpus: int = 0  # Digits. 0 if no slot's size is known.
    gpus: int = 0  # Digits. 0 if no slot has any.
    has_children: bool = False
    has_several_schedds: bool = False  # Then a job's number alone does not say which job it is.

    @property
    def size(self) -> int:
        return self.cpus + len("c ") + _MEMORY + (self.gpus + len(" gpu") if self.gpus else 0)


class SlotLayout(NamedTuple):
    indent: str  # Before the name of a dynamic slot.
    name: int
    state: int
    job: int
    shows_age: bool
    shows_size: bool
    shows_schedd: bool
    shows_owner: bool
    shows_age_of_job: bool


@lru_cache(16)
def slot_layout(width: int, columns: Columns) -> SlotLayout:
    """As the board gets wider it adds the age, the size, then the job's schedd, its owner, and the activity.

    Where jobs come from several schedds, the schedd is added first.
    """
    indent = "└ " if width >= _WIDTH_FOR_A_WIDE_INDENT else "└"
    name = min(columns.slot + (len(indent) if columns.has_children else 0), width // 2 - 4)
    spare = width - name - columns.state - columns.job_number - _MARK_AGE_AND_GAPS
    shows_age = spare >= 0
    schedd = columns.job - len("12.0")
    needs_schedd = columns.has_several_schedds and spare + _AGE + columns.job_number >= columns.job
    if needs_schedd:
        spare -= schedd
    shows_age_of_job = spare >= 0
    shows_size = columns.cpus > 0 and spare > columns.size
    if shows_size:
        spare -= columns.size + 1
    shows_schedd = needs_schedd or spare >= schedd
    if shows_schedd and not needs_schedd:
        spare -= schedd
    shows_owner = spare >= _OWNER - 1
    spare -= _OWNER
    state = columns.state
    if state + spare >= USUAL_STATE_AND_ACTIVITY:
        state = min(columns.state_and_activity, state + spare)
    job = columns.job_number + (schedd if shows_schedd else 0)
    return SlotLayout(indent, name, state, job, shows_age, shows_size, shows_schedd, shows_owner, shows_age_of_job)


def size_cells(size: Size | None, columns: Columns) -> str:
    """`2c 384M 1gpu`, exactly as wide as its column."""
    if size is None:
        return " " * columns.size
    cells = f"{size.cpus:>{columns.cpus}}c {_short_memory(size.memory_mb):>{_MEMORY}}"
    return f"{cells}{_short_gpus(size)}".ljust(columns.size)


def short_size(size: Size) -> str:
    return f"{size.cpus}c {_short_memory(size.memory_mb)}{_short_gpus(size)}"


def _short_gpus(size: Size) -> str:
    return f" {size.gpus}gpu" if size.gpus else ""


def _short_memory(megabytes: int) -> str:
    amount, unit = float(megabytes), "M"
    for larger in ("G", "T"):
        if round(amount) >= 1000:
            amount, unit = amount / _UNIT_STEP, larger
    number = f"{amount:.1f}".removesuffix(".0") if amount < 10 else f"{amount:.0f}"
    return f"{number}{unit}"
