"""The figures of a user, a schedd, a host and the whole pool, and how they read. None always means unknown."""

from collections.abc import Iterable
from typing import NamedTuple

from condortui.model.words import counted, duration, memory_in_words
from condortui.state.cores.rows import Share
from condortui.views.table import UNKNOWN

_FEWEST_RUNS_FOR_A_RATE = 2


class Count(NamedTuple):
    seen: int = 0
    is_exact: bool = False  # If not, there may be more where we cannot look.

    @property
    def value(self) -> int | None:
        """To have seen none is no proof that there are none."""
        return self.seen if self.seen or self.is_exact else None

    @property
    def text(self) -> str:
        if self.value is None:
            return UNKNOWN
        return f"{self.seen:,}" if self.is_exact else f"{self.seen:,}+"


class UserRow(NamedTuple):
    """A user's jobs at every schedd, or every user's jobs at one schedd."""

    name: str
    idle: Count
    running: Count
    held: Count
    cores: Count
    wasted: int | None  # Seconds.
    failed: int
    memory_mb: int | None = None  # Claimed.

    @property
    def counts(self) -> tuple[Count, ...]:
        return self.idle, self.running, self.held, self.cores

    @property
    def cells(self) -> tuple[str, ...]:
        """One for each of `USER_HEADINGS`."""
        return (*(count.text for count in self.counts), _wasted_text(self.wasted))


USER_HEADINGS = ("Idle", "Running", "Held", "Cores", "Badput")


class HostFigures(NamedTuple):
    cores: Share | None = None
    load: float | None = None
    ended_runs: int | None = None
    failed_runs: int | None = None
    wasted: int | None = None  # Seconds.
    drain_reason: str | None = None
    job_fault_runs: int | None = None  # They failed through the job's own fault, and are not among `failed_runs`.

    @property
    def is_known(self) -> bool:
        return any(cell != UNKNOWN for cell in self.cells)

    @property
    def failure_rate(self) -> float | None:
        """A run that its own job spoilt counts neither for the host nor against it."""
        runs = (self.ended_runs or 0) - (self.job_fault_runs or 0)
        return (self.failed_runs or 0) / runs if runs >= _FEWEST_RUNS_FOR_A_RATE else None

    @property
    def cells(self) -> tuple[str, ...]:
        """One for each of `HOST_HEADINGS`."""
        return (
            UNKNOWN if self.cores is None else f"{self.cores.in_use:,}/{self.cores.total:,}",
            UNKNOWN if self.load is None else f"{self.load:.1f}",
            _percent(self.failure_rate),
            _wasted_text(self.wasted),
        )


HOST_HEADINGS = ("Cores", "Load", "Failed", "Badput")


class Resources(NamedTuple):
    """Of all the slots whose size is known."""

    cores: Share
    memory_mb: Share
    gpus: Share
    is_exact: bool
    hosts_down: tuple[str, ...]  # Their startd is down, so they are in none of these sums.
    is_past: bool = False

    @property
    def free_words(self) -> str:
        """`2 cores (not counting 4 drained), 3 GB memory, 1 GPU`."""
        parts = [_free(self.cores, "core"), f"{memory_in_words(self.memory_mb.free)} memory"]
        if self.gpus.total:
            parts.append(_free(self.gpus, "GPU"))
        words = ", ".join(parts)
        return f"{words}; {counted(len(self.hosts_down), 'execute host')} down" if self.hosts_down else words

    @property
    def words(self) -> str:
        """`12 of 14 cores, 3 GB of 12 GB memory, 1 of 2 GPUs`."""
        memory = f"{memory_in_words(self.memory_mb.in_use)} of {memory_in_words(self.memory_mb.total)} memory"
        parts = [f"{self.cores.in_use:,} of {counted(self.cores.total, 'core')}", memory]
        if self.gpus.total:
            parts.append(f"{self.gpus.in_use:,} of {counted(self.gpus.total, 'GPU')}")
        words = ", ".join(parts)
        return words if self.is_exact else f"{words}, not counting slots that are unseen or of unknown size"


class Totals(NamedTuple):
    idle: Count = Count()
    running: Count = Count()
    held: Count = Count()
    resources: Resources | None = None


def word_for_free(is_past: bool) -> str:
    """No log says when START was false, so we cannot tell whether an empty slot of the past would take a job."""
    return "unclaimed" if is_past else "free"


def legend(cells: Iterable[str]) -> str:
    """It explains only the marks that these cells have."""
    shown = set(cells)
    sentences = []
    if any(cell.endswith("+") for cell in shown):
        sentences.append("A + means that there may be more than could be seen.")
    if UNKNOWN in shown:
        sentences.append(f"A {UNKNOWN} means not known.")
    return " ".join(sentences)


def _free(share: Share, noun: str) -> str:
    free, others = counted(share.free, noun), ", ".join(share.unusable_words)
    return f"{free} (not counting {others})" if others else free


def _wasted_text(seconds: int | None) -> str:
    return UNKNOWN if seconds is None else duration(seconds)


def _percent(rate: float | None) -> str:
    """One failure in a thousand runs must not read as none."""
    if rate is None:
        return UNKNOWN
    return "<1%" if 0 < rate < 0.01 else f"{rate:.0%}"
