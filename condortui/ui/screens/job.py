"""One job, or one of its runs: the verdict, the runs on a time axis, and the timeline."""

from collections.abc import Iterator

from condortui.model.intake import Attach
from condortui.model.job import Ending, Job, Run
from condortui.model.words import duration
from condortui.ui.drawing import STATUSES, severity_glyph, short_job
from condortui.ui.lines import Line, fit
from condortui.ui.places import AtJob, AtProblem
from condortui.ui.screens.items import timeline_items
from condortui.ui.screens.page import Item, Page, heading, paragraph
from condortui.ui.state import State
from condortui.ui.wiring import console_of
from condortui.views.jobs import timeline
from condortui.views.times import time_of_day
from condortui.views.verdicts import blames, place, verdict

_BARS = {None: ("▶", "good"), Ending.COMPLETED: ("✔", "good"), Ending.FAILED: ("✖", "error")}
_MOST_RUNS = 50


class JobView(Page):
    ACTIONS = ("open", "back", "next_error", "filter", "copy", "travel", "attach", "wrap")

    def __init__(self, state: State, place: AtJob) -> None:
        super().__init__(state)
        self._place = place
        self._job = state.pool.jobs.by_id.get(place.job)
        self.crumb = f"job {short_job(place.job)}" if place.run is None else f"run {place.run + 1}"

    def first_choice(self, items: list[Item]) -> int:
        """A job opens on its first run, and a run on what went wrong."""
        wrong = (index for index, item in enumerate(items) if item.event and item.event.message.severity != "info")
        return next(wrong, super().first_choice(items)) if self._place.run is not None else super().first_choice(items)

    def items(self, width: int) -> Iterator[Item]:
        pool, number = self.state.pool, self._place.run
        job = self._job = pool.jobs.by_id.get(self._place.job, self._job)
        if job is None or (number is not None and number >= len(job.runs)):
            yield paragraph("", "This is no longer among the jobs and runs that are kept.")
            return
        blame = blames(pool).get(job.id or "")
        glyph, role = STATUSES[job.status]
        name = f"{glyph} {short_job(job.id)}" + f" ({job.owner})" * bool(job.owner) + "  "
        yield Item(Line(((verdict(job, blame), "strong"),), ((name, role or "strong"),), height=4), "verdict")
        if host := self._unwatched():
            yield Item(
                Line(((f"{host} is not watched; {console_of(self).keymap.shown('attach')} attaches it.", "warning"),))
            )
        if job.runs:
            yield from heading("Runs")
            yield from self._runs(job, width)
        if blame and number is None:
            yield from heading("Problem")
            yield Item(Line(((blame.summary, ""),), (severity_glyph(blame),)), blame.id, AtProblem(blame.id))
        yield from heading("Timeline")
        yield from timeline_items(timeline(pool, job, number, most=1000), width, self.state.columns)

    def do_attach(self) -> None:
        if host := self._unwatched():
            self.state.engine.intake.request(Attach(host))
            self.notify(f"Attaching {host}", markup=False)
        else:
            self.notify("There is no execute host to attach.", timeout=2)

    def _unwatched(self) -> str | None:
        job, pool = self._job, self.state.pool
        if job is None or not self.state.engine.intake.can_attach:
            return None
        runs = job.runs if self._place.run is None else job.runs[self._place.run : self._place.run + 1]
        hosts = [*map(pool.jobs.host_of, job.queue), *(run.host for run in runs)]
        return next((host for host in reversed(hosts) if host and host not in pool.hosts), None)

    def _runs(self, job: Job, width: int) -> Iterator[Item]:
        chosen = self._place.run
        runs = list(enumerate(job.runs))[-_MOST_RUNS:] if chosen is None else [(chosen, job.runs[chosen])]
        start, end = runs[0][1].start, max(self._end(run) for _, run in runs)
        cells, where = max(18, width // 4), min(24, max(len(place(run)) for _, run in runs))
        axis = time_of_day(start) + time_of_day(end).rjust(cells - 8)
        yield Item(Line(((" " * (where + 5) + axis, "muted"),)))
        for index, run in runs:
            first, last = (
                min(cells - 1, int((t - start) / max(1, end - start) * cells)) for t in (run.start, self._end(run))
            )
            glyph, role = _BARS.get(run.ending, ("■", "warning"))
            bar = ("·" * first, "muted"), ("█" * (last - first + 1), role), ("·" * (cells - last - 1), "muted")
            lead = (f"{index + 1:>3} {fit(place(run), where)} ", ""), *bar, (f" {glyph} ", role)
            words = f"{duration(self._end(run) - run.start)}, {run.outcome or 'still going'}"
            deeper = AtJob(self._place.job, index) if chosen is None else None
            yield Item(
                Line(((words, ""),), lead, height=1 if chosen is None else 4),
                ("run", run.start, index),
                deeper,
                run.accounts[0].events[0],
            )

    def _end(self, run: Run) -> float:
        return run.end or (max(run.start, self.state.engine.now) if run.ending is None else run.start)
