"""A few paragraphs on one user's jobs, for the admin to send on. They tell of no other user."""

from collections import defaultdict
from heapq import nlargest

from condortui.model.finding import Scope
from condortui.model.jobs.job import job_order
from condortui.model.words import counted, listed, memory_in_words
from condortui.pool.jobs.tally import Tally
from condortui.pool.pool import Pool
from condortui.state.idle.shares import Shares
from condortui.views.labels import SHORT_NAMES
from condortui.views.problems.comparison import open_problems
from condortui.views.work.batches import batches, failures_of
from condortui.views.work.use import Use, Uses, most_lost

_MOST_OF_EACH = 5


def user_report(user: str, pool: Pool, uses: Uses) -> list[str]:
    """Empty if no job of that user is known."""
    own = [row for row in batches(pool) if row.batch.owner == user]
    if not own:
        return []
    tally = Tally()
    for row in own:
        tally.add(row.tally)
    paragraphs = [
        f"{user} has {counted(tally.running, 'job')} running, {tally.idle:,} idle and {tally.held:,} held. "
        f"Lately {tally.completed:,} completed and {tally.failed:,} failed."
    ]
    paragraphs += _waits(user, pool) + _faults_of_the_pool(user, pool)
    if (share := Shares(pool).of_user(user)) and share.priority and share.factor:
        figures = f"The priority is {share.priority:,.0f}, with a factor of {share.factor:,.0f}."
        paragraphs.append(f"{figures} The lower wins, and it grows with what jobs ask for.")
    if user in uses.by_user:
        paragraphs.append(f"An average job {_in_words(uses.by_user[user])}.")
    for batch in most_lost({one: use for one, use in uses.by_batch.items() if one.owner == user}, _MOST_OF_EACH):
        if fit := uses.fit_for(batch):
            paragraphs.append(f"In {batch.words}, a job {_in_words(uses.by_batch[batch])}: {fit.words}.")
    for batch, of_batch in nlargest(_MOST_OF_EACH, own, key=lambda row: row.tally.failed):
        for how, count in failures_of(batch, pool)[:1]:
            failed = f"In {batch.words}, {count:,} of {counted(of_batch.jobs, 'job')} ended with {how.words}."
            paragraphs.append(f"{failed} {how.meaning}".strip())
    return paragraphs + _own_problems(user, pool)


def _waits(user: str, pool: Pool) -> list[str]:
    """The commonest reasons why the user's jobs are idle."""
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for job_id, waiting in pool.waits.items():
        if job_id and _owner_of(job_id, pool) == user:
            by_reason[waiting.for_its_owner or "it waits for a match"].append(job_id)
    sentences = []
    for why, jobs in nlargest(_MOST_OF_EACH, by_reason.items(), key=lambda item: len(item[1])):
        others = f", like {counted(len(jobs) - 1, 'other')}" if len(jobs) > 1 else ""
        sentences.append(f"Job {SHORT_NAMES.job(min(jobs, key=job_order))} is idle{others}: {why}.")
    return sentences


def _faults_of_the_pool(user: str, pool: Pool) -> list[str]:
    """Their stories are left out, because they may tell of other users."""
    roots = (problem.root for problem in open_problems(pool.findings) if problem.root.scope is Scope.POOL)
    struck = {job_id for root in roots for job_id in root.jobs if _owner_of(job_id, pool) == user}
    if not struck:
        return []
    return [f"A problem of the pool affects {len(struck):,} of these jobs. That is for its admin to mend."]


def _owner_of(job_id: str, pool: Pool) -> str | None:
    job = pool.jobs.by_id.get(job_id)
    return job.owner if job else None


def _in_words(use: Use) -> str:
    asked, used = [], []
    for noun, one in (("core", use.cores), ("GPU", use.gpus)):
        if one.seconds:
            amount = round(one.asked / one.seconds, 1)
            asked.append(f"{amount:g} {noun}{'' if amount == 1 else 's'}")
            used.append(f"{one.used / one.seconds:.1f} {noun}s")
    if seconds := use.memory.seconds:
        asked.append(f"{memory_in_words(round(use.memory.asked / seconds))} of memory")
        used.append(memory_in_words(round(use.memory.used / seconds)))
    return f"asks for {listed(asked)}, and uses {listed(used)}"


def _own_problems(user: str, pool: Pool) -> list[str]:
    jobs = pool.jobs.by_id
    roots = (problem.root for problem in open_problems(pool.findings) if problem.root.scope is Scope.JOB)
    own = [root for root in roots if {jobs[one].owner for one in root.jobs if one in jobs} == {user}]
    return [f"{root.summary}. {root.advice}" for root in own[:_MOST_OF_EACH]]
