"""The histogram of events over time, which is also how one moves through it."""

from textual import events

from condortui.ui.canvas import Canvas
from condortui.ui.lines import Span
from condortui.ui.state import State
from condortui.ui.wiring import console_of
from condortui.views.histogram import Bar, Histogram
from condortui.views.times import time_of_day

_HEIGHTS = "▁▂▃▄▅▆▇█"
_LABEL = 11


class TimeBar(Canvas, can_focus=True):
    def __init__(self, state: State) -> None:
        super().__init__("time")
        self._state = state
        self.histogram = Histogram(state.pool)
        self._bars: list[Bar] = []
        self._drawn: object = None

    def update(self, budget: float = 0.003) -> None:
        state, limits = self._state, self._state.limits()
        was_behind = self.histogram.is_behind
        self.histogram.update(budget)
        inputs = state.engine.now // 1, state.at, self.size, self.has_focus, state.pool.store.added.bit_length()
        if inputs == self._drawn and not was_behind and state.engine.intake.mode == "live":
            return
        self._drawn = inputs
        if state.at is None or len(self._bars) != self.size.width - 2 * _LABEL:  # It stands still under a traveller.
            self._bars = self.histogram.bars(
                self.size.width - 2 * _LABEL, limits.since, min(limits.until, state.engine.now)
            )
        if not (bars := self._bars):
            self.paint([])
            return
        tallest, here = max(bar.events for bar in bars) or 1, self._index() if state.at is not None else None
        cells: list[Span] = [
            (
                _HEIGHTS[int((bar.events / tallest) ** 0.5 * 7)] if bar.events else " ",
                "error" if bar.errors else "muted",
            )
            for bar in bars
        ]
        marks: list[Span] = [("^" if bar.errors else "─", "error" if bar.errors else "muted") for bar in bars]
        if here is not None:
            marks[here] = "▲", "badge"
        pointer = ("▶", "accent") if self.has_focus else (" ", "")
        axis = (
            pointer,
            (f" {time_of_day(bars[0].end)} ", "muted"),
            *marks,
            (f" {time_of_day(bars[-1].end + 1e-3)}", "muted"),
        )
        self.paint([(((" " * _LABEL, ""), *cells), False), (axis, False)] if self.size.height > 1 else [(axis, False)])

    def do_left(self) -> None:
        earlier = [index for index in range(self._index()) if self._bars[index].events]
        self._go(earlier[-1] if earlier else 0)

    def do_right(self) -> None:
        later = (index for index in range(self._index() + 1, len(self._bars)) if self._bars[index].events)
        self._go(next(later, len(self._bars)))

    def on_click(self, click: events.Click) -> None:
        self._go(max(0, click.x - _LABEL))

    def _index(self) -> int:
        at = self._state.at
        return next(
            (index for index, bar in enumerate(self._bars) if at is not None and at <= bar.end), len(self._bars) - 1
        )

    def _go(self, index: int) -> None:
        console_of(self).travel(self._bars[index].end if index < len(self._bars) else None)
