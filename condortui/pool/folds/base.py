"""What every log's fold does."""

from collections.abc import Callable
from typing import Any, NamedTuple

from condortui.model.condor.slot_name import ONLY_SLOT
from condortui.model.jobs.job import Account, Entry
from condortui.model.lengths import HALF_HOUR, HOUR, MINUTE, QUARTER_HOUR
from condortui.model.logs.address import is_loopback, machine_name, parse_address, peer_name, slot_name
from condortui.model.logs.blanks import is_blanked
from condortui.model.logs.event import LOCAL, REPEATED, UTC, Event, Log
from condortui.model.logs.kinds import Kind, Severity, Trait
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of
from condortui.pool.contacts import Contact, note_contact
from condortui.pool.faults import FOLDED
from condortui.pool.hosts.host import EpochHint, Host
from condortui.pool.ledger import Ledger

Handler = Callable[[Event], Account | None]

_EXCUSES = Kind.having(Trait.EXCUSES_NEIGHBOURS)
_RUN_FAULTS = Kind.having(Trait.RUN_FAULT)
_OWN_LIFE = Kind.having(Trait.OWN_LIFE)
_LIFE = _OWN_LIFE | Kind.having(Trait.CHILD_LIFE)

_LARGEST_OFFSET = 14 * HOUR + MINUTE  # No zone is farther from UTC than 14 hours, and a hint may be a minute out.
_PLACES_KEPT = 5000

# By type of ad: the contact that any such ad shows, and the one that a new ad shows. Other types are a startd's.
_AD_CONTACTS = {"MasterAd": (Contact.MASTER, Contact.NEW_MASTER), "ScheddAd": (Contact.SCHEDD, Contact.NEW_SCHEDD)}
_STARTD_AD_CONTACTS = (Contact.STARTD, Contact.NEW_STARTD)


class _Place(NamedTuple):
    host: str | None
    slot: str | None


