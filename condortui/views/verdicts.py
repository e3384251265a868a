"""What happened to a job, in one sentence."""

from condortui.model.finding import Finding
from condortui.model.job import Ending, Job, Run, Status
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, counted, duration
from condortui.pool.pool import Pool


def place(run: Run) -> str:
    if len(run.nodes) > 1:
        return counted(len(run.nodes), "slot")
    return f"{run.slot}@{run.host}" if run.slot and run.host else run.host or run.slot or "an unknown host"


def blames(pool: Pool) -> dict[str, Finding]:
    """For each job that a root finding names, the one that ranks highest."""
    roots = [
        finding for finding in pool.findings if finding.caused_by is None and finding.severity is not Severity.INFO
    ]
    return {job: finding for finding in reversed(roots) for job in finding.jobs}


def verdict(job: Job, blame: Finding | None) -> str:
    because = f": {blame.summary}" if blame else ""
    run = job.runs[-1] if job.runs else None
    lost = sum(other.ending is Ending.FAILED for other in job.runs) if len(job.runs) > 1 or blame else 0
    after = f", after {counted(lost, 'failed run')}{because}" if lost else ""
    if job.status is Status.COMPLETED and run:
        return f"Ran on {place(run)} for {duration((run.end or run.start) - run.start)} and {_result(run)}{after}."
    if job.status in (Status.RUNNING, Status.SUSPENDED):
        where = f" on {place(run)}" if run and run.end is None else ""
        return f"{job.status.title()}{where}{after or (f', but{because[1:]}' if blame and blame.active else '')}."
    if job.status is Status.HELD:
        return f"Held{because or _said(job, Kind.JOB_HELD, Kind.JOB_LISTED)}."
    if job.status is Status.REMOVED:
        reason = _said(job, Kind.JOB_REMOVED)
        return (
            f"Removed{reason}."
            if reason or not run
            else "Removed or held by command; the schedd's log does not say which."
        )
    if job.status is Status.IDLE:
        if run:
            return (
                f"Idle after {counted(len(job.runs), 'run')}{because or f'; the last, on {place(run)}: {run.outcome}'}."
            )
        if job.queue_events(Kind.MATCHED, Kind.CLAIM_FAILED):
            return f"Matched but never started{because}."
        return f"Idle{because or _said(job, Kind.REJECTED) or ', waiting for a match'}."
    if run:
        return f"Its run on {place(run)} is over ({run.outcome}); its schedd's log was not read{because}."
    return f"Only mentioned in the logs{because}."


def _result(run: Run) -> str:
    outcome = run.outcome or "ended"
    return f"was {outcome}" if outcome.startswith("killed") else outcome.removeprefix("the job ")


def _said(job: Job, *kinds: Kind) -> str:
    events = [*(event for run in job.runs[-1:] for event in run.events(*kinds)), *job.queue_events(*kinds)]
    return next((f": {brief(event.reason, 160).rstrip('.')}" for event in reversed(events) if event.reason), "")
