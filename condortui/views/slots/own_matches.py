"""Which of the matches that name a job were its own.

The negotiator is asked about one job on behalf of all that are like it, and logs that job's id with every slot that it
finds. The schedd then gives each slot to whichever of them it likes.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.condor.slot_name import may_be_one_slot, parent_slot
from condortui.model.jobs.job import Account, Job, Run
from condortui.model.logs.event import Log
from condortui.model.logs.kinds import Kind
from condortui.model.moments import ONE_MOMENT
from condortui.pool.pool import Pool

_CLAIMED_WITHIN = 20  # Seconds from a match to the run, or the failed claim, that comes of it.


class Matches(NamedTuple):
    of_others: set[Account]
    unsure: set[Account]  # One cycle found several slots, and no log says which of them this job got.


def sort_matches(pool: Pool, job: Job) -> Matches:
    cycles: defaultdict[tuple[Log, float], list[Account]] = defaultdict(list)
    for account in job.queue:
        if (event := account.events[0]).kind is Kind.MATCHED:
            cycles[account.log, account.cycle or event.stamp].append(account)
    matches = Matches(set(), set())
    for cycle in cycles.values():
        own = {match for match in cycle if _was_used_by(job, match, pool)}
        rest = [match for match in cycle if match not in own]
        matches.of_others.update(match for match in rest if own or _went_to_another(job, match, pool))
        if len(cycle) > 1:
            matches.unsure.update(match for match in rest if match not in matches.of_others)
    return matches


def _was_used_by(job: Job, match: Account, pool: Pool) -> bool:
    if any(_came_of(match, run, pool) for run in job.runs):
        return True
    return any(
        _fits(match, pool.jobs.host_of(account), account.slot, pool.time(account.events[0]), pool)
        for account in job.queue
        if account.events[0].kind is Kind.CLAIM_FAILED
    )


def _went_to_another(job: Job, match: Account, pool: Pool) -> bool:
    return any(_came_of(match, run, pool) for run in _runs_of_its_schedd(job, pool.jobs.host_of(match), pool))


def _runs_of_its_schedd(job: Job, host: str | None, pool: Pool) -> Iterator[Run]:
    for job_id, runs in pool.jobs.runs_on.get(host or "", {}).items():
        if (other := pool.jobs.by_id.get(job_id)) and other.schedd == job.schedd:
            yield from runs


def _came_of(match: Account, run: Run, pool: Pool) -> bool:
    return any(_fits(match, host, slot, run.start, pool) for host, slot in run.nodes or [(run.host, run.slot)])


def _fits(match: Account, host: str | None, slot: str | None, time: float, pool: Pool) -> bool:
    if not -ONE_MOMENT <= time - pool.time(match.events[0]) <= _CLAIMED_WITHIN or host != pool.jobs.host_of(match):
        return False
    return not slot or not match.slot or may_be_one_slot(parent_slot(slot), parent_slot(match.slot))
