"""What a paste shows without saying why, and what to fetch next. "No problems" is said only where this is empty."""

from collections import Counter
from collections.abc import Iterator

from condortui.model.answer import Question
from condortui.model.jobs.exits import exit_of_ad
from condortui.model.jobs.job import Job, Status, is_numbered, job_order
from condortui.model.words import brief, counted, listed
from condortui.pool.pool import Pool

_AT_WORK = {("Unclaimed", "Idle"), ("Unclaimed", "Benchmarking"), ("Claimed", "Busy"), ("Backfill", "Busy")}


def is_a_paste(pool: Pool) -> bool:
    """Whether all that was read is a file or two that name no host, or what a tool printed."""
    hosts = pool.visited.values()
    return not any(host.answers for host in hosts) and any(
        not host.report.named or host.answers.pasted for host in hosts
    )


def open_questions(pool: Pool) -> list[str]:
    explained = {job for finding in pool.findings for job in finding.jobs}
    jobs = pool.jobs.by_id if any(host.answers.pasted for host in pool.visited.values()) else {}
    pasted = [jobs[job_id] for job_id in sorted(jobs.keys() - explained, key=job_order)]
    pasted = [job for job in pasted if job.listing and job.listing.is_pasted]
    return [*_of_idle_jobs(pasted, pool), *_of_failed_jobs(pasted), *_of_slots(pool), *_of_lines(pool)]


def _of_idle_jobs(jobs: list[Job], pool: Pool) -> Iterator[str]:
    idle = [job for job in jobs if job.status is Status.IDLE]
    if not idle or not (listing := idle[0].listing):
        return
    wait = f"{_named(idle)} idle"
    if said := listing.ad.vacate_reason or listing.ad.last_rejection:
        wait += f" ({brief(said, 120).strip()})"
    if any(host.answers.analyses for host in pool.visited.values()):
        yield (
            f"{wait}, although some slots would take it. They may all be in use. If they are not, paste the lines "
            "about it from SchedLog, ShadowLog and NegotiatorLog"
        )
    else:
        yield f"{wait}, and the text does not say why. Paste the output of condor_q -better-analyze {_number(idle[0])}"


def _of_failed_jobs(jobs: list[Job]) -> Iterator[str]:
    exits = {job.id: exit_of_ad(job.listing.ad) for job in jobs if job.listing and job.status is Status.COMPLETED}
    if failed := [job for job in jobs if (how := exits.get(job.id)) and how.failed]:
        how = exits[failed[0].id]
        yield f"{_named(failed)} over, with {how.words if how else ''}. A job's own error file says why"
    if removed := [
        job for job in jobs if job.status is Status.REMOVED and job.listing and not job.listing.ad.remove_reason
    ]:
        yield f"{_named(removed)} removed. Paste the output of condor_history -long {_number(removed[0])} to see why"


def _of_slots(pool: Pool) -> Iterator[str]:
    answers = (one for host in pool.visited.values() for one in host.answers.each_to(Question.PASTED_SLOTS))
    slots = [slot for answer in answers if answer.value for slot in answer.value.slots]
    explained = {host for finding in pool.findings for host in finding.hosts}
    odd = [
        one for one in slots if (one.state, one.activity) not in _AT_WORK and pool.resolve(one.machine) not in explained
    ]
    if odd:
        states = Counter(f"{slot.state}/{slot.activity}" for slot in odd).most_common()
        how_many = listed(f"{count:,} {state}" for state, count in states)
        host = brief(odd[0].machine, 80)
        ad = "" if odd[0].cpus is not None else f", and the output of condor_status -long {host}"
        yield f"of {counted(len(slots), 'slot')}, {how_many}. If that lasts, paste the end of StartLog on {host}{ad}"


def _of_lines(pool: Pool) -> Iterator[str]:
    for host in pool.hosts.values():
        for file, count in host.not_understood.items():
            yield f"{file}: {counted(count, 'line')} not understood"


def _named(jobs: list[Job]) -> str:
    if len(jobs) > 1:
        return f"{len(jobs):,} jobs are"
    return f"job {_number(jobs[0])} is" if is_numbered(jobs[0].id) else "a job is"


def _number(job: Job) -> str:
    return (job.id or "").rpartition("#")[2] if is_numbered(job.id) else "JOB"
