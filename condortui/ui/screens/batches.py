"""The queue by batch."""

from collections.abc import Iterator

from condortui.model.words import natural
from condortui.ui.places import jobs_of
from condortui.ui.screens.base.page import Item
from condortui.ui.screens.base.sorted_page import Order, SortedPage
from condortui.ui.screens.base.tables import note, table_items
from condortui.ui.state import ConsoleState
from condortui.views.steps import filtered
from condortui.views.work.batches import BatchRow, batch_table, batches

_MOST_BATCHES = 300
_FILTERED_PER_STEP = 500
_ORDERS: dict[str, Order[BatchRow]] = {
    "trouble": lambda row: row.urgency,
    "name": lambda row: natural(row.batch.name),
    "owner": lambda row: row.batch.owner,
    "running": lambda row: -row.tally.running,
    "idle": lambda row: -row.tally.idle,
    "failed": lambda row: -row.tally.failed,
}


class BatchesView(SortedPage[BatchRow]):
    ACTIONS = ("open", "back", "all_jobs", "filter", "sort", "reverse", "copy")

    crumb = "Batches"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state, _ORDERS)

    def items(self, width: int) -> Iterator[Item | None]:
        pool = self.state.pool
        rows = yield from self.in_order((yield from filtered(self.filter.admits, batches(pool), _FILTERED_PER_STEP)))
        shown = rows[:_MOST_BATCHES]
        table = batch_table(shown, pool, self.state.labels)._replace(title="")
        yield from table_items(table, width, [jobs_of(row.batch) for row in shown], shown)
        if not rows:
            yield note("Nothing matches the filter. Esc clears it." if self.filter else "No jobs are known.")
        if len(rows) > len(shown):
            yield note(f"… and {len(rows) - len(shown):,} more. A filter finds them.")
