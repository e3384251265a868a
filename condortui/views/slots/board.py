"""The slot board."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from condortui.model.condor.slot_name import family_of, slot_order
from condortui.model.condor.start import Closure
from condortui.model.moments import ONE_MOMENT
from condortui.model.size import Size
from condortui.model.words import natural
from condortui.pool.hosts.host import Host, HostStatus
from condortui.pool.hosts.slot import Activity, Sighting, Slot, State, Transition
from condortui.pool.ledger import Offers
from condortui.pool.pool import Pool
from condortui.state.cores.rows import Unusable, Usage
from condortui.state.cores.stranded import SmallestJob, smallest_job
from condortui.views.slots import offers, slot_sizes
from condortui.views.slots.slot_row import Extremes, SlotRow
from condortui.views.steps import Steps, finish

GLYPHS: dict[str, str] = {
    State.UNCLAIMED: "○",
    State.MATCHED: "◐",
    State.CLAIMED: "●",
    State.OWNER: "◇",
    State.PREEMPTING: "◆",
    State.DRAINED: "▽",
    State.BACKFILL: "◍",
}

_OFFER_TICK = 5  # Seconds between checks for offers that have timed out.
_LATEST_OFFER_LINES = 6  # Of each log: enough to judge the present. The past needs them all.
_OPEN_TO_OFFERS = (State.UNCLAIMED, State.MATCHED, State.OWNER, State.BACKFILL)
_SLOTS_PER_STEP = 200
_SLOTS_WORTH_A_HOST = 5  # A host with no slots is as much work as this many.
_NO_SIZE = (None, None, None)
_natural = lru_cache(100_000)(natural)


class _HostRows(NamedTuple):
    """One host's part of the board."""

    version: int
    order: tuple[tuple[str, ...], str]
    rows: list[SlotRow]
    totals: Counter[str]
    has_offers: bool
    stuck: list[SlotRow]
    usage: Usage
    stale_slots: int
    drain_reason: str | None


class _Facts(NamedTuple):
    """What a row depends on besides its step."""

    size: Size | None
    drain_reason: str | None
    is_stopping: bool
    closure: Closure | None
    is_backfill: bool
    stale: bool
    reading_version: int


class _CachedRow(NamedTuple):
    made_from: Transition | Sighting
    facts: _Facts
    row: SlotRow
    is_child: bool


_InForce = dict[Slot, Transition | Sighting]


class _Inputs(NamedTuple):
    """Everything that the board depends on. While these stay the same, so does the board."""

    pool_version: int
    reading_version: int
    at: float | None
    offer_tick: float
    smallest_job: SmallestJob


_NEVER_BUILT = _Inputs(pool_version=-1, reading_version=-1, at=None, offer_tick=-1, smallest_job=SmallestJob())


