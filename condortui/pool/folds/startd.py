"""StartLog: slot transitions, and each run from activation to the starter's exit."""

from condortui.model.address import parse_address
from condortui.model.event import Event, Log
from condortui.model.job import Account
from condortui.model.kinds import Kind
from condortui.pool.contacts import note_contact
from condortui.pool.folds.base import Fold
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger
from condortui.pool.slot import GONE, Transition

ONLY_SLOT = "slot1"
"""A one-CPU host may give its slot no prefix."""

_HOLDS_A_CLAIM = ("Claimed", "Preempting")
_RUNNING = ("Busy", "Suspended")
_STATE_OF = {"Benchmarking": "Unclaimed", "Vacating": "Preempting", "Killing": "Preempting"}


class StartdFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._asked: dict[str, Account] = {}
        self._running: dict[str, Account] = {}
        self._owners: dict[str, str] = {}
        self._dead_starter: Account | None = None  # Its slot is on a later line.
        self._started: Event | None = None
        self.handlers |= {
            Kind.DAEMON_STARTED: self._restarted,
            Kind.SLOT_CREATED: self._created,
            Kind.SLOT_CHANGED: self._changed,
            Kind.SLOT_DELETED: self._deleted,
            Kind.MATCH_RECEIVED: self._matched,
            Kind.CLAIMED: self._claimed,
            Kind.ACTIVATION_REQUESTED: self._asked_to_run,
            Kind.JOB_ASSIGNED: self._assigned,
            Kind.STARTER_CRASH: self._starter_died,
            Kind.STARTER_FAILED: self._starter_died,
            Kind.VACATED: self._vacated,
        } | dict.fromkeys((Kind.PREEMPTION, Kind.LEASE_EXPIRED, Kind.EXEC_FAILED, Kind.JOB_ERROR), self._of_the_run)

    def _restarted(self, event: Event) -> None:
        self.life(event)
        self._started = event
        for account in self._running.values():
            account.end = account.events[-1]  # All that is known is that it is over.
            self.ledger.touch(account)
        self._running.clear()
        self._owners.clear()
        for slot in self.host.slots.values():
            if slot.history and slot.history[-1].state != GONE:
                slot.history.append(Transition(event, GONE, "Idle", None, None))

    def _created(self, event: Event) -> None:
        slot = self.host.slot(event.slot or ONLY_SLOT)
        slot.partitionable = "partitionable" in event.fields
        self._owners.pop(slot.name, None)
        slot.history.append(Transition(event, "Owner", "Idle", None, None))
        self.host.board_version += 1

    def _deleted(self, event: Event) -> None:
        slot = self.host.slots.get(event.slot or "")
        if slot and slot.history and slot.history[-1].state != GONE:
            slot.history.append(Transition(event, GONE, "Idle", None, None))
            self.host.board_version += 1

    def _changed(self, event: Event) -> Account | None:
        name, fields = event.slot or ONLY_SLOT, event.fields
        history = self.host.slot(name).history
        before = history[-1] if history and history[-1].state != GONE else None
        activity = fields.get("activity") or (before.activity if before else "Idle")
        state = fields.get("state") or (
            before.state if before else _STATE_OF.get(activity) or _STATE_OF.get(fields["was"], "Claimed")
        )
        if fields.get("activity") in _RUNNING and state not in (*_HOLDS_A_CLAIM, "Backfill", "Drained"):
            state = "Claimed"  # The line that said so is missing.
        account = self._running.get(name)
        if account:
            self.add(account, event)
            if state not in _HOLDS_A_CLAIM or fields.get("activity") == "Idle":
                self._end(name, account, event)
        if state not in _HOLDS_A_CLAIM:
            self._owners.pop(name, None)
        history.append(Transition(event, state, activity, self._running.get(name), self._owners.get(name)))
        self.host.board_version += 1
        return account

    def _end(self, slot: str, account: Account, event: Event) -> None:
        account.end = event
        del self._running[slot]
        dead, self._dead_starter = self._dead_starter, None
        if dead and event.stamp - dead.events[0].stamp <= 10:
            self.ledger.unfile(dead)
            dead.schedd, dead.number, dead.slot = account.schedd, account.number, slot
            account.stand_in = dead
            account.events.insert(-1, dead.events[0])

    def _matched(self, event: Event) -> None:
        self.host.recent_claims.append(event)
        if address := parse_address(event.fields.get("address", "")):
            self.ledger.directory.own(self.log.host, address)
        # A claim id holds the epoch at which this startd started.
        if (
            self._started
            and (birth := event.fields.get("birth"))
            and (int(birth) - self._started.stamp + 5) % 900 < 125
        ):
            self.hint(self._started, self._started.stamp - int(birth))

    def _claimed(self, event: Event) -> None:
        self._owners[event.slot or ONLY_SLOT] = event.fields["owner"]
        self.host.recent_claims.append(event)

    def _asked_to_run(self, event: Event) -> Account:
        schedd = self.peer(event.fields["schedd"])
        account = self._asked[event.slot or ONLY_SLOT] = Account(self.log, schedd, None)
        account.events.append(event)
        note_contact(self.ledger.contacts, schedd or "", "run", event)
        return account

    def _assigned(self, event: Event) -> Account:
        slot = event.slot or ONLY_SLOT
        asked = self._asked.pop(slot, None)
        account = self._running[slot] = asked or Account(self.log, None, None)
        account.number, account.slot, account.owner = event.job, slot, self._owners.get(slot)
        account.parallel = (account.owner or "").startswith("DedicatedScheduler")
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
        for account in self._running.values():
            self.add(account, event)
        return None

    def _of_the_run(self, event: Event) -> Account | None:
        account = self._running.get(event.slot or ONLY_SLOT)
        if account is None and event.kind is Kind.EXEC_FAILED:
            account = self.open(None, None)
            account.end = event
        return self.add(account, event) if account else None
