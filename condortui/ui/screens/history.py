"""Past problems, the latest first."""

from collections.abc import Iterator

from condortui.model.past import PastProblem
from condortui.model.words import duration
from condortui.ui.places import AtProblem
from condortui.ui.screens.base.page import BLANK, Item, Page
from condortui.ui.screens.base.tables import note
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import SEVERITY_ROLES
from condortui.ui.widgets.lines import Line, TextSpan, styled
from condortui.views.events.events import GLYPHS
from condortui.views.problems.history import length_of
from condortui.views.problems.problems import FilterableProblem, Problem
from condortui.views.times import short_day_and_time

_MOST_PROBLEMS = 300


class HistoryView(Page):
    ACTIONS = ("open", "back", "filter", "trends", "copy")

    crumb = "History"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state)
        self._last_look = state.memory.last_look if state.memory.missed else None
        self._problems: list[PastProblem] = []
        self._read_for = -1
        state.memory.note_all_seen()

    def items(self, width: int) -> Iterator[Item | None]:
        memory, last_look = self.state.memory, self._last_look
        if self._read_for != memory.version:
            self._read_for = memory.version
            self._problems = memory.read(lambda journal: journal.problems(most=_MOST_PROBLEMS), [])
            yield None
        if memory.fault:
            yield note(memory.fault, "warning")
        if not self._problems:
            yield note("No problem has been seen while the pool was watched.")
        sections: dict[str, list[PastProblem]] = {}
        for problem in self._problems:
            title = "Open" if problem.resolved is None else "Earlier" if last_look else "Over"
            if problem.resolved and last_look and problem.opened > last_look:
                title = f"Since you last looked, at {short_day_and_time(last_look)}"
            sections.setdefault(title, []).append(problem)
        for title, problems in sections.items():
            yield Item(Line(styled(title, "heading")))
            yield from map(self._item, problems)
            yield BLANK
        if len(self._problems) == _MOST_PROBLEMS:
            yield note("The command condortui history has the older ones.")

    def _item(self, problem: PastProblem) -> Item:
        finding, (seconds, may_be_longer) = problem.finding, length_of(problem)
        length = duration(seconds) + ("+" if may_be_longer else " ")
        mark = TextSpan(f"{GLYPHS[finding.severity]} ", SEVERITY_ROLES[finding.severity])
        lead = mark, TextSpan(f"{short_day_and_time(problem.opened)} {length:>5} ", "muted")
        line = Line(styled(finding.summary), lead, tail=styled(f" {finding.harm.chief_words} ", "muted"), height=2)
        row = FilterableProblem(Problem(finding, []), self.state.pool)
        return Item(line, key=(finding.id, problem.opened), place=AtProblem(finding.id, problem), row=row)
