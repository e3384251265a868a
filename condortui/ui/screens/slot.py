"""One slot: the job on it, its earlier jobs, and its history."""

from collections.abc import Iterator

from condortui.model.words import duration
from condortui.pool.hosts.slot import GONE, Transition
from condortui.ui.places import AtJob, AtSlot, Place, line_of
from condortui.ui.screens.base.items import job_item, timeline_items
from condortui.ui.screens.base.page import Item, Page, heading, paragraph
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import state_span
from condortui.ui.widgets.lines import Line, TextSpan, styled
from condortui.views.events.events import event_row
from condortui.views.job_facts import resources_in_words
from condortui.views.jobs import brief_timeline
from condortui.views.problems.verdicts import blames
from condortui.views.slots.board import GLYPHS
from condortui.views.slots.slot_row import SlotRow
from condortui.views.times import time_of_day

_MOST_STEPS = 500
_JOB_EVENTS_SHOWN = 8
_JOB_EVENTS_READ = 40  # More than are shown, since the timeline leaves some out and reorders others.
_STATE_COLUMN = len("○ Unclaimed/Benchmarking ")


class SlotView(Page):
    ACTIONS = ("open", "back", "raw", "travel", "filter", "copy")

    def __init__(self, state: ConsoleState, place: AtSlot) -> None:
        super().__init__(state)
        self._place = place
        self.crumb = state.labels.slot(place.slot, place.host)

    def update(self) -> None:
        self.state.look_at(self._place.host)
        super().update()

    def items(self, width: int) -> Iterator[Item]:
        place = self._place
        row = next((row for row in self.state.board.of(place.host) if row.name == place.slot), None)
        if row is None:
            yield Item(Line(styled("This slot is gone.", "muted")), key="now")
        else:
            yield Item(self._state_line(row), key="now")
            if size := resources_in_words(row.cpus, row.memory_mb, row.gpus):
                yield Item(Line(styled(f"Free: {size}" if row.partitionable else size, "muted"), lead=styled("  ")))
            if row.whole:
                yield Item(Line(styled(f"In all: {resources_in_words(*row.whole)}", "muted"), lead=styled("  ")))
            if row.drain_reason:
                yield paragraph("Drain", row.drain_reason, "drained")
            if row.remark:
                yield paragraph("Note", row.remark, "muted")
            yield from self._job(row, width)
        slot = self.state.pool.hosts[place.host].slot(place.slot)
        title = "History, newest first"
        if slot.trimmed:
            title += " (older changes are no longer kept)"
        yield from heading(title)
        if not slot.history:
            yield Item(Line(styled("No log line that was read tells of it.", "muted")))
        yield from map(self._step, reversed(slot.history[-_MOST_STEPS:]))

    def _state_line(self, row: SlotRow) -> Line:
        remarks = [f"for {duration(self.state.moment - row.since)}"]
        if row.room:
            remarks = [f"partitionable; HTCondor says {row.state}/{row.activity}"]
        if row.owner:
            remarks.append(row.owner)
        if row.offer:
            remarks.append(row.offer)
        if row.stale:
            remarks.append("host not seen")
        elif not self.state.pool.hosts[row.host].is_followed:
            remarks.append("as the collector has it")
        return Line((state_span(row, f"{row.shown_state} "), TextSpan(", ".join(remarks))))

    def _job(self, row: SlotRow, width: int) -> Iterator[Item]:
        state, pool = self.state, self.state.pool
        job_id = row.job or row.offered_job or ""
        if job := pool.jobs.by_id.get(job_id):
            yield from heading("Job")
            yield job_item(job, blames(pool).get(job_id), state.columns, state.labels)
            latest = brief_timeline(pool, job, most=_JOB_EVENTS_READ)[-_JOB_EVENTS_SHOWN:]
            yield from timeline_items(latest, width, state.columns, state.labels)
        elif job_id:
            yield from heading("Job")
            words = TextSpan(" is not in the logs or the queues that were read.", "muted")
            yield Item(Line((TextSpan(state.labels.job(job_id), "accent"), words)), key=job_id, copied=job_id)

    def _step(self, step: Transition) -> Item:
        pool, event = self.state.pool, step.event
        job_id = pool.jobs.id_of(step.account)
        owner, _, _ = (step.owner or "").partition("@")
        words = "gone" if step.state == GONE else f"{GLYPHS.get(step.state, '?')} {step.state}/{step.activity}"
        lead = (
            TextSpan(f"{time_of_day(pool.time(event))} ", "muted"),
            TextSpan(words.ljust(_STATE_COLUMN), step.state.lower()),
        )
        body = (TextSpan(self.state.labels.job(job_id), "accent"), TextSpan(f" {owner}", "muted"))
        place: Place = AtJob(job_id) if job_id and job_id in pool.jobs.by_id else line_of(event)
        row = event_row(pool, (event, step.account))
        return Item(Line(body, lead), key=("step", event.seq), place=place, event=event, row=row)
