"""What happened to a job, in one sentence."""

from collections.abc import Callable

from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus, signal_name
from condortui.model.finding import Finding
from condortui.model.jobs.holds import why_held
from condortui.model.jobs.job import Ending, Job, Run, Status
from condortui.model.lengths import HOUR
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.reason import hold_reason, reason_of
from condortui.model.words import brief, counted, length_of_time
from condortui.pool.hosts.names import Names
from condortui.pool.pool import Pool

_HELD = "job-held"
_WAITS_FOR = {
    JobStatus.BLOCKED: "Blocked: it waits for its common input files to reach its slot.",
    JobStatus.PREPARING: "Preparing: the schedd is not yet ready to have it matched.",
}


def place(run: Run, names: Names | None = None) -> str:
    if len(run.nodes) > 1:
        return counted(len(run.nodes), "slot")
    host = names.host(run.host) if names and run.host else run.host
    if run.slot and host:
        return f"{run.slot}@{host}"
    return host or run.slot or "an unknown host"


def blames(pool: Pool) -> dict[str, Finding]:
    """For each job that a root finding names, the one that best explains how it is now."""
    best: dict[str, Finding] = {}
    root = None
    for finding in pool.findings:
        root = finding if finding.caused_by is None else root
        if root is None or root.severity is Severity.INFO:
            continue
        for job_id in finding.jobs:
            # Findings are ranked, so the first will do, unless a later one is why the job is held now.
            if finding.kind == _HELD and finding.active:
                best[job_id] = root
            else:
                best.setdefault(job_id, root)
    return best


def known_length(run: Run, in_words: Callable[[float], str]) -> str | None:
    """Of a run that has ended. None if a doubt about an hour is enough to change the words."""
    seconds = (run.end or run.start) - run.start
    if run.may_be_an_hour_off and in_words(seconds - HOUR) != in_words(seconds + HOUR):
        return None
    return in_words(seconds)


def verdict(job: Job, blame: Finding | None, names: Names | None = None, wait: str = "") -> str:
    """`wait` is why the job is idle now, if that is known."""
    cause = blame.verdict if blame else ""
    because = f": {cause}" if cause else ""
    run = job.runs[-1] if job.runs else None
    match job.status:
        case Status.COMPLETED if run:
            where, result = place(run, names), f"{_result(run)}{_after_failures(job, because)}"
            if length := known_length(run, length_of_time):
                return f"Ran on {where} for {length} and {result}."
            return f"Ran on {where} and {result}. How long is unknown: the clock may have changed for daylight saving."
        case Status.COMPLETED if job.listing:
            return f"Ran{_listed_place(job, names)} and {_listed_result(job.listing.ad)}."
        case Status.COMPLETED if ends := job.queue_events(Kind.DAG_ENDED):
            return f"DAGMan exited with status {ends[-1].fields['status']}{because}."
        case Status.RUNNING | Status.SUSPENDED:
            where = f" on {place(run, names)}" if run and run.end is None else _listed_place(job, names)
            but = f", but {cause}" if blame and blame.active else ""
            return f"{job.status.title()}{where}{_after_failures(job, because) or but}."
        case Status.HELD:
            return _held(job, blame)
        case Status.REMOVED:
            return _removed(job)
        case Status.IDLE if job.listing and job.listing.ad.status in _WAITS_FOR:
            return _WAITS_FOR[job.listing.ad.status]
        case Status.IDLE if wait and (not (blame and blame.active) or (blame.kind == "no-match" and blame.answers)):
            # One no-match finding may stand for requests of several sizes. The wait is this job's own.
            return f"Idle after {counted(len(job.runs), 'run')}: {wait}." if job.runs else f"Idle: {wait}."
        case Status.IDLE:
            return _idle(job, because, names)
    if job.has_left:
        return "It has left the queue, and neither the logs nor the recent history say how."
    if job.listing and job.listing.ad.status is JobStatus.UNKNOWN:
        return "Its schedd lists it with a JobStatus that we do not know."
    if run:
        return f"Its run on {place(run, names)} has ended ({run.outcome}); its schedd's log was not read{because}."
    return f"Only mentioned in the logs{because}."


def _after_failures(job: Job, because: str) -> str:
    failed = [run for run in job.runs if run.ending is Ending.FAILED]
    if not failed or (len(job.runs) == 1 and not because):
        return ""
    return f", after {counted(len(failed), 'failed run')}{because}"


def _held(job: Job, blame: Finding | None) -> str:
    hold = _latest_with_reason(job, Kind.JOB_HELD, Kind.JOB_LISTED)
    has_a_deeper_cause = blame is not None and blame.kind != _HELD and blame.active
    reason = reason_of(hold) if hold else None
    if job.listing and job.listing.ad.hold_reason:
        reason = hold_reason(job.listing.ad)
    if reason and (reason.was_asked_for or not has_a_deeper_cause):
        return f"Held: {why_held(reason)}."
    if blame and has_a_deeper_cause:
        return f"Held: {blame.verdict}."
    return "Held; the logs that were read do not say why."


def _removed(job: Job) -> str:
    if job.listing and job.listing.ad.remove_reason:
        return f"Removed: {brief(job.listing.ad.remove_reason).rstrip('.')}."
    if removal := _latest_with_reason(job, Kind.JOB_REMOVED):
        return f"Removed: {brief(removal.reason).rstrip('.')}."
    return "Removed or held by command; the schedd's log does not say which." if job.runs else "Removed."


def _idle(job: Job, because: str, names: Names | None) -> str:
    if job.runs:
        last = job.runs[-1]
        why = because or f"; the last, on {place(last, names)}: {last.outcome}"
        return f"Idle after {counted(len(job.runs), 'run')}{why}."
    if job.queue_events(Kind.MATCHED, Kind.CLAIM_FAILED):
        return f"Matched but never started{because}."
    if because:
        return f"Idle{because}."
    if rejection := _latest_with_reason(job, Kind.REJECTED):
        return f"Idle: {brief(rejection.reason).rstrip('.')}."
    return "Idle, waiting for a match."


def _listed_place(job: Job, names: Names | None) -> str:
    slot, at, host = (job.listing.ad.slot or "").rpartition("@") if job.listing else ("", "", "")
    return f" on {slot}{at}{names.host(host) if names else host}" if host else ""


def _listed_result(ad: JobAd) -> str:
    if ad.exit_signal:
        return f"was killed by {signal_name(str(ad.exit_signal))}"
    return "ended" if ad.exit_code is None else f"exited with status {ad.exit_code}"


def _result(run: Run) -> str:
    outcome = run.outcome or "ended"
    return f"was {outcome}" if outcome.startswith("killed") else outcome.removeprefix("the job ")


def _latest_with_reason(job: Job, *kinds: Kind) -> Event | None:
    events = [*(event for run in job.runs[-1:] for event in run.events(*kinds)), *job.queue_events(*kinds)]
    return next((event for event in reversed(events) if event.reason), None)
