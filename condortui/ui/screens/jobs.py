"""Every job, sortable."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from textual.app import ComposeResult

from condortui.model.finding import Finding
from condortui.model.job import Job, Status, job_order
from condortui.model.words import counted
from condortui.ui.canvas import Canvas
from condortui.ui.drawing import STATUSES, short_job
from condortui.ui.lines import Line, fit
from condortui.ui.places import AtJob, AtJobs
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.views.filters import Filter, Row
from condortui.views.verdicts import blames, verdict

_URGENCY = {status: rank for rank, status in enumerate((Status.HELD, Status.IDLE, Status.SUSPENDED, Status.RUNNING))}


class _Judged(NamedTuple):
    job: Job
    blame: Finding | None

    @property
    def text(self) -> str:
        return f"{self.job.id} {self.job.owner or ''} {self.job.status} {verdict(*self)}"

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        job, blame = self
        match name:
            case "host":
                return job.schedd, *(run.host for run in job.runs)
            case "slot":
                return tuple(f"{run.slot}@{run.host}" for run in job.runs)
            case "kind" | "severity":
                return (getattr(blame, name),) if blame else ()
        return {"job": (job.id,), "user": (job.owner,), "state": (job.status,)}.get(name)


class JobsView(View):
    ACTIONS = ("open", "back", "filter", "sort", "reverse", "copy")

    crumb = "Jobs"

    def __init__(self, state: State, place: AtJobs) -> None:
        super().__init__(state)
        self.list: RowList[Job] = RowList("jobs", self._lines, lambda job: job.id)
        self._headings = Canvas("headings")
        self._filter = Filter(place.only)
        self._blames: dict[str, Finding] = {}
        self._orders: dict[str, Callable[[Job], Any]] = {
            "trouble": lambda job: (job.id not in self._blames, _URGENCY.get(job.status, 9), -job.last_seen),
            "job": lambda job: job_order(job.id or ""),
            "status": lambda job: job.status,
            "owner": lambda job: job.owner or "~",
            "runs": lambda job: -len(job.runs),
            "latest": lambda job: -job.last_seen,
        }
        self._order, self._reversed = "trouble", False
        self._built: object = None
        self._due = 0.0

    @property
    def filter(self) -> Filter:
        return self._filter

    def apply(self, wanted: Filter) -> None:
        self._filter, self._due, self._built = wanted, 0, None

    def body(self) -> ComposeResult:
        yield self._headings
        yield self.list

    def update(self) -> None:
        pool, began = self.state.pool, time.monotonic()
        self._headings.paint(
            [((("  " + self._columns("Job", "  Status", "Owner", "Runs") + "Verdict", "muted"),), False)]
        )
        if self._built == (inputs := (pool.jobs.version, id(pool.findings))) or began < self._due:
            self.list.redraw()
            return
        self._blames = blames(pool)
        jobs = list(pool.jobs.by_id.values())
        if self._filter:
            jobs = [job for job in jobs if self._filter.admits(self._judged(job))]
        jobs.sort(key=self._orders[self._order], reverse=self._reversed)
        self.list.empty = "Nothing matches the filter." if self._filter else "No jobs in the logs that were read."
        self.list.show(jobs, 0 if self._built is None else None)
        title = [counted(len(jobs), "job"), f"by {self._order}{', reversed' * self._reversed}"]
        self.list.titled(" · ".join(title + [f"/{self._filter.expression}"] * bool(self._filter)))
        self._built, self._due = inputs, began + 40 * (time.monotonic() - began)

    def selection(self) -> Selection:
        job = self.list.current
        return Selection(self._judged(job).text, AtJob(job.id or "")) if job else Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        return self.list.find(lambda job: test(self._judged(job)), forward)

    def do_sort(self) -> None:
        names = list(self._orders)
        self._order = names[(names.index(self._order) + 1) % len(names)]
        self.apply(self._filter)
        self.repaint()

    def do_reverse(self) -> None:
        self._reversed = not self._reversed
        self.apply(self._filter)
        self.repaint()

    def _judged(self, job: Job) -> _Judged:
        return _Judged(job, self._blames.get(job.id or ""))

    def _columns(self, job: str, status: str, owner: str, runs: str) -> str:
        return f"{job:<{self.state.columns.job + 3}} {status:<11} {fit(owner, 8)} {runs:>4}  "

    def _lines(self, job: Job, width: int, _: bool) -> list[Line]:
        glyph, role = STATUSES[job.status]
        lead = self._columns(short_job(job.id), f"{glyph} {job.status}", job.owner or "", str(len(job.runs)))
        return [Line(((verdict(*self._judged(job)), ""),), ((lead, role),))]
