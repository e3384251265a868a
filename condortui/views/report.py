"""The pool at one moment, which every export format renders."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from condortui.model.finding import Finding, Scope
from condortui.model.jobs.job import Job, Status, job_order
from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.past import NO_PAST, Past, PastProblem
from condortui.model.words import counted, listed
from condortui.pool.hosts.host import HostStatus
from condortui.pool.pool import Pool
from condortui.state.daemons.vitals import Vitals
from condortui.views.freshness import stopped_hosts
from condortui.views.hosts import AWAY, HostRow, caveats, host_rows
from condortui.views.jobs import JobName
from condortui.views.labels import WHOLE_NAMES, Labels, PoolLabels
from condortui.views.pasted import is_a_paste
from condortui.views.problems.comparison import PoolChanges, open_problems
from condortui.views.problems.problems import Problem, is_a_trifle, is_wrong_now, problems
from condortui.views.problems.traces import Trace
from condortui.views.problems.verdicts import blames
from condortui.views.slots.board import Board
from condortui.views.slots.capacity import Capacity
from condortui.views.slots.figures import HostFigures
from condortui.views.slots.slot_row import SlotRow
from condortui.views.steps import finish
from condortui.views.times import ALWAYS, Window, full_time
from condortui.views.unchecked import has_answers, never_asked_notes
from condortui.views.unfollowed import Unfollowed, listed_note, unfollowed
from condortui.views.vitals import vitals_by_host
from condortui.views.work.use import Uses, uses_in
from condortui.views.work.users import UserWork, work_of_users

_STILL_NOW = 60  # Seconds.


@dataclass(frozen=True)
class Report:
    pool: Pool
    label: str
    mode: str
    now: float
    hosts: list[HostRow]
    slots: list[SlotRow]
    jobs: list[Job]
    findings: list[Finding]
    notes: list[str]
    one_job: bool
    blames: dict[str, Finding]
    capacity: Capacity  # Like the board, it is of all that was read.
    window: Window
    only: Scope | None = None  # Problems of the other scope are left out.
    changes: PoolChanges | None = None  # With --compare.
    past: Past = NO_PAST  # From the journal, for the time that `trend_span` gives and as long again before.

    @property
    def is_of_the_past(self) -> bool:
        return self.window.until < self.now - _STILL_NOW

    @cached_property
    def is_of_a_paste(self) -> bool:
        return self.mode != "live" and is_a_paste(self.pool)

    @property
    def trend_span(self) -> tuple[float, float]:
        end = min(self.window.until, self.now)
        return end - DAY if self.window.since == -inf else min(self.window.since, end), end

    @cached_property
    def uses(self) -> Uses:
        return finish(uses_in(self.pool))

    def with_past_problems(self, past: list[PastProblem]) -> "Report":
        """Those that the logs no longer tell of. They are over, so they change no status."""
        ids, known = {finding.id for finding in self.findings}, []
        for one in past:
            if (
                one.resolved
                and one.finding.id not in ids
                and not any(map(Trace.of(one.finding).is_like, self.findings))
            ):
                known.append(replace(one.finding, first_seen=one.opened, last_seen=one.resolved))
                ids.add(one.finding.id)
        return replace(self, findings=[*self.findings, *known])

    @cached_property
    def host_figures(self) -> dict[str, HostFigures]:
        return {host.name: self.capacity.host(host.name, self.now) for host in self.hosts}

    @cached_property
    def work_of_users(self) -> dict[str, UserWork]:
        return work_of_users(self.pool, (user.name for user in self.capacity.users()), self.now)

    @cached_property
    def vitals(self) -> dict[str | None, list[Vitals]]:
        """By host."""
        return vitals_by_host(self.pool)

    @property
    def labels(self) -> Labels:
        return PoolLabels(self.pool)

    @property
    def problems(self) -> list[Problem]:
        return problems(self.findings)

    @cached_property
    def main_problems(self) -> list[Problem]:
        """Those that are told in full. Whoever reads saved logs asks what happened, even if it is over."""
        if self.one_job:
            return self.problems
        if has_answers(self.pool) and not self.is_of_the_past:
            return [problem for problem in self.problems if not is_a_trifle(problem.root)]
        return [problem for problem in self.problems if problem.root.severity is not Severity.INFO] or self.problems

    @property
    def trifles(self) -> list[Problem]:
        """The others, which are kept out of the way."""
        main = {problem.root.id for problem in self.main_problems}
        return [problem for problem in self.problems if problem.root.id not in main]

    @property
    def the_job(self) -> str:
        return "this job" if len(self.jobs) == 1 else "these jobs"

    @property
    def other_problems(self) -> int:
        """With --job, how many open problems concern none of its jobs."""
        if not self.one_job:
            return 0
        ids = {job.id for job in self.jobs}
        return sum(ids.isdisjoint(problem.root.jobs) for problem in open_problems(self.pool.findings))

    @property
    def unseen(self) -> list[HostRow]:
        return [host for host in self.hosts if not host.is_seen and not host.is_away]

    @cached_property
    def unfollowed(self) -> Unfollowed:
        return unfollowed(self.pool, {host.name for host in self.hosts if host.is_away})

    @property
    def is_fully_checked(self) -> bool:
        """Whether every host that should be there was read, and answered all that it was asked."""
        present = [host for host in self.hosts if not host.is_away]
        if not all(host.is_followed for host in present):
            return False
        return all(host.is_seen and self.pool.hosts[host.name].answers and not host.unchecked for host in present)

    def active(self, severity: Severity) -> list[Finding]:
        """Root causes that are not silenced: one incident counts once."""
        return [root for root in self._active_roots(severity) if not root.silenced]

    def silenced(self, severity: Severity) -> list[Finding]:
        """The active root causes that `active` leaves out."""
        return [root for root in self._active_roots(severity) if root.silenced]

    def narrowed(self, only: Scope) -> "Report":
        """With the problems of one scope. A symptom goes where its cause goes."""
        findings = [finding for problem in self.problems if problem.root.scope is only for finding in problem.findings]
        others = [problem for problem in self.problems if problem.root.scope is not only and is_wrong_now(problem.root)]
        notes = [f"--only {only} leaves out {counted(len(others), 'active problem')}"] if others else []
        return replace(self, findings=findings, notes=[*self.notes, *notes], only=only)

    def _active_roots(self, severity: Severity) -> list[Finding]:
        roots = (finding for finding in self.findings if finding.caused_by is None)
        return [root for root in roots if root.active and root.severity is severity]

    def verdict(self, job: Job, labels: Labels = WHOLE_NAMES) -> str:
        return labels.verdict(job, self.blames.get(job.id or ""), self.pool.why_idle(job.id))


def report(
    pool: Pool,
    label: str,
    mode: str,
    now: float,
    window: Window = ALWAYS,
    job: JobName | None = None,
    today: float | None = None,
) -> Report:
    """The window narrows jobs and findings. The board is built from all that was read.

    `today` is the moment at which the window was asked for. For saved logs it is later than `now`.
    """
    board = Board(pool)
    board.update(now)
    capacity = Capacity(pool, board)
    capacity.update()
    labels, hosts = PoolLabels(pool), host_rows(pool, now)
    notes = caveats(pool, labels)
    jobs = job.find(pool) if job else [pool.jobs.by_id[job_id] for job_id in sorted(pool.jobs.by_id, key=job_order)]
    if window != ALWAYS:
        jobs = [one for one in jobs if _was_in_queue(pool, one, window)]
        stopped = stopped_hosts(pool, window.since, today or now)
        hosts = [_stale(host, stopped[host.name]) if host.name in stopped else host for host in hosts]
        if pool.latest < window.since:
            notes.append(f"the logs end at {full_time(pool.latest)}, before --since")
    cap = pool.settings.caps.finished_jobs
    kept = _without_oldest_finished(jobs, cap)
    if left_out := len(jobs) - len(kept) + pool.jobs.dropped:
        notes.append(f"{counted(left_out, 'older finished job')} left out: caps.finished_jobs is {cap:,}")
    if away := [labels.host(host.name) for host in hosts if host.is_away]:
        notes.append(f"{listed(away)}: {AWAY}")
    if count := unfollowed(pool, away=set()).listed:
        notes.append(listed_note(count))
    notes += never_asked_notes(pool, labels)
    findings: list[Finding] = []
    for problem in problems(pool.findings):
        if job is None or any(map(job.matches, problem.root.jobs)):
            findings += _within(problem, window)
    return Report(
        pool=pool,
        label=label,
        mode=mode,
        now=now,
        hosts=hosts,
        slots=board.rows,
        jobs=kept,
        findings=findings,
        notes=notes,
        one_job=job is not None,
        blames=blames(pool),
        capacity=capacity,
        window=window,
    )


def _stale(host: HostRow, why: str) -> HostRow:
    return host._replace(status=HostStatus.STALE, error=why)


def _was_in_queue(pool: Pool, job: Job, window: Window) -> bool:
    starts = []
    if job.runs:
        starts.append(job.runs[0].start)
    if job.queue:
        starts.append(pool.time(job.queue[0].events[0]))
    if job.listing:
        starts.append(job.listing.submitted or job.listing.since)
    has_left = job.is_finished or job.status is Status.UNKNOWN
    return window.meets(min(starts), job.last_seen if has_left else None)


def _within(problem: Problem, window: Window) -> list[Finding]:
    """A symptom inside the window brings its causes, so that `caused_by` always names a finding that is there."""
    wanted: set[str | None] = set()
    for finding in reversed(problem.findings):
        if finding.id in wanted or window.meets(finding.first_seen, finding.last_seen):
            wanted |= {finding.id, finding.caused_by}
    return [finding for finding in problem.findings if finding.id in wanted]


def _without_oldest_finished(jobs: list[Job], cap: int) -> list[Job]:
    """Keeps at most `cap` finished jobs, and every other job."""
    if len(jobs) <= cap:
        return jobs
    finished = sorted((job for job in jobs if job.is_finished), key=lambda job: job.last_seen)
    excess = max(0, len(finished) - cap)
    dropped = {job.id for job in finished[:excess]}
    return [job for job in jobs if job.id not in dropped]
