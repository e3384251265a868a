"""The tables and plots that the text, Markdown and HTML reports have in common."""

from collections.abc import Iterator
from itertools import zip_longest

from condortui.export import outline
from condortui.model.past import Past
from condortui.views.report import Report
from condortui.views.slots.figures import HOST_HEADINGS, USER_HEADINGS, HostFigures, legend
from condortui.views.steps import finish
from condortui.views.table import FigureTable
from condortui.views.trends.plots import plot_rows
from condortui.views.trends.trend import trend_of
from condortui.views.unchecked import has_answers
from condortui.views.vitals import vitals_table
from condortui.views.work.batches import batch_table, batches
from condortui.views.work.fair_share import fair_share_tables
from condortui.views.work.use import most_lost, use_by_batch, use_by_job, use_by_user

MOST_ROWS = 15
_MOST_WASTERS = 5
_PLOT_COLUMNS = 60


def user_tables(report: Report) -> list[FigureTable]:
    if report.is_of_a_paste:
        return []
    capacity, labels = report.capacity, report.labels
    users = [(user.name, *user.cells) for user in capacity.users()]
    schedds = [(labels.host(schedd.name), *schedd.cells) for schedd in capacity.schedds()]
    return _tidied(
        FigureTable("", "user", ("User", *USER_HEADINGS), users),
        FigureTable("", "schedd", ("Schedd", *USER_HEADINGS), schedds),
    )


def work_tables(report: Report) -> list[FigureTable]:
    """Only answers tell these."""
    pool, labels = report.pool, report.labels
    if not has_answers(pool):
        return []
    queued = [row for row in batches(pool) if row.tally.jobs > row.tally.completed + row.tally.removed]
    uses = report.uses
    return _tidied(
        batch_table(sorted(queued, key=lambda row: row.urgency), pool, labels),
        *finish(fair_share_tables(pool, report.now)),
        use_by_user(uses, most_lost(uses.by_user, _MOST_WASTERS)),
        use_by_batch(uses, most_lost(uses.by_batch, _MOST_WASTERS)),
        use_by_job(uses, most_lost(uses.by_running_job, _MOST_WASTERS), pool, labels),
        vitals_table(report.vitals, labels, report.now),
    )


def legend_of(tables: list[FigureTable]) -> str:
    return legend(cell for table in tables for row in table.rows for cell in row[table.names :])


def table_lines(report: Report) -> Iterator[str]:
    """As plain text, each table after an empty line."""
    tables = [*user_tables(report), *_tidied(_host_table(report))]
    for table in tables:
        yield from _lines(table)
    if marks := legend_of(tables):
        yield marks
    for table in work_tables(report):
        yield from _lines(table)


def trend_lines(past: Past, start: float, end: float) -> list[str]:
    """There are none for a single sample, which is no trend."""
    trend = trend_of(past, start, end, _PLOT_COLUMNS) if len(past.samples) > 1 else None
    if trend is None:
        return []
    return [trend.summary, *("".join(text for text, _ in row).rstrip() for row in plot_rows(trend, height=1))]


def _tidied(*tables: FigureTable) -> list[FigureTable]:
    return [tidy for table in tables if (tidy := table.tidied()).rows]


def _lines(table: FigureTable) -> Iterator[str]:
    yield ""
    if table.title:
        yield f"{table.title}:"
    shown = table._replace(rows=table.rows[:MOST_ROWS])
    for cells, remark in zip_longest(shown.aligned(), ["", *table.remarks[:MOST_ROWS]], fillvalue=""):
        yield "  ".join([*cells, remark]).rstrip()
    if len(table.rows) > MOST_ROWS:
        yield outline.more(len(table.rows) - MOST_ROWS, table.noun)


def _host_table(report: Report) -> FigureTable:
    """Those that lose the most come first, so that a big pool's table still has them."""
    known = {
        name: figures for name, figures in report.host_figures.items() if figures.is_known and not report.is_of_a_paste
    }
    names = sorted(known, key=lambda name: _losses(known[name]), reverse=True)
    return FigureTable(
        "", "host", ("Host", *HOST_HEADINGS), [(report.labels.host(name), *known[name].cells) for name in names]
    )


def _losses(figures: HostFigures) -> tuple[int, int]:
    return figures.wasted or 0, figures.failed_runs or 0
