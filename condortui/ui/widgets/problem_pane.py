"""The Problems pane: what needs action, then what is silenced, then one row for all the rest."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.logs.kinds import Severity
from condortui.model.past import PastProblem
from condortui.model.words import brief, counted, listed
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import problem_lines
from condortui.ui.widgets.lines import Line, TextSpan, lay_out, styled
from condortui.ui.widgets.rows import RowList
from condortui.ui.wiring import console_of
from condortui.views.hosts import away_hosts
from condortui.views.pasted import open_questions
from condortui.views.problems.problems import RESOLVED_MARK, FilterableProblem, Problem, is_wrong_now, needs_action
from condortui.views.unchecked import failure_notes, failures, has_answers
from condortui.views.unfollowed import listed_note, unfollowed

_SHARE = 2 / 5  # Of the screen's height, at most.
_BORDERS = 2  # Rows.
_FEWEST_ROWS = 3
_NARROWEST = 20
_LONGEST_ERROR = 200
_MOST_FAILURES_NAMED = 2


class _Fold(NamedTuple):
    """The row that stands for resolved problems and information."""

    problems: list[Problem]


class _Missed(NamedTuple):
    """The row for what came and went while nobody was at the keys."""

    problems: list[PastProblem]


_Row = Problem | _Fold | _Missed


class ProblemPane(RowList[_Row]):
    def __init__(self, state: ConsoleState) -> None:
        super().__init__("problems", self._lines, _key)
        self.follows_the_worst = True  # Until the user chooses a problem, the worst is the one that is expanded.
        self._state = state
        self._is_unfolded = False
        self._sized_for: object = None
        self._filtered_for: object = None
        self._filtered: list[Problem] = []

    @property
    def root(self) -> Finding | None:
        """That of the problem under the cursor."""
        return self.current.root if isinstance(self.current, Problem) else None

    @property
    def is_on_the_fold(self) -> bool:
        return isinstance(self.current, _Fold)

    @property
    def is_on_what_was_missed(self) -> bool:
        return isinstance(self.current, _Missed)

    def toggle_fold(self) -> None:
        self._is_unfolded = not self._is_unfolded

    def update(self, screen_height: int) -> bool:
        """Returns whether its height may have changed."""
        shown = self._admitted()
        is_in_sight = self._what_is_in_sight()
        rows: list[_Row] = [problem for problem in shown if is_in_sight(problem.root)]
        if missed := self._state.memory.missed:
            rows.append(_Missed(missed))
        if rest := [problem for problem in shown if not is_in_sight(problem.root)]:
            rows.append(_Fold(rest))
            if self._is_unfolded:
                rows += rest
        self.empty = self._why_empty()
        self.show(rows, 0 if self.follows_the_worst else None)
        self.titled(self._title(shown), f"{self.cursor + 1}/{len(rows)}" if len(rows) > 1 else "")
        return self._fit(screen_height)

    def _what_is_in_sight(self) -> Callable[[Finding], bool]:
        """Whoever opens saved logs asks what happened, even if it is over."""
        state = self._state
        roots = [problem.root for problem in state.problems]
        if state.engine.intake.mode == "live" or has_answers(state.pool) or any(map(is_wrong_now, roots)):
            return is_wrong_now
        if any(root.severity is not Severity.INFO for root in roots):
            return lambda root: root.severity is not Severity.INFO
        return lambda root: True

    def _admitted(self) -> list[Problem]:
        """A problem may have thousands of jobs, so they are not filtered again for every frame."""
        state = self._state
        inputs = (state.filter, state.problems)
        if inputs != self._filtered_for:
            self._filtered_for = inputs
            self._filtered = [one for one in state.problems if state.filter.admits(FilterableProblem(one, state.pool))]
        return self._filtered

    def _lines(self, row: _Row, width: int, expanded: bool) -> list[Line]:
        state = self._state
        if isinstance(row, _Fold):
            return [self._fold_line(row)]
        if isinstance(row, _Missed):
            return [self._missed_line(row)]
        return problem_lines(row, width, expanded, state.engine.now, state.labels, row.root.id in state.news.unseen)

    def _missed_line(self, missed: _Missed) -> Line:
        worst = min((one.finding for one in missed.problems), key=lambda finding: finding.severity.rank)
        lead = styled(f"Since you last looked: {counted(len(missed.problems), 'problem')} came and went", "strong")
        key = console_of(self).keymap.shown("history")
        return Line(styled(f" · {worst.summary}", "muted"), lead, tail=styled(f" {key} history ", "muted"))

    def _fold_line(self, fold: _Fold) -> Line:
        roots = [problem.root for problem in fold.problems]
        resolved = [root for root in roots if not root.active]
        counts = {"resolved": len(resolved), "for information": len(roots) - len(resolved)}
        words = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        lead = [TextSpan(f"{RESOLVED_MARK} {words}", "muted")]
        if new := len([root for root in roots if root.id in self._state.news.unseen]):
            lead += [TextSpan(" "), TextSpan(f" {new:,} new ", "badge")]
        open_key = console_of(self).keymap.shown("open")
        if self._is_unfolded:
            return Line(lead=tuple(lead), tail=styled(f" {open_key} folds ", "muted"))
        latest = max(roots, key=lambda root: (root.severity is not Severity.INFO, root.last_seen or 0))
        body = f" · last: {latest.summary}" if len(roots) > 1 else f" · {latest.summary}"
        return Line(styled(body, "muted"), tuple(lead), tail=styled(f" {open_key} unfolds ", "muted"))

    def _title(self, shown: Sequence[Problem]) -> str:
        """What the pane cannot show comes first, because a narrow screen cuts the end."""
        state = self._state
        roots = [problem.root for problem in shown]
        pressing = Counter(root.severity for root in roots if needs_action(root))
        parts = []
        if hidden := len(state.problems) - len(shown):
            parts.append(f"the filter hides {hidden:,} of {len(state.problems):,}")
        for severity in (Severity.ERROR, Severity.WARNING):
            if pressing[severity]:
                parts.append(counted(pressing[severity], severity))
        if silenced := len([root for root in roots if root.silenced and is_wrong_now(root)]):
            parts.append(f"{silenced:,} silenced")
        if unseen := self._unseen_hosts():
            parts.append(f"{counted(len(unseen), state.labels.noun_for(unseen))} not seen")
        if failed := failures(state.pool):
            parts.append(f"could not check {listed((failure.what for failure in failed), _MOST_FAILURES_NAMED)}")
        if shown and not parts:
            parts.append("none now")
        if state.pool.silence_fault:
            parts.append("cannot use the silences")
        return " · ".join(["Problems", *parts])

    def _fit(self, screen_height: int) -> bool:
        """Gives the pane room for any one problem to expand, so the panes below do not jump as the cursor moves."""
        width = max(_NARROWEST, self.row_width)
        most_rows = max(_FEWEST_ROWS, int(screen_height * _SHARE) - 1)
        in_view = self.rows[:most_rows]
        inputs = ([_shape(row) for row in in_view], width, most_rows, self.empty)
        if inputs == self._sized_for:
            return False
        self._sized_for = inputs
        self.styles.height = min(most_rows, self._rows_needed(in_view, width)) + _BORDERS
        return True

    def _rows_needed(self, rows: Sequence[_Row], width: int) -> int:
        if not rows:
            return len(self.empty) // width + 1

        def height(row: _Row, expanded: bool) -> int:
            return sum(len(lay_out(line, width, wrap=False)) for line in self._lines(row, width, expanded))

        collapsed = [height(row, expanded=False) for row in rows]
        growth = [height(row, expanded=True) - lines for row, lines in zip(rows, collapsed, strict=True)]
        return sum(collapsed) + max(growth)

    def _unseen_hosts(self) -> list[str]:
        away = away_hosts(self._state.pool)
        pool = self._state.pool
        failed = [host.name for host in pool.visited.values() if host.report.error and host.name not in away]
        return failed + unfollowed(pool, away).unseen

    def _why_empty(self) -> str:
        state, unseen = self._state, self._unseen_hosts()
        if state.problems:
            return f"The filter hides {counted(len(state.problems), 'problem')}. Esc clears it."
        names = [state.labels.host(name) for name in unseen]
        hosts_key = console_of(self).keymap.shown("hosts")
        if unseen and not any(host.has_lines for host in state.pool.visited.values()):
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
        if count := unfollowed(state.pool, away=set()).listed:
            return f"✔ Nothing wrong in what was read or answered; {listed_note(count)}."
        if questions := open_questions(state.pool):
            return f"What was understood shows no cause of trouble. Still open: {'; '.join(questions)}."
        if has_answers(state.pool):
            return "✔ Nothing wrong in the logs that were read, or in what the hosts answered."
        return "✔ Nothing wrong in the logs that were read."


def _key(row: _Row) -> Hashable:
    return row.root.id if isinstance(row, Problem) else type(row).__name__


def _shape(row: _Row) -> Hashable:
    """What the height of a row depends on."""
    if not isinstance(row, Problem):
        return None
    return row.root.summary, row.root.harm.words, row.root.active, row.root.silenced, row.root.silence
