"""The first screen: problems on top, the slot board beside the events."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal

from condortui.model.kinds import Severity
from condortui.model.words import brief, counted, listed
from condortui.ui.drawing import problem_lines, slot_line
from condortui.ui.event_pane import EventPane
from condortui.ui.lines import Line, lay_out
from condortui.ui.places import AtJob, AtProblem, AtSlot, line_of
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.ui.time_bar import TimeBar
from condortui.ui.wiring import console_of
from condortui.views.board import SlotRow
from condortui.views.filters import Filter, Row
from condortui.views.hosts import away_hosts
from condortui.views.problems import Problem, problems
from condortui.views.scopes import Scope
from condortui.views.unchecked import failure_notes, failures, has_answers

_SETTLING = 1.0  # Seconds for which the screen keeps repainting after its panes change size.
_PROBLEMS_SHARE = 2 / 5  # Of the screen's height, at most.
_BORDERS = 2  # Rows.
_FEWEST_PROBLEM_ROWS = 3
_NARROWEST = 20
_LONGEST_ERROR = 200
_MOST_FAILURES_NAMED = 2


class Overview(View):
    ACTIONS = ("open", "filter", "jobs", "hosts", "map", "next_pane", "next_error", "raw", "travel", "snapshot")

    crumb = "Pool"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.problems: RowList[Problem] = RowList("problems", self._problem_lines, lambda problem: problem.root.id)
        self.slots: RowList[SlotRow] = RowList("slots", self._slot_lines, lambda slot: (slot.host, slot.name))
        self.events = EventPane(state)
        self.time_bar = TimeBar(state)
        self.scope = Scope()
        self.problems.on_move = self._show_problems_events
        self.slots.on_move = self._show_slots_events
        self._chose_a_problem = self._chose_a_slot = False
        self._sized_for: object = None
        self._resized_at = time.monotonic()

    def body(self) -> ComposeResult:
        yield self.problems
        yield Horizontal(self.slots, self.events, id="middle")
        yield self.time_bar

    def update(self) -> None:
        self._update_problems()
        self._update_slots()
        self.events.update(self.scope)
        self.time_bar.update()

    @property
    def is_working(self) -> bool:
        is_settling = time.monotonic() - self._resized_at < _SETTLING
        return self.events.feed.is_behind or self.time_bar.histogram.is_behind or is_settling

    def on_resize(self) -> None:
        self._resized_at = time.monotonic()

    def selection(self) -> Selection:
        if self.focused is self.problems and (problem := self.problems.current):
            root = problem.root
            first_line = root.evidence[0] if root.evidence else None
            return Selection(f"{root.summary}\n{root.cause}\n{root.advice}", AtProblem(root.id), first_line)
        if self.focused is self.slots and (slot := self.slots.current):
            host = self.state.pool.hosts[slot.host]
            step = host.transition(host.slots[slot.name], self.state.at)
            return Selection(slot.text.strip(), AtSlot(slot.host, slot.name), step.event if step else None)
        if self.focused is self.events and (row := self.events.selected):
            if row.job and row.job in self.state.pool.jobs.by_id:
                return Selection(row.event.text, AtJob(row.job), row.event)
            return Selection(row.event.text, line_of(row.event), row.event)
        return Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        self.set_focus(self.events)
        return self.events.seek(test, forward)

    def leave(self) -> None:
        """Esc undoes one thing at a time: the filter, then the narrowed events, then time travel."""
        if self.state.filter:
            self.apply(Filter())
        elif self.scope != Scope():
            self.scope = Scope()
        else:
            console_of(self).travel(None)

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

    def _show_problems_events(self) -> None:
        if problem := self.problems.current:
            self._chose_a_problem = True
            self._narrow_events(Scope(problem.root.kind, finding=problem.root.id))

    def _show_slots_events(self) -> None:
        self._chose_a_slot = True
        if slot := self.slots.current:
            self._narrow_events(Scope(self.state.labels.slot(slot.name, slot.host), slot=(slot.host, slot.name)))

    def _narrow_events(self, scope: Scope) -> None:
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
        title = "Slots" if state.at is None else "Slots as they were"
        pane.titled(title, f"{len(rows):,} in all" if len(rows) > pane.size.height else "")

    def _update_problems(self) -> None:
        pane, window = self.problems, self.state.limits()
        shown = [
            problem
            for problem in problems(self.state.pool.findings)
            if any(window.meets(finding.first_seen, finding.last_seen) for finding in problem.findings)
        ]
        pane.empty = self._why_no_problems()
        pane.show(shown, None if self._chose_a_problem else 0)  # Until the user chooses, the worst is expanded.
        position = f"{pane.cursor + 1}/{len(shown)}" if len(shown) > 1 else ""
        pane.titled(self._problems_title(shown), position)
        self._fit_problems(shown)

    def _problems_title(self, shown: Sequence[Problem]) -> str:
        active = Counter(problem.root.severity for problem in shown if problem.root.active)
        errors, warnings = active[Severity.ERROR], active[Severity.WARNING]
        parts = ["Problems"]
        if errors:
            parts.append(counted(errors, "error"))
        if warnings:
            parts.append(counted(warnings, "warning"))
        unseen, failed = self._unseen(), failures(self.state.pool)
        if unseen:
            parts.append(f"{counted(len(unseen), self.state.labels.noun_for(unseen))} not seen")
        if failed:
            parts.append(f"could not check {listed((failure.what for failure in failed), _MOST_FAILURES_NAMED)}")
        if shown and not (errors or warnings or unseen or failed):
            parts.append("none now")
        return " · ".join(parts)

    def _fit_problems(self, shown: Sequence[Problem]) -> None:
        """Gives the pane room for any one problem to expand, so the panes below do not jump as the cursor moves."""
        width = max(_NARROWEST, self.problems.row_width)
        most_rows = max(_FEWEST_PROBLEM_ROWS, int(self.size.height * _PROBLEMS_SHARE) - 1)
        in_view = shown[:most_rows]
        summaries = [(problem.root.summary, problem.root.active) for problem in in_view]
        inputs = (summaries, width, most_rows, self.problems.empty)
        if inputs == self._sized_for:
            return
        self._sized_for = inputs
        self._resized_at = time.monotonic()
        self.problems.styles.height = min(most_rows, self._rows_needed(in_view, width)) + _BORDERS

    def _rows_needed(self, shown: Sequence[Problem], width: int) -> int:
        if not shown:
            return len(self.problems.empty) // width + 1

        def height(problem: Problem, expanded: bool) -> int:
            return sum(len(lay_out(line, width, wrap=False)) for line in self._problem_lines(problem, width, expanded))

        collapsed = [height(problem, expanded=False) for problem in shown]
        growth = [height(problem, expanded=True) - rows for problem, rows in zip(shown, collapsed, strict=True)]
        return sum(collapsed) + max(growth)

    def _unseen(self) -> list[str]:
        away = away_hosts(self.state.pool)
        return [host.name for host in self.state.pool.hosts.values() if host.report.error and host.name not in away]

    def _why_no_problems(self) -> str:
        state, unseen = self.state, self._unseen()
        names = [state.labels.host(name) for name in unseen]
        hosts_key = console_of(self).keymap.shown("hosts")
        if unseen and not any(host.has_lines for host in state.pool.hosts.values()):
            noun = state.labels.noun_for(unseen)
            error = brief(state.pool.hosts[unseen[0]].report.error or "", _LONGEST_ERROR).rstrip(".")
            return (
                f"No {noun} could be read. {names[0]}: {error}. "
                f"Press {hosts_key} for each {noun}, or run `condortui doctor`."
            )
        if state.is_loading or not state.engine.has_reviewed_all_hosts:
            return "Connecting and reading logs… Problems appear here as they are found."
        if unseen:
            return f"Nothing wrong in what was read, but {listed(names)} cannot be seen. Press {hosts_key} to see why."
        if failed := failure_notes(state.pool, state.labels):
            first = failed[0].rstrip(".")
            return f"Nothing wrong in what could be checked. {first}. Press {hosts_key} for each host."
        if has_answers(state.pool):
            return "✔ Nothing wrong in the logs that were read, or in what the hosts answered."
        return "✔ Nothing wrong in the logs that were read."

    def _why_no_slots(self) -> str:
        if self.state.filter and self.state.board.rows:
            return "Nothing matches the filter. Esc clears it."
        if self.state.at is not None:
            return "No slot is known at this time."
        return "No slots yet." if self.state.is_loading else "No slots: they come from an execute host's StartLog."

    def _problem_lines(self, problem: Problem, width: int, expanded: bool) -> list[Line]:
        return problem_lines(problem, width, expanded, self.state.engine.now, self.state.labels)

    def _slot_lines(self, slot: SlotRow, width: int, _has_cursor: bool) -> list[Line]:
        state = self.state
        last_read = state.pool.hosts[slot.host].report.seen
        unseen_for = state.engine.now - last_read if last_read else None
        return [slot_line(slot, width, state.columns, state.moment, unseen_for, state.labels)]
