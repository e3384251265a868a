"""The slot board."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from condortui.model.job import Entry
from condortui.model.kinds import Kind
from condortui.model.words import natural
from condortui.pool.host import Host
from condortui.pool.pool import Pool
from condortui.pool.slot import Slot, Transition

GLYPHS = {
    "Unclaimed": "○",
    "Matched": "◐",
    "Claimed": "●",
    "Owner": "◇",
    "Preempting": "◆",
    "Drained": "▽",
    "Backfill": "◍",
}
AWAITING, CLAIM_FAILED = "matched, awaiting claim", "matched, claim failed"

_MATCH_TIMEOUT = 120
_OFFER_TICK = 5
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

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.host}"

    @property
    def is_stuck(self) -> bool:
        """A partitionable slot may sit in Matched on a healthy pool."""
        return self.offer == CLAIM_FAILED or (self.state == "Matched" and not self.partitionable)

    @property
    def text(self) -> str:
        return (
            f"{self.name}@{self.host} {self.state}/{self.activity} {self.job or ''} {self.owner or ''} "
            f"{self.offer or ''}"
        )

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        """None for what only events have."""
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
                return self.state, self.activity, self.offer and "Matched"
        return None


class _Shelf(NamedTuple):
    version: int
    rows: list[SlotRow]
    totals: Counter[str]
    has_offers: bool
    stuck: list[SlotRow]


class Board:
    """Keeps each host's rows until that host changes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._shelves: dict[str, _Shelf] = {}
        self._made: dict[Slot, tuple[Transition, SlotRow]] = {}
        self._inputs: tuple[object, ...] = (None,) * 4
        self._offer_counts: dict[str, int] = {}
        self._targets: dict[str, list[str]] = {}  # The names that each host goes by in offers.
        self.rows: list[SlotRow] = []
        self.totals: Counter[str] = Counter()

    def of(self, host: str) -> list[SlotRow]:
        return self._shelves[host].rows if host in self._shelves else []

    def by_host(self) -> list[tuple[str, list[SlotRow]]]:
        return [(name, shelf.rows) for name, shelf in self._shelves.items()]

    def first_stuck(self, rows: list[SlotRow]) -> int:
        """The last stuck slot of the first host that has any, so that scrolling to it shows them all."""
        stuck = next((shelf.stuck for shelf in self._shelves.values() if shelf.stuck), None)
        return rows.index(stuck[-1]) if stuck and stuck[-1] in rows else 0

    def update(self, now: float, at: float | None = None) -> None:
        """`at` shows the pool as it was then."""
        pool, known = self._pool, len(self._shelves)
        inputs = pool.version, pool.reading_version, at, now // _OFFER_TICK
        if inputs == self._inputs:
            return
        everything, expiry = inputs[1:3] != self._inputs[1:3], inputs[3] != self._inputs[3]
        if inputs[1] != self._inputs[1]:
            self._made = {}
        self._inputs, changed = inputs, False
        offered = self._take_offers(everything)
        for name, host in pool.hosts.items():
            shelf, version = self._shelves.get(name), host.board_version + host.clock.version
            if not shelf or everything or shelf.version != version or name in offered or (expiry and shelf.has_offers):
                rows = self._rows(host, self._targets.get(name, []), now if at is None else at, at)
                totals, stuck = Counter(row.state for row in rows), [row for row in rows if row.is_stuck]
                self._shelves[name] = _Shelf(version, rows, totals, any(row.offer for row in rows), stuck)
                self.totals.update(totals)
                self.totals.subtract(shelf.totals if shelf else ())
                changed = True
        if len(self._shelves) != known:
            self._shelves = {name: self._shelves[name] for name in sorted(self._shelves, key=_natural)}
        if changed:
            self.rows = []
            for shelf in self._shelves.values():
                self.rows += shelf.rows

    def _take_offers(self, afresh: bool) -> set[str]:
        """The hosts that the negotiator or a schedd has spoken of since the last call."""
        counts = self._pool.ledger.offer_counts
        if afresh:
            self._offer_counts, self._targets = {}, {}
        fresh = {target: self._pool.resolve(target) for target, _ in counts.items() - self._offer_counts.items()}
        for target in fresh.keys() - self._offer_counts.keys():
            self._targets.setdefault(fresh[target], []).append(target)
        self._offer_counts = dict(counts)
        return set(fresh.values())

    def _rows(self, host: Host, targets: list[str], now: float, at: float | None) -> list[SlotRow]:
        stale, rows = host.status != "ok", []
        offers = [self._pool.ledger.offers[target] for target in targets]
        for slot, step in host.board(at):
            made_from, row = self._made.get(slot, (None, None))
            if row is None or made_from is not step or row.stale != stale:
                row = self._row(host, slot, step, stale)
                self._made[slot] = step, row
            if row.state in ("Unclaimed", "Matched", "Owner", "Backfill"):
                for slots in offers:
                    if slot.name in slots:
                        row = self._with_offer(row, host, list(slots[slot.name])[-6 if at is None else 0 :], now)
            rows.append(row)
        rows.sort(key=lambda row: _natural(row.name))
        return rows

    def _row(self, host: Host, slot: Slot, step: Transition, stale: bool) -> SlotRow:
        job_id = self._pool.jobs.id_of(step.account)
        job = self._pool.jobs.by_id.get(job_id or "")
        owner = (step.owner or "").partition("@")[0] or None
        if job and job.owner and owner in (None, "DedicatedScheduler"):
            owner = job.owner
        return SlotRow(
            host.name,
            slot.name,
            step.state,
            step.activity,
            job_id,
            owner,
            host.since(step),
            host.is_partitionable(slot),
            stale,
        )

    def _with_offer(self, row: SlotRow, host: Host, entries: list[Entry], now: float) -> SlotRow:
        pool = self._pool
        if all(entry[0].kind is Kind.SHADOW_STARTED for entry in entries):
            return row
        timed = sorted(
            ((pool.time(entry[0]), entry[0].kind is not Kind.MATCHED, entry) for entry in entries), key=lambda r: r[:2]
        )
        timed = [item for item in timed if now - _MATCH_TIMEOUT <= item[0] <= now + 2]
        if not timed:
            return row
        time, _, entry = timed[-1]
        offer = {Kind.MATCHED: AWAITING, Kind.CLAIM_FAILED: CLAIM_FAILED}.get(entry[0].kind)
        claims = (
            e
            for e in host.recent_claims
            if e.kind is Kind.CLAIMED and (e.slot or "slot1").partition("_")[0] == row.name
        )
        answered = any(time - 2 <= pool.time(claim) <= now for claim in claims) or (
            row.state != "Matched" and row.since > time + 2
        )
        return row if not offer or answered else row._replace(offer=offer, offered_job=pool.job_id(entry))
