"""For terminals, tickets and mail: short, with the problems first."""

from collections.abc import Iterator
from textwrap import fill

from condortui.export import outline
from condortui.model.kinds import Severity
from condortui.views.events import GLYPHS, EventRow
from condortui.views.jobs import timeline
from condortui.views.problems import Problem
from condortui.views.report import Report
from condortui.views.times import day_and_time, time_of_day

_MOST_SLOTS = 40
_WIDTH = 100


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"


def event_line(row: EventRow, raw: bool = False, dated: bool = False) -> str:
    event = row.event
    subject = " ".join(filter(None, (row.job, event.slot)))
    words = event.text.replace("\n", "\n    ") if raw else f"{subject}: {row.summary}" if subject else row.summary
    return (
        f"{day_and_time(row.time) if dated else time_of_day(row.time)} {event.log.host:<6} {event.log.daemon:<11} "
        f"{GLYPHS[row.severity]} {words}"
    )


def _lines(report: Report) -> Iterator[str]:
    yield outline.headline(report)
    yield from (f"NOT SEEN: {host.name}: {host.error or host.link}" for host in report.unseen)
    for job in report.jobs if report.one_job else ():
        yield f"\nJob {job.id}" + (f" of {job.owner}" if job.owner else "") + f": {report.verdict(job)}"
        yield from (f"  {outline.run_line(number, run)}" for number, run in enumerate(job.runs, 1))
        yield ""
        yield from (f"  {event_line(row._replace(job=None))}" for row in timeline(report.pool, job, most=300))
    problems = report.problems
    yield "\nProblems" if problems else f"\n{outline.all_clear(report)}"
    for problem in problems[: outline.MOST_PROBLEMS]:
        yield from _problem(problem)
    if len(problems) > outline.MOST_PROBLEMS:
        yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    if not report.one_job:
        yield ""
        yield from outline.totals(report)
        yield from _board(report)
    yield from (f"Note: {note}" for note in report.notes)


def _problem(problem: Problem) -> Iterator[str]:
    root = problem.root
    yield f"\n{'•' if root.severity is Severity.INFO else GLYPHS[root.severity]} {root.summary}"
    yield f"  {outline.facts(root)}"
    if problem.symptoms:
        yield f"  └ {problem.beneath}"
    for label, text in (("Cause:", root.cause), ("Fix:", root.advice)):
        # A command must survive being copied, so it is never wrapped.
        glued = "`".join(part.replace(" ", "\0") if index % 2 else part for index, part in enumerate(text.split("`")))
        wrapped = fill(
            glued,
            _WIDTH,
            initial_indent=f"  {label:<7}",
            subsequent_indent=" " * 9,
            break_long_words=False,
            break_on_hyphens=False,
        )
        yield wrapped.replace("\0", " ")
    yield from (f"  > {outline.evidence_line(event)}" for event in root.evidence[:3])


def _board(report: Report) -> Iterator[str]:
    slots = (
        report.slots
        if len(report.slots) <= _MOST_SLOTS
        else [slot for slot in report.slots if slot.is_stuck][:_MOST_SLOTS]
    )
    rows = [outline.slot_cells(slot) for slot in slots]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if rows:
        yield ""
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    if len(slots) < len(report.slots):
        yield outline.more(len(report.slots) - len(slots), "slot")
