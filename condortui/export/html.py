"""For sharing: one page with no scripts and nothing to fetch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from condortui.export import changes, outline, tables
from condortui.export.svg_plots import COLUMNS, plots_of
from condortui.model.advice import parts_of
from condortui.model.jobs.job import Job, Run, Status
from condortui.model.logs.zones import offset_text
from condortui.model.words import brief
from condortui.views.events import events
from condortui.views.hosts import HostRow
from condortui.views.job_facts import short_command, shown_status
from condortui.views.jobs import brief_timeline
from condortui.views.labels import Labels
from condortui.views.problems.problems import mark_of
from condortui.views.problems.silences import silence_note
from condortui.views.report import Report
from condortui.views.slots import board
from condortui.views.slots.figures import HOST_HEADINGS, HostFigures
from condortui.views.slots.slot_row import ROOM_GLYPHS, SlotRow
from condortui.views.slots.slot_words import drain_words
from condortui.views.table import FigureTable
from condortui.views.times import day_and_time, time_of_day
from condortui.views.trends.trend import LAYERS, trend_of

_MOST_JOBS = 200
_MOST_SLOTS = 2000
_MOST_RUNS = 50
_MOST_ROWS = 100
_MOST_TIMELINE_ROWS = 100
_LONGEST_COMMAND = 60  # In a job's summary. Its details have the whole command.

_HTML = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
_HTML.globals.update(outline=outline, changes=changes, mark_of=mark_of, silence_note=silence_note, parts_of=parts_of)
_HTML.globals.update(layers=LAYERS, columns=COLUMNS, day_and_time=day_and_time)


class _TableRow(NamedTuple):
    css_class: str
    cells: Sequence[str]


def render(report: Report) -> str:
    labels, slots, user_tables = report.labels, report.slots, tables.user_tables(report)
    # Jobs with a problem come first, and completed jobs last. If slots must be left out, the stuck ones come first.
    jobs = sorted(report.jobs, key=lambda job: (job.id not in report.blames, shown_status(job) == Status.COMPLETED))
    if len(slots) > _MOST_SLOTS:
        slots = sorted(slots, key=lambda slot: not slot.is_stuck)
    trend = trend_of(report.past, *report.trend_span, COLUMNS) if len(report.past.samples) > 1 else None
    return _HTML.get_template("page.html").render(
        report=report,
        labels=labels,
        user_tables=[(table, _rows(table)) for table in user_tables],
        work_tables=[(table, _rows(table)[:_MOST_ROWS]) for table in tables.work_tables(report)],
        trend=trend,
        plots=list(plots_of(trend)) if trend else [],
        legend=tables.legend_of(user_tables),
        slots=[_slot(slot, labels) for slot in slots[:_MOST_SLOTS]],
        slots_left_out=len(slots) - _MOST_SLOTS,
        jobs=[(job, _program(job), _bars(report, job), _timeline(report, job)) for job in jobs[:_MOST_JOBS]],
        jobs_left_out=len(jobs) - _MOST_JOBS,
        anchors={job.id: f"job-{index}" for index, job in enumerate(jobs[:_MOST_JOBS])},
        host_headings=("Host", "Logs", *HOST_HEADINGS, "Version", "Zone", "Daemons"),
        hosts=[_host(host, report.host_figures[host.name], labels) for host in report.hosts],
    )


def _rows(table: FigureTable) -> list[_TableRow]:
    return [_TableRow("", (*row, *table.remarks[at : at + 1])) for at, row in enumerate(table.rows)]


def _slot(slot: SlotRow, labels: Labels) -> _TableRow:
    named = outline.slot_cells(slot, labels)
    glyph = ROOM_GLYPHS[slot.room] if slot.room else board.GLYPHS.get(slot.state, "?")
    cells = named._replace(state=f"{glyph} {named.state}")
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


def _program(job: Job) -> str:
    return brief(short_command(job), _LONGEST_COMMAND)


def _bars(report: Report, job: Job) -> Iterator[tuple[str, str, str, str]]:
    """Each run's words, CSS class, left edge and width, on a time axis that they share."""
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
        yield outline.run_line(number, run, report.labels), _bar_class(run), f"{left:.1%}", f"{width:.1%}"


def _bar_class(run: Run) -> str:
    if run.exit_failed:
        return "exit-failed"
    return run.ending or "running"


def _timeline(report: Report, job: Job) -> Iterator[_TableRow]:
    for row in brief_timeline(report.pool, job, most=_MOST_TIMELINE_ROWS):
        log, words = row.event.log, f"{events.GLYPHS[row.severity]} {row.summary}"
        yield _TableRow(row.severity, (time_of_day(row.time), report.labels.host(log.host), log.daemon, words))