class Board:
    """Keeps each host's rows until that host changes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._hosts: dict[str, _HostRows] = {}
        self._cached: dict[str, dict[Slot, _CachedRow]] = {}  # By host.
        self._inputs = _NEVER_BUILT
        self._outdated: dict[str, Host] = {}  # Hosts whose rows are still to be made again.
        self._has_new_hosts = self._has_new_rows = False  # Since `rows` was last put together.
        self._offer_counts: dict[str, int] = {}
        self._targets: dict[str, list[str]] = {}  # The names that each host goes by in offers.
        self.rows: list[SlotRow] = []
        self.version = 0
        self.totals: Counter[str] = Counter()  # By `SlotRow.counted_state`.
        self.usage = Usage()  # Of the hosts that we can see.
        self.stale_slots = 0
        self.extremes = Extremes()
        self.states_seen: set[tuple[str, str]] = set()  # Each state and activity that a row has ever had.

    def of(self, host: str) -> list[SlotRow]:
        return self._hosts[host].rows if host in self._hosts else []

    def usage_of(self, host: str) -> Usage:
        return self._hosts[host].usage if host in self._hosts else Usage()

    def drain_reason_of(self, host: str) -> str | None:
        return self._hosts[host].drain_reason if host in self._hosts else None

    def by_host(self) -> list[tuple[str, list[SlotRow]]]:
        return [(name, part.rows) for name, part in self._hosts.items()]

    def stuck_hosts(self) -> list[str]:
        return [name for name, part in self._hosts.items() if part.stuck]

    def first_stuck(self, rows: list[SlotRow]) -> int:
        """The index of the last stuck slot of the first host that has any, so that scrolling to it shows them all."""
        for part in self._hosts.values():
            if part.stuck:
                with suppress(ValueError):  # A filter may hide it.
                    return rows.index(part.stuck[-1])
                break
        return 0

    def update(self, now: float) -> None:
        finish(self.updating(now))

    def updating(self, now: float, at: float | None = None) -> Steps[None]:
        """`at` shows the pool as it was then.

        `rows` changes only at the end. What an update leaves undone, the next one does.
        """
        before = self._inputs
        smallest = smallest_job(self._pool) if at is None else SmallestJob()
        self._inputs = _Inputs(self._pool.version, self._pool.reading_version, at, now // _OFFER_TICK, smallest)
        if self._inputs != before:
            self._outdated |= self._hosts_changed_since(before)
        slots_in_step = 0
        for host in list(self._outdated.values()):
            self._rebuild(host, now, at)
            del self._outdated[host.name]
            slots_in_step += len(host.slots) + _SLOTS_WORTH_A_HOST
            if slots_in_step > _SLOTS_PER_STEP:
                slots_in_step = 0
                yield
        self._put_rows_together()

    def _put_rows_together(self) -> None:
        if self._has_new_hosts:
            self._hosts = dict(sorted(self._hosts.items(), key=lambda item: item[1].order))
        if self._has_new_rows:
            self.version += 1
            self.rows = []
            for part in self._hosts.values():
                self.rows += part.rows
        self._has_new_hosts = self._has_new_rows = False

    def _hosts_changed_since(self, before: _Inputs) -> dict[str, Host]:
        inputs = self._inputs
        if inputs.reading_version != before.reading_version or inputs.at != before.at:
            self._offer_counts, self._targets = {}, {}
            self._take_offers()
            return self._pool.hosts
        newly_offered = self._take_offers()
        offers_aged = inputs.offer_tick != before.offer_tick
        changed = {}
        for name, host in self._pool.hosts.items():
            part = self._hosts.get(name)
            if (
                not part
                or part.version != _version(host)
                or name in newly_offered
                or (offers_aged and part.has_offers)
                or (inputs.smallest_job != before.smallest_job and any(row.children for row in part.rows))
            ):
                changed[name] = host
        return changed

    def _take_offers(self) -> set[str]:
        """The hosts that the negotiator or a schedd has spoken of since the last call."""
        counts = self._pool.ledger.offer_counts
        if not self._offer_counts.keys() <= counts.keys():  # The pool has forgotten some peers.
            self._offer_counts, self._targets = {}, {}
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
        old = self._hosts.get(host.name)
        if old and old.rows == rows:  # As after most answers of the collector.
            self._hosts[host.name] = old._replace(version=_version(host))
            return
        part = _HostRows(
            version=_version(host),
            order=(_natural(host.name), host.name),
            rows=rows,
            totals=Counter(row.counted_state for row in rows),
            has_offers=any(row.offer for row in rows),
            stuck=[row for row in rows if row.is_stuck],
            usage=_usage(rows),
            stale_slots=sum(row.stale for row in rows),
            drain_reason=next((row.drain_reason for row in rows if row.drain_reason), None),
        )
        if old:
            self.totals.subtract(old.totals)
            self.usage.remove(old.usage)
            self.stale_slots -= old.stale_slots
        self.totals.update(part.totals)
        self.extremes = self.extremes.with_rows(rows)
        self.usage.add(part.usage)
        self.stale_slots += part.stale_slots
        self._hosts[host.name] = part
        self._has_new_rows = True
        self._has_new_hosts |= old is None

    def _rows(self, host: Host, moment: float, at: float | None) -> list[SlotRow]:
        stale = host.status is not HostStatus.OK
        offers_by_slot = [self._pool.ledger.offers[target] for target in self._targets.get(host.name, [])]
        steps = dict(host.board(at))
        rows = []
        for slot, row in self._plain_rows(host, steps, stale, at).items():
            if row.state in _OPEN_TO_OFFERS:
                for by_slot in offers_by_slot:
                    if entries := by_slot.get(slot.sighting.ad.name if slot.sighting else slot.name):
                        row = self._with_offer(row, host, entries, moment)
            rows.append(row)
        rows.sort(key=lambda row: slot_order(row.name))
        return rows

    def _plain_rows(self, host: Host, steps: _InForce, stale: bool, at: float | None) -> dict[Slot, SlotRow]:
        rows, parents, is_past = {}, [], at is not None
        children: defaultdict[tuple[str, int], list[Slot]] = defaultdict(list)  # By `family_of`.
        was_cached, now_cached = self._cached.get(host.name, {}), {}
        for slot, step in steps.items():
            size = slot_sizes.own_size(host, slot, step, is_past)
            drain_reason = None if is_past else _drain_reason(host, slot, step)
            closure = None if is_past or not slot.sighting else slot.sighting.ad.closure
            is_stopping, reading_version = host.is_stopping(slot, at), self._inputs.reading_version
            facts = _Facts(size, drain_reason, is_stopping, closure, slot.is_backfill, stale, reading_version)
            cached = was_cached.get(slot)
            if cached is None or cached.facts != facts or not _says_the_same(cached.made_from, step):
                cached = _CachedRow(step, facts, self._row(host, slot, step, facts), slot.parent != slot.name)
            now_cached[slot], rows[slot] = cached, cached.row
            if cached.is_child:
                children[family_of(slot.name)].append(slot)
            elif host.is_partitionable(slot):
                parents.append(slot)
        self._cached[host.name] = now_cached
        for slot in parents:
            whole = slot_sizes.whole_size(host, slot, steps[slot])
            sizes = {child: rows[child].size for child in children[family_of(slot.name)]}
            for child in () if is_past else slot_sizes.outlived(host, slot, whole, sizes):
                del rows[child], sizes[child]
            taken = list(sizes.values())
            overlapping = _claimed_beside(slot, rows) if slot.is_backfill else []
            cpus, memory_mb, gpus = slot_sizes.free_size(host, slot, whole, taken + overlapping, is_past) or _NO_SIZE
            ad = None if is_past else host.ad_since(slot, slot.resized)
            has_room = self._inputs.smallest_job.fits(memory_mb, ad.disk_kb if ad else None)
            rows[slot] = rows[slot]._replace(
                partitionable=True,
                cpus=cpus,
                memory_mb=memory_mb,
                gpus=gpus,
                whole=whole,
                children=len(taken),
                is_stranded=bool(taken) and not has_room,
                is_past=is_past,
            )
        return rows

    def _row(self, host: Host, slot: Slot, step: Transition | Sighting, facts: _Facts) -> SlotRow:
        job_id = step.job_id if isinstance(step, Sighting) else self._pool.jobs.id_of(step.account)
        job = self._pool.jobs.by_id.get(job_id or "")
        owner, _, _ = (step.owner or "").partition("@")
        if job and job.owner and owner in ("", "DedicatedScheduler"):
            owner = job.owner
        self.states_seen.add((step.state, step.activity))
        cpus, memory_mb, gpus = facts.size or _NO_SIZE
        return SlotRow(
            host=host.name,
            name=slot.name,
            state=step.state,
            activity=step.activity,
            job=job_id,
            owner=owner or None,
            since=host.since(step),
            partitionable=False,  # That can change while the step stays, so the caller decides it.
            stale=facts.stale,
            cpus=cpus,
            memory_mb=memory_mb,
            gpus=gpus,
            drain_reason=facts.drain_reason,
            is_backfill=facts.is_backfill,
            is_data_slot=slot.is_data_slot,
            is_stopping=facts.is_stopping,
            closure=facts.closure if step.state in (State.UNCLAIMED, State.OWNER) else None,
        )

    def _with_offer(self, row: SlotRow, host: Host, lines: Offers, moment: float) -> SlotRow:
        entries = lines.latest(_LATEST_OFFER_LINES) if self._inputs.at is None else list(lines)
        offer = offers.open_offer(self._pool, host, row.name, entries, moment)
        if offer is None:
            return row
        has_moved_on = row.state != State.MATCHED and row.since > offer.time + ONE_MOMENT
        return row if has_moved_on else row._replace(offer=offer.words, offered_job=offer.job)


def _says_the_same(before: Transition | Sighting, now: Transition | Sighting) -> bool:
    """Each answer of the collector gives every slot a new sighting, though few slots have changed."""
    if isinstance(before, Sighting) and isinstance(now, Sighting):
        old, new = before.ad, now.ad
        is_same_claim = before.since == now.since and before.job_id == now.job_id and old.owner == new.owner
        return is_same_claim and old.state == new.state and old.activity == new.activity
    return before is now


def _claimed_beside(backfill: Slot, rows: dict[Slot, SlotRow]) -> list[Size | None]:
    """What the ordinary slots of the same startd are using. A backfill slot cannot offer that."""
    ordinary = (row for slot, row in rows.items() if slot.startd == backfill.startd and not slot.is_backfill)
    return [row.size for row in ordinary if row.state in (State.CLAIMED, State.PREEMPTING)]


def _usage(rows: list[SlotRow]) -> Usage:
    usage = Usage()
    for row in rows:
        if not row.stale:
            # A partitionable slot may sit in Matched while it is open to jobs.
            is_open = row.partitionable and row.state == State.MATCHED
            counted = row._replace(state=State.UNCLAIMED) if is_open else row
            usage.count(counted, row.size, row.owner, row.job, Unusable.STRANDED if row.is_stranded else None)
    return usage


def _drain_reason(host: Host, slot: Slot, step: Transition | Sighting) -> str | None:
    """A busy slot also retires when it is preempted. Only an ad can tell that this is because of a drain."""
    if step.state != State.DRAINED and step.activity != Activity.RETIRING:
        return None
    request = host.startds[slot.startd].drain_request if slot.startd in host.startds else None
    ad = host.ad_since(slot, request)
    reason = ad.drain_reason if ad else None
    if reason is None and request and step.state == State.DRAINED:
        reason = request.fields.get("why")
    return reason


def _version(host: Host) -> int:
    """Both counters only go up, so their sum changes whenever either does."""
    return host.board_version + host.clock.version
