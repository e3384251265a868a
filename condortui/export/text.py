"""For terminals, tickets and mail: short, with the problems first."""

from collections.abc import Iterable, Iterator
from textwrap import fill

from condortui.export import changes, outline, tables
from condortui.model.advice import Command, Part, parts_of
from condortui.model.jobs.job import Job
from condortui.views.events.events import GLYPHS, EventRow
from condortui.views.jobs import brief_timeline
from condortui.views.labels import WHOLE_NAMES, Labels
from condortui.views.problems.problems import Problem
from condortui.views.problems.silences import silence_note
from condortui.views.report import Report
from condortui.views.times import day_and_time, time_of_day

_MOST_SLOTS = 40
_WIDTH = 100
_INDENT = " " * len("  Cause: ")
_UNBREAKABLE_SPACE = "\0"  # It stands in for a space while wrapping. Log text never holds control characters.


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"


def event_line(row: EventRow, raw: bool = False, dated: bool = False, labels: Labels = WHOLE_NAMES) -> str:
    """`raw` gives the line as it was written, in place of our summary."""
    event = row.event
    if raw:
        words = event.text.replace("\n", "\n    ")
    elif row.job or event.slot:
        subject = f"{labels.job(row.job)} {event.slot or ''}".strip()
        words = f"{subject}: {row.summary}"
    else:
        words = row.summary
    time = day_and_time(row.time) if dated else time_of_day(row.time)
    return f"{time} {labels.host(event.log.host):<6} {event.log.daemon:<11} {GLYPHS[row.severity]} {words}"


def _lines(report: Report) -> Iterator[str]:
    labels = report.labels
    yield outline.headline(report)
    for line in outline.unseen_lines(report):
        yield f"NOT SEEN: {line}"
    if report.one_job:
        for job in report.jobs:
            yield from _job(report, job)
    if report.changes:
        yield ""
        yield changes.heading(report.changes)
        yield from (f"  {line}" for line in changes.lines(report.changes, labels))
    problems = report.main_problems
    yield ""
    yield "Problems" if problems else outline.all_clear(report)
    for problem in problems[: outline.MOST_PROBLEMS]:
        yield from _problem(report, problem)
    if len(problems) > outline.MOST_PROBLEMS:
        yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    if trifles := outline.trifle_lines(report):
        yield ""
        yield f"{outline.ABOUT_TRIFLES}:"
        yield from (f"  {line}" for line in trifles)
    if not report.one_job:
        if trend := tables.trend_lines(report.past, *report.trend_span):
            yield from ("", *trend)
        yield ""
        yield from filter(None, [outline.about_the_present(report)])
        yield from outline.totals(report)
        yield from (f"  {line}".rstrip() for line in tables.table_lines(report))
        yield from _board(report)
    for note in report.notes:
        yield f"Note: {note}"


def _job(report: Report, job: Job) -> Iterator[str]:
    labels = report.labels
    owner = f" of {job.owner}" if job.owner else ""
    yield ""
    yield f"Job {labels.job(job.id)}{owner}: {report.verdict(job, labels)}"
    for line in [*outline.job_lines(report, job), *outline.run_lines(job, labels)]:
        yield f"  {line}"
    rows = brief_timeline(report.pool, job, most=outline.MOST_TIMELINE_ROWS)
    if rows:
        yield ""
    for row in rows:
        yield f"  {event_line(row._replace(job=None), dated=True, labels=labels)}"


def _problem(report: Report, problem: Problem) -> Iterator[str]:
    root, labels = problem.root, report.labels
    yield ""
    yield " ".join(outline.heading(root, report))
    yield f"  {outline.facts(root, labels)}"
    if note := silence_note(root, labels):
        yield f"  {note}"
    if problem.symptoms:
        yield f"  └ {problem.beneath}"
    yield paragraph("Cause:", [root.cause])
    if root.clues:
        yield paragraph("Clues:", [outline.ABOUT_CLUES])
        yield from (paragraph("", [clue], bullet="- ") for clue in root.clues)
    yield paragraph("Fix:", parts_of(root.advice))
    for line in outline.evidence_lines(report.pool, root, labels):
        yield f"  > {line}"


def paragraph(label: str, parts: Iterable[Part], bullet: str = "") -> str:
    """A command must survive being copied, so it is never wrapped."""
    text = ""
    for part in parts:
        if isinstance(part, Command):
            text += f"`{part.line}`".replace(" ", _UNBREAKABLE_SPACE)
        else:
            text += part
    wrapped = fill(
        text,
        _WIDTH,
        initial_indent=f"  {label}".ljust(len(_INDENT)) + bullet,
        subsequent_indent=_INDENT + " " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapped.replace(_UNBREAKABLE_SPACE, " ")


def _board(report: Report) -> Iterator[str]:
    """Every slot of a small pool, but only the stuck slots of a big one."""
    slots = report.slots
    if len(slots) > _MOST_SLOTS:
        slots = [slot for slot in slots if slot.is_stuck][:_MOST_SLOTS]
    rows = [outline.slot_cells(slot, report.labels) for slot in slots]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if rows:
        yield ""
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width]
        yield "  " + "  ".join(cells).rstrip()
    if len(slots) < len(report.slots):
        yield outline.more(len(report.slots) - len(slots), "slot")
