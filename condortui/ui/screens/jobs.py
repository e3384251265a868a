"""Every job, sortable."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

from textual.app import ComposeResult

from condortui.model.answer import Question
from condortui.model.finding import Finding
from condortui.model.jobs.batch import batch_of
from condortui.model.jobs.job import Job, Status, job_order
from condortui.model.words import counted
from condortui.ui.places import AtJob, AtJobs
from condortui.ui.screens.base.view import Selection, View
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import job_mark
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.ui.widgets.rows import WORKING, RowList
from condortui.views.events.filters import Filter, Filterable
from condortui.views.job_facts import command, requests_in_words, short_command, shown_status, submitted
from condortui.views.labels import Labels
from condortui.views.problems.verdicts import blames
from condortui.views.steps import Steps, filtered, in_order
from condortui.views.times import short_day_and_time

_FILTERED_PER_STEP = 200
_URGENCY = {Status.HELD: 0, Status.IDLE: 1, Status.SUSPENDED: 2, Status.RUNNING: 3}
_NOT_URGENT = len(_URGENCY)

# Widths in cells. On a narrower screen, what a job's ad says has a row of its own.
_WIDTH_FOR_AD_COLUMNS = 135
_TIME_COLUMN = len("12-25 12:00")
_REQUESTS_COLUMN = len("16 CPUs, 64 GB, 1 GPU")
_COMMAND_COLUMN = 22


class _Filterable(NamedTuple):
    job: Job
    blame: Finding | None
    labels: Labels

    @property
    def text(self) -> str:
        job = self.job
        verdict, batch = self.labels.verdict(job, self.blame), job.listing and job.listing.ad.batch
        return f"{job.id} {job.owner or ''} {shown_status(job)} {verdict} {batch or ''} {command(job) or ''}".strip()

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        job, blame = self.job, self.blame
        match name:
            case "job":
                return (job.id,)
            case "batch":
                return (batch_of(job).name,)
            case "user":
                return (job.owner,)
            case "schedd":
                return (job.schedd,)
            case "state":
                return job.status, shown_status(job)
            case "host":
                return job.schedd, _listed_slot(job).rpartition("@")[2], *(run.host for run in job.runs)
            case "slot":
                return _listed_slot(job), *(f"{run.slot}@{run.host}" for run in job.runs)
            case "kind":
                return (blame.kind,) if blame else ()
            case "severity":
                return (blame.severity,) if blame else ()
            case "scope":
                return (blame.scope,) if blame else ()
        return None


def _listed_slot(job: Job) -> str:
    return (job.listing.ad.slot or "") if job.listing else ""


def _ad_columns(time: str, requests: str, program: str) -> str:
    return f"{time:<{_TIME_COLUMN}}  {fit(requests, _REQUESTS_COLUMN)} {fit(program, _COMMAND_COLUMN)} "


class JobsView(View):
    ACTIONS = ("open", "back", "filter", "sort", "reverse", "copy")

    crumb = "Jobs"

    def __init__(self, state: ConsoleState, place: AtJobs) -> None:
        super().__init__(state)
        self.list: RowList[Job] = RowList("jobs", self._lines, attrgetter("id"))
        self._filter = Filter(place.only)
        self._blames: dict[str, Finding] = {}
        self._orders: dict[str, Callable[[Job], Any]] = {
            "trouble": self._by_trouble,
            "job": lambda job: job_order(job.id or ""),
            "status": shown_status,
            "owner": lambda job: (not job.owner, job.owner or ""),
            "runs": lambda job: -len(job.runs),
            "latest": lambda job: -job.last_seen,
            "submitted": lambda job: -(submitted(state.pool, job) or 0.0),
        }
        self._order, self._reversed = "trouble", False
        self._has_ads = False
        self._built_for: object = None

    @property
    def filter(self) -> Filter:
        return self._filter

    def apply(self, wanted: Filter) -> None:
        self._filter = wanted
        self._start_afresh()

    def body(self) -> ComposeResult:
        yield self.list

    def update(self) -> None:
        pool = self.state.pool
        inputs = (pool.jobs.version, id(pool.findings))
        if inputs != self._built_for and self.builder.is_due:
            self.builder.begin(self._building(inputs))
        if self._built_for is None:
            self.list.titled(f"Jobs · {self._choices}", WORKING)
        headings = self._columns("Job", "  Status", "Owner", "Runs")
        if self._shows_ad_columns:
            headings += _ad_columns("Submitted", "Requests", "Command")
        self.list.headings = Line(styled(f"{headings}Verdict", "muted"))
        self.list.redraw()

    @property
    def _shows_ad_columns(self) -> bool:
        return self._has_ads and self.list.row_width >= _WIDTH_FOR_AD_COLUMNS

    def selection(self) -> Selection:
        job = self.list.current
        return Selection(self._filterable(job).text, AtJob(job.id or "")) if job else Selection()

    def seek(self, test: Callable[[Filterable], bool], forward: bool) -> bool:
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
        self.builder.start_over()

    def _building(self, inputs: object) -> Steps[None]:
        pool = self.state.pool
        self._blames = blames(pool)
        jobs = list(pool.jobs.by_id.values())
        has_ads = any(job.listing for job in jobs)
        if self._filter:
            jobs = yield from filtered(lambda job: self._filter.admits(self._filterable(job)), jobs, _FILTERED_PER_STEP)
        jobs = yield from in_order(jobs, self._orders[self._order], self._reversed)
        self._has_ads = has_ads
        self.list.empty = self._why_no_jobs()
        self.list.show(jobs, 0 if self._built_for is None else None)
        self.list.titled(f"{counted(len(jobs), 'job')} · {self._choices}")
        self._built_for = inputs

    @property
    def _choices(self) -> str:
        words = f"by {self._order}, reversed" if self._reversed else f"by {self._order}"
        return f"{words} · /{self._filter.expression}" if self._filter else words

    def _why_no_jobs(self) -> str:
        if self.has_typed_filter:
            return "Nothing matches the filter. Esc clears it."
        if self._filter:
            return "Nothing matches the filter."
        if any(host.answers.to(Question.QUEUE) for host in self.state.pool.visited.values()):
            return "No jobs in the logs that were read, or in the queues that were listed."
        return "No jobs in the logs that were read."

    def _by_trouble(self, job: Job) -> tuple[bool, bool, int, float]:
        """Jobs with a problem first, then those that failed, then by status, then the latest first."""
        return job.id not in self._blames, not job.has_failed, _URGENCY.get(job.status, _NOT_URGENT), -job.last_seen

    def _filterable(self, job: Job) -> _Filterable:
        return _Filterable(job, self._blames.get(job.id or ""), self.state.labels)

    def _columns(self, job: str, status: str, owner: str, runs: str) -> str:
        return f"{job:<{self.state.columns.job + 3}} {status:<11} {fit(owner, 8)} {runs:>4}  "

    def _lines(self, job: Job, _width: int, _has_cursor: bool) -> list[Line]:
        mark = job_mark(job)
        name = self.state.labels.job(job.id)
        columns = self._columns(name, f"{mark.text} {shown_status(job)}", job.owner or "", str(len(job.runs)))
        words = self.state.labels.verdict(job, self._blames.get(job.id or ""))
        lead = styled(columns, mark.role)
        if not self._has_ads:
            return [Line(styled(words), lead)]
        instant = submitted(self.state.pool, job)
        time = short_day_and_time(instant) if instant else ""
        requests, program = requests_in_words(job, is_brief=True), short_command(job)
        if self._shows_ad_columns:
            return [Line(styled(words), (*lead, TextSpan(_ad_columns(time, requests, program), "muted")))]
        lines = [Line(styled(words), lead)]
        if job.listing:
            facts = " · ".join(filter(None, (time, requests, program)))
            lines.append(Line(styled(facts, "muted"), lead=styled("  ")))
        return lines
