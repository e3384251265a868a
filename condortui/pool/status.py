"""A job's status in its queue."""

from collections.abc import Callable

from condortui.model.event import Event
from condortui.model.job import Account, Ending, Run, Status
from condortui.model.kinds import Kind
from condortui.pool.runs import EXECUTE_SIDE

_SAID = {
    Kind.JOB_SUBMITTED: Status.IDLE,
    Kind.JOB_HELD: Status.HELD,
    Kind.JOB_RELEASED: Status.IDLE,
    Kind.JOB_REMOVED: Status.REMOVED,
}
_LISTED = {
    "1": Status.IDLE, "2": Status.RUNNING, "3": Status.REMOVED, "4": Status.COMPLETED,
    "5": Status.HELD, "6": Status.RUNNING, "7": Status.SUSPENDED,
}  # fmt: skip
_WAITING = (Kind.MATCHED, Kind.REJECTED, Kind.CLAIM_FAILED)
_STALE_OFFER = 60  # A negotiator may offer a job for a while after it has left the idle queue.


def status_of(runs: list[Run], queue: list[Account], time: Callable[[Event], float]) -> Status:
    status, since = Status.UNKNOWN, 0.0
    if runs:
        status, since = _after(runs[-1]), runs[-1].end or runs[-1].start
    if not queue:
        return status
    events = (account.events[0] for account in queue)
    for at, _, event in sorted(((time(event), event.seq, event) for event in events), key=lambda row: row[:2]):
        kind = event.kind
        if kind is Kind.JOB_LISTED and at > since + 2:
            status, since = _LISTED.get(event.fields["status"], Status.UNKNOWN), at
        elif kind in _SAID and (at > since or (at == since and kind is not Kind.JOB_SUBMITTED and _is_over(runs))):
            status, since = _SAID[kind], at
        elif kind in _WAITING and at > since + _STALE_OFFER and status not in (Status.RUNNING, Status.COMPLETED):
            status = Status.IDLE
    return status


def _is_over(runs: list[Run]) -> bool:
    return not runs or runs[-1].end is not None


def _after(run: Run) -> Status:
    if run.ending is None:
        pauses = [
            event.kind is Kind.JOB_SUSPENDED or event.fields.get("activity") == "Suspended"
            for event in run.events(Kind.JOB_SUSPENDED, Kind.JOB_UNSUSPENDED, Kind.SLOT_CHANGED)
        ]
        return Status.SUSPENDED if pauses and pauses[-1] else Status.RUNNING
    if run.accounts[0].log.daemon in EXECUTE_SIDE:
        return Status.UNKNOWN  # Only the submit side knows what became of the job.
    if run.ending is Ending.COMPLETED:
        return Status.COMPLETED
    if run.ending is Ending.REQUEUED:
        return Status.IDLE
    if run.ending is Ending.REMOVED or run.events(Kind.JOB_REMOVED):
        return Status.REMOVED
    return Status.HELD if run.ending is Ending.HELD or run.events(Kind.JOB_HELD) else Status.IDLE
