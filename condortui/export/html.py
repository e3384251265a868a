"""For sharing: one page with no scripts and nothing to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import NamedTuple

from condortui.export import changes, outline, tables
from condortui.model.advice import Command, parts_of
from condortui.model.condor.job import Job, Run, Status
from condortui.model.finding import Finding
from condortui.model.logs.zones import offset_text
from condortui.model.words import brief
from condortui.views.events import events
from condortui.views.hosts import HostRow
from condortui.views.job_facts import short_command, shown_status
from condortui.views.jobs import brief_timeline
from condortui.views.labels import Labels
from condortui.views.problems.problems import Problem, mark_of
from condortui.views.problems.silences import silence_note
from condortui.views.report import Report
from condortui.views.slots import board
from condortui.views.slots.figures import HOST_HEADINGS, HostFigures
from condortui.views.slots.slot_row import ROOM_GLYPHS, SlotRow
from condortui.views.slots.slot_words import drain_words
from condortui.views.times import time_of_day

_MOST_JOBS = 200
_MOST_SLOTS = 2000
_MOST_JOB_LINKS = 30
_MOST_EVIDENCE = 5
_MOST_RUNS = 50
_MOST_TIMELINE_ROWS = 100
_LONGEST_COMMAND = 60  # In a job's summary. Its details have the whole command.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

_Anchors = dict[str | None, str]
"""For each job on the page, the id of its element."""


class _TableRow(NamedTuple):
    css_class: str
    cells: Sequence[str]


def render(report: Report) -> str:
    title = escape(outline.headline(report))
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    head = (
        '<meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{style}</style>"
    )
    body = "\n".join(_body(report))
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body><h1>{title}</h1>\n{body}\n</body></html>\n'


def _body(report: Report) -> Iterator[str]:
    labels = report.labels
    # Jobs with a problem come first, and completed jobs last.
    jobs = sorted(report.jobs, key=lambda job: (job.id not in report.blames, shown_status(job) == Status.COMPLETED))
    anchors = {job.id: f"job-{index}" for index, job in enumerate(jobs[:_MOST_JOBS])}

    for line in outline.unseen_lines(report):
        yield f'<p class="unseen">Not seen: {escape(line)}</p>'
    yield _small_print([*outline.totals(report), *report.notes])

    if report.changes:
        items = "".join(f"<li>{escape(line)}</li>" for line in changes.lines(report.changes, labels))
        yield f"<h2>{changes.heading(report.changes)}</h2><ul>{items}</ul>"

    yield "<h2>Problems</h2>"
    if not report.problems:
        yield f"<p>{outline.all_clear(report)}</p>"
    for problem in report.problems:
        yield _problem(report, problem, anchors)

    yield from _users(report)

    yield "<h2>Slots</h2>"
    yield from _slots(report.slots, labels)

    yield "<h2>Jobs</h2>"
    for job in jobs[:_MOST_JOBS]:
        yield _job(report, job, anchors[job.id])
    if len(jobs) > _MOST_JOBS:
        yield f"<p>{outline.more(len(jobs) - _MOST_JOBS, 'job')}</p>"

    yield "<h2>Hosts</h2>"
    hosts = (_host(host, report.host_figures[host.name], labels) for host in report.hosts)
    yield _table(("Host", "Logs", *HOST_HEADINGS, "Version", "Zone", "Daemons"), hosts)


def _problem(report: Report, problem: Problem, anchors: _Anchors) -> str:
    root, labels = problem.root, report.labels
    facts = [outline.facts(root, labels)]
    if note := silence_note(root, labels):
        facts.append(note)
    if problem.symptoms:
        facts.append(f"└ {problem.beneath}")
    evidence = "\n".join(outline.evidence_lines(report, root, _MOST_EVIDENCE))
    parts = [
        f"<h3>{mark_of(root)} {escape(outline.title(root))}</h3>",
        _small_print(facts),
        f"<p><b>Cause</b> {escape(root.cause)}</p>",
        _clues(root.clues) if root.clues else "",
        f"<p><b>Fix</b> {_advice(root.advice)}</p>",
        f"<pre>{escape(evidence)}</pre>",
    ]
    if jobs := [job_id for job_id in root.jobs[:_MOST_JOB_LINKS] if job_id in anchors]:
        links = " ".join(f'<a href="#{anchors[job_id]}">{escape(labels.job(job_id))}</a>' for job_id in jobs)
        parts.append(f"<p><b>Jobs</b> {links}</p>")
    return f'<section class="problem {_problem_class(root)}">{"".join(parts)}</section>'


def _clues(clues: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(clue)}</li>" for clue in clues)
    return f'<div class="muted"><p><b>Clues</b> {outline.ABOUT_CLUES}</p><ul>{items}</ul></div>'


def _problem_class(root: Finding) -> str:
    """Only a problem that somebody must act on has the colour of its severity."""
    if not root.active:
        return "resolved"
    return "silenced" if root.silenced else root.severity


def _advice(advice: str) -> str:
    return "".join(
        f"<code>{escape(part.line)}</code>" if isinstance(part, Command) else escape(part) for part in parts_of(advice)
    )


def _users(report: Report) -> Iterator[str]:
    shown = tables.user_tables(report)
    if shown:
        yield "<h2>Users</h2>"
    for table in shown:
        yield _table(table.headings, (_TableRow("", row) for row in table.rows))
    if legend := tables.legend_of(shown):
        yield _small_print([legend])


def _slots(slots: list[SlotRow], labels: Labels) -> Iterator[str]:
    """If some must be left out, the stuck slots come first."""
    left_out = len(slots) - _MOST_SLOTS
    if left_out > 0:
        slots = sorted(slots, key=lambda slot: not slot.is_stuck)[:_MOST_SLOTS]
    yield _table(("Slot", "State", "Size", "Job", "Owner", "Since", ""), (_slot(slot, labels) for slot in slots))
    if left_out > 0:
        yield f"<p>{outline.more(left_out, 'slot')}</p>"


def _slot(slot: SlotRow, labels: Labels) -> _TableRow:
    named = outline.slot_cells(slot, labels)
    glyph = ROOM_GLYPHS[slot.room] if slot.room else board.GLYPHS.get(slot.state, "?")
    cells = named._replace(state=f"{glyph} {named.state}").in_order
    if slot.stale:
        return _TableRow("muted", cells)
    return _TableRow("warning" if slot.is_stuck else "", cells)


def _host(host: HostRow, figures: HostFigures, labels: Labels) -> _TableRow:
    daemons = "; ".join(filter(None, (host.daemon_states, drain_words(figures.drain_reason))))
    zone = offset_text(host.utc_offset) if host.is_followed else ""
    logs = "collector only" if host.is_seen and not host.is_followed else host.status
    cells = (labels.host(host.name), logs, *figures.cells, host.version or "", zone, daemons)
    if host.is_away:
        return _TableRow("muted", cells)
    return _TableRow("" if host.is_seen else "error", cells)


def _job(report: Report, job: Job, anchor: str) -> str:
    labels = report.labels
    summary = f"<b>{escape(labels.job(job.id))}</b> {escape(job.owner or '')} · {escape(report.verdict(job, labels))}"
    if program := short_command(job):
        summary += f' <span class="muted">{escape(brief(program, _LONGEST_COMMAND))}</span>'
    lines = outline.job_lines(report, job)
    facts = _small_print(lines) if lines else ""
    runs = "".join(_runs(report, job))
    table = _table((), (_event(row, labels) for row in brief_timeline(report.pool, job, most=_MOST_TIMELINE_ROWS)))
    start_tag = "<details open>" if report.one_job else "<details>"
    return f'{start_tag}<summary>{summary}</summary><div id="{anchor}">{facts}{runs}{table}</div></details>'


def _runs(report: Report, job: Job) -> Iterator[str]:
    """Each run as a bar, on a time axis that they share."""
    runs = job.runs[-_MOST_RUNS:]
    if not runs:
        return
    start = runs[0].start
    end = max(run.end or report.now for run in runs)
    span = max(1.0, end - start)
    first_number = len(job.runs) - len(runs) + 1
    for number, run in enumerate(runs, first_number):
        left = (run.start - start) / span
        width = max(0.0, (run.end or report.now) - run.start) / span
        bar = f'<i class="{_bar_class(run)}" style="left:{left:.1%};width:{width:.1%}"></i>'
        words = escape(outline.run_line(number, run, report.labels))
        yield f'<div class="run"><span>{words}</span><div class="axis">{bar}</div></div>'


def _bar_class(run: Run) -> str:
    if run.exit_failed:
        return "exit-failed"
    return run.ending or "running"


def _event(row: events.EventRow, labels: Labels) -> _TableRow:
    log = row.event.log
    words = f"{events.GLYPHS[row.severity]} {row.summary}"
    return _TableRow(row.severity, (time_of_day(row.time), labels.host(log.host), log.daemon, words))


def _small_print(lines: list[str]) -> str:
    return f'<p class="muted">{"<br>".join(map(escape, lines))}</p>'


def _table(headings: Sequence[str], rows: Iterable[_TableRow]) -> str:
    parts = []
    if headings:
        cells = "".join(f"<th>{heading}</th>" for heading in headings)
        parts.append(f"<tr>{cells}</tr>")
    for row in rows:
        cells = "".join(f"<td>{escape(cell)}</td>" for cell in row.cells)
        parts.append(f'<tr class="{row.css_class}">{cells}</tr>')
    return f"<table>{''.join(parts)}</table>"
