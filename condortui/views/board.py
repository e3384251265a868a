"""The slot board."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from condortui.model.ads import SlotAd
from condortui.model.job import Entry
from condortui.model.words import natural
from condortui.pool.host import Host, HostStatus
from condortui.pool.pool import Pool
from condortui.pool.slot import Sighting, Slot, State, Transition
from condortui.views import offers

GLYPHS: dict[str, str] = {
    State.UNCLAIMED: "○",
    State.MATCHED: "◐",
    State.CLAIMED: "●",
    State.OWNER: "◇",
    State.PREEMPTING: "◆",
    State.DRAINED: "▽",
    State.BACKFILL: "◍",
}
AWAITING = offers.AWAITING
CLAIM_FAILED = offers.CLAIM_FAILED

_OFFER_TICK = 5  # Seconds between checks for offers that have timed out.
_LATEST_OFFER_LINES = 6  # Enough to judge the present. The past needs them all.
_OPEN_TO_OFFERS = (State.UNCLAIMED, State.MATCHED, State.OWNER, State.BACKFILL)
_natural = lru_cache(100_000)(natural)


class SlotRow(NamedTuple):
    host: str
    name: str
    state: str
    activity: str
    job: str | None
    owner: str | None
    since: float
    partitionable: bool
    stale: bool
    offer: str | None = None  # What the negotiator and schedd say, where the startd skips Matched.
    offered_job: str | None = None
    cpus: int | None = None  # For a partitionable slot, these three are what is still free.
    memory_mb: int | None = None
    gpus: int | None = None

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.host}"

    @property
    def is_stuck(self) -> bool:
        """A partitionable slot may sit in Matched on a healthy pool."""
        return self.offer == CLAIM_FAILED or (self.state == State.MATCHED and not self.partitionable)

    @property
    def text(self) -> str:
        return (
            f"{self.name}@{self.host} {self.state}/{self.activity} {self.job or ''} {self.owner or ''} "
            f"{self.offer or ''}"
        )

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        """The values that a filter term such as `host:` tests. None for a term that only events have."""
        match name:
            case "host":
                return (self.host,)
            case "slot":
                return (self.full_name,)
            case "job":
                return self.job, self.offered_job
            case "user":
                return (self.owner,)
            case "state":
                return self.state, self.activity, State.MATCHED if self.offer else None
        return None


class _HostRows(NamedTuple):
    """One host's part of the board."""

    version: int
    rows: list[SlotRow]
    totals: Counter[str]
    has_offers: bool
    stuck: list[SlotRow]


class _CachedRow(NamedTuple):
    made_from: Transition | Sighting
    ad: SlotAd | None
    row: SlotRow


class _Inputs(NamedTuple):
    """Everything that the board depends on. While these stay the same, so does the board."""

    pool_version: int
    reading_version: int
    at: float | None
    offer_tick: float


_NEVER_BUILT = _Inputs(pool_version=-1, reading_version=-1, at=None, offer_tick=-1)


