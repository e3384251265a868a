"""Plots in characters. Each series has a plot of its own and each layer a glyph, so that none needs colour."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.past import Figure
from condortui.views.events.events import GLYPHS
from condortui.views.times import short_day_and_time, time_of_day
from condortui.views.trends.trend import CLAIMED, LAYERS, OF_JOBS, Series, Trend

Piece = tuple[str, str]
"""Text, and its role in a theme."""

MARGINS = len("Failed/h 99,999┤" + " 99,999")

_LEFT = len("Failed/h 99,999┤")
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_ZERO = "_"


def sparkline(values: Sequence[float | None], top: float | None = None) -> str:
    """It is blank where a value is not known."""
    return _bars(values, top or max(filter(None, values), default=1), height=1)[0]


def plot_rows(trend: Trend, height: int, stack_height: int = 0) -> Iterator[list[Piece]]:
    """The top of each scale is at the left, and the latest figure at the right."""
    if stack_height and any(trend.stacks):
        yield from _stack_rows(trend, stack_height)
    else:
        yield from _series_rows(trend, CLAIMED, height)
    for series in OF_JOBS:
        yield from _series_rows(trend, series, height)
    yield [
        ("Problems".ljust(_LEFT - 1), "strong"),
        ("└", "muted"),
        *_joined(map(_mark, trend.marks, map(bool, trend.columns))),
    ]
    in_words = short_day_and_time if trend.end - trend.start >= DAY / 2 else time_of_day
    first, middle, last = map(in_words, (trend.start, (trend.start + trend.end) / 2, trend.end))
    room = len(trend.columns) - len(first) - len(last)
    yield [(" " * _LEFT + first + (middle if room > len(middle) + 2 else "").center(room) + last, "muted")]


def _series_rows(trend: Trend, series: Series, height: int) -> Iterator[list[Piece]]:
    values = trend.values(series.figure)
    if all(value is None for value in values):
        return
    top = max(1, *(value or 0 for value in values))
    rows = [
        _joined((glyph, "muted" if glyph == _ZERO else series.role) for glyph in row)
        for row in _bars(values, top, height)
    ]
    yield from _framed(rows, series, top, trend)


def _stack_rows(trend: Trend, height: int) -> Iterator[list[Piece]]:
    stacks = trend.stacks
    top = max(1, *map(sum, stacks))
    cell = top / height
    rows = [_joined(_stack_cell(stack, level * cell, cell) for stack in stacks) for level in reversed(range(height))]
    yield from _framed(rows, Series("Cores", Figure.IN_USE, ""), top, trend)
    legend = [piece for layer in LAYERS for piece in ((layer.glyph, layer.role), (f" {layer.label}  ", "muted"))]
    yield [(" " * _LEFT, ""), *legend]


def _framed(rows: list[list[Piece]], series: Series, top: float, trend: Trend) -> Iterator[list[Piece]]:
    latest = trend.latest.get(series.figure)
    for number, row in enumerate(rows):
        label, scale = ("", "│") if number else (series.label, f"{series.words(top)}┤")
        now = f" {series.words(latest)}" if latest is not None and number == len(rows) - 1 else ""
        yield [(label, "strong"), (scale.rjust(_LEFT - len(label)), "muted"), *row, (now, "")]


def _bars(values: Sequence[float | None], top: float, height: int) -> list[str]:
    """The top row comes first. Any value above zero shows."""
    eighths = [value and max(1, round(min(1, value / top) * 8 * height)) for value in values]

    def glyph(tall: float | None, level: int) -> str:
        if tall == 0 and level == 0:
            return _ZERO
        return _EIGHTHS[max(0, min(8, int(tall or 0) - 8 * level))]

    return ["".join(glyph(tall, level) for tall in eighths) for level in reversed(range(height))]


def _stack_cell(stack: list[float], floor: float, size: float) -> Piece:
    """The layer at the middle of the cell. Where the cores in use end in it, it shows how far they reach."""
    if not stack:
        return " ", ""
    reach = round((stack[0] - floor) / size * 8)
    if 0 < reach < 8 and not stack[1] and not stack[2]:
        return _EIGHTHS[reach], LAYERS[0].role
    layers = (layer for layer, ceiling in zip(LAYERS, accumulate(stack), strict=True) if ceiling > floor + size / 2)
    return next(((layer.glyph, layer.role) for layer in layers), (" ", ""))


def _mark(severity: Severity | None, was_watched: bool) -> Piece:
    if severity:
        return GLYPHS[severity], severity
    return "─" if was_watched else " ", "muted"


def _joined(pieces: Iterable[Piece]) -> list[Piece]:
    return [("".join(text for text, _ in alike), role) for role, alike in groupby(pieces, lambda piece: piece[1])]
