"""Which events the cursor points at."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.job import Account, Entry
from condortui.model.kinds import Severity
from condortui.pool.pool import Pool
from condortui.pool.store import time_key

_JOBS = 30


class Scope(NamedTuple):
    """With nothing set, the whole pool."""

    title: str = ""
    slot: tuple[str, str] | None = None  # Host and name.
    finding: str | None = None

    def newest_first(self, pool: Pool, until: float) -> Iterator[Entry]:
        if self.slot:
            return _merged(pool, until, *_of_slot(pool, *self.slot, until))
        if self.finding:
            return _merged(pool, until, _of_finding(pool, self.finding), ())
        return merge(
            *(_of_host(pool, name, until) for name in pool.hosts), key=lambda entry: pool.time(entry[0]), reverse=True
        )


def _of_host(pool: Pool, name: str, until: float) -> Iterator[Entry]:
    host = pool.hosts[name]
    entries = pool.store.of(host)
    return reversed(entries[: bisect_right(entries, until, key=time_key(host))])


def _merged(pool: Pool, until: float, gathered: Iterable[Entry], in_order: Iterable[Entry]) -> Iterator[Entry]:
    def time(entry: Entry) -> float:
        return pool.time(entry[0])

    seen: set[int] = set()
    for entry in merge(
        sorted((e for e in gathered if time(e) <= until), key=time, reverse=True), in_order, key=time, reverse=True
    ):
        if id(entry[0]) not in seen and entry[0].kind != "job-listed":
            seen.add(id(entry[0]))
            yield entry


def _entries(accounts: Iterable[Account]) -> list[Entry]:
    return [(event, account) for account in accounts for event in account.events]


def _of_slot(pool: Pool, name: str, slot_name: str, until: float) -> tuple[list[Entry], Iterator[Entry]]:
    """Its own lines, its jobs' lines from every host, and its startd's trouble: a denial names no slot."""
    host = pool.hosts[name]
    slot = host.slots[slot_name]
    steps = [*slot.history, *filter(None, [slot.listed])]
    ran = dict.fromkeys(step.account for step in reversed(steps) if step.account)
    gathered: list[Entry] = []
    for account in islice(ran, _JOBS):
        if job := pool.jobs.by_id.get(pool.jobs.id_of(account) or ""):
            here = (
                run for run in job.runs[-_JOBS:] if account in run.accounts or (run.host, run.slot) == (name, slot_name)
            )
            gathered += _entries([*job.queue[-_JOBS:], *(other for run in here for other in run.accounts)])
    for target, slots in pool.ledger.offers.items():
        if slot_name in slots and pool.resolve(target) == name:
            gathered += slots[slot_name]
    own = (
        entry
        for entry in _of_host(pool, name, until)
        if entry[0].slot == slot_name
        or (entry[0].slot is None and entry[1] is None and entry[0].message.severity is not Severity.INFO)
    )
    return gathered, own


def _of_finding(pool: Pool, finding_id: str) -> list[Entry]:
    family: list[Finding] = []
    for finding in pool.findings:
        if finding.id == finding_id or any(finding.caused_by == other.id for other in family):
            family.append(finding)
    gathered: list[Entry] = []
    for root in family[:1]:
        for job in filter(None, map(pool.jobs.by_id.get, root.jobs[-_JOBS:])):
            gathered += _entries(job.accounts[-10 * _JOBS :])
    kinds = {(event.log, event.kind) for finding in family for event in finding.evidence if not event.job}
    for name in sorted({log.host for log, _ in kinds})[:_JOBS]:
        gathered += [
            entry
            for entry in pool.hosts[name].entries[-2000:]
            if not entry[1] and (entry[0].log, entry[0].kind) in kinds
        ]
    return [*gathered, *((event, None) for finding in family for event in finding.evidence)]
