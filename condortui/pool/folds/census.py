"""A host's own answers about its slots, its queue and its clock."""

from condortui.model.condor.slot_name import ONLY_SLOT
from condortui.model.jobs.job import Account
from condortui.model.logs.address import machine_name, slot_name
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind
from condortui.pool.folds.base import Fold
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.slot import Transition
from condortui.pool.ledger import Ledger


class CensusFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self.handlers |= {Kind.SLOT_LISTED: self._slot, Kind.JOB_LISTED: self._job, Kind.EPOCH: self._clock}

    def _slot(self, event: Event) -> None:
        fields = event.fields
        slot = self.host.slot(slot_name(fields["name"]) or ONLY_SLOT)
        if fields["type"] == "Partitionable":
            slot.partitionable = True
        account = Account(self.log, machine_name(fields["schedd"]), event.job) if event.job else None
        slot.listed = Transition(event, fields["state"], fields["activity"], account, fields.get("owner"))
        self.host.board_version += 1

    def _job(self, event: Event) -> Account | None:
        return self.queued(event, self.log.host) if event.job else None

    def _clock(self, event: Event) -> None:
        self.host.clock_reading = event
