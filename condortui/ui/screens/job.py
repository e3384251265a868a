"""One job, or one of its runs: the verdict, the runs on a time axis, and the timeline."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.intake import Attach
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.kinds import Severity
from condortui.model.words import duration, length_of_time
from condortui.pool.jobs.dags import dags_of
from condortui.state.jobs.real_use import RealUse
from condortui.ui.places import AtJob, AtProblem
from condortui.ui.screens.base.items import excerpt_item, timeline_items
from condortui.ui.screens.base.page import Item, Page, heading, paragraph
from condortui.ui.screens.dag_nodes import node_items
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import FAILED_EXIT, job_mark, severity_glyph
from condortui.ui.widgets.lines import Line, Spans, TextSpan, fit, prose, styled
from condortui.ui.wiring import console_of
from condortui.views.job_facts import DAG, dag_node, described
from condortui.views.jobs import brief_timeline
from condortui.views.problems.evidence import excerpt_row
from condortui.views.problems.verdicts import blames, known_length
from condortui.views.times import time_of_day
from condortui.views.trends.plots import sparkline

_MOST_RUNS = 50
_MOST_EVENTS = 1000
_SENTENCE_ROWS = 4
_WIDEST_PLACE = 24
_NARROWEST_AXIS = len("12:00:00  12:00:00")
_NUMBER_COLUMN = 3
_FACT_COLUMN = len("Submitted ")


class _Axis(NamedTuple):
    """The stretch of time that the runs' bars share, and its width on the screen."""

    start: float
    end: float
    cells: int

    @property
    def heading(self) -> str:
        start = time_of_day(self.start)
        return start + time_of_day(self.end).rjust(self.cells - len(start))

    def bar(self, start: float, end: float, role: str) -> Spans:
        first, last = self._cell(start), self._cell(end)
        before = TextSpan("·" * first, "muted")
        after = TextSpan("·" * (self.cells - last - 1), "muted")
        return before, TextSpan("█" * (last - first + 1), role), after

    def _cell(self, time: float) -> int:
        share = (time - self.start) / max(1, self.end - self.start)
        return min(self.cells - 1, int(share * self.cells))


