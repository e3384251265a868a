"""One slot: the job on it, its earlier jobs, and its history."""

from collections.abc import Iterator

from condortui.model.address import short_name
from condortui.model.words import duration
from condortui.pool.slot import GONE
from condortui.ui.drawing import short_job, state_span
from condortui.ui.lines import Line
from condortui.ui.places import AtJob, AtSlot, line_of
from condortui.ui.screens.items import job_item, timeline_items
from condortui.ui.screens.page import Item, Page, heading
from condortui.ui.state import State
from condortui.views.board import GLYPHS
from condortui.views.events import event_row
from condortui.views.jobs import timeline
from condortui.views.times import time_of_day
from condortui.views.verdicts import blames


class SlotView(Page):
    ACTIONS = ("open", "back", "raw", "travel", "filter", "copy")

    def __init__(self, state: State, place: AtSlot) -> None:
        super().__init__(state)
        self._place = place
        self.crumb = f"{place.slot}@{short_name(place.host)}"

    def items(self, width: int) -> Iterator[Item]:
        state, pool = self.state, self.state.pool
        host = pool.hosts[self._place.host]
        slot, blamed = host.slots[self._place.slot], blames(pool)
        now = next((row for row in state.board.of(host.name) if row.name == slot.name), None)
        if now is None:
            yield Item(Line((("This slot is gone.", "muted"),)), "now")
        else:
            remarks = [f"for {duration(state.moment - now.since)}", now.owner, now.offer, "host not seen" * now.stale]
            yield Item(
                Line((state_span(now, f"{now.state}/{now.activity} "), (", ".join(filter(None, remarks)), ""))), "now"
            )
        if job := pool.jobs.by_id.get((now.job or now.offered_job or "") if now else ""):
            yield from heading("Job")
            yield job_item(job, blamed.get(job.id or ""), state.columns)
            yield from timeline_items(timeline(pool, job, most=40)[-8:], width, state.columns)
        yield from heading("History, newest first" + " (older transitions are no longer kept)" * slot.trimmed)
        for step in reversed(slot.history[-500:]):
            job_id = pool.jobs.id_of(step.account)
            words = "gone" if step.state == GONE else f"{GLYPHS.get(step.state, '?')} {step.state}/{step.activity}"
            lead = (f"{time_of_day(pool.time(step.event))} ", "muted"), (f"{words:<22}", step.state.lower())
            line = Line(((short_job(job_id), "accent"), (f" {(step.owner or '').partition('@')[0]}", "muted")), lead)
            place = AtJob(job_id) if job_id in pool.jobs.by_id and job_id else line_of(step.event)
            yield Item(line, ("step", step.event.seq), place, step.event, event_row(pool, (step.event, step.account)))
