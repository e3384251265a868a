"""How much of the pool is in use, by whom, and how much work is lost. Screens and exports both read it from here.

It adds up sums that are kept elsewhere as jobs and slots change, so its cost does not grow with their number.
"""

from collections import defaultdict

from condortui.model.answer import Question
from condortui.model.condor.local_daemons import schedd_id
from condortui.model.words import natural
from condortui.pool.hosts.host import Host, HostStatus
from condortui.pool.jobs.tally import Tally
from condortui.pool.pool import Pool
from condortui.state.cores.rows import Unusable, Usage
from condortui.state.cores.silent import silent_hosts
from condortui.views.slots.board import Board
from condortui.views.slots.figures import Count, HostFigures, Resources, Totals, UserRow
from condortui.views.slots.unseen_slots import UnseenSlots
from condortui.views.steps import Steps, finish

_LOAD_LASTS = 1200  # Seconds. A collector drops an ad sooner than this, so an older one is not being renewed.


class Capacity:
    def __init__(self, pool: Pool, board: Board) -> None:
        self._pool, self._board = pool, board
        self._unseen = UnseenSlots(pool)
        self._built_for: object = None
        self._usage = Usage()
        self._silent: dict[str, float] = {}
        self._knows_every_slot = False
        self._listed: set[str | None] = set()  # The schedds whose queue we know in full.
        self._unlisted: set[str] = set()  # The other schedds that we follow.
        self.totals = Totals()

    def update(self) -> None:
        finish(self.updating())

    def updating(self, is_past: bool = False) -> Steps[None]:
        """The board must be up to date. Of the past, only its slots are known. The figures change only at the end."""
        inputs = (self._pool.version, self._pool.jobs.version, self._board.version, is_past)
        if inputs == self._built_for:
            return
        yield from self._unseen.updating()
        self._built_for = inputs
        self._find_schedds()
        self._add_up_slots(is_past)
        self.totals = Totals(resources=self._resources(is_past)) if is_past else self._totals()

    def users(self) -> list[UserRow]:
        """Those who hold the most come first."""
        tallies = defaultdict(Tally, {name: Tally() for name in self._usage.cores_by_user})
        partly_seen = set()
        for (owner, schedd), tally in self._pool.jobs.tallies.by_submitter.items():
            if owner:
                tallies[owner].add(tally)
                if schedd not in self._listed and _has_queued_jobs(tally):
                    partly_seen.add(owner)
        rows = []
        for name, tally in tallies.items():
            is_listed = self.knows_the_followed_queues and name not in partly_seen
            row = self._row(name, tally, is_listed, self._usage.cores_by_user[name])
            is_known = bool(self._usage.cores.total) and row.cores.value is not None
            rows.append(row._replace(memory_mb=self._usage.memory_by_user[name] if is_known else None))
        return sorted(rows, key=_most_first)

    def schedds(self) -> list[UserRow]:
        names = {*self._listed, *self._unlisted, *self._unseen.schedds, *self._usage.cores_by_schedd}
        tallies = defaultdict(Tally, {name: Tally() for name in names if name})
        for (_, schedd), tally in self._pool.jobs.tallies.by_submitter.items():
            if schedd:
                tallies[schedd].add(tally)
        cores = self._usage.cores_by_schedd
        rows = [self._row(name, tally, name in self._listed, cores[name]) for name, tally in tallies.items()]
        return sorted(rows, key=_most_first)

    @property
    def knows_the_followed_queues(self) -> bool:
        return bool(self._listed) and not self._unlisted

    def uncounted_schedds(self) -> list[str]:
        """Those that may have more jobs than were counted."""
        return sorted((self._unlisted | self._unseen.schedds) - self._listed, key=natural)

    def host(self, name: str, now: float) -> HostFigures:
        host, usage = self._pool.hosts[name], self._board.usage_of(name)
        if name in self._silent:
            usage = usage.all_unusable(Unusable.SILENT)
        figures = HostFigures(load=_load(host, now), drain_reason=self._board.drain_reason_of(name))
        if usage.cores.total and not usage.unsized:
            figures = figures._replace(cores=usage.cores)
        tally = self._pool.jobs.tallies.by_host.get(name)
        if tally and tally.runs:
            # The diagnosis may still count a job that has just been evicted.
            own_faults = min(self._pool.own_faults.get(name, 0), tally.failed_runs)
            figures = figures._replace(
                ended_runs=tally.ended_runs,
                failed_runs=tally.failed_runs - own_faults,
                job_fault_runs=own_faults,
                wasted=tally.wasted,
            )
        return figures

    def _find_schedds(self) -> None:
        self._listed, self._unlisted = set(), set()
        for host in self._pool.visited.values():
            for name in ("", *(other.name for other in self._pool.jobs.other_schedds.get(host.name, ()))):
                if _is_listed_in_full(host, name):
                    self._listed.add(schedd_id(host.name, name))
                elif name or host.writes("schedd", "shadow") or host.answers.was_asked(Question.QUEUE):
                    self._unlisted.add(schedd_id(host.name, name))

    def _add_up_slots(self, is_past: bool) -> None:
        self._usage = Usage()
        self._usage.add(self._board.usage)
        self._silent = {} if is_past else silent_hosts(self._pool)
        for usage in map(self._board.usage_of, self._silent):  # In a big pool, the board has such a host's last ads.
            self._usage.remove(usage)
            self._usage.add(usage.all_unusable(Unusable.SILENT))
        if self._unseen.is_known and not is_past:
            self._usage.add(self._unseen.usage)
            self._knows_every_slot = not self._usage.unsized
        else:
            self._knows_every_slot = not self._usage.unsized and not self._board.stale_slots

    def _resources(self, is_past: bool = False) -> Resources | None:
        usage = self._usage
        if not usage.cores.total:
            return None
        down = () if is_past else self._hosts_down()
        shares = usage.cores.copy(), usage.memory_mb.copy(), usage.gpus.copy()
        return Resources(*shares, self._knows_every_slot, down, is_past)

    def _hosts_down(self) -> tuple[str, ...]:
        """A startd that is down has no slots, so its cores would leave the totals with no word."""
        bare = (host for host in self._pool.visited.values() if not self._board.of(host.name))
        execute_hosts = (
            host for host in bare if host.slots or host.writes("startd") or "startd" in host.expected_daemons()
        )
        down = (host.name for host in execute_hosts if host.status is HostStatus.OK and host.is_down("startd"))
        return tuple(sorted(down, key=natural))

    def _totals(self) -> Totals:
        is_listed = self.knows_the_followed_queues and self._unseen.schedds <= self._listed
        idle = running = held = 0
        for (_, schedd), tally in self._pool.jobs.tallies.by_submitter.items():
            idle += tally.idle
            running += tally.running
            held += tally.held
            if schedd not in self._listed and _has_queued_jobs(tally):
                is_listed = False
        return Totals(Count(idle, is_listed), Count(running, is_listed), Count(held, is_listed), self._resources())

    def _row(self, name: str, tally: Tally, is_listed: bool, claimed_cores: int) -> UserRow:
        if self._usage.cores.total:
            # Without a collector, a job may be running on a host that we know nothing of.
            cores = Count(claimed_cores, self._knows_every_slot and self._unseen.is_known)
        else:
            cores = Count(tally.requested_cpus, is_listed)
        return UserRow(
            name=name,
            idle=Count(tally.idle, is_listed),
            running=Count(tally.running, is_listed),
            held=Count(tally.held, is_listed),
            cores=cores,
            wasted=tally.wasted if tally.runs else None,
            failed=tally.failed,
        )


def _is_listed_in_full(host: Host, schedd_name: str) -> bool:
    answer = host.answers.to(Question.QUEUE, schedd_name)
    return answer is not None and not answer.unread and host.answers_now(Question.QUEUE, schedd_name)


def _has_queued_jobs(tally: Tally) -> bool:
    return bool(tally.idle or tally.running or tally.held)


def _most_first(row: UserRow) -> tuple[int, int, int, int, tuple[str, ...]]:
    return -row.cores.seen, -row.running.seen, -row.idle.seen, -row.held.seen, natural(row.name)


def _load(host: Host, now: float) -> float | None:
    sighting = host.newest_sighting
    if sighting is None or host.status is not HostStatus.OK or now - sighting.at > _LOAD_LASTS:
        return None
    return sighting.ad.load