class JobView(Page):
    ACTIONS = ("open", "back", "next_error", "filter", "copy", "travel", "attach", "wrap")

    def __init__(self, state: ConsoleState, place: AtJob) -> None:
        super().__init__(state)
        self._job_id = place.job
        self._run_index = place.run  # None shows the whole job.
        self._job = state.pool.jobs.by_id.get(place.job)  # Kept, in case the pool forgets it while it is shown.
        self.crumb = f"job {state.labels.job(place.job)}" if place.run is None else f"run {place.run + 1}"

    def first_choice(self, items: list[Item]) -> int:
        """A job opens on its first run, and a run on what went wrong."""
        if self._run_index is not None:
            for index, item in enumerate(items):
                if item.event and item.event.message.severity is not Severity.INFO:
                    return index
        in_view = self.list.fitting(items)  # The verdict must not scroll away.
        return next((index for index, item in enumerate(in_view) if item.place and item.key != DAG), 0)

    def update(self) -> None:
        if hosts := self._hosts():
            self.state.look_at(hosts[-1])
        super().update()

    def items(self, width: int) -> Iterator[Item]:
        pool, labels, run_index = self.state.pool, self.state.labels, self._run_index
        job = self._job = pool.jobs.by_id.get(self._job_id, self._job)
        if job is None or (run_index is not None and run_index >= len(job.runs)):
            yield paragraph("", "This job or run is too old, and is no longer kept.")
            return
        blame = blames(pool).get(self._job_id)
        mark = job_mark(job)
        owner = f" ({job.owner})" if job.owner else ""
        name = styled(f"{mark.text} {labels.job(job.id)}{owner}  ", mark.role or "strong")
        yield Item(Line(styled(labels.verdict(job, blame), "strong"), lead=name, height=_SENTENCE_ROWS), key="verdict")
        if host := self._unwatched_host():
            key = console_of(self).keymap.shown("attach")
            yield Item(Line(styled(f"{labels.host(host)} is not watched. Press {key} to watch it.", "warning")))
        if run_index is None:
            yield from self._facts(job)
            for dag in dags_of(pool):
                if dag.job and dag.job.id == job.id:
                    yield from node_items(dag, labels)
        if job.runs:
            yield from heading("Runs")
            yield from self._runs(job, width)
        if blame and run_index is None:
            yield from heading("Problem")
            line = Line(styled(blame.summary), lead=(severity_glyph(blame),))
            yield Item(line, key=blame.id, place=AtProblem(blame.id))
        if job.listing and run_index is None:
            yield from heading("Its schedd says")
            yield excerpt_item(excerpt_row(job.listing.excerpt), labels)
        yield from heading("Timeline")
        yield from timeline_items(brief_timeline(pool, job, _MOST_EVENTS, run_index), width, self.state.columns, labels)

    def do_attach(self) -> None:
        if host := self._unwatched_host():
            self.state.engine.intake.request(Attach(host))
            self.notify(f"Connecting to {self.state.labels.host(host)}", markup=False)
        else:
            self.notify("There is no execute host to add.", timeout=2)

    def _facts(self, job: Job) -> Iterator[Item]:
        facts = described(self.state.pool, job, self.state.labels)
        dag = dag_node(job)
        for label, words in facts.items():
            line = Line(prose(words), lead=styled(f"  {label:<{_FACT_COLUMN}}", "muted"), height=_SENTENCE_ROWS)
            item = Item(line, key=label, copied=words)
            if label == DAG and dag and dag.job and dag.job in self.state.pool.jobs.by_id:
                item = item._replace(place=AtJob(dag.job))
            yield item
            if label == "Uses":
                yield from _use_over_time(job, self.state.memory.recent_use.of(job.id))

    def _unwatched_host(self) -> str | None:
        """The latest host that the job was matched with or ran on, of those that we could watch but do not."""
        if not self.state.engine.intake.can_attach:
            return None
        return next((host for host in reversed(self._hosts()) if host not in self.state.pool.hosts), None)

    def _hosts(self) -> list[str]:
        """Those that the job was matched with, and then those that it ran on."""
        job, index = self._job, self._run_index
        if job is None:
            return []
        runs = job.runs if index is None else job.runs[index : index + 1]
        hosts = [self.state.pool.jobs.host_of(account) for account in job.queue]
        hosts += [run.host for run in runs]
        return [host for host in hosts if host]

    def _runs(self, job: Job, width: int) -> Iterator[Item]:
        labels = self.state.labels
        is_whole_job = self._run_index is None
        indices = range(len(job.runs))[-_MOST_RUNS:] if self._run_index is None else [self._run_index]
        runs = [job.runs[index] for index in indices]
        axis = _Axis(runs[0].start, max(map(self._end, runs)), cells=max(_NARROWEST_AXIS, width // 4))
        place_width = min(_WIDEST_PLACE, max(len(labels.place(run)) for run in runs))
        yield Item(Line(styled(f"{'':{_NUMBER_COLUMN}} {'':{place_width}} {axis.heading}", "muted")))
        for index, run in zip(indices, runs, strict=True):
            mark, end = _run_mark(run), self._end(run)
            lead = (
                TextSpan(f"{index + 1:>{_NUMBER_COLUMN}} {fit(labels.place(run), place_width)} "),
                *axis.bar(run.start, end, mark.role),
                TextSpan(f" {mark.text} ", mark.role),
            )
            length = known_length(run, duration) if run.end else duration(end - run.start)
            words = f"{length or 'length unknown'}, {run.outcome or 'still running'}"
            yield Item(
                Line(styled(words), lead, height=1 if is_whole_job else _SENTENCE_ROWS),
                key=("run", run.start, index),
                place=AtJob(self._job_id, index) if is_whole_job else None,
                event=run.accounts[0].events[0],
            )

    def _end(self, run: Run) -> float:
        """Where its bar ends. A run that is still going reaches the present."""
        if run.end:
            return run.end
        return max(run.start, self.state.engine.now) if run.ending is None else run.start


def _use_over_time(job: Job, reports: list[RealUse]) -> Iterator[Item]:
    """A full bar is what the job asked for."""
    if len(reports) < 2 or job.listing is None:
        return
    ad, span = job.listing.ad, length_of_time(reports[-1].as_of - reports[0].as_of)
    for label, values, asked in (
        ("CPU", [one.cpus for one in reports], ad.request_cpus),
        ("Memory", [one.memory_mb for one in reports], ad.request_memory_mb),
    ):
        body = TextSpan(sparkline(values, asked), "good"), TextSpan(f" of its request, over {span}", "muted")
        yield Item(Line(body, lead=styled(f"  {label:<{_FACT_COLUMN}}", "muted")))


def _run_mark(run: Run) -> TextSpan:
    if run.exit_failed:
        return FAILED_EXIT
    match run.ending:
        case None:
            return TextSpan("▶", "good")
        case Ending.COMPLETED:
            return TextSpan("✔", "good")
        case Ending.FAILED:
            return TextSpan("✖", "error")
    return TextSpan("■", "warning")
