"""A job in a loop loses run after run in the same way. A rule needs to judge only a few of them."""

from collections.abc import Hashable
from itertools import groupby
from typing import NamedTuple

from condortui.model.jobs.job import Account, Ending, Job, Run
from condortui.model.logs.kinds import Severity
from condortui.pool.faults import shape

_SHORTEST = 8  # A report quotes the first few runs of a fault, so shorter streaks are better left as they are.
_INFO = Severity.INFO


class Thinned(NamedTuple):
    """Of each long streak of alike runs, the job has only the first, the second and the last."""

    job: Job
    left_out: dict[Account, list[Run]]  # By the first account of the second run, which stands for them.


def thinned(job: Job) -> Thinned:
    if len(job.runs) < _SHORTEST:
        return Thinned(job, {})
    kept, left_out = [], {}
    for _, alike in groupby(job.runs, _likeness):
        streak = list(alike)
        if len(streak) >= _SHORTEST:
            left_out[streak[1].accounts[0]] = streak[2:-1]
            del streak[2:-1]
        kept += streak
    return Thinned(job._replace(runs=kept) if left_out else job, left_out)


def _likeness(run: Run) -> Hashable:
    """It is equal for runs that failed on one host with the same lines, whatever their pids and slots."""
    if run.ending is not Ending.FAILED or run.end is None:
        return run.accounts[0]
    likeness: list[Hashable] = [run.host, run.kinds, len(run.accounts)]
    for account in run.accounts:
        for event in account.events:
            if event.message.severity is not _INFO:
                get = event.fields.get
                likeness += event.message, shape(get("reason") or event.body), get("signal"), get("subcode")
    return tuple(likeness)
