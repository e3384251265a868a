"""Every job, sortable."""

from collections.abc import Callable
from typing import Any, NamedTuple

from textual.app import ComposeResult

from condortui.model.finding import Finding
from condortui.model.job import Job, Status, job_order
from condortui.model.words import counted
from condortui.ui.canvas import Canvas, Painted
from condortui.ui.drawing import job_mark
from condortui.ui.lines import Line, fit, styled
from condortui.ui.pacer import Pacer
from condortui.ui.places import AtJob, AtJobs
from condortui.ui.rows import RowList
from condortui.ui.screens.view import Selection, View
from condortui.ui.state import State
from condortui.views.filters import Filter, Row
from condortui.views.labels import Labels
from condortui.views.verdicts import blames

_BUILDING_SHARE = 1 / 40  # Of the processor's time.
_URGENCY = {Status.HELD: 0, Status.IDLE: 1, Status.SUSPENDED: 2, Status.RUNNING: 3}
_NOT_URGENT = len(_URGENCY)


class _Filterable(NamedTuple):
    job: Job
    blame: Finding | None
    labels: Labels

    @property
    def text(self) -> str:
        job = self.job
        return f"{job.id} {job.owner or ''} {job.status} {self.labels.verdict(job, self.blame)}"

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        job, blame = self.job, self.blame
        match name:
            case "job":
                return (job.id,)
            case "user":
                return (job.owner,)
            case "state":
                return (job.status,)
            case "host":
                return job.schedd, *(run.host for run in job.runs)
            case "slot":
                return tuple(f"{run.slot}@{run.host}" for run in job.runs)
            case "kind":
                return (blame.kind,) if blame else ()
            case "severity":
                return (blame.severity,) if blame else ()
        return None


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
            "trouble": self._by_trouble,
            "job": lambda job: job_order(job.id or ""),
            "status": lambda job: job.status,
            "owner": lambda job: (not job.owner, job.owner or ""),
            "runs": lambda job: -len(job.runs),
            "latest": lambda job: -job.last_seen,
        }
        self._order, self._reversed = "trouble", False
        self._built_for: object = None
        self._pacer = Pacer(_BUILDING_SHARE)

    @property
    def filter(self) -> Filter:
        return self._filter

    def apply(self, wanted: Filter) -> None:
        self._filter = wanted
        self._start_afresh()

    def body(self) -> ComposeResult:
        yield self._headings
        yield self.list

    def update(self) -> None:
        headings = self._columns("Job", "  Status", "Owner", "Runs")
        self._headings.paint([Painted(styled(f"  {headings}Verdict", "muted"))])
        pool = self.state.pool
        inputs = (pool.jobs.version, id(pool.findings))
        if inputs == self._built_for or not self._pacer.is_due:
            self.list.redraw()
            return
        with self._pacer.working():
            self._build()
        self._built_for = inputs

    def selection(self) -> Selection:
        job = self.list.current
        return Selection(self._filterable(job).text, AtJob(job.id or "")) if job else Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
        return self.list.find(lambda job: test(self._filterable(job)), forward)

    def do_sort(self) -> None:
        names = list(self._orders)
        self._order = names[(names.index(self._order) + 1) % len(names)]
        self._start_afresh()
        self.repaint()

    def do_reverse(self) -> None:
        self._reversed = not self._reversed
        self._start_afresh()
        self.repaint()

    def _start_afresh(self) -> None:
        """The next frame builds the list again, with the cursor at the top."""
        self._built_for = None
        self._pacer.hurry()

    def _build(self) -> None:
        pool = self.state.pool
        self._blames = blames(pool)
        jobs = list(pool.jobs.by_id.values())
        if self._filter:
            jobs = [job for job in jobs if self._filter.admits(self._filterable(job))]
        jobs.sort(key=self._orders[self._order], reverse=self._reversed)
        self.list.empty = "Nothing matches the filter." if self._filter else "No jobs in the logs that were read."
        self.list.show(jobs, 0 if self._built_for is None else None)
        title = f"{counted(len(jobs), 'job')} · by {self._order}"
        if self._reversed:
            title += ", reversed"
        if self._filter:
            title += f" · /{self._filter.expression}"
        self.list.titled(title)

    def _by_trouble(self, job: Job) -> tuple[bool, int, float]:
        """Jobs with a problem first, then by status, then the latest first."""
        return job.id not in self._blames, _URGENCY.get(job.status, _NOT_URGENT), -job.last_seen

    def _filterable(self, job: Job) -> _Filterable:
        return _Filterable(job, self._blames.get(job.id or ""), self.state.labels)

    def _columns(self, job: str, status: str, owner: str, runs: str) -> str:
        return f"{job:<{self.state.columns.job + 3}} {status:<11} {fit(owner, 8)} {runs:>4}  "

    def _lines(self, job: Job, _width: int, _has_cursor: bool) -> list[Line]:
        mark = job_mark(job)
        name = self.state.labels.job(job.id)
        columns = self._columns(name, f"{mark.text} {job.status}", job.owner or "", str(len(job.runs)))
        words = self.state.labels.verdict(job, self._blames.get(job.id or ""))
        return [Line(styled(words), lead=styled(columns, mark.role))]
