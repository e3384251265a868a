"""What the folds learn that belongs to the whole pool, and not to one host."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

from condortui.model.jobs.dag import DagLog
from condortui.model.jobs.job import Account, Entry
from condortui.model.logs.event import Log
from condortui.pool.contacts import Contacts
from condortui.pool.faults import Faults
from condortui.pool.hosts.directory import Directory

_OFFERS_KEPT = 40  # For each slot, from each log.
_DAGS_KEPT = 1000


@dataclass(slots=True)
class LoggedDag:
    log: Log
    told: DagLog
    account: Account | None = None  # Of DAGMan's own job, once a line has given its number.


class Offers:
    """The latest lines about one slot. Each log has its own room, so that one read later crowds out no other."""

    __slots__ = ("_by_log",)

    def __init__(self) -> None:
        self._by_log: dict[Log, deque[Entry]] = {}

    def append(self, entry: Entry) -> None:
        log = entry[0].log
        if log not in self._by_log:
            self._by_log[log] = deque(maxlen=_OFFERS_KEPT)
        self._by_log[log].append(entry)

    def latest(self, count: int) -> list[Entry]:
        """That many of each log."""
        logs = sorted(self._by_log, key=attrgetter("host", "file"))
        return [entry for log in logs for entry in list(self._by_log[log])[-count:]]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.latest(_OFFERS_KEPT))


@dataclass
class Ledger:
    directory: Directory = field(default_factory=Directory)
    faults: Faults = field(default_factory=Faults)
    contacts: Contacts = field(default_factory=dict)
    # By job number, then schedd.
    accounts: dict[str, dict[str | None, list[Account]]] = field(
        default_factory=lambda: defaultdict(partial(defaultdict, list))
    )
    # The keys of `accounts` that have changed since the jobs were last rebuilt.
    touched: defaultdict[str, set[str | None]] = field(default_factory=lambda: defaultdict(set))
    # Accounts whose log has not said which job they are of. This is a set that keeps its order.
    unnumbered: dict[Account, None] = field(default_factory=dict)
    # What the negotiator and schedds said of each slot, by its host as they name it.
    offers: defaultdict[str, dict[str, Offers]] = field(default_factory=lambda: defaultdict(dict))
    offer_counts: Counter[str] = field(default_factory=Counter)
    dags: deque[LoggedDag] = field(default_factory=lambda: deque(maxlen=_DAGS_KEPT))

    def file(self, account: Account) -> None:
        if (number := account.number) is None:
            self.unnumbered[account] = None
        else:
            self.accounts[number][account.schedd].append(account)
            self.touched[number].add(account.schedd)

    def unfile(self, account: Account) -> None:
        if account.number is None:
            self.unnumbered.pop(account, None)
        elif account in (siblings := self.accounts.get(account.number, {}).get(account.schedd, [])):
            siblings.remove(account)
            self.touch(account)

    def touch(self, account: Account) -> None:
        if account.number is not None:
            self.touched[account.number].add(account.schedd)

    def offer(self, entry: Entry) -> None:
        _, account = entry
        if account and account.target and account.slot:
            slots = self.offers[account.target]
            if account.slot not in slots:
                slots[account.slot] = Offers()
            slots[account.slot].append(entry)
            self.offer_counts[account.target] += 1

    @property
    def peer_count(self) -> int:
        return max(self.directory.size, len(self.offers), len(self.contacts))

    def keep_only(self, hosts: set[str]) -> None:
        """Forgets the contacts, offers and addresses of every other host."""
        resolve = self.directory.resolve
        for logger, peer, what in list(self.contacts):
            if resolve(peer) not in hosts:
                del self.contacts[logger, peer, what]
        for target in list(self.offers):
            if resolve(target) not in hosts:
                del self.offers[target]
                del self.offer_counts[target]
        self.directory.keep_only(hosts)
