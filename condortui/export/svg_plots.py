"""The shapes of the HTML report's plots. Each is drawn in a box of one unit for each column, and 100 high."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from condortui.views.trends.trend import CLAIMED, LAYERS, OF_JOBS, Trend

COLUMNS = 240


class Plot(NamedTuple):
    label: str
    top: str
    areas: list[tuple[str, str]]  # A CSS class and a path. A later one lies in front.


def plots_of(trend: Trend) -> Iterator[Plot]:
    if any(stacks := trend.stacks):
        ceilings = [list(accumulate(stack)) for stack in stacks]
        top = max(1, *map(sum, stacks))
        layers = [
            (layer.role, _area([one[at] if one else None for one in ceilings], top)) for at, layer in enumerate(LAYERS)
        ]
        yield Plot("Cores", CLAIMED.words(top), layers[::-1])
    for series in OF_JOBS:
        values = trend.values(series.figure)
        if any(value is not None for value in values):
            top = max(1, *(value or 0 for value in values))
            yield Plot(series.label, series.words(top), [(series.role, _area(values, top))])
    marks = [
        (severity, _area([1 if mark == severity else None for mark in trend.marks], 1))
        for severity in ("warning", "error")
    ]
    yield Plot("Problems", "", marks)


def _area(values: Sequence[float | None], top: float) -> str:
    """A zero is a thin line, so that it differs from a gap."""
    heights = ((at, max(2, round(100 * value / top))) for at, value in enumerate(values) if value is not None)
    return "".join(f"M{at} 100v-{height}h1v{height}z" for at, height in heights)
