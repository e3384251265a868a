"""One problem: its cause, the fix, what it led to, the evidence and the jobs."""

from collections.abc import Iterator

from condortui.export.outline import ABOUT_CLUES, facts
from condortui.model.finding import Finding
from condortui.model.jobs.job import Job
from condortui.model.words import brief
from condortui.ui.places import AtProblem, line_of
from condortui.ui.screens.base.items import excerpt_item, job_item
from condortui.ui.screens.base.page import BLANK, Item, Page, heading, paragraph
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import finding_role, severity_glyph
from condortui.ui.widgets.lines import Line, TextSpan, styled
from condortui.views.events.events import event_row
from condortui.views.problems.evidence import evidence_rows
from condortui.views.problems.history import when
from condortui.views.problems.silences import silence_note
from condortui.views.problems.verdicts import blames
from condortui.views.times import time_of_day

_MOST_JOBS = 200
_FIRST_JOBS = 5  # The others come last, so that they do not push the evidence out of view.
_LONGEST_EVIDENCE = 1000
_ROWS_EACH = 3  # For the summary, and for each line of evidence.


class ProblemView(Page):
    ACTIONS = ("open", "back", "silence", "copy", "raw", "travel", "wrap")

    def __init__(self, state: ConsoleState, place: AtProblem) -> None:
        super().__init__(state)
        self._past = place.past
        self._finding = (
            place.past.finding if place.past else next(one for one in state.pool.findings if one.id == place.finding)
        )
        self.crumb = self._finding.kind
        state.news.see(place.finding)

    @property
    def problem(self) -> Finding | None:
        """A symptom's page is part of its cause's problem."""
        for problem in self.state.problems:
            if any(finding.id == self._finding.id for finding in problem.findings):
                return problem.root
        return None

    def items(self, width: int) -> Iterator[Item]:
        pool = self.state.pool
        # If the finding has gone from the pool, the page keeps its last version.
        if self._past is None or self._past.resolved is None:
            self._finding = next((other for other in pool.findings if other.id == self._finding.id), self._finding)
        finding = self._finding
        jobs = [pool.jobs.by_id[job_id] for job_id in finding.jobs[:_MOST_JOBS] if job_id in pool.jobs.by_id]
        more_jobs = f"More jobs (of {len(finding.jobs):,})" if len(finding.jobs) > _MOST_JOBS else "More jobs"

        yield from self._story(finding)
        yield from self._jobs("Jobs", jobs[:_FIRST_JOBS])
        yield from self._evidence(finding)
        yield from _related("Caused by", [other for other in pool.findings if other.id == finding.caused_by])
        yield from _related("Led to", [other for other in pool.findings if other.caused_by == finding.id])
        yield from self._jobs(more_jobs, jobs[_FIRST_JOBS:])

    def _story(self, finding: Finding) -> Iterator[Item]:
        role = finding_role(finding) or "strong"
        summary = Line(styled(finding.summary, role), lead=(severity_glyph(finding),), height=_ROWS_EACH)
        yield Item(summary, key="summary", copied=f"{finding.summary}\n{finding.cause}\n{finding.advice}")
        yield Item(Line(styled(facts(finding, self.state.labels), "muted"), lead=styled("  "), height=_ROWS_EACH))
        if self._past:
            yield Item(Line(styled(when(self._past, self.state.engine.now)), lead=styled("  "), height=_ROWS_EACH))
        if note := silence_note(finding, self.state.labels):
            yield Item(Line(styled(note), lead=styled("  "), height=_ROWS_EACH))
        yield BLANK
        yield paragraph("Cause", finding.cause)
        if finding.clues:
            yield Item(paragraph("Clues", ABOUT_CLUES, "muted").line)
            yield from (paragraph("", clue, "muted", bullet="- ") for clue in finding.clues)
        yield paragraph("Fix", finding.advice)

    def _jobs(self, title: str, jobs: list[Job]) -> Iterator[Item]:
        if not jobs:
            return
        state = self.state
        blamed = blames(state.pool)
        yield from heading(title)
        for job in jobs:
            yield job_item(job, blamed.get(job.id or ""), state.columns, state.labels)

    def _evidence(self, finding: Finding) -> Iterator[Item]:
        yield from heading("Evidence")
        for evidence in evidence_rows(self.state.pool, finding):
            event = evidence.event
            if event is None:
                yield excerpt_item(evidence, self.state.labels)
                continue
            row = event_row(self.state.pool, (event, None))
            time = TextSpan(f"{time_of_day(row.time)} ", "muted")
            source = TextSpan(f"{self.state.labels.host(event.log.host)} {event.log.file} ", "accent")
            line = Line(styled(brief(event.body, _LONGEST_EVIDENCE)), lead=(time, source), height=_ROWS_EACH)
            yield Item(line, key=(event.log, event.seq), place=line_of(event), event=event, row=row)


def _related(title: str, findings: list[Finding]) -> Iterator[Item]:
    if findings:
        yield from heading(title)
    for finding in findings:
        count = styled(f" {finding.count:,}× ", "muted")
        line = Line(styled(finding.summary), lead=(severity_glyph(finding),), tail=count)
        yield Item(line, key=finding.id, place=AtProblem(finding.id))
