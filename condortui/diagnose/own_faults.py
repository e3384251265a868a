"""The runs that failed through their job's own fault. They say nothing about the host that they ran on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from condortui.diagnose.link.groups import Group
from condortui.model.finding import Scope
from condortui.model.jobs.job import Ending
from condortui.pool.pool import Pool


class _FailedRun(NamedTuple):
    job_id: str
    host: str
    start: float


def own_faults(roots: Iterable[Group], pool: Pool) -> Counter[str]:
    """How many there are on each host. The root cause decides, and a run that the pool also let down is not one."""
    runs: dict[Scope, set[_FailedRun]] = {scope: set() for scope in Scope}
    for root in roots:
        runs[root.rule.scope(root.signs)].update(_failed_runs(root))
    return Counter(run.host for run in runs[Scope.JOB] - runs[Scope.POOL] if run.job_id in pool.jobs.by_id)


def _failed_runs(root: Group) -> Iterator[_FailedRun]:
    for group in (root, *root.descendants()):
        for sign in group.signs:
            if sign.job and sign.job.id and sign.run and sign.run.host and sign.run.ending is Ending.FAILED:
                yield from (_FailedRun(sign.job.id, sign.run.host, run.start) for run in sign.all_runs)
