"""StartLog: slot transitions, and each run from activation to the starter's exit."""

import re
from collections.abc import Mapping
from math import remainder

from condortui.model.condor.slot_name import ONLY_SLOT, OWN_STARTD, family_of, slot_of
from condortui.model.jobs.job import DEDICATED_SCHEDULER, Account
from condortui.model.lengths import QUARTER_HOUR
from condortui.model.logs.address import parse_address
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Trait
from condortui.model.logs.startd_log import startd_that_writes
from condortui.model.size import Size
from condortui.pool.contacts import Contact, note_contact
from condortui.pool.folds.base import Fold
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.slot import Activity, Slot, State, Transition
from condortui.pool.ledger import Ledger

_DATA_SLOT = re.compile(r"data\d+_\d+")
_OWN_LIFE = Kind.having(Trait.OWN_LIFE)
_HOLDS_A_CLAIM = (State.CLAIMED, State.PREEMPTING)
_MAY_RUN_A_JOB = (*_HOLDS_A_CLAIM, State.BACKFILL, State.DRAINED)
_RUNNING = (Activity.BUSY, Activity.SUSPENDED)
_OF_THE_RUN = (Kind.PREEMPTION, Kind.POLICY_SUSPENDS, Kind.LEASE_EXPIRED, Kind.EXEC_FAILED, Kind.JOB_ERROR)
_ONLY_STATE_WITH: dict[str, State] = {
    Activity.BENCHMARKING: State.UNCLAIMED,
    Activity.VACATING: State.PREEMPTING,
    Activity.KILLING: State.PREEMPTING,
}

# Seconds.
_STARTER_REAPED_WITHIN = 10  # From a starter's death to the change that it causes in its slot.
_BIRTH_BEFORE_BANNER = 5  # The epoch that a startd takes as its birth may be this long before its banner,
_BIRTH_AFTER_BANNER = 120  # or this long after.


class StartdFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._name = startd_that_writes(log)
        self._startd = host.startd(self._name)
        self._only_slot = slot_of(self._name, ONLY_SLOT)
        self._newest: Slot | None = None  # The slot that it made last.
        # These three are by slot name.
        self._asked: dict[str, Account] = {}  # Runs that were requested, and whose job is not yet named.
        self._running: dict[str, Account] = {}
        self._owners: dict[str, str] = {}
        self._dead_starter: Account | None = None  # Its slot is on a later line.
        self._started: Event | None = None
        self.handlers |= {
            Kind.DAEMON_STARTED: self._restarted,
            Kind.SLOT_CREATED: self._created,
            Kind.SLOT_SIZED: self._sized,
            Kind.RESOURCE_COUNTED: self._startd.resource_counts.append,
            Kind.SLOT_SPLIT: self._split,
            Kind.DRAIN_REQUESTED: self._asked_to_drain,
            Kind.SLOT_CHANGED: self._changed,
            Kind.SLOT_DELETED: self._deleted,
            Kind.MATCH_RECEIVED: self._matched,
            Kind.CLAIMED: self._claimed,
            Kind.ACTIVATION_REQUESTED: self._asked_to_run,
            Kind.JOB_ASSIGNED: self._assigned,
            Kind.STARTER_CRASH: self._starter_died,
            Kind.STARTER_FAILED: self._starter_died,
            Kind.VACATED: self._vacated,
        } | dict.fromkeys(_OF_THE_RUN, self._of_the_run)

    def run_in_progress(self, event: Event) -> Account | None:
        return self._running.get(event.slot) if event.slot else None

    def life(self, event: Event) -> None:
        """Its slots end with it. The host's marks for "startd" are of the host's own alone."""
        if self._name == OWN_STARTD:
            super().life(event)
        if event.kind in _OWN_LIFE:
            self._mark(event)
            for slot in self._slots():
                if slot.current:
                    _reset(slot, State.DELETE, event)

    def _mark(self, event: Event) -> None:
        self._startd.marks.append(event)
        self.host.board_version += 1

    def _slots(self) -> list[Slot]:
        return [slot for slot in self.host.slots.values() if slot.startd == self._name]

    def _restarted(self, event: Event) -> None:
        self.life(event)
        self._started = event
        for account in self._running.values():
            account.end = account.events[-1]  # All that is known is that it is over.
            self.ledger.touch(account)
        self._running.clear()
        self._owners.clear()

    def _created(self, event: Event) -> None:
        slot = self._newest = self.host.slot(event.slot or self._only_slot)
        slot.partitionable = "partitionable" in event.fields
        slot.logged_as_backfill = "backfill" in event.fields
        # A site may call a type of slot "data" too. A data slot has no type, and is claimed from the start.
        slot.logged_as_data_slot = "typed" not in event.fields and _DATA_SLOT.match(slot.name) is not None
        self._owners.pop(slot.name, None)
        _reset(slot, State.CLAIMED if slot.is_data_slot else State.OWNER, event)
        slot.made = slot.resized = event
        self._note_parent(slot, event)
        self.host.board_version += 1

    def _sized(self, event: Event) -> None:
        """This line follows the one that creates the slot."""
        slot, fields = self.host.slots.get(event.slot or self._only_slot), event.fields
        if slot and slot.current:
            size = Size(int(fields["cpus"]), int(fields["memory"]), int(fields.get("gpus", 0)))
            slot.history[-1] = slot.current._replace(size=size)
            self.host.board_version += 1

    def _split(self, event: Event) -> None:
        """A data slot holds the cores of the job that made it until the files have come. Then that job takes them."""
        slot, taker = self.host.slots.get(event.slot or ""), self._newest
        if slot is None or not slot.is_data_slot or taker is None or taker is slot:
            return
        if slot.current and slot.current.size and taker.current and taker.current.size:
            slot.history.append(slot.current._replace(event=event, size=slot.current.size.without(taker.current.size)))
            slot.resized = event
            self.host.board_version += 1

    def _asked_to_drain(self, event: Event) -> None:
        self.host.drain_request = self._startd.drain_request = event
        self.host.board_version += 1

    def _note_parent(self, slot: Slot, event: Event) -> None:
        """A partitionable slot logs little. Once its first lines have rotated away, only its dynamic slots show it."""
        if slot.is_data_slot:
            for relative in self._slots():
                if relative.partitionable and family_of(relative.name) == family_of(slot.name):
                    relative.resized = event
            return
        parent = self.host.slot(slot.parent)
        parent.resized = event
        if not parent.history:
            parent.partitionable, parent.logged_as_backfill = True, slot.logged_as_backfill
            _reset(parent, State.UNCLAIMED, event)
            self.host.board_version += 1

    def _deleted(self, event: Event) -> None:
        slot = self.host.slots.get(event.slot or "")
        if slot:
            if slot.made is None:
                slot.logged_as_data_slot = _DATA_SLOT.match(slot.name) is not None
            self._note_parent(slot, event)
        if slot and slot.current:
            _reset(slot, State.DELETE, event)
            self.host.board_version += 1

    def _changed(self, event: Event) -> Account | None:
        name, fields = event.slot or self._only_slot, event.fields
        slot = self.host.slot(name)
        before = slot.current
        state, activity = _state_and_activity(fields, before)
        account = self._running.get(name)
        if account:
            self.add(account, event)
            if state not in _HOLDS_A_CLAIM or fields.get("activity") == Activity.IDLE:
                self._end(name, account, event)
        if state not in _HOLDS_A_CLAIM:
            self._owners.pop(name, None)
        size = before.size if before else None
        slot.history.append(Transition(event, state, activity, self._running.get(name), self._owners.get(name), size))
        self.host.board_version += 1
        return account

    def _end(self, slot: str, account: Account, event: Event) -> None:
        account.end = event
        del self._running[slot]
        dead, self._dead_starter = self._dead_starter, None
        if dead and event.stamp - dead.events[0].stamp <= _STARTER_REAPED_WITHIN:
            # The starter that just died was this run's, so its line moves here, before the one that ends the run.
            self.ledger.unfile(dead)
            dead.schedd, dead.number, dead.slot = account.schedd, account.number, slot
            account.stand_in = dead
            account.events.insert(-1, dead.events[0])

    def _matched(self, event: Event) -> None:
        self.host.recent_claims.append(event)
        if address := parse_address(event.fields.get("address", "")):
            self.ledger.directory.own(self.log.host, address)
        if self._started and (birth := event.fields.get("birth")):
            self._compare_birth(self._started, int(birth))

    def _compare_birth(self, banner: Event, birth: int) -> None:
        """A claim id holds the epoch at which its startd started. Beside the banner's stamp, that shows the zone."""
        offset = banner.stamp - birth
        delay = -remainder(offset, QUARTER_HOUR)  # What no zone accounts for.
        if -_BIRTH_BEFORE_BANNER <= delay < _BIRTH_AFTER_BANNER:
            self.note_offset(banner, offset)

    def _claimed(self, event: Event) -> None:
        self._owners[event.slot or self._only_slot] = event.fields["owner"]
        self.host.recent_claims.append(event)

    def _asked_to_run(self, event: Event) -> Account:
        schedd = self.peer(event.fields["schedd"])
        account = self._asked[event.slot or self._only_slot] = Account(self.log, schedd, None)
        account.events.append(event)
        note_contact(self.ledger.contacts, schedd or "", Contact.RUN, event)
        return account

    def _assigned(self, event: Event) -> Account | None:
        slot = event.slot or self._only_slot
        asked = self._asked.pop(slot, None)
        if slot in self.host.slots and self.host.slots[slot].is_data_slot:
            return None  # It only fetches that job's common files. The job runs in another slot.
        account = self._running[slot] = asked or Account(self.log, None, None)
        account.number, account.slot, account.owner = event.job, slot, self._owners.get(slot)
        account.parallel = (account.owner or "").startswith(DEDICATED_SCHEDULER)
        account.events.append(event)
        self.ledger.file(account)
        self.host.recent_runs[self.log].append(account)
        return account

    def _starter_died(self, event: Event) -> Account:
        account = self._dead_starter = self.open(None, None)
        account.end = event
        return self.add(account, event)

    def _vacated(self, event: Event) -> Account | None:
        if event.slot:
            return self._of_the_run(event)
        if event.body.startswith("shutdown"):
            self._mark(event)
        for account in self._running.values():  # With no slot named, it is for all of them.
            self.add(account, event)
        return None

    def _of_the_run(self, event: Event) -> Account | None:
        account = self._running.get(event.slot or self._only_slot)
        if account is None and event.kind is Kind.EXEC_FAILED:
            account = self.open(None, None)
            account.end = event
        return self.add(account, event) if account else None


def _reset(slot: Slot, state: State, event: Event) -> None:
    slot.history.append(Transition(event, state, Activity.IDLE, account=None, owner=None))


def _state_and_activity(fields: Mapping[str, str], before: Transition | None) -> tuple[str, str]:
    """A line may give only one of them. The other is as it was, or else the likeliest."""
    new_state, new_activity = fields.get("state"), fields.get("activity")
    if before:
        activity = new_activity or before.activity
        state = new_state or before.state
    else:
        activity = new_activity or Activity.IDLE
        state = new_state or _ONLY_STATE_WITH.get(activity) or _ONLY_STATE_WITH.get(fields["was"], State.CLAIMED)
    if new_activity in _RUNNING and state not in _MAY_RUN_A_JOB:
        state = State.CLAIMED  # The line that said so is missing.
    return state, activity
