"""The first screen: problems on top, the slot board beside the events."""

import time
from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal

from condortui.model.address import short_name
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
from condortui.views.problems import Problem, problems
from condortui.views.scopes import Scope


class Overview(View):
    ACTIONS = ("open", "filter", "jobs", "hosts", "map", "next_pane", "next_error", "raw", "travel", "snapshot")

    crumb = "Pool"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.problems: RowList[Problem] = RowList("problems", self._problem_lines, lambda problem: problem.root.id)
        self.slots: RowList[SlotRow] = RowList("slots", self._slot_lines, lambda slot: slot[:2])
        self.events = EventPane(state)
        self.time_bar = TimeBar(state)
        self.scope = Scope()
        self.problems.on_move = self._correlate_problem
        self.slots.on_move = self._correlate_slot
        self._chose_a_problem = self._chose_a_slot = False
        self._sized: object = None
        self._resized = time.monotonic()

    def body(self) -> ComposeResult:
        yield self.problems
        yield Horizontal(self.slots, self.events, id="middle")
        yield self.time_bar

    def update(self) -> None:
        self._update_problems()
        rows = self.state.slots()
        self.slots.empty = self._why_no_slots()
        # Until the user chooses, a stuck slot is in view.
        self.slots.show(
            rows, None if self._chose_a_slot or rows is self.slots.rows else self.state.board.first_stuck(rows)
        )
        past = " as they were" * (self.state.at is not None)
        self.slots.titled(f"Slots{past}", f"{len(rows):,} in all" if len(rows) > self.slots.size.height else "")
        self.events.update(self.scope)
        self.time_bar.update()

    @property
    def is_working(self) -> bool:
        return self.events.feed.is_behind or self.time_bar.histogram.is_behind or time.monotonic() - self._resized < 1

    def on_resize(self) -> None:
        self._resized = time.monotonic()

    def selection(self) -> Selection:
        if self.focused is self.problems and (problem := self.problems.current):
            root = problem.root
            return Selection(f"{root.summary}\n{root.cause}\n{root.advice}", AtProblem(root.id), root.evidence[0])
        if self.focused is self.slots and (slot := self.slots.current):
            host = self.state.pool.hosts[slot.host]
            step = host.transition(host.slots[slot.name], self.state.at)
            return Selection(slot.text.strip(), AtSlot(slot.host, slot.name), step.event if step else None)
        if self.focused is self.events and (row := self.events.selected):
            known = row.job in self.state.pool.jobs.by_id
            return Selection(row.event.text, AtJob(row.job) if row.job and known else line_of(row.event), row.event)
        return Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        self.set_focus(self.events)
        return self.events.seek(test, forward)

    def leave(self) -> None:
        """One layer at a time."""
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

    do_left, do_right = do_earlier, do_later

    def do_next_pane(self) -> None:
        if self.focus_next() is self.slots:
            self._correlate_slot()

    def do_previous_pane(self) -> None:
        if self.focus_previous() is self.slots:
            self._correlate_slot()

    def _correlate_problem(self) -> None:
        self._chose_a_problem = True
        if problem := self.problems.current:
            self._correlate(Scope(problem.root.kind, finding=problem.root.id))

    def _correlate_slot(self) -> None:
        self._chose_a_slot = True
        if slot := self.slots.current:
            self._correlate(Scope(f"{slot.name}@{short_name(slot.host)}", slot=(slot.host, slot.name)))

    def _correlate(self, scope: Scope) -> None:
        self.scope = scope
        self.events.update(scope)

    def _update_problems(self) -> None:
        state, pane, window = self.state, self.problems, self.state.limits()
        trees = [
            tree
            for tree in problems(state.pool.findings)
            if any(window.meets(f.first_seen, f.last_seen) for f in (tree.root, *tree.symptoms))
        ]
        pane.empty = self._why_no_problems()
        pane.show(trees, None if self._chose_a_problem else 0)  # Until the user chooses, the worst is open.
        active = [tree.root for tree in trees if tree.root.active and tree.root.severity is not Severity.INFO]
        errors = sum(root.severity is Severity.ERROR for root in active)
        warnings, unseen = len(active) - errors, len(self._unseen())
        tally = [counted(count, noun) for count, noun in ((errors, "error"), (warnings, "warning")) if count]
        if unseen:
            tally.append(f"{counted(unseen, 'host')} not seen")
        elif trees and not active:
            tally.append("none now")
        pane.titled(" · ".join(["Problems", *tally]), f"{pane.cursor + 1}/{len(trees)}" * (len(trees) > 1))
        self._fit(trees)

    def _fit(self, trees: Sequence[Problem]) -> None:
        """Room for any of them to open, so that the panes below do not jump as the cursor moves."""
        width, most = max(20, self.problems.size.width - 1), max(3, self.size.height * 2 // 5 - 1)

        def height(problem: Problem, expanded: bool) -> int:
            return sum(len(lay_out(line, width, False)) for line in self._problem_lines(problem, width, expanded))

        if (
            sized := (
                tuple(tree.root.summary + str(tree.root.active) for tree in trees[:most]),
                width,
                most,
                self.problems.empty,
            )
        ) != self._sized:
            closed = [height(tree, False) for tree in trees[:most]]
            extra = max((height(tree, True) - own for tree, own in zip(trees, closed, strict=False)), default=0)
            needed = sum(closed) + extra or len(self.problems.empty) // width + 1
            self._resized = time.monotonic()
            self._sized, self.problems.styles.height = sized, min(most, needed) + 2

    def _unseen(self) -> list[str]:
        return [host.name for host in self.state.pool.hosts.values() if host.report.error]

    def _why_no_problems(self) -> str:
        state, unseen = self.state, self._unseen()
        hosts_key = console_of(self).keymap.shown("hosts")
        if unseen and not any(host.has_lines for host in state.pool.hosts.values()):
            error = brief(state.pool.hosts[unseen[0]].report.error or "", 200)
            return (
                f"No host could be read. {unseen[0]}: {error} Press {hosts_key} for each host, or run "
                "`condortui doctor`."
            )
        if state.is_loading or not state.engine.has_reviewed_all_hosts:
            return "Connecting and reading logs… Problems appear here as they are found."
        if unseen:
            return f"Nothing wrong in what was read, but {listed(unseen)} cannot be seen. Press {hosts_key} for why."
        return "✔ Nothing wrong in the logs that were read."

    def _why_no_slots(self) -> str:
        if self.state.filter and self.state.board.rows:
            return "Nothing matches the filter. Esc clears it."
        if self.state.at is not None:
            return "No slot is known at this time."
        return "No slots yet." if self.state.is_loading else "No slots: they come from an execute host's StartLog."

    def _problem_lines(self, problem: Problem, width: int, expanded: bool) -> list[Line]:
        return problem_lines(problem, width, expanded, self.state.engine.now)

    def _slot_lines(self, slot: SlotRow, width: int, _: bool) -> list[Line]:
        state = self.state
        seen = state.pool.hosts[slot.host].report.seen
        return [slot_line(slot, width, state.columns, state.moment, seen and state.engine.now - seen)]
