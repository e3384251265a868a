"""Who holds the pool: each user, and each schedd."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.words import natural
from condortui.ui.places import AtJobs
from condortui.ui.screens.base.page import BLANK, Item
from condortui.ui.screens.base.sorted_page import Order, SortedPage, column_widths, most_first, right_aligned
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.views.events.filters import exactly
from condortui.views.slots.figures import UNKNOWN, USER_HEADINGS, UserRow, legend

_WIDEST_NAME = 28
_ROWS_FOR_A_NOTE = 3
_ORDERS: dict[str, Order[UserRow]] = {
    "cores": lambda row: most_first(row.cores.value),
    "idle": lambda row: most_first(row.idle.value),
    "running": lambda row: most_first(row.running.value),
    "held": lambda row: most_first(row.held.value),
    "wasted time": lambda row: most_first(row.wasted),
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
    ACTIONS = ("open", "back", "filter", "sort", "reverse", "copy")

    crumb = "Users"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state, _ORDERS)

    def items(self, width: int) -> Iterator[Item | None]:
        capacity, labels = self.state.capacity, self.state.labels
        users, schedds = capacity.users(), capacity.schedds()
        if not users and not schedds:
            yield _note("No users: they come from a schedd's queue, or from logs that tell of jobs.")
            return
        names = ["Schedd", *(user.name for user in users), *(labels.host(schedd.name) for schedd in schedds)]
        name_width = min(max(map(len, names)), _WIDEST_NAME)
        widths = column_widths([USER_HEADINGS, *(row.cells for row in users + schedds)])

        yield _headings(fit("User", name_width), widths)
        for user in (yield from self.in_order(users)):
            yield _item("user", user, fit(user.name, name_width), widths)
        yield BLANK
        yield _headings(fit("Schedd", name_width), widths)
        for schedd in (yield from self.in_order(schedds)):
            yield _item("schedd", schedd, fit(labels.host(schedd.name), name_width), widths)
        yield BLANK
        if resources := capacity.totals.resources:
            yield _note(f"In use: {resources.words}.")
            yield _note(f"Free: {resources.free_words}.")
        yield _note("Wasted is the time of runs that failed, or were vacated or held, in the logs that were read.")
        yield _note(legend(cell for row in users + schedds for cell in row.cells))


def _note(text: str) -> Item:
    return Item(Line(styled(text, "muted"), height=_ROWS_FOR_A_NOTE))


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
