"""What users, batches and jobs ask for and do not use; and a report on one user."""

from collections.abc import Iterator

from condortui.ui.places import AtJob, AtJobs, AtUser, jobs_of
from condortui.ui.screens.base.page import BLANK, Item, Page
from condortui.ui.screens.base.tables import note, table_items
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, styled
from condortui.views.events.filters import exactly
from condortui.views.work.use import most_lost, use_by_batch, use_by_job, use_by_user, uses_in
from condortui.views.work.user_report import user_report

_MOST_USERS = 50
_MOST_OTHERS = 15
_PARAGRAPH_ROWS = 20


class UseView(Page):
    ACTIONS = ("open", "back", "copy")

    crumb = "Waste"

    def items(self, width: int) -> Iterator[Item | None]:
        pool = self.state.pool
        uses = yield from uses_in(pool)
        if not uses.by_user:
            yield note("No job has reported what it uses. By default that can take 5 minutes.")
            return
        users, batches = most_lost(uses.by_user, _MOST_USERS), most_lost(uses.by_batch, _MOST_OTHERS)
        yield from table_items(use_by_user(uses, users), width, [AtUser(user or "") for user in users])
        yield BLANK
        yield from table_items(use_by_batch(uses, batches), width, [jobs_of(batch) for batch in batches])
        yield BLANK
        jobs = most_lost(uses.by_running_job, _MOST_OTHERS)
        yield from table_items(
            use_by_job(uses, jobs, pool, self.state.labels), width, [AtJob(job or "") for job in jobs]
        )


class UserView(Page):
    ACTIONS = ("copy", "open", "back")

    def __init__(self, state: ConsoleState, place: AtUser) -> None:
        super().__init__(state)
        self.crumb = self._user = place.user

    def first_choice(self, items: list[Item]) -> int:
        return 0

    def items(self, width: int) -> Iterator[Item | None]:
        paragraphs = user_report(self._user, self.state.pool, (yield from uses_in(self.state.pool)))
        whole, jobs = "\n\n".join(paragraphs), AtJobs(exactly("user", self._user))
        for number, text in enumerate(paragraphs):
            yield Item(Line(styled(text), height=_PARAGRAPH_ROWS), key=number, place=jobs, copied=whole)
            yield BLANK
        yield note("Copying takes the whole report, which tells of no other user. Enter lists the jobs.")
