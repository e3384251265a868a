"""Finds what is kept for logs and peers that are gone. Per-job StarterLogs and glideins would otherwise fill memory."""

from collections.abc import Callable, Iterable, Mapping

from condortui.model.jobs.job import Account, Status
from condortui.model.logs.event import Event, Log
from condortui.pool.folds import Fold
from condortui.pool.jobs.jobs import Jobs
from condortui.pool.ledger import Ledger

SLACK = 1.25
"""A table may outgrow its cap by this factor, so that it is rarely searched."""


def quiet_logs(folds: Mapping[Log, Fold], jobs: Jobs, time: Callable[[Event], float], keep: int) -> list[Log]:
    """Of the logs whose jobs have ended, all but the `keep` that were written last."""

    def is_running(account: Account) -> bool:
        job = jobs.by_id.get(jobs.id_of(account) or "")
        return job is not None and job.status in (Status.RUNNING, Status.SUSPENDED)

    at_rest = [fold for fold in folds.values() if fold.is_at_rest(is_running)]
    at_rest.sort(key=lambda fold: time(fold.host.last[fold.log]), reverse=True)
    return [fold.log for fold in at_rest[keep:]]


def peers_in_use(
    watched: Iterable[str], ledger: Ledger, jobs: Jobs, time: Callable[[Event], float], since: float
) -> set[str]:
    """Hosts that we watch, that a kept job names, or that a log has spoken of since then."""
    resolve = ledger.directory.resolve
    names = {*watched, *jobs.runs_on, *(submitter.schedd or "" for submitter in jobs.tallies.by_submitter)}
    names.update(resolve(peer) for (_, peer, _), events in ledger.contacts.items() if time(events[-1]) > since)
    for target, by_slot in ledger.offers.items():
        if any(time(event) > since for entries in by_slot.values() for event, _ in entries):
            names.add(resolve(target))
    return names
