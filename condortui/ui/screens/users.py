"""Who holds the pool, and why: each user, their fair share, and each schedd."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.words import natural
from condortui.ui.places import AtJobs
from condortui.ui.screens.base.page import BLANK, Item
from condortui.ui.screens.base.sorted_page import Order, SortedPage, column_widths, most_first, right_aligned
from condortui.ui.screens.base.tables import note, table_items
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.views.events.filters import exactly
from condortui.views.slots.figures import USER_HEADINGS, UserRow, legend, word_for_free
from condortui.views.table import UNKNOWN
from condortui.views.work.fair_share import fair_share_tables

_WIDEST_NAME = 28
_ORDERS: dict[str, Order[UserRow]] = {
    "cores": lambda row: most_first(row.cores.value),
    "idle": lambda row: most_first(row.idle.value),
    "running": lambda row: most_first(row.running.value),
    "held": lambda row: most_first(row.held.value),
    "badput": lambda row: most_first(row.wasted),
    "name": lambda row: natural(row.name),
}


class _Filterable(NamedTuple):
    field: str  # `user` or `schedd`.
    text: str

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        if name == self.field or (name == "host" and self.field == "schedd"):
            return (self.text,)
        return None


class UsersView(SortedPage[UserRow]):
    ACTIONS = ("open", "back", "use", "filter", "sort", "reverse", "copy")

    crumb = "Users"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state, _ORDERS)

    def items(self, width: int) -> Iterator[Item | None]:
        capacity, labels = self.state.capacity, self.state.labels
        users, schedds = capacity.users(), capacity.schedds()
        if not users and not schedds:
            yield note("No users: they come from a schedd's queue, or from logs that tell of jobs.")
            return
        names = ["Schedd", *(user.name for user in users), *(labels.host(schedd.name) for schedd in schedds)]
        name_width = min(max(map(len, names)), _WIDEST_NAME)
        widths = column_widths([USER_HEADINGS, *(row.cells for row in users + schedds)])

        yield _headings(fit("User", name_width), widths)
        for user in (yield from self.in_order(users)):
            yield _item("user", user, fit(user.name, name_width), widths)
        yield BLANK
        for table in (yield from fair_share_tables(self.state.pool, self.state.engine.now)):
            if table.rows and not self.filter:
                yield from table_items(table, width)
                yield BLANK
        yield _headings(fit("Schedd", name_width), widths)
        for schedd in (yield from self.in_order(schedds)):
            yield _item("schedd", schedd, fit(labels.host(schedd.name), name_width), widths)
        yield BLANK
        if resources := capacity.totals.resources:
            yield note(f"In use: {resources.words}.")
            yield note(f"{word_for_free(resources.is_past).title()}: {resources.free_words}.")
        yield note("Badput is the time of runs that failed, or were vacated or held, in the logs that were read.")
        yield note(legend(cell for row in users + schedds for cell in row.cells))


def _headings(name: str, widths: list[int]) -> Item:
    return Item(Line(styled(f"{name}  {''.join(right_aligned(USER_HEADINGS, widths))}", "muted")))


def _item(field: str, row: UserRow, name: str, widths: list[int]) -> Item:
    cells = zip(USER_HEADINGS, right_aligned(row.cells, widths), strict=True)
    spans = [TextSpan(cell, _role(heading, cell.strip())) for heading, cell in cells]
    line = Line(tuple(spans), lead=styled(f"{name}  ", "strong"))
    return Item(line, key=(field, row.name), place=AtJobs(exactly(field, row.name)), row=_Filterable(field, row.name))


def _role(heading: str, cell: str) -> str:
    if cell in (UNKNOWN, "0", "0s"):
        return "muted"
    return "warning" if heading == "Held" else ""
