"""Every job, rebuilt only when one of its accounts changes.

A job's id is its schedd and its number (cluster.proc). `mentions.py` finds the schedd's host, and `namesakes.py` tells
apart the jobs that have the same number there.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from operator import attrgetter

from condortui.model.condor.codes import Universe
from condortui.model.condor.local_daemons import LocalDaemon, schedd_id
from condortui.model.jobs.job import DEDICATED_SCHEDULER, Account, Ending, Job, Run, Status, job_order
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.moments import ONE_STAMP
from condortui.pool.hosts.host import Host
from condortui.pool.jobs.early_starters import number_early_starters
from condortui.pool.jobs.idle_jobs import IdleJobs
from condortui.pool.jobs.mentions import Mentions, Schedds
from condortui.pool.jobs.namesakes import by_schedd, other_schedds_on, reused_at
from condortui.pool.jobs.queue import Ads, Queue
from condortui.pool.jobs.runs import Joiner
from condortui.pool.jobs.status import STATUS_OF_CODE, status_and_time
from condortui.pool.jobs.tally import Tallies
from condortui.pool.ledger import Ledger

_BEYOND_DOUBT = 5  # Seconds after a job's last line at which a queue without it shows that it has left.
_UNNUMBERED_KEPT = 5000
_START = attrgetter("start")
_FOLLOWS_A_RUN = Kind.having(Trait.FOLLOWS_A_RUN)
_KEPT_WHEN_TRIMMING = 0.75  # Of a job's cap on runs. The room that is left makes trimming rare.


class Jobs:
    def __init__(self, ledger: Ledger, hosts: Mapping[str, Host], time: Callable[[Event], float]) -> None:
        self.by_id: dict[str, Job] = {}
        self.unnumbered: list[Job] = []
        self.runs_on: defaultdict[str, dict[str, list[Run]]] = defaultdict(dict)
        self.changed: set[str] = set()  # Ids of the jobs that the diagnosis has yet to look at again.
        self.queues: dict[str, Queue] = {}  # By the schedd's id.
        self.other_schedds: dict[str, list[LocalDaemon]] = {}  # By host, for those that have any.
        self.tallies = Tallies()
        self.idle = IdleJobs()
        # Two parts of `by_id` that every review goes through. Most of a long queue is in neither.
        self.started: dict[str, Job] = {}
        self.of_dags: dict[str, Job] = {}  # Nodes' jobs, and any job that may be DAGMan's own.
        self.version = 0
        self.dropped = 0
        self._ledger, self._hosts, self._time = ledger, hosts, time
        self._mentions = Mentions(ledger, hosts)
        self.host_of = self._mentions.host_of
        self._joiner = Joiner(
            time, self.host_of, lambda start, line: hosts[line.log.host].clock.may_have_jumped_before(line, start)
        )
        self._schedds: dict[str, Schedds] = {}  # By job number.
        self._stale: dict[str, set[str | None]] = {}  # By job number: the schedds whose job must be rebuilt.
        self._namesakes: dict[str, set[str]] = {}  # By the plain id of a host and number: the other ids that it has.

    def id_of(self, account: Account | None) -> str | None:
        if account is None or (number := account.number) is None:
            return None
        if account.schedd_id:
            return _job_id(account.schedd_id, number)
        schedds = self._schedds.get(number, {})
        if account.schedd in schedds:
            return _job_id(schedds[account.schedd], number)
        return _job_id(self._mentions.shown(self._mentions.resolve(account.schedd)), number)

    def siblings(self, account: Account) -> list[Account]:
        """Every account of the same job."""
        number = account.number or ""
        schedds = self._schedds.get(number, {})
        if account.schedd not in schedds:
            return []
        return self._accounts(number, schedds[account.schedd])

    def touch_all(self) -> None:
        for number, filed in self._ledger.accounts.items():
            self._ledger.touched[number] = set(filed)

    def take_queue(self, schedd: str, answer: Ads) -> Iterator[None]:
        queue = self._queue_that_gave(schedd, answer)
        changed = yield from queue.take_queue(answer, self._hosts[schedd].clock.skew)
        for number in changed:
            self._make_stale(schedd, [number])
            yield
        # The answer may now be newer than a line that won against the one before.
        for job in self.by_id.values():
            if job.schedd == schedd and not job.has_left and not _agrees_with_its_ad(job):
                self._make_stale(schedd, [(job.id or "").rpartition("#")[2]])
            yield

    def take_history(self, schedd: str, answer: Ads) -> None:
        queue = self._queue_that_gave(schedd, answer)
        self._make_stale(schedd, queue.take_history(answer, self._hosts[schedd].clock.skew))

    def take_pasted(self, schedd: str, answer: Ads) -> None:
        self._make_stale(schedd, self.queues.setdefault(schedd_id(schedd, ""), Queue()).take_pasted(answer))

    def _queue_that_gave(self, host: str, answer: Ads) -> Queue:
        return self.queues.setdefault(schedd_id(host, answer.reply.subject), Queue())

    def find_other_schedds(self, host: Host) -> None:
        others, before = other_schedds_on(host), self.other_schedds.get(host.name, [])
        if others == before:
            return
        self.other_schedds[host.name] = others
        self.touch_all()
        for other in (*before, *others):
            self._ledger.directory.own_schedd(host.name, other.name)
            if queue := self.queues.get(schedd_id(host.name, other.name)):
                self._make_stale(host.name, [*queue.listed, *queue.history])

    def touch_running_on(self, host: str) -> None:
        for job_id, runs in self.runs_on.get(host, {}).items():
            if runs[-1].end is None:
                self._make_stale(self.by_id[job_id].schedd, [job_id.rpartition("#")[2]])

    def _make_stale(self, schedd: str | None, numbers: Iterable[str]) -> None:
        for number in numbers:
            self._stale.setdefault(number, set()).add(schedd)

    def regroup(self) -> Iterator[None]:
        """Works out which accounts are of one job. This needs no clocks, and the clocks need it."""
        number_early_starters(self._ledger, self._hosts)
        touched = self._ledger.touched
        for number in list(touched):
            mentions = touched.pop(number)
            before, after = self._schedds.get(number, {}), self._mentions.schedds_for(number)
            self._schedds[number] = after
            if before != after:
                mentions |= {mention for mention in after if mention not in before or before[mention] != after[mention]}
            # Accounts that move from one job to another change both.
            stale = self._stale.setdefault(number, set())
            for mention in mentions:
                if mention in before:
                    stale.add(before[mention])
                if mention in after:
                    stale.add(after[mention])
            yield

    def rebuild(self) -> Iterator[None]:
        for number in list(self._stale):
            groups: dict[str | None, list[Account]] = {schedd: [] for schedd in self._stale.pop(number)}
            filed = self._ledger.accounts.get(number, {})
            for mention, schedd in self._schedds.get(number, {}).items():
                if schedd in groups:
                    groups[schedd] += filed.get(mention, ())
            for schedd, accounts in groups.items():
                self._put_all(_job_id(schedd, number), self._jobs_numbered(number, schedd, accounts))
                yield
        unnumbered = []
        for account in list(self._ledger.unnumbered):
            unnumbered.append(self._build(None, None, [account], None))
            yield
        self.unnumbered = unnumbered

    def trim_runs(self, accounts_per_job: int) -> Iterator[None]:
        """Forgets the oldest runs and rejections of a job that has very many."""
        for account in list(self._ledger.unnumbered)[:-_UNNUMBERED_KEPT]:
            self._ledger.unfile(account)
        keep = int(accounts_per_job * _KEPT_WHEN_TRIMMING)
        changed = [self.by_id[job_id] for job_id in self.changed if job_id in self.by_id]
        for job in changed:
            if max(len(job.runs), len(job.queue)) <= accounts_per_job:
                continue
            old = sorted(job.queue, key=lambda account: self._time(account.events[0]))[:-keep]
            self._forget([*old, *(account for run in job.runs[:-keep] for account in run.accounts)])
            yield

    def trim(self, finished_jobs: int) -> Iterator[None]:
        """Forgets the jobs heard of longest ago, but never one that is running or that its schedd still lists."""
        limit = finished_jobs + finished_jobs // 10  # A tenth more is allowed, so that trimming is rare.
        if job_order.cache_info().currsize > 2 * max(limit, len(self.by_id)):
            job_order.cache_clear()  # Most of what it remembers is of jobs that have been dropped.
        if len(self.by_id) <= limit:
            return
        live = (Status.RUNNING, Status.SUSPENDED)
        done = [job for job in self.by_id.values() if job.status not in live and (job.has_left or not job.listing)]
        if len(done) <= limit:
            return
        # Jobs that are still in the queue sort last, so they are forgotten last.
        done.sort(key=lambda job: (job.status in (Status.IDLE, Status.HELD), job.last_seen))
        for job in done[: len(done) - finished_jobs]:
            if accounts := job.accounts:
                self._forget(accounts)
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
        accounts: list[Account] = []
        for mention, name in self._schedds[number].items():
            if name == schedd:
                accounts += filed.get(mention, ())
        return accounts

    def _put_all(self, plain_id: str, jobs: list[Job]) -> None:
        by_id = {job.id or "": job for job in jobs}
        self._put(plain_id, by_id.pop(plain_id, None))
        for job_id in sorted(self._namesakes.pop(plain_id, set()) | by_id.keys()):
            self._put(job_id, by_id.get(job_id))
        if by_id:
            self._namesakes[plain_id] = set(by_id)

    def _put(self, job_id: str, job: Job | None) -> None:
        if before := self.by_id.pop(job_id, None):
            self.tallies.remove(before)
            self.idle.remove(job_id, before)
            self.started.pop(job_id, None)
            self.of_dags.pop(job_id, None)
            for run in before.runs:
                on_host = self.runs_on[run.host or ""]
                on_host.pop(job_id, None)
                if not on_host:
                    del self.runs_on[run.host or ""]
        if job:
            self.by_id[job_id] = job
            self.tallies.add(job)
            self.idle.add(job_id, job)
            if job.runs or job.status is Status.RUNNING:
                self.started[job_id] = job
            if job.listing and (job.listing.ad.dag_cluster or job.listing.ad.universe == Universe.SCHEDULER):
                self.of_dags[job_id] = job
            for run in job.runs:
                self.runs_on[run.host or ""].setdefault(job_id, []).append(run)
        self.changed.add(job_id)
        self.version += 1

    def _jobs_numbered(self, number: str, host: str | None, accounts: list[Account]) -> list[Job]:
        """Nearly always there is one."""
        if host is None or not (others := self.other_schedds.get(host)):
            return self._jobs_of_one_schedd(number, host, None, accounts)
        named: dict[str, LocalDaemon | None] = {"": None} | {other.name: other for other in others}
        queues = {name: self.queues.get(schedd_id(host, name)) for name in named}
        listings = {name: listing for name, queue in queues.items() if queue and (listing := queue.listing_of(number))}
        sorted_out = by_schedd(accounts, others, listings, self._time)
        return [
            job for name, own in sorted_out.items() for job in self._jobs_of_one_schedd(number, host, named[name], own)
        ]

    def _jobs_of_one_schedd(
        self, number: str, host: str | None, other: LocalDaemon | None, accounts: list[Account]
    ) -> list[Job]:
        """The newest first. Those of a queue that has since been wiped get an id such as `earlier@ap1#1.0`."""
        name = other.name if other else ""
        schedd = schedd_id(host, name) if host else None
        queue = self.queues.get(schedd or "")
        jobs: list[Job] = []
        while accounts or (not jobs and queue and queue.listing_of(number)):
            job, earlier = self._build(_job_id(schedd, number), host, accounts, queue), []
            if accounts and host and (cut := reused_at(job, self._time)):
                earlier = [account for account in accounts if self._time(account.events[0]) < cut]
                accounts = [account for account in accounts if self._time(account.events[0]) >= cut]
                job = self._build(job.id, host, accounts, queue)
            if schedd != host or _job_id(host, number) in self._namesakes:
                for account in (*accounts, *job.accounts):  # A run may have copies of them.
                    account.schedd_id = None if schedd == host else schedd
            jobs.append(job._replace(other_schedd=other) if other else job)
            if not (earlier and host and cut):
                break
            accounts, queue = earlier, Queue(asked_at=cut + _BEYOND_DOUBT)
            schedd = schedd_id(host, _name_of_earlier(name, len(jobs)))
        return jobs

    def _build(self, job_id: str | None, schedd: str | None, accounts: list[Account], answered: Queue | None) -> Job:
        time = self._time
        if job_id and answered and not accounts:  # Only the answers tell of it, as of most jobs in a long queue.
            unlogged = Job(job_id, schedd, None, Status.UNKNOWN, [], [], 0.0)
            return answered.corrected(unlogged, job_id.rpartition("#")[2], status_since=0.0)
        queue = [account for account in accounts if not account.is_run]
        runs = self._joiner.runs([account for account in accounts if account.is_run])
        owner = _owner(frozenset([account.owner for account in accounts]))
        last_seen = (runs[-1].end or runs[-1].start) if runs else 0.0
        if queue:
            queue.sort(key=lambda account: (time(account.events[0]), account.log.file, account.events[0].seq))
            last_seen = max(last_seen, time(queue[-1].events[-1]))
        _number_turns(runs, queue, time)
        status, status_since = status_and_time(runs, queue, time)
        job = Job(job_id, schedd, owner, status, self._ended_with_their_host(runs), queue, last_seen)
        if job_id and answered:
            return answered.corrected(job, job_id.rpartition("#")[2], status_since)
        return job

    def _ended_with_their_host(self, runs: list[Run]) -> list[Run]:
        """A run is over if its host has no startd and no starter. The schedd learns that only when the lease ends."""
        host = self._hosts.get(runs[-1].host or "") if runs and runs[-1].end is None else None
        answer = host.answers.processes if host else None
        if not (answer and answer.value) or answer.at <= runs[-1].start + 1:
            return runs
        if answer.value.of("startd") or answer.value.of("starter"):
            return runs
        lost = runs[-1]._replace(end=answer.at, ending=Ending.UNKNOWN, outcome="HTCondor on its host stopped running")
        return [*runs[:-1], lost]


def _agrees_with_its_ad(job: Job) -> bool:
    return job.listing is not None and STATUS_OF_CODE[job.listing.ad.status] is job.status


def _number_turns(runs: list[Run], queue: list[Account], time: Callable[[Event], float]) -> None:
    """Tells each account which run it goes with, so that events of one run can be kept before those of the next."""
    for turn, run in enumerate(runs):
        for account in run.accounts:
            account.turn = turn
            if account.stand_in:
                account.stand_in.turn = turn
    for account in queue:
        event = account.events[0]
        if event.kind in _FOLLOWS_A_RUN:
            last_run = _runs_begun_before(runs, time(event) + ONE_STAMP) - 1
            account.turn = last_run
        else:
            next_run = _runs_begun_before(runs, time(event))
            account.turn = next_run


def _runs_begun_before(runs: list[Run], instant: float) -> int:
    return bisect_left(runs, instant, key=_START)


@lru_cache(4096)
def _owner(named: frozenset[str | None]) -> str | None:
    """The user, without a domain. A parallel job's claims name the dedicated scheduler, which is not its owner."""
    users = []
    for name in named:
        if name and not name.startswith(DEDICATED_SCHEDULER):
            user, _, _ = name.partition("@")
            users.append(user)
    return min(sorted(users), key=len, default=None)  # A submitter's name may have a group before the user.


def _name_of_earlier(schedd_name: str, queues_ago: int) -> str:
    return "-".join(filter(None, ("earlier", schedd_name, str(queues_ago) if queues_ago > 1 else "")))


def _job_id(schedd: str | None, number: str) -> str:
    return f"{schedd}#{number}" if schedd else number
