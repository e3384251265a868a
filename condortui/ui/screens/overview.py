"""The first screen: problems on top, the slot board beside the events."""

import time
from collections.abc import Callable
from operator import attrgetter

from textual.app import ComposeResult
from textual.containers import Horizontal

from condortui.model.finding import Finding
from condortui.ui.places import AtJob, AtProblem, AtSlot, line_of
from condortui.ui.screens.base.view import Selection, View
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import slot_line
from condortui.ui.widgets.event_pane import EventPane
from condortui.ui.widgets.lines import Line
from condortui.ui.widgets.problem_pane import ProblemPane
from condortui.ui.widgets.rows import WORKING, RowList
from condortui.ui.widgets.time_bar import TimeBar
from condortui.ui.wiring import console_of
from condortui.views.events.filters import Filter, Filterable
from condortui.views.events.scopes import EventScope
from condortui.views.slots.slot_row import SlotRow
from condortui.views.slots.slot_words import slot_details

_SETTLING = 1.0  # Seconds for which the screen keeps repainting after its panes change size.


class Overview(View):
    ACTIONS = (
        "open",
        "silence",
        "jobs",
        "users",
        "hosts",
        "trends",
        "filter",
        "history",
        "use",
        "map",
        "next_pane",
        "next_error",
        "raw",
        "travel",
        "snapshot",
    )

    crumb = "Pool"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state)
        self.problems = ProblemPane(state)
        self.slots: RowList[SlotRow] = RowList("slots", self._slot_lines, attrgetter("host", "name"))
        self.events = EventPane(state)
        self.time_bar = TimeBar(state)
        self.scope = EventScope()
        self.problems.on_move = self._show_problems_events
        self.slots.on_move = self._show_slots_events
        self._chose_a_slot = False
        self._resized_at = time.monotonic()

    def body(self) -> ComposeResult:
        yield self.problems
        yield Horizontal(self.slots, self.events, id="middle")
        yield self.time_bar

    def update(self) -> None:
        if self.problems.update(self.size.height):
            self._resized_at = time.monotonic()
        self._update_slots()
        self.events.update(self.scope)
        self.time_bar.update()

    @property
    def is_working(self) -> bool:
        is_settling = time.monotonic() - self._resized_at < _SETTLING
        return self.events.feed.is_behind or self.time_bar.histogram.is_behind or is_settling

    def on_resize(self) -> None:
        self._resized_at = time.monotonic()

    @property
    def problem(self) -> Finding | None:
        return self.problems.root if self.focused is self.problems else None

    def stay_on_this_problem(self) -> None:
        """A silence changes the order of the problems. The cursor goes with the one that the user acted on."""
        self.problems.follows_the_worst = False

    def selection(self) -> Selection:
        if root := self.problem:
            first_line = root.evidence[0] if root.evidence else None
            return Selection(f"{root.summary}\n{root.cause}\n{root.advice}", AtProblem(root.id), first_line)
        if self.focused is self.slots and (slot := self.slots.current):
            host = self.state.pool.hosts[slot.host]
            step = host.transition(host.slot(slot.name), self.state.at)
            return Selection(slot.text.strip(), AtSlot(slot.host, slot.name), step.event if step else None)
        if self.focused is self.events and (row := self.events.selected):
            if row.job and row.job in self.state.pool.jobs.by_id:
                return Selection(row.event.text, AtJob(row.job), row.event)
            return Selection(row.event.text, line_of(row.event), row.event)
        return Selection()

    def seek(self, test: Callable[[Filterable], bool], forward: bool) -> bool:
        self.set_focus(self.events)
        return self.events.seek(test, forward)

    def leave(self) -> None:
        """Esc undoes one thing at a time: the filter, then the narrowed events, then time travel."""
        if self.state.filter:
            self.apply(Filter())
        elif self.scope != EventScope():
            self.scope = EventScope()
        else:
            console_of(self).travel(None)

    def do_open(self) -> None:
        if self.focused is self.problems and self.problems.is_on_what_was_missed:
            console_of(self).action_do("history")
        elif self.focused is self.problems and self.problems.is_on_the_fold:
            self.problems.toggle_fold()
            self.repaint()
            self.problems.centre()  # If the fold was the last row in view, what it held would still be hidden.
        else:
            super().do_open()

    def do_all_events(self) -> None:
        if self.state.filter.asks_for_lines:
            self.notify("This filter looks through all events. Esc clears it.")
            return
        self.state.wants_all_events = not self.state.wants_all_events
        self.events.change_view()

    def do_next_match(self) -> None:
        self._show_all_that_may_match()
        super().do_next_match()

    def do_previous_match(self) -> None:
        self._show_all_that_may_match()
        super().do_previous_match()

    def do_earlier(self) -> None:
        self.time_bar.do_left()

    def do_later(self) -> None:
        self.time_bar.do_right()

    def do_left(self) -> None:
        self.do_earlier()

    def do_right(self) -> None:
        self.do_later()

    def do_next_pane(self) -> None:
        if self.focus_next() is self.slots:
            self._show_slots_events()

    def do_previous_pane(self) -> None:
        if self.focus_previous() is self.slots:
            self._show_slots_events()

    def _show_all_that_may_match(self) -> None:
        """A search finds what its filter found, and that may be no main event."""
        if self.state.search.asks_for_lines and self.state.shows_main_events:
            self.do_all_events()

    def _show_problems_events(self) -> None:
        if self.problems.root or self.problems.cursor:  # With nothing to choose from, a key is no choice.
            self.problems.follows_the_worst = False
        if root := self.problems.root:
            self.state.news.see(root.id)
            self._narrow_events(EventScope(root.kind, finding=root.id))
        else:
            self._narrow_events(EventScope())

    def _show_slots_events(self) -> None:
        self._chose_a_slot = True
        if slot := self.slots.current:
            self._narrow_events(EventScope(self.state.labels.slot(slot.name, slot.host), slot=(slot.host, slot.name)))

    def _narrow_events(self, scope: EventScope) -> None:
        self.scope = scope
        self.events.update(scope)

    def _update_slots(self) -> None:
        state, pane = self.state, self.slots
        rows = state.slots()
        pane.empty = self._why_no_slots()
        if self._chose_a_slot or rows is pane.rows:
            pane.show(rows)
        else:
            pane.show(rows, state.board.first_stuck(rows))  # Until the user chooses, a stuck slot is in view.
        title = (
            " · ".join(filter(None, ("Slots", state.memory.small_trend))) if state.at is None else "Slots as they were"
        )
        count = f"{len(rows):,} in all" if len(rows) > pane.size.height else ""
        chosen = pane.current if pane.has_focus else None
        details = chosen and slot_details(chosen)  # A narrow row has no room for these.
        pane.titled(title, WORKING if state.is_board_behind else details or count)

    def _why_no_slots(self) -> str:
        if self.state.filter and self.state.board.rows:
            return "Nothing matches the filter. Esc clears it."
        if self.state.at is not None:
            return "No slot is known at this time."
        is_early = self.state.is_loading or self.state.builder.is_building
        return "No slots yet." if is_early else "No slots: they come from an execute host's StartLog."

    def _slot_lines(self, slot: SlotRow, width: int, _has_cursor: bool) -> list[Line]:
        state = self.state
        last_read = state.pool.hosts[slot.host].report.seen
        unseen_for = state.engine.now - last_read if last_read else None
        return [slot_line(slot, width, state.columns, state.moment, unseen_for, state.labels)]
