"""What every log's fold does."""

from collections.abc import Callable
from typing import Any

from condortui.model.address import is_loopback, parse_address, peer_name, slot_name
from condortui.model.event import REPEATED, UTC, Event, Log
from condortui.model.job import Account, Entry
from condortui.model.kinds import Kind, Severity
from condortui.pool.contacts import note_contact
from condortui.pool.faults import FOLDED
from condortui.pool.host import EpochHint, Host
from condortui.pool.ledger import Ledger

Handler = Callable[[Event], Account | None]

# Within a run these are the job's trouble, and the run's own rules report them.
_OF_THE_RUN = {
    Kind.FATAL_ERROR,
    Kind.STACK_DUMP,
    Kind.DISK_FULL,
    Kind.FD_EXHAUSTION,
    Kind.PREEMPTION,
}
_LIFE = (
    Kind.DAEMON_STARTED, Kind.DAEMON_EXITED, Kind.DAEMON_SPAWNED, Kind.DAEMON_STOPPING,
    Kind.DAEMON_REAPED, Kind.DAEMON_CRASH, Kind.DAEMON_HUNG, Kind.FATAL_ERROR,
)  # fmt: skip


class Fold:
    """A handler takes an event and returns the account that it went into, if any."""

    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        self.log, self.host, self.ledger = log, host, ledger
        self._previous: Event | None = None
        self._names: dict[tuple[str | None, str | None], tuple[str | None, str | None]] = {}
        self.handlers: dict[Kind, Handler] = {
            Kind.VERSION: self._version,
            Kind.ADDRESS: self._address,
            Kind.AD_RECEIVED: self._ad_received,
            Kind.COLLECTOR_ANSWERED: self._collector_answered,
            Kind.STACK_DUMP: self.stack_dump,
        }
        if log.daemon not in ("shadow", "starter"):
            self.handlers |= dict.fromkeys(_LIFE, self.life)

    def take(self, events: list[Event], unshown: frozenset[Kind]) -> list[Entry]:
        """Returns the entries that are worth showing."""
        entries: list[Entry] = []
        handlers, otherwise, info, signal_failed = self.handlers, self.otherwise, Severity.INFO, Kind.SIGNAL_FAILED
        for event in events:
            kind = event.kind
            account = handlers.get(kind, otherwise)(event)
            self._previous = event
            if event.basis == REPEATED:
                self.host.clock.saw_repeated_hour(event.stamp)
            if event.message.severity is not info or kind is signal_failed:
                in_run = account is not None and account.is_run and kind in _OF_THE_RUN
                self.ledger.faults.add(event, fold=kind in FOLDED and not in_run)
            if kind not in unshown:
                entries.append((event, account))
        self.host.saw(events[0], events[-1])
        return entries

    def otherwise(self, event: Event) -> Account | None:
        return self.queued(event, None) if event.job else None

    def open(self, schedd: str | None, number: str | None, is_run: bool = True) -> Account:
        account = Account(self.log, schedd, number, is_run)
        self.ledger.file(account)
        return account

    def add(self, account: Account, event: Event) -> Account:
        account.events.append(event)
        self.ledger.touch(account)
        return account

    def queued(self, event: Event, schedd: str | None, number: str | None = None) -> Account:
        """An account of one event that is about a job but about none of its runs."""
        account = self.open(schedd, number or event.job, is_run=False)
        account.events.append(event)
        self.place(account, event)
        return account

    def place(self, account: Account, event: Event) -> None:
        """Takes the execute host, slot and owner from a line that names them."""
        get = event.fields.get
        key = get("startd"), get("name")
        if (known := self._names.get(key)) is None:
            known = self._names[key] = self._target(*key)
            forget_oldest(self._names, 5000)
        account.target, account.slot = known[0] or account.target, known[1] or account.slot
        account.owner = get("owner") or account.owner

    def _target(self, startd: str | None, name: str | None) -> tuple[str | None, str | None]:
        machine = name.rpartition("@")[2] if name else None
        return (self.peer(startd, machine) if startd else machine), slot_name(name) or (name and "slot1")

    def peer(self, text: str, name: str | None = None) -> str | None:
        """The name to look a peer up by, learning what its address tells."""
        if address := parse_address(text):
            self.ledger.directory.hear(address, name)
        found = (address and address.alias) or name or peer_name(text)
        return self.log.host if found and is_loopback(found) else found

    def life(self, event: Event) -> None:
        daemon = event.fields.get("daemon")
        own = event.kind in (Kind.DAEMON_STARTED, Kind.DAEMON_EXITED, Kind.FATAL_ERROR)
        if own or daemon:
            self.host.mark(self.log.daemon if own else str(daemon).lower(), event)

    def stack_dump(self, event: Event) -> Account | None:
        """The line before it, if it was written just before, reveals the zone."""
        before = self._previous
        if before and event.basis == UTC and (event.stamp - before.stamp) % 1800 < 60:
            self.hint(before, before.stamp - event.stamp)
        return None

    def hint(self, event: Event, offset: float) -> None:
        if event.basis < UTC and abs(offset) <= 14 * 3600 + 60:
            self.host.epochs[self.log] = EpochHint(event, round(offset / 900) * 900)

    def _version(self, event: Event) -> None:
        self.host.versions[self.log.daemon] = event.fields["version"]

    def _address(self, event: Event) -> None:
        if address := parse_address(event.fields["address"]):
            self.ledger.directory.own(self.log.host, address)

    def _ad_received(self, event: Event) -> None:
        daemon = {"MasterAd": "master", "ScheddAd": "schedd"}.get(event.fields["ad"], "startd")
        name = event.fields["name"].rpartition("@")[2]
        note_contact(self.ledger.contacts, name, daemon, event)
        if "new" in event.fields:
            note_contact(self.ledger.contacts, name, f"new {daemon}", event)

    def _collector_answered(self, event: Event) -> None:
        note_contact(self.ledger.contacts, self.log.host, "query", event)


def forget_oldest(table: dict[Any, Any], keep: int) -> None:
    if len(table) > 2 * keep:
        for key in list(table)[:-keep]:
            del table[key]