class Fold:
    """Reads one log's events in order, and notes what they say in its host and in the ledger.

    Each event goes to the handler for its kind, or else to `otherwise`. A handler returns the account that the event
    went into, if any.
    """

    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        self.log, self.host, self.ledger = log, host, ledger
        self.host_faults = FOLDED
        self._previous: Event | None = None
        self._places: dict[tuple[str | None, str | None], _Place] = {}  # By a line's `startd` and `name` fields.
        self.handlers: dict[Kind, Handler] = {
            Kind.VERSION: self._version,
            Kind.ADDRESS: self._address,
            Kind.AD_RECEIVED: self._ad_received,
            Kind.COLLECTOR_ANSWERED: self._collector_answered,
            Kind.STACK_DUMP: self._stack_dump,
            Kind.NOTICE: self._aside,
            Kind.UNFAMILIAR_ERROR: self._aside,
            Kind.HINT: self._hint,
            Kind.RECONFIGURED: self.host.reconfigs.append,
        }
        if log_type_of(log.daemon).lifetime is not Lifetime.PER_JOB:
            self.handlers |= dict.fromkeys(_LIFE, self.life)

    def take(self, events: list[Event], unshown: frozenset[Kind]) -> list[Entry]:
        """Returns the entries that are worth showing."""
        entries: list[Entry] = []
        # Every event passes through this loop, and local names are the quickest to look up.
        handlers, otherwise = self.handlers, self.otherwise
        info, excuses = Severity.INFO, _EXCUSES
        basis = (self._previous or events[0]).basis
        for event in events:
            if event.basis != basis:
                basis = event.basis
                self._basis_changed(events[0], event)
            kind = event.kind
            account = handlers.get(kind, otherwise)(event)
            self._previous = event
            if event.basis == REPEATED:
                self.host.clock.saw_repeated_hour(event.stamp)
            if event.message.severity is not info or kind in excuses:
                in_run = account is not None and account.is_run and kind in _RUN_FAULTS
                self.ledger.faults.add(event, fold=kind in self.host_faults and not in_run)
            if kind not in unshown:
                entries.append((event, account))
        self.host.saw(events[0], events[-1])
        return entries

    def _basis_changed(self, first: Event, event: Event) -> None:
        """A reconfig can switch between local time and epochs. The lines on either side then show the zone."""
        before = self._previous
        assert before is not None  # The first event of a log changes nothing.
        self.host.saw(first, before)
        if before.kind is not Kind.RECONFIGURED or (event.stamp - before.stamp) % QUARTER_HOUR >= MINUTE:
            return
        if event.basis == UTC:
            self.note_offset(before, before.stamp - event.stamp)
        elif before.basis == UTC:
            self.note_offset(event, event.stamp - before.stamp)

    def _hint(self, event: Event) -> None:
        self.ledger.faults.add(event, fold=True)

    def otherwise(self, event: Event) -> Account | None:
        return self.queued(event, None) if event.job else None

    def run_in_progress(self, event: Event) -> Account | None:
        """The run that a line is part of, where its log can tell without the line's help."""
        return None

    def is_at_rest(self, is_running: Callable[[Account], bool]) -> bool:
        """Whether the log may never grow again, and nothing would be lost by reading it afresh if it did."""
        return False

    def _aside(self, event: Event) -> Account | None:
        account = self.run_in_progress(event)
        return self.add(account, event) if account else None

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
        if (place := self._places.get(key)) is None:
            place = self._places[key] = self._read_place(*key)
            forget_oldest(self._places, _PLACES_KEPT)
        account.target = place.host or account.target
        account.slot = place.slot or account.slot
        account.owner = get("owner") or account.owner

    def _read_place(self, startd: str | None, name: str | None) -> _Place:
        """From a startd's address, and a name such as `slot1@host`."""
        machine, slot = None, None
        if name:
            machine, slot = machine_name(name), slot_name(name) or ONLY_SLOT
        if machine and is_blanked(machine):
            machine = None
        return _Place(self.peer(startd, machine) if startd else machine, slot)

    def peer(self, text: str, name: str | None = None) -> str | None:
        """The name to look a peer up by, learning what its address tells."""
        if name and is_blanked(name):
            name = None
        if address := parse_address(text):
            self.ledger.directory.hear(address, name)
            name = address.alias or name
        found = name or peer_name(text)
        return self.log.host if found and is_loopback(found) else found

    def life(self, event: Event) -> None:
        """Notes that a daemon started, is stopping or has ended."""
        if event.kind in _OWN_LIFE:
            self.host.mark(self.log.daemon, event)
        elif daemon := event.fields.get("daemon"):
            self.host.mark(log_type_of(daemon.lower()).daemon, event)

    def _stack_dump(self, event: Event) -> None:
        """A stack dump is stamped with an epoch. If the line before it is from the same minute, that shows the zone."""
        before = self._previous
        if before and event.basis == UTC and (event.stamp - before.stamp) % HALF_HOUR < MINUTE:
            self.note_offset(before, before.stamp - event.stamp)

    def note_offset(self, event: Event, offset: float) -> None:
        """Notes that this event's stamp is about `offset` seconds ahead of UTC."""
        if event.basis in (LOCAL, REPEATED) and abs(offset) <= _LARGEST_OFFSET:
            self.host.epochs[self.log] = EpochHint(event, round(offset / QUARTER_HOUR) * QUARTER_HOUR)

    def _version(self, event: Event) -> None:
        self.host.versions[self.log.daemon] = event.fields["version"]

    def _address(self, event: Event) -> None:
        if address := parse_address(event.fields["address"]):
            self.ledger.directory.own(self.log.host, address)

    def _ad_received(self, event: Event) -> None:
        any_ad, new_ad = _AD_CONTACTS.get(event.fields["ad"], _STARTD_AD_CONTACTS)
        sender = machine_name(event.fields["name"])
        note_contact(self.ledger.contacts, sender, any_ad, event)
        if "new" in event.fields:
            note_contact(self.ledger.contacts, sender, new_ad, event)

    def _collector_answered(self, event: Event) -> None:
        note_contact(self.ledger.contacts, self.log.host, Contact.QUERY, event)


def forget_oldest(table: dict[Any, Any], keep: int) -> None:
    """Bounds a table. It may grow to twice `keep` first, so that the work is rarely done."""
    if len(table) > 2 * keep:
        for key in list(table)[:-keep]:
            del table[key]
