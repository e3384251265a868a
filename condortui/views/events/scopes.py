"""Which events the cursor points at."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.jobs.job import Account, Entry
from condortui.model.logs.kinds import Kind, Severity
from condortui.pool.pool import Pool
from condortui.pool.store import time_key
from condortui.views.events.events import entry_time
from condortui.views.events.main_events import OFFERS, stand_ins

# A scope is gathered again whenever the cursor moves, so it takes only the latest of each.
_MOST_JOBS = 30
_MOST_RUNS = 30
_MOST_HOSTS = 30
_MOST_ACCOUNTS = 300
_MOST_HOST_ENTRIES = 2000


class EventScope(NamedTuple):
    """With nothing set, the whole pool."""

    title: str = ""
    slot: tuple[str, str] | None = None  # Host and name.
    finding: str | None = None

    def newest_first(self, pool: Pool, until: float) -> Iterator[Entry]:
        if self.slot:
            host, slot = self.slot
            return _merged(pool, until, _of_slots_jobs(pool, host, slot), _of_slot_itself(pool, host, slot, until))
        if self.finding:
            return _merged(pool, until, _of_finding(pool, self.finding), in_order=())
        each_host = [_of_host(pool, name, until) for name in pool.visited]
        return merge(*each_host, key=entry_time(pool), reverse=True)

    def own_kinds(self, pool: Pool) -> frozenset[Kind]:
        """Kinds that are among its main events even if they are routine, because they are what it is about."""
        if self.slot:
            return OFFERS | {Kind.SLOT_CHANGED}
        if self.finding:
            return frozenset(event.kind for finding in _with_symptoms(pool, self.finding) for event in finding.evidence)
        return stand_ins(pool)


def _of_host(pool: Pool, name: str, until: float) -> Iterator[Entry]:
    """Newest first."""
    host = pool.hosts[name]
    entries = pool.store.of(host)
    return reversed(entries[: bisect_right(entries, until, key=time_key(host))])


def _merged(pool: Pool, until: float, unordered: Iterable[Entry], in_order: Iterable[Entry]) -> Iterator[Entry]:
    """Newest first, and each event once."""
    time = entry_time(pool)
    now_ordered = sorted((entry for entry in unordered if time(entry) <= until), key=time, reverse=True)
    seen: set[int] = set()
    for event, account in merge(now_ordered, in_order, key=time, reverse=True):
        if id(event) not in seen and event.kind is not Kind.JOB_LISTED:
            seen.add(id(event))
            yield event, account


def _entries(accounts: Iterable[Account]) -> list[Entry]:
    return [(event, account) for account in accounts for event in account.events]


def _of_slot_itself(pool: Pool, host: str, slot_name: str, until: float) -> Iterator[Entry]:
    """The slot's own lines, and its host's trouble, because a line such as a denial names no slot."""
    for event, account in _of_host(pool, host, until):
        is_about_host = event.slot is None and account is None
        if event.slot == slot_name or (is_about_host and event.message.severity is not Severity.INFO):
            yield event, account


def _of_slots_jobs(pool: Pool, host: str, slot_name: str) -> list[Entry]:
    """What every host logged about the jobs that ran on the slot, or were matched with it."""
    slot = pool.hosts[host].slot(slot_name)
    steps = [*slot.history, slot.listed] if slot.listed else slot.history
    accounts = dict.fromkeys(step.account for step in reversed(steps) if step.account)
    entries: list[Entry] = []
    for account in islice(accounts, _MOST_JOBS):
        job = pool.jobs.by_id.get(pool.jobs.id_of(account) or "")
        if job is None:
            continue
        entries += _entries(job.queue[-_MOST_RUNS:])
        for run in job.runs[-_MOST_RUNS:]:
            if account in run.accounts or (run.host == host and run.slot == slot_name):
                entries += _entries(run.accounts)
    if slot.sighting and (job := pool.jobs.by_id.get(slot.sighting.job_id or "")):
        entries += _entries(job.accounts[-_MOST_ACCOUNTS:])
    for target, by_slot in pool.ledger.offers.items():
        if slot_name in by_slot and pool.resolve(target) == host:
            entries += by_slot[slot_name]
    return entries


def _of_finding(pool: Pool, finding_id: str) -> list[Entry]:
    """The lines of its jobs, the evidence of it and its symptoms, and other lines like that evidence."""
    family = _with_symptoms(pool, finding_id)
    if not family:
        return []
    entries: list[Entry] = []
    for job_id in family[0].jobs[-_MOST_JOBS:]:
        if job := pool.jobs.by_id.get(job_id):
            entries += _entries(job.accounts[-_MOST_ACCOUNTS:])
    evidence = [event for finding in family for event in finding.evidence]
    alike = {(event.log, event.kind) for event in evidence if not event.job}
    for host in sorted({log.host for log, _ in alike})[:_MOST_HOSTS]:
        for event, account in pool.hosts[host].entries[-_MOST_HOST_ENTRIES:]:
            if account is None and (event.log, event.kind) in alike:
                entries.append((event, None))
    entries += [(event, None) for event in evidence]
    return entries


def _with_symptoms(pool: Pool, finding_id: str) -> list[Finding]:
    """The finding, then everything beneath it. One pass is enough, since a cause is listed before its symptoms."""
    family: dict[str, Finding] = {}
    for finding in pool.findings:
        if finding.id == finding_id or finding.caused_by in family:
            family[finding.id] = finding
    return list(family.values())
