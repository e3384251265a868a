"""Every job, rebuilt only when one of its accounts changes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from condortui.model.address import is_ip
from condortui.model.event import Event
from condortui.model.job import Account, Job, Run, Status
from condortui.model.kinds import Kind
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger
from condortui.pool.runs import EXECUTE_SIDE, Joiner
from condortui.pool.status import status_of

Schedds = dict[str | None, str | None]
"""From what an account calls its schedd to the schedd's name in the job's id."""

_ADOPTION = 10  # Seconds from activation within which a starter logs its first line.
_STRAYS_KEPT = 5000


class Jobs:
    def __init__(self, ledger: Ledger, hosts: Mapping[str, Host], time: Callable[[Event], float]) -> None:
        self.by_id: dict[str, Job] = {}
        self.strays: list[Job] = []
        self.runs_on: defaultdict[str, dict[str, list[Run]]] = defaultdict(dict)
        self.changed: set[str] = set()  # For the diagnosis to take.
        self.version = 0
        self.dropped = 0
        self._ledger, self._hosts, self._time = ledger, hosts, time
        self._joiner = Joiner(time, self.host_of)
        self._schedds: dict[str, Schedds] = {}
        self._stale: dict[str, set[str | None]] = {}

    def id_of(self, account: Account | None) -> str | None:
        if account is None or (number := account.number) is None:
            return None
        schedds = self._schedds.get(number, {})
        if account.schedd in schedds:
            return _job_id(schedds[account.schedd], number)
        return _job_id(self._shown(account.schedd and self._ledger.directory.resolve(account.schedd)), number)

    def host_of(self, account: Account) -> str | None:
        """Where the account says that the job ran."""
        if account.log.daemon in EXECUTE_SIDE:
            return account.log.host if self._hosts[account.log.host].report.named else None
        return account.target and self._ledger.directory.resolve(account.target)

    def siblings(self, account: Account) -> list[Account]:
        """Every account of the same job."""
        schedds = self._schedds.get(account.number or "", {})
        return self._accounts(account.number or "", schedds.get(account.schedd)) if account.schedd in schedds else []

    def touch_all(self) -> None:
        for number, by_schedd in self._ledger.accounts.items():
            self._ledger.touched[number] = set(by_schedd)

    def regroup(self) -> Iterator[None]:
        """Works out which accounts are of one job. This needs no clocks, and the clocks need it."""
        self._adopt()
        touched = self._ledger.touched
        for number in list(touched):
            mentions = touched.pop(number)
            before, after = self._schedds.get(number, {}), self._group(number)
            self._schedds[number] = after
            stale = self._stale.setdefault(number, set())
            for mention in mentions | after.keys() if before != after else mentions:
                if mention in mentions or before.get(mention, "") != after.get(mention):
                    stale.update(schedds[mention] for schedds in (before, after) if mention in schedds)
            yield

    def rebuild(self) -> Iterator[None]:
        for number in list(self._stale):
            groups: dict[str | None, list[Account]] = {schedd: [] for schedd in self._stale.pop(number)}
            filed = self._ledger.accounts.get(number, {})
            for mention, schedd in self._schedds.get(number, {}).items():
                if schedd in groups:
                    groups[schedd] += filed.get(mention, ())
            for schedd, accounts in groups.items():
                job_id = _job_id(schedd, number)
                self._put(job_id, self._build(job_id, schedd, accounts) if accounts else None)
                yield
        strays = []
        for account in list(self._ledger.strays):
            strays.append(self._build(None, None, [account]))
            yield
        self.strays = strays

    def trim_runs(self, accounts_per_job: int) -> Iterator[None]:
        """Forgets the oldest runs and rejections of a job that has very many."""
        for account in list(self._ledger.strays)[:-_STRAYS_KEPT]:
            self._ledger.unfile(account)
        for job_id in [
            job_id for job_id in self.changed if (job := self.by_id.get(job_id)) and _size(job) > accounts_per_job
        ]:
            job = self.by_id[job_id]
            keep = accounts_per_job * 3 // 4
            old = sorted(job.queue, key=lambda account: self._time(account.events[0]))[:-keep]
            self._forget([*old, *(account for run in job.runs[:-keep] for account in run.accounts)])
            yield

    def trim(self, finished_jobs: int) -> Iterator[None]:
        """Forgets the jobs heard of longest ago, but never one that is running."""
        if len(self.by_id) <= finished_jobs + finished_jobs // 10:
            return
        live = (Status.RUNNING, Status.SUSPENDED)
        done = [job for job in self.by_id.values() if job.status not in live]
        if len(done) <= finished_jobs + finished_jobs // 10:
            return
        done.sort(key=lambda job: (job.status in (Status.IDLE, Status.HELD), job.last_seen))
        for job in done[: len(done) - finished_jobs]:
            self._forget(job.accounts)
            self._put(job.id or "", None)
            self.changed.discard(job.id or "")
            self.dropped += 1
            yield

    def _forget(self, accounts: list[Account]) -> None:
        number, doomed = accounts[0].number or "", set(accounts)
        filed = self._ledger.accounts.get(number, {})
        for mention in {account.schedd for account in accounts} & filed.keys():
            filed[mention] = [account for account in filed[mention] if account not in doomed]
            if not filed[mention]:
                del filed[mention]
                self._schedds.get(number, {}).pop(mention, None)
        if not filed:
            self._ledger.accounts.pop(number, None)
            self._schedds.pop(number, None)

    def _accounts(self, number: str, schedd: str | None) -> list[Account]:
        filed = self._ledger.accounts.get(number, {})
        return [a for mention, name in self._schedds[number].items() if name == schedd for a in filed.get(mention, ())]

    def _put(self, job_id: str, job: Job | None) -> None:
        if before := self.by_id.pop(job_id, None):
            for run in before.runs:
                self.runs_on[run.host or ""].pop(job_id, None)
        if job:
            self.by_id[job_id] = job
            for run in job.runs:
                self.runs_on[run.host or ""].setdefault(job_id, []).append(run)
        self.changed.add(job_id)
        self.version += 1

    def _build(self, job_id: str | None, schedd: str | None, accounts: list[Account]) -> Job:
        time = self._time
        queue = [account for account in accounts if not account.is_run]
        runs = self._joiner.runs([account for account in accounts if account.is_run] if queue else accounts)
        owner = _owner(frozenset([account.owner for account in accounts]))
        last_seen = (runs[-1].end or runs[-1].start) if runs else 0.0
        if queue:
            queue.sort(key=lambda account: (time(account.events[0]), account.log.file, account.events[0].seq))
            last_seen = max(last_seen, time(queue[-1].events[-1]))
        _number_turns(runs, queue, time)
        return Job(job_id, schedd, owner, status_of(runs, queue, time), runs, queue, last_seen)

    def _group(self, number: str) -> Schedds:
        """Two schedds may use one number, and one schedd may go by several names."""
        resolve, hosts = self._ledger.directory.resolve, self._hosts
        filed = {mention: accounts for mention, accounts in self._ledger.accounts.get(number, {}).items() if accounts}
        names = {mention: mention and resolve(mention) for mention in filed}
        watched = {name for name in names.values() if name and name in hosts}
        others = {name for name in names.values() if name and name not in watched}
        if len(watched) == 1 and len(others) == 1 and self._is_same(min(watched), min(others), filed, names):
            home, other = watched.pop(), others.pop()
            best = home if hosts[home].report.named or is_ip(other) else other
            return dict.fromkeys(names, self._shown(best))
        if None in names:
            names[None] = next(iter(watched | others)) if len(watched | others) == 1 else self._nearest(filed, names)
        return {mention: self._shown(name) for mention, name in names.items()}

    def _is_same(self, host: str, other: str, filed: dict[str | None, list[Account]], names: Schedds) -> bool:
        """Whether a schedd that we cannot place is a watched host after all."""
        if not self._hosts[host].report.named or not self._ledger.directory.names_of(host):
            return True
        places: defaultdict[str | None, set[str | None]] = defaultdict(set)
        for mention, accounts in filed.items():
            places[names[mention]].update(self.host_of(account) for account in accounts if account.is_run)
        return is_ip(other) and bool(places[host] & places[other] - {None})

    def _nearest(self, filed: dict[str | None, list[Account]], names: Schedds) -> str | None:
        """For an account that lost its first lines: the schedd whose job of this number was on the same host."""
        here = {self.host_of(account) for account in filed[None]} - {None}
        there = {names[m] for m, accounts in filed.items() if m and any(self.host_of(a) in here for a in accounts)}
        return there.pop() if len(there) == 1 else None

    def _shown(self, name: str | None) -> str | None:
        return None if name and name in self._hosts and not self._hosts[name].report.named else name

    def _adopt(self) -> None:
        """A starter that fails before naming its job is tied to it through the startd's account of the slot."""
        for stray in list(self._ledger.strays):
            host = self._hosts[stray.log.host]
            slot = host.slots.get(stray.slot or "slot1")
            if stray.log.daemon != "starter" or slot is None:
                continue
            at = host.clock.utc(stray.events[0])
            if not any(log.daemon == "startd" and host.clock.utc(last) >= at - 1 for log, last in host.last.items()):
                continue
            begins = stray.events[0].fields.get("schedd") is not None
            for step in reversed(slot.history):
                began = host.clock.utc(step.event)
                if step.account and began <= at:
                    ended = step.account.end and host.clock.utc(step.account.end) < at
                    if not ended and (not begins or at - host.clock.utc(step.account.events[0]) <= _ADOPTION):
                        self._ledger.unfile(stray)
                        stray.schedd, stray.number = stray.schedd or step.account.schedd, step.account.number
                        self._ledger.file(stray)
                    break


def _number_turns(runs: list[Run], queue: list[Account], time: Callable[[Event], float]) -> None:
    """Offers lead to the next run. A hold or a removal follows the last."""
    for turn, run in enumerate(runs):
        for account in run.accounts:
            account.turn = turn
            if account.stand_in:
                account.stand_in.turn = turn
    for account in queue:
        event = account.events[0]
        after = event.kind in (Kind.JOB_HELD, Kind.JOB_REMOVED)
        account.turn = bisect_left(runs, time(event) + after / 2, key=lambda run: run.start) - after


@lru_cache(4096)
def _owner(named: frozenset[str | None]) -> str | None:
    return min(
        (name.partition("@")[0] for name in named if name and not name.startswith("DedicatedScheduler")), default=None
    )


def _size(job: Job) -> int:
    return max(len(job.runs), len(job.queue))


def _job_id(schedd: str | None, number: str) -> str:
    return f"{schedd}#{number}" if schedd else number
