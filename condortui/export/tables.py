"""The tables of users, schedds and hosts that the text, Markdown and HTML reports have in common."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.export import outline
from condortui.views.report import Report
from condortui.views.slots.figures import HOST_HEADINGS, USER_HEADINGS, HostFigures, legend

MOST_ROWS = 15


class FigureTable(NamedTuple):
    """The first column is a name, and the others are figures."""

    noun: str
    figures: tuple[str, ...]
    rows: list[tuple[str, ...]]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.noun.capitalize(), *self.figures


def user_tables(report: Report) -> list[FigureTable]:
    capacity, labels = report.capacity, report.labels
    users = [(user.name, *user.cells) for user in capacity.users()]
    schedds = [(labels.host(schedd.name), *schedd.cells) for schedd in capacity.schedds()]
    tables = FigureTable("user", USER_HEADINGS, users), FigureTable("schedd", USER_HEADINGS, schedds)
    return [table for table in tables if table.rows]


def legend_of(tables: list[FigureTable]) -> str:
    return legend(cell for table in tables for row in table.rows for cell in row[1:])


def table_lines(report: Report) -> Iterator[str]:
    """All three as plain text, each after an empty line."""
    tables = user_tables(report)
    if (hosts := _host_table(report)).rows:
        tables.append(hosts)
    for table in tables:
        yield ""
        yield from _aligned([table.headings, *table.rows[:MOST_ROWS]])
        if len(table.rows) > MOST_ROWS:
            yield outline.more(len(table.rows) - MOST_ROWS, table.noun)
    if marks := legend_of(tables):
        yield marks


def _host_table(report: Report) -> FigureTable:
    """Those that lose the most come first, so that a big pool's table still has them."""
    known = {name: figures for name, figures in report.host_figures.items() if figures.is_known}
    names = sorted(known, key=lambda name: _losses(known[name]), reverse=True)
    return FigureTable("host", HOST_HEADINGS, [(report.labels.host(name), *known[name].cells) for name in names])


def _losses(figures: HostFigures) -> tuple[int, int]:
    return figures.wasted or 0, figures.failed_runs or 0


def _aligned(rows: list[tuple[str, ...]]) -> Iterator[str]:
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        cells = [figure.rjust(width) for figure, width in zip(figures, widths, strict=True)]
        yield "  ".join([name.ljust(name_width), *cells])
