"""One moment's account of the pool, which every export format renders."""

from dataclasses import dataclass

from condortui.model.finding import Finding
from condortui.model.job import Job, Status, job_order
from condortui.model.kinds import Severity
from condortui.model.words import counted
from condortui.pool.pool import Pool
from condortui.views.board import Board, SlotRow
from condortui.views.hosts import HostRow, caveats, host_row, shown_hosts
from condortui.views.jobs import JobName
from condortui.views.problems import Problem, problems
from condortui.views.times import ALWAYS, Window, full_time
from condortui.views.verdicts import blames, verdict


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

    @property
    def problems(self) -> list[Problem]:
        return problems(self.findings)

    @property
    def unseen(self) -> list[HostRow]:
        return [host for host in self.hosts if host.status != "ok"]

    def active(self, severity: Severity) -> list[Finding]:
        """Root causes only: one incident counts once."""
        return [f for f in self.findings if f.caused_by is None and f.active and f.severity is severity]

    def verdict(self, job: Job) -> str:
        return verdict(job, self.blames.get(job.id or ""))


def report(
    pool: Pool, label: str, mode: str, now: float, window: Window = ALWAYS, job: JobName | None = None
) -> Report:
    """The window narrows jobs and findings. The board is built from all that was read."""
    board = Board(pool)
    board.update(now)
    notes = caveats(pool)
    jobs = job.find(pool) if job else [pool.jobs.by_id[job_id] for job_id in sorted(pool.jobs.by_id, key=job_order)]
    if window != ALWAYS:
        jobs = [one for one in jobs if window.meets(*_span(pool, one))]
        if pool.latest < window.since:
            notes.append(f"the logs end at {full_time(pool.latest)}, before --since")
    jobs, left_out = _capped(jobs, pool.settings.caps.finished_jobs)
    if left_out := left_out + pool.jobs.dropped:
        notes.append(
            f"{counted(left_out, 'older finished job')} left out: caps.finished_jobs is "
            f"{pool.settings.caps.finished_jobs:,}"
        )
    findings = [
        finding
        for tree in problems(pool.findings)
        if not job or any(map(job.matches, tree.root.jobs))
        for finding in _within(tree, window)
    ]
    hosts = [host_row(host, now) for host in shown_hosts(pool)]
    return Report(pool, label, mode, now, hosts, board.rows, jobs, findings, notes, job is not None, blames(pool))


def _span(pool: Pool, job: Job) -> tuple[float, float | None]:
    starts = [*(run.start for run in job.runs[:1]), *(pool.time(account.events[0]) for account in job.queue[:1])]
    return min(starts), job.last_seen if job.status in (Status.COMPLETED, Status.REMOVED, Status.UNKNOWN) else None


def _within(tree: Problem, window: Window) -> list[Finding]:
    """A symptom inside the window brings its causes, so that `caused_by` always names a finding that is there."""
    wanted: set[str | None] = set()
    for finding in reversed([tree.root, *tree.symptoms]):
        if finding.id in wanted or window.meets(finding.first_seen, finding.last_seen):
            wanted |= {finding.id, finding.caused_by}
    return [finding for finding in (tree.root, *tree.symptoms) if finding.id in wanted]


def _capped(jobs: list[Job], cap: int) -> tuple[list[Job], int]:
    if len(jobs) <= cap:
        return jobs, 0
    finished = sorted(
        (job for job in jobs if job.status in (Status.COMPLETED, Status.REMOVED)), key=lambda job: job.last_seen
    )
    dropped = {job.id for job in finished[: max(0, len(finished) - cap)]}
    return [job for job in jobs if job.id not in dropped], len(dropped)