class Board:
    """Keeps each host's rows until that host changes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._hosts: dict[str, _HostRows] = {}
        self._cached: dict[Slot, _CachedRow] = {}
        self._inputs = _NEVER_BUILT
        self._offer_counts: dict[str, int] = {}
        self._targets: dict[str, list[str]] = {}  # The names that each host goes by in offers.
        self.rows: list[SlotRow] = []
        self.totals: Counter[str] = Counter()
        self.states_seen: set[tuple[str, str]] = set()  # Each state and activity that a row has ever had.

    def of(self, host: str) -> list[SlotRow]:
        return self._hosts[host].rows if host in self._hosts else []

    def by_host(self) -> list[tuple[str, list[SlotRow]]]:
        return [(name, part.rows) for name, part in self._hosts.items()]

    def first_stuck(self, rows: list[SlotRow]) -> int:
        """The index of the last stuck slot of the first host that has any, so that scrolling to it shows them all."""
        for part in self._hosts.values():
            if part.stuck:
                last = part.stuck[-1]
                return rows.index(last) if last in rows else 0
        return 0

    def update(self, now: float, at: float | None = None) -> None:
        """`at` shows the pool as it was then."""
        before = self._inputs
        inputs = _Inputs(self._pool.version, self._pool.reading_version, at, now // _OFFER_TICK)
        if inputs == before:
            return
        self._inputs = inputs
        if inputs.reading_version != before.reading_version:
            self._cached = {}
        host_count = len(self._hosts)
        outdated = self._outdated_hosts(before)
        for host in outdated:
            self._rebuild(host, now, at)
        if len(self._hosts) != host_count:
            self._hosts = {name: self._hosts[name] for name in sorted(self._hosts, key=_natural)}
        if outdated:
            self.rows = []
            for part in self._hosts.values():
                self.rows += part.rows

    def _outdated_hosts(self, before: _Inputs) -> list[Host]:
        inputs = self._inputs
        if inputs.reading_version != before.reading_version or inputs.at != before.at:
            self._offer_counts, self._targets = {}, {}
            self._take_offers()
            return list(self._pool.hosts.values())
        newly_offered = self._take_offers()
        offers_aged = inputs.offer_tick != before.offer_tick
        outdated = []
        for name, host in self._pool.hosts.items():
            part = self._hosts.get(name)
            if not part or part.version != _version(host) or name in newly_offered or (offers_aged and part.has_offers):
                outdated.append(host)
        return outdated

    def _take_offers(self) -> set[str]:
        """The hosts that the negotiator or a schedd has spoken of since the last call."""
        counts = self._pool.ledger.offer_counts
        hosts = set()
        for target, _ in counts.items() - self._offer_counts.items():
            host = self._pool.resolve(target)
            hosts.add(host)
            if target not in self._offer_counts:
                self._targets.setdefault(host, []).append(target)
        self._offer_counts = dict(counts)
        return hosts

    def _rebuild(self, host: Host, now: float, at: float | None) -> None:
        rows = self._rows(host, now if at is None else at, at)
        part = _HostRows(
            version=_version(host),
            rows=rows,
            totals=Counter(row.state for row in rows),
            has_offers=any(row.offer for row in rows),
            stuck=[row for row in rows if row.is_stuck],
        )
        if old := self._hosts.get(host.name):
            self.totals.subtract(old.totals)
        self.totals.update(part.totals)
        self._hosts[host.name] = part

    def _rows(self, host: Host, moment: float, at: float | None) -> list[SlotRow]:
        stale = host.status is not HostStatus.OK
        offers_by_slot = [self._pool.ledger.offers[target] for target in self._targets.get(host.name, [])]
        rows = []
        for slot, step in host.board(at):
            cached = self._cached.get(slot)
            ad = slot.sighting.ad if slot.sighting and at is None else None  # An ad does not tell of the past.
            if cached is None or cached.made_from is not step or cached.ad is not ad or cached.row.stale != stale:
                cached = self._cached[slot] = _CachedRow(step, ad, self._row(host, slot, step, ad, stale))
                self.states_seen.add((step.state, step.activity))
            row = cached.row
            if row.state in _OPEN_TO_OFFERS:
                for by_slot in offers_by_slot:
                    if slot.name in by_slot:
                        row = self._with_offer(row, host, list(by_slot[slot.name]), moment)
            rows.append(row)
        rows.sort(key=lambda row: _natural(row.name))
        return rows

    def _row(self, host: Host, slot: Slot, step: Transition | Sighting, ad: SlotAd | None, stale: bool) -> SlotRow:
        job_id = step.job_id if isinstance(step, Sighting) else self._pool.jobs.id_of(step.account)
        job = self._pool.jobs.by_id.get(job_id or "")
        owner, _, _ = (step.owner or "").partition("@")
        if job and job.owner and owner in ("", "DedicatedScheduler"):
            owner = job.owner
        return SlotRow(
            host=host.name,
            name=slot.name,
            state=step.state,
            activity=step.activity,
            job=job_id,
            owner=owner or None,
            since=host.since(step),
            partitionable=host.is_partitionable(slot),
            stale=stale,
            cpus=ad.cpus if ad else None,
            memory_mb=ad.memory_mb if ad else None,
            gpus=ad.gpus if ad else None,
        )

    def _with_offer(self, row: SlotRow, host: Host, entries: list[Entry], moment: float) -> SlotRow:
        if self._inputs.at is None:
            entries = entries[-_LATEST_OFFER_LINES:]
        offer = offers.open_offer(self._pool, host, row.name, entries, moment)
        if offer is None:
            return row
        has_moved_on = row.state != State.MATCHED and row.since > offer.time + offers.CLOCK_SLACK
        return row if has_moved_on else row._replace(offer=offer.words, offered_job=offer.job)


def _version(host: Host) -> int:
    """Both counters only go up, so their sum changes whenever either does."""
    return host.board_version + host.clock.version
