"""Plots of the last hour, day or week."""

from collections.abc import Iterator

from condortui.model.past import NO_PAST
from condortui.ui.screens.base.page import Item, Page
from condortui.ui.screens.base.tables import note
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, TextSpan, styled
from condortui.ui.wiring import console_of
from condortui.views.trends.plots import MARGINS, plot_rows
from condortui.views.trends.trend import OF_JOBS, SPANS, trend_of

_OTHER_ROWS = 5  # The summary, the legend and the time axis.
_STACK_SHARE = 2  # The cores' plot is at least this many times as high as the others.
_FEWEST_COLUMNS = 10


class TrendsView(Page):
    ACTIONS = ("back", "history")

    crumb = "Trends"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state)
        self._span = "day"
        self._past, self._read_for = NO_PAST, ("", 0)

    @property
    def caption(self) -> str:
        keymap = console_of(self).keymap
        spans = " ".join(f"[{name}]" if name == self._span else name for name in reversed(SPANS))
        return f"Trends · {keymap.shown('left')} {spans} {keymap.shown('right')}"

    def do_left(self) -> None:
        self._zoom(1)

    def do_right(self) -> None:
        self._zoom(-1)

    def items(self, width: int) -> Iterator[Item | None]:
        memory, now, seconds = self.state.memory, self.state.engine.now, SPANS[self._span]
        if self._read_for != (self._span, memory.version):
            self._past = memory.read(lambda journal: journal.past(now - 2 * seconds, now), NO_PAST)
            self._read_for = self._span, memory.version
            yield None
        if memory.fault:
            yield note(memory.fault, "warning")
        trend = trend_of(self._past, now - seconds, now, max(_FEWEST_COLUMNS, width - MARGINS))
        if trend is None:
            yield note("Nothing to plot yet. Trends come from what the schedds and the collector answer.")
            return
        yield Item(Line(styled(trend.summary), height=2), key="summary")
        room = self.list.row_height - _OTHER_ROWS
        height = max(1, room // (len(OF_JOBS) + _STACK_SHARE))
        for row in plot_rows(trend, height, stack_height=max(_STACK_SHARE, room - height * len(OF_JOBS))):
            yield Item(Line(lead=tuple(TextSpan(*piece) for piece in row)))

    def _zoom(self, step: int) -> None:
        names = list(SPANS)
        self._span = names[max(0, min(len(names) - 1, names.index(self._span) + step))]
        self.start_afresh()
