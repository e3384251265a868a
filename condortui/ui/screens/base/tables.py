"""A table as the items of a page."""

from collections.abc import Iterator, Sequence

from condortui.ui.places import Place
from condortui.ui.screens.base.page import Item
from condortui.ui.widgets.lines import Line, TextSpan, styled, width_of
from condortui.views.events.filters import Filterable
from condortui.views.table import UNKNOWN, FigureTable

_NOTE_ROWS = 3
_ROWS_PER_STEP = 200
_ROLES = {"Held": "warning", "Failed": "error"}


def note(text: str, role: str = "muted") -> Item:
    return Item(Line(styled(text, role), height=_NOTE_ROWS))


def table_items(
    table: FigureTable, width: int, places: Sequence[Place] = (), rows: Sequence[Filterable] = ()
) -> Iterator[Item | None]:
    """`places` and `rows` are empty, or have one for each row. A remark goes beneath its row if it must."""
    table = table.tidied()
    if not table.rows:
        return
    headings, *aligned = table.aligned()
    if table.title:
        yield Item(Line(styled(table.title, "heading")))
    yield Item(Line(styled("  ".join(headings), "muted")))
    for at, cells in enumerate(aligned):
        roles = ["strong", *map(_role, table.headings[1:], cells[1:])]
        spans = tuple(TextSpan(f"{cell}  ", role) for cell, role in zip(cells, roles, strict=True))
        remark, row = table.remarks[at] if table.remarks else "", rows[at] if rows else None
        fits = width_of(spans) + len(remark) <= width
        key = table.title, places[at] if places else tuple(table.rows[at][: table.names])
        yield Item(Line((*spans, TextSpan(remark if fits else ""))), key, places[at] if places else None, row=row)
        if remark and not fits:
            yield Item(Line(styled(remark), lead=styled("  └ ", "muted"), height=2), row=row)
        if (at + 1) % _ROWS_PER_STEP == 0:
            yield None
    if table.note:
        yield note(table.note)


def _role(heading: str, cell: str) -> str:
    return "muted" if cell.strip() in (UNKNOWN, "0") else _ROLES.get(heading, "")
