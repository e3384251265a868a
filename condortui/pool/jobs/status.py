"""A job's status in its queue."""

from collections.abc import Callable

from condortui.model.condor.codes import JobStatus
from condortui.model.jobs.job import Account, Ending, Run, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Trait
from condortui.pool.hosts.slot import Activity
from condortui.pool.jobs.runs import EXECUTE_SIDE

_STATUS_AFTER = {
    Kind.JOB_SUBMITTED: Status.IDLE,
    Kind.JOB_HELD: Status.HELD,
    Kind.JOB_RELEASED: Status.IDLE,
    Kind.JOB_REMOVED: Status.REMOVED,
    Kind.DAG_ENDED: Status.COMPLETED,
}
STATUS_OF_CODE: dict[str, Status] = {
    JobStatus.IDLE: Status.IDLE,
    JobStatus.RUNNING: Status.RUNNING,
    JobStatus.REMOVED: Status.REMOVED,
    JobStatus.COMPLETED: Status.COMPLETED,
    JobStatus.HELD: Status.HELD,
    JobStatus.TRANSFERRING_OUTPUT: Status.RUNNING,
    JobStatus.SUSPENDED: Status.SUSPENDED,
    JobStatus.FAILED: Status.COMPLETED,
    JobStatus.BLOCKED: Status.IDLE,
    JobStatus.PREPARING: Status.IDLE,
    JobStatus.UNKNOWN: Status.UNKNOWN,
}
_SHOWS_IDLE = Kind.having(Trait.SHOWS_IDLE)

# Seconds.
_STALE_LISTING = 2  # The queue may have been listed just before a line that has an earlier stamp.
_STALE_OFFER = 60  # A negotiator may offer a job for a while after it has stopped being idle.


def status_and_time(runs: list[Run], queue: list[Account], time: Callable[[Event], float]) -> tuple[Status, float]:
    """What its last run left it as, unless something later is known; and the time of the line that says so."""
    status, since = Status.UNKNOWN, 0.0
    if runs:
        status, since = _after(runs[-1]), runs[-1].end or runs[-1].start
    if not queue:
        return status, since
    events = [account.events[0] for account in queue]
    events.sort(key=lambda event: (time(event), event.seq))
    for event in events:
        kind, at = event.kind, time(event)
        if kind in _SHOWS_IDLE:
            if at > since + _STALE_OFFER and status not in (Status.RUNNING, Status.COMPLETED):
                status = Status.IDLE
        elif kind in _STATUS_AFTER:
            if at > since or (at == since and _wins_a_tie(kind, runs)):
                status, since = _STATUS_AFTER[kind], at
        elif kind is Kind.JOB_LISTED and at > since + _STALE_LISTING:
            status, since = STATUS_OF_CODE.get(event.fields["status"], Status.UNKNOWN), at
    # A job that only the negotiator has spoken of was in the queue at least by then.
    return status, since or time(events[0])


def _wins_a_tie(kind: Kind, runs: list[Run]) -> bool:
    """Within one second, a submission comes before everything, and the start of a run after everything."""
    is_running = bool(runs) and runs[-1].end is None
    return kind is not Kind.JOB_SUBMITTED and not is_running


def _after(run: Run) -> Status:
    if run.ending is None:
        return Status.SUSPENDED if _is_suspended(run) else Status.RUNNING
    if run.accounts[0].log.daemon in EXECUTE_SIDE:
        return Status.UNKNOWN  # Only the submit side knows what became of the job, and its logs were not read.
    if run.ending is Ending.COMPLETED:
        return Status.COMPLETED
    if run.ending is Ending.REQUEUED:
        return Status.IDLE
    if run.ending is Ending.REMOVED or run.events(Kind.JOB_REMOVED):
        return Status.REMOVED
    if run.ending is Ending.HELD or run.events(Kind.JOB_HELD):
        return Status.HELD
    return Status.IDLE


def _is_suspended(run: Run) -> bool:
    changes = run.events(Kind.JOB_SUSPENDED, Kind.JOB_UNSUSPENDED, Kind.SLOT_CHANGED)
    if not changes:
        return False
    last = changes[-1]
    return last.kind is Kind.JOB_SUSPENDED or last.fields.get("activity") == Activity.SUSPENDED
