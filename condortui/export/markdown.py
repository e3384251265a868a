"""For tickets. Log text is escaped or fenced, so it is never a link, an image, HTML or a command."""

import re
from collections.abc import Iterable, Iterator

from condortui.export import changes, outline, tables
from condortui.export.text import event_line
from condortui.model.advice import Command, parts_of
from condortui.model.jobs.job import Job
from condortui.views.jobs import brief_timeline
from condortui.views.problems.problems import Problem
from condortui.views.problems.silences import silence_note
from condortui.views.report import Report

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SPECIAL = re.compile(
    r"""
      [\\`*\[\]<>&|~#@$!]
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])  # An underscore inside a word is harmless.
    | :(?=//) | (?<=www)\.                  # These would make a link.
    """,
    re.VERBOSE,
)


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    labels = report.labels
    yield f"# {plain(outline.headline(report))}"
    if report.unseen:
        yield bullets(f"Not seen: {line}" for line in outline.unseen_lines(report))
    if report.one_job:
        for job in report.jobs:
            yield from _job(report, job)
    if report.changes:
        yield f"## {changes.heading(report.changes)}"
        yield bullets(changes.lines(report.changes, labels))
    problems = report.main_problems
    yield "## Problems" if problems else outline.all_clear(report)
    for problem in problems[: outline.MOST_PROBLEMS]:
        yield from _problem(report, problem)
    if len(problems) > outline.MOST_PROBLEMS:
        yield outline.more(len(problems) - outline.MOST_PROBLEMS, "problem")
    if trifles := outline.trifle_lines(report):
        yield f"## {outline.ABOUT_TRIFLES}"
        yield bullets(trifles)
    if not report.one_job and (trend := tables.trend_lines(report.past, *report.trend_span)):
        yield from ("## Trend", fenced(trend))
    yield "## Pool"
    yield from filter(None, [plain(outline.about_the_present(report))])
    yield bullets([*outline.totals(report), *(f"Note: {note}" for note in report.notes)])
    lines = list(tables.table_lines(report))
    if lines and not report.one_job:
        yield fenced(lines[1:])


def _job(report: Report, job: Job) -> Iterator[str]:
    labels = report.labels
    rows = brief_timeline(report.pool, job, most=outline.MOST_TIMELINE_ROWS)
    events = [event_line(row, labels=labels) for row in rows]
    yield f"## Job {plain(labels.job(job.id))}"
    yield plain(report.verdict(job, labels))
    if facts := outline.job_lines(report, job):
        yield bullets(facts)
    if job.runs or events:
        yield fenced([*outline.run_lines(job, labels), "", *events])


def _problem(report: Report, problem: Problem) -> Iterator[str]:
    root, labels = problem.root, report.labels
    facts = outline.facts(root, labels)
    if problem.symptoms:
        facts += f". Led to: {problem.beneath}."
    yield f"### {plain(outline.heading(root, report)[1])}"
    yield plain(facts)
    if note := silence_note(root, labels):
        yield plain(note)
    yield f"**Cause:** {plain(root.cause)}"
    if root.clues:
        yield f"**Clues:** {outline.ABOUT_CLUES}"
        yield bullets(root.clues)
    yield f"**Fix:** {with_commands(root.advice)}"
    yield fenced(outline.evidence_lines(report.pool, root, labels))


def plain(text: str) -> str:
    return _escaped(text).strip()


def _escaped(text: str) -> str:
    """On one line, with nothing that Markdown would act on."""
    return _SPECIAL.sub(_escape, re.sub(r"\s+", " ", text))


def _escape(found: re.Match[str]) -> str:
    character = found.group()
    return _ENTITIES.get(character, f"\\{character}")


def with_commands(advice: str) -> str:
    text = ""
    for part in parts_of(advice):
        if isinstance(part, Command):
            gap = " " if text.endswith("`") else ""  # Two backticks in a row would end neither command.
            text += f"{gap}`{part.line}`"
        else:
            text += _escaped(part)
    return text.strip()


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {plain(line)}" for line in lines)


def fenced(lines: Iterable[str]) -> str:
    """The fence is made longer than any run of backticks in the text, so that the text cannot close it."""
    text = "\n".join(lines)
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}"
