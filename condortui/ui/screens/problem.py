"""One problem: its cause, the fix, what it led to, the evidence and the jobs."""

from collections.abc import Iterator

from condortui.export.outline import facts
from condortui.model.address import short_name
from condortui.model.words import brief
from condortui.ui.drawing import SEVERITY_ROLES, severity_glyph
from condortui.ui.lines import Line
from condortui.ui.places import AtProblem, line_of
from condortui.ui.screens.items import job_item
from condortui.ui.screens.page import BLANK, Item, Page, heading, paragraph
from condortui.ui.state import State
from condortui.views.events import event_row
from condortui.views.times import time_of_day
from condortui.views.verdicts import blames

_MOST_JOBS = 200


class ProblemView(Page):
    ACTIONS = ("open", "back", "copy", "raw", "travel", "wrap")

    def __init__(self, state: State, place: AtProblem) -> None:
        super().__init__(state)
        self._finding = next(finding for finding in state.pool.findings if finding.id == place.finding)
        self.crumb = self._finding.kind

    def first_choice(self, items: list[Item]) -> int:
        """The first job, unless going there would scroll the fix out of view."""
        return next((index for index, item in enumerate(items[:10]) if item.place), 0)

    def items(self, width: int) -> Iterator[Item]:
        pool = self.state.pool
        finding = self._finding = next(
            (other for other in pool.findings if other.id == self._finding.id), self._finding
        )
        summary = Line(
            ((finding.summary, SEVERITY_ROLES[finding.severity] or "strong"),), (severity_glyph(finding),), height=3
        )
        yield Item(summary, "summary", copied=f"{finding.summary}\n{finding.cause}\n{finding.advice}")
        yield Item(Line(((facts(finding), "muted"),), (("  ", ""),)))
        yield BLANK
        yield paragraph("Cause", finding.cause)
        yield paragraph("Fix", finding.advice)
        if jobs := [job for job in map(pool.jobs.by_id.get, finding.jobs[:_MOST_JOBS]) if job]:
            yield from heading("Jobs")
            blamed = blames(pool)
            yield from (job_item(job, blamed.get(job.id or ""), self.state.columns) for job in jobs[:5])
        yield from heading("Evidence")
        for event in finding.evidence:
            row = event_row(pool, (event, None))
            lead = (f"{time_of_day(row.time)} ", "muted"), (f"{short_name(event.log.host)} {event.log.file} ", "accent")
            yield Item(
                Line(((brief(event.body, 1000), ""),), lead, height=3),
                (event.log, event.seq),
                line_of(event),
                event,
                row,
            )
        related = [("Caused by", other) for other in pool.findings if other.id == finding.caused_by]
        related += [("Led to", other) for other in pool.findings if other.caused_by == finding.id]
        for index, (title, other) in enumerate(related):
            yield from heading(title) if not index or related[index - 1][0] != title else ()
            line = Line(((other.summary, ""),), (severity_glyph(other),), ((f" {other.count:,}× ", "muted"),))
            yield Item(line, other.id, AtProblem(other.id))
        if jobs[5:]:
            yield from heading("More jobs" + f" (of {len(finding.jobs):,})" * (len(finding.jobs) > _MOST_JOBS))
            yield from (job_item(job, blamed.get(job.id or ""), self.state.columns) for job in jobs[5:])
