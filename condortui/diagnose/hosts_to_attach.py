"""The hosts whose own logs may say more about what is wrong now."""

from collections import defaultdict

from condortui.model.jobs.job import Ending
from condortui.model.logs.kinds import Severity
from condortui.pool.pool import Pool

_SLOTS_LACKING = "slots lacking"
_FAILED_RUNS = "failed runs"


def hosts_to_attach(pool: Pool) -> dict[str, list[str]]:
    """By kind of trouble. The kinds, and the hosts of each, come in the order of the findings' rank."""
    hosts: defaultdict[str, list[str]] = defaultdict(list)
    for finding in pool.findings:
        if finding.active and finding.severity is not Severity.INFO:
            hosts[finding.kind] += finding.hosts
    hosts[_SLOTS_LACKING] = pool.listing.lacking_slots
    hosts[_FAILED_RUNS] = _where_runs_fail(pool)
    return {kind: list(dict.fromkeys(names)) for kind, names in hosts.items() if names}


def _where_runs_fail(pool: Pool) -> list[str]:
    """The latest failure comes first. A host whose runs failed only through their jobs' own faults is left out."""
    since = pool.now - pool.settings.thresholds.linger_seconds
    failed_at: dict[str, float] = {}
    for host, tally in pool.jobs.tallies.by_host.items():
        if host and tally.failed_runs > pool.own_faults.get(host, 0):
            runs = (run for of_job in pool.jobs.runs_on.get(host, {}).values() for run in of_job)
            failed_at[host] = max((run.end or run.start for run in runs if run.ending is Ending.FAILED), default=0)
    return sorted((host for host, at in failed_at.items() if at > since), key=lambda host: -failed_at[host])
