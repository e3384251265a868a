"""Measures of how each batch has fared lately, for those that have had failures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from posixpath import basename

from condortui.model.answer import Question
from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.dag_files import is_dagman
from condortui.model.jobs.exits import Exit
from condortui.model.jobs.job import Job, Listing, Status
from condortui.pool.pool import Pool
from condortui.state.measured import Measured

FEWEST_FAILURES = 3


@dataclass(frozen=True, kw_only=True)
class Failures(Measured):
    """Its jobs are those that failed, the latest last."""

    batch: Batch
    exit: Exit  # The most common.
    tried: int  # The jobs that have ended, or run now.
    is_down_to_hosts: bool  # It succeeds, and only on other hosts than those where it fails.
    has_recovered: bool  # Its owner has since submitted the same program again, with success.
    error_file: str | None
    last_lines: str  # Of that file. Empty if this login may not read it.


@dataclass(frozen=True, kw_only=True)
class SharedFailure(Measured):
    """One execute host's part of the jobs of several users that end in the same way."""

    exit: Exit
    failed: int  # In the whole pool, as is the next.
    ended: int  # Since the first of them did.
    has_recovered: bool
    error_file: str | None
    last_lines: str


def failed_lately(pool: Pool, failed: Iterable[Job]) -> list[Job]:
    """Only jobs that a schedd listed. A DAG's nodes are left to their DAG, which may try them again."""
    since = pool.now - pool.settings.thresholds.linger_seconds
    plain = (job for job in failed if job.listing and not job.dagman_id and not is_dagman(job.listing.ad))
    recent = (job for job in plain if _listing(job).since > since)
    return sorted(recent, key=lambda job: (_listing(job).since, job.id))


def shared_failures(pool: Pool, failed: list[Job]) -> Iterator[SharedFailure]:
    by_exit: defaultdict[Exit, list[Job]] = defaultdict(list)
    for job in failed:
        by_exit[job.exit or Exit()].append(job)
    for how, jobs in by_exit.items():
        if len(jobs) <= FEWEST_FAILURES or len({job.owner for job in jobs}) < 2:
            continue
        first, last = _listing(jobs[0]), _listing(jobs[-1])
        completed = (job for job in pool.jobs.by_id.values() if job.listing and job.status is Status.COMPLETED)
        ended = [job for job in completed if _listing(job).since >= first.since]
        later = (job for job in ended if job.runs and job.runs[-1].start > last.since and not job.has_failed)
        has_recovered = not {_machine(job) for job in later}.isdisjoint(map(_machine, jobs))
        example, last_lines = _with_an_error_file(jobs, pool)
        # A routed job has no host, and ends as its copy does.
        for machine, own in groupby(sorted(list(filter(_machine, jobs)) or jobs, key=_machine), _machine):
            yield SharedFailure(
                host=pool.resolve(machine) if machine else None,
                excerpt=last.excerpt._replace(text=f"{last.excerpt.text} with {how.words}"),
                subject=(str(how.status), str(how.signal)),
                since=first.since,
                jobs=list(own),
                exit=how,
                failed=len(jobs),
                ended=len(ended),
                has_recovered=has_recovered,
                error_file=_listing(example).ad.error_file,
                last_lines=last_lines,
            )


def failing_batches(pool: Pool, all_failed: list[Job]) -> Iterator[Failures]:
    since = pool.now - pool.settings.thresholds.linger_seconds
    failed: defaultdict[Batch, list[Job]] = defaultdict(list)
    for job in all_failed:
        failed[_kin(job, pool)].append(job)
    batches = {batch: jobs for batch, jobs in failed.items() if len(jobs) >= FEWEST_FAILURES}
    if not batches:
        return
    owners = {batch.owner for batch in batches}
    by_owner: defaultdict[str | None, list[Job]] = defaultdict(list)
    for job in pool.jobs.by_id.values():
        is_recent = job.listing and (job.status is Status.RUNNING or job.listing.since > since)
        if (
            job.owner in owners
            and is_recent
            and job.status in (Status.RUNNING, Status.COMPLETED)
            and not job.has_failed
        ):
            by_owner[job.owner].append(job)
    for batch, jobs in batches.items():
        yield _failures(batch, jobs, by_owner[batch.owner], pool)


def _failures(batch: Batch, failed: list[Job], others_of_owner: list[Job], pool: Pool) -> Failures:
    exits = Counter(job.exit or Exit() for job in failed)
    [(usual, _)] = exits.most_common(1)
    last, kin = _listing(failed[-1]), [job for job in others_of_owner if _kin(job, pool) == batch]
    succeeded = [job for job in others_of_owner if job.status is Status.COMPLETED]
    good_hosts = {_machine(job) for job in kin if job.status is Status.COMPLETED}
    again = (_listing(job) for job in succeeded if _listing(job).ad.program == last.ad.program)
    example, last_lines = _with_an_error_file(failed, pool)
    return Failures(
        host=None,
        excerpt=last.excerpt._replace(text=f"{last.excerpt.text} with {(failed[-1].exit or usual).words}"),
        subject=tuple(map(str, batch)),
        since=_listing(failed[0]).since,
        jobs=failed,
        batch=batch,
        exit=usual,
        tried=len(failed) + len(kin),
        is_down_to_hosts=bool(good_hosts) and good_hosts.isdisjoint(map(_machine, failed)),
        has_recovered=any((one.submitted or 0) > last.since for one in again),
        error_file=_listing(example).ad.error_file,
        last_lines=last_lines,
    )


def _kin(job: Job, pool: Pool) -> Batch:
    """Jobs that are submitted one to a cluster go together by their program."""
    batch, ad = batch_of(job), _listing(job).ad
    is_alone = not ad.batch and batch in pool.jobs.tallies.by_batch and pool.jobs.tallies.by_batch[batch].jobs == 1
    return batch._replace(name=basename(ad.program)) if is_alone and ad.program else batch


def _with_an_error_file(failed: list[Job], pool: Pool) -> tuple[Job, str]:
    """The latest job whose error file was read, and its last lines. Failing that, the latest job."""
    host = pool.hosts.get(failed[0].schedd or "")
    files = {one.reply.subject: one.value for one in host.answers.each_to(Question.ERROR_FILE)} if host else {}
    for job in reversed(failed if files else ()):
        number = _listing(job).ad.number
        if lines := files.get(f"{job.other_schedd.name}#{number}" if job.other_schedd else number):
            return job, lines
    return failed[-1], ""


def _machine(job: Job) -> str:
    return (_listing(job).ad.slot or "").rpartition("@")[2]


def _listing(job: Job) -> Listing:
    assert job.listing, "only jobs that a schedd listed come here"
    return job.listing
