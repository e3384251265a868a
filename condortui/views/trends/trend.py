"""Samples spread over the columns of a plot. Time in which nothing watched stays empty."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from condortui.model.lengths import DAY, HOUR, WEEK
from condortui.model.logs.kinds import Severity
from condortui.model.past import THINNING, Figure, Past, Sample
from condortui.model.words import duration

SPANS = {"hour": HOUR, "day": DAY, "week": WEEK}

_LONGEST_BETWEEN_CHECKS = 400  # Seconds. A check from cron every five minutes leaves no gap.
_SHORTEST_PLOT = 60
_COLUMNS_FOR_A_MEAN = 240

Column = Mapping[str, float]


class Series(NamedTuple):
    label: str
    figure: Figure
    role: str  # In a theme, and in the HTML page.

    def words(self, value: float) -> str:
        if self.figure is Figure.WAIT:
            return duration(value)
        return f"{value / 1000:,.0f}k" if value >= 100_000 else f"{value:,.0f}"


CLAIMED = Series("Claimed", Figure.IN_USE, "good")
OF_JOBS = (
    Series("Running", Figure.RUNNING, "good"),
    Series("Idle", Figure.IDLE, "accent"),
    Series("Wait", Figure.WAIT, "accent"),
    Series("Held", Figure.HELD, "warning"),
    Series("Failed/h", Figure.FAILED, "error"),
)


class Layer(NamedTuple):
    """One row of the cores' stack."""

    label: str
    glyph: str
    role: str


LAYERS = (
    Layer("claimed", "█", "good"),
    Layer("claimed, not used", "▒", "warning"),
    Layer("unusable", "╳", "error"),
    Layer("free", "·", "muted"),
)


class Trend(NamedTuple):
    start: float
    end: float
    columns: list[Column]
    marks: list[Severity | None]  # For each column, its worst problem.
    latest: Column
    summary: str

    def values(self, name: str) -> list[float | None]:
        return [column.get(name) for column in self.columns]

    @property
    def stacks(self) -> list[list[float]]:
        """For each column, the cores in each of `LAYERS`. An estimate knows only the first."""
        return [_stack(column) if Figure.IN_USE in column else [] for column in self.columns]


def trend_of(past: Past, start: float, end: float, count: int) -> Trend | None:
    """`past` should begin one such span earlier, to compare with. A plot of a young journal begins where that does."""
    shown = [one for one in past.samples if start <= one.time <= end]
    if not shown:
        return None
    before = _means(columns_of(past.samples, 2 * start - end, start, _COLUMNS_FOR_A_MEAN))
    span = next((name for name, seconds in SPANS.items() if abs(end - start - seconds) < 1), "stretch")
    start = min(max(start, past.samples[0].time), end - _SHORTEST_PLOT)
    summary = _summary(_means(columns_of(shown, start, end, _COLUMNS_FOR_A_MEAN)), before, span)
    marks: list[Severity | None] = [None] * count
    for spell in sorted(past.spells, key=lambda spell: -spell.severity.rank):
        for index in _indices(spell.opened, spell.last_open, start, end, count):
            marks[index] = spell.severity
    latest = shown[-1].figures if end - shown[-1].time <= _LONGEST_BETWEEN_CHECKS else {}
    return Trend(start, end, columns_of(past.samples, start, end, count), marks, latest, summary)


def columns_of(samples: Sequence[Sample], start: float, end: float, count: int) -> list[Column]:
    """A sample stands until the next, if that came when it was due."""
    falling: list[list[Column]] = [[] for _ in range(count)]
    for sample, until in zip(samples, [*(one.time for one in samples[1:]), end], strict=False):
        stands = until - sample.time <= _longest_pause(end - sample.time)
        for index in _indices(
            sample.time, until - 0.001 if stands and until > sample.time else sample.time, start, end, count
        ):
            falling[index].append(sample.figures)
    return list(map(_means, falling))


def _longest_pause(age: float) -> float:
    return max([_LONGEST_BETWEEN_CHECKS, *(2 * stretch for oldest, stretch in THINNING if age > oldest)])


def _indices(since: float, until: float, start: float, end: float, count: int) -> range:
    if until < start or since > end:
        return range(0)
    first, last = (min(count - 1, int((max(time, start) - start) / (end - start) * count)) for time in (since, until))
    return range(first, last + 1)


def _means(columns: Iterable[Column]) -> Column:
    values = defaultdict(list)
    for column in columns:
        for name, value in column.items():
            values[name].append(value)
    return {name: fmean(some) for name, some in values.items()}


def _stack(column: Column) -> list[float]:
    claimed, unusable = column[Figure.IN_USE], column.get(Figure.UNUSABLE, 0)
    unused = min(claimed, column.get(Figure.UNUSED, 0))
    return [claimed - unused, unused, unusable, max(0, column.get(Figure.CPUS, 0) - claimed - unusable)]


def _summary(means: Column, before: Column, span: str) -> str:
    parts = []
    for noun, words in (("claimed", _claimed), ("of that really used", _really_used), ("idle", _idle)):
        if now := words(means):
            parts.append(
                f"{now} {noun}" + (f" ({then} the {span} before)" if (then := words(before).partition(" ")[0]) else "")
            )
    return f"On average {', '.join(parts)}." if parts else ""


def _claimed(means: Column) -> str:
    if Figure.IN_USE not in means:
        return ""
    cores = means.get(Figure.CPUS)
    return f"{min(1, means[Figure.IN_USE] / cores):.0%} of the cores" if cores else f"{means[Figure.IN_USE]:,.0f} cores"


def _really_used(means: Column) -> str:
    reported = means.get(Figure.USED, 0) + means.get(Figure.UNUSED, 0)
    return f"{means[Figure.USED] / reported:.0%}" if reported else ""


def _idle(means: Column) -> str:
    return f"{means[Figure.IDLE]:,.0f} jobs" if Figure.IDLE in means else ""
