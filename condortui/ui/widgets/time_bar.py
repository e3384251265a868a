"""The histogram of events over time, which is also how one moves through time."""

from math import sqrt

from textual import events

from condortui.ui.state import ConsoleState
from condortui.ui.widgets.canvas import Canvas, Painted
from condortui.ui.widgets.lines import TextSpan
from condortui.ui.wiring import console_of
from condortui.views.events.histogram import JUST_BEFORE, Bar, Histogram
from condortui.views.freshness import all_old_since
from condortui.views.times import time_of_day

_BLOCKS = "▁▂▃▄▅▆▇█"
_MARGIN = len("▶ 12:00:00 ")
_BUDGET = 0.003  # Seconds of counting in one update.


class TimeBar(Canvas, can_focus=True):
    def __init__(self, state: ConsoleState) -> None:
        super().__init__("time")
        self._state = state
        self.histogram = Histogram(state.pool)
        self._bars: list[Bar] = []
        self._drawn_for: object = None
        self._reading_version = state.pool.reading_version

    def update(self) -> None:
        state = self._state
        if state.engine.awaits_zones:
            return
        was_behind = self.histogram.is_behind or self._reading_version != state.pool.reading_version
        self._reading_version = state.pool.reading_version
        self.histogram.update(_BUDGET)
        # A live pool is redrawn once a second, and sooner only if its events have doubled.
        events_magnitude = state.pool.store.added.bit_length()
        inputs = (int(state.engine.now), state.at, self.size, self.has_focus, events_magnitude)
        if inputs == self._drawn_for and not was_behind and state.engine.intake.mode == "live":
            return
        self._drawn_for = inputs
        width = self.size.width - 2 * _MARGIN
        # The bars stay still while the user steps through them, unless they were wrong.
        if state.at is None or len(self._bars) != width or was_behind:
            limits, now = state.limits(), state.engine.now
            end = all_old_since(state.pool, now) or now  # Hours of silence would squeeze all events into one bar.
            self._bars = self.histogram.bars(width, limits.since, min(limits.until, end))
        if not self._bars:
            self.paint([])
        elif self.size.height > 1:
            self.paint([self._blocks(), self._axis()])
        else:
            self.paint([self._axis()])

    def do_left(self) -> None:
        earlier = [index for index in range(self._current_index()) if self._bars[index].events]
        self._travel_to(max(earlier, default=0))

    def do_right(self) -> None:
        later = [index for index in range(self._current_index() + 1, len(self._bars)) if self._bars[index].events]
        self._travel_to(min(later, default=len(self._bars)))

    def on_click(self, click: events.Click) -> None:
        self._travel_to(max(0, click.x - _MARGIN))

    def _blocks(self) -> Painted:
        tallest = max(bar.events for bar in self._bars)
        blocks = [TextSpan(_block(bar.events, tallest), "error" if bar.errors else "muted") for bar in self._bars]
        return Painted((TextSpan(" " * _MARGIN), *blocks))

    def _axis(self) -> Painted:
        marks = [TextSpan("^", "error") if bar.errors else TextSpan("─", "muted") for bar in self._bars]
        if self._state.at is not None:
            marks[self._current_index()] = TextSpan("▲", "badge")
        pointer = TextSpan("▶", "accent") if self.has_focus else TextSpan(" ")
        first = TextSpan(f" {time_of_day(self._bars[0].end)} ", "muted")
        last = TextSpan(f" {time_of_day(self._bars[-1].end + JUST_BEFORE)}", "muted")
        return Painted((pointer, first, *marks, last))

    def _current_index(self) -> int:
        """The bar that holds the moment on the board."""
        if (at := self._state.at) is not None:
            for index, bar in enumerate(self._bars):
                if at <= bar.end:
                    return index
        return len(self._bars) - 1

    def _travel_to(self, index: int) -> None:
        """Beyond the last bar is the present."""
        console_of(self).travel(self._bars[index].end if index < len(self._bars) else None)


def _block(count: int, tallest: int) -> str:
    """Heights follow the square root, so that one storm does not flatten everything else."""
    if not count:
        return " "
    return _BLOCKS[int(sqrt(count / tallest) * (len(_BLOCKS) - 1))]
