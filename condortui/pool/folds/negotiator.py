"""NegotiatorLog: offers and rejections."""

from condortui.model.jobs.job import Account
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind
from condortui.pool.contacts import Contact, note_contact
from condortui.pool.folds.base import Fold
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger


class NegotiatorFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._cycle: int | None = None  # None until the log shows a cycle starting.
        self._unnamed: Account | None = None  # A match whose slot is named on the next line.
        self._group = ""  # With the dot that follows it in a submitter's name.
        self.handlers |= {
            Kind.GROUP_BEGUN: self._group_begun,
            Kind.CYCLE_STARTED: self._cycle_started,
            Kind.CYCLE_FINISHED: self.host.cycles.append,
            Kind.MATCHED: self._offer,
            Kind.REJECTED: self._offer,
            Kind.MATCH_NAMED: self._named,
        }

    def _cycle_started(self, event: Event) -> None:
        self._cycle = (self._cycle or 0) + 1
        self.host.cycles.append(event)

    def _group_begun(self, event: Event) -> None:
        self._group = f"{event.fields['group']}."

    def _offer(self, event: Event) -> Account:
        schedd = self.peer(event.fields["schedd"])
        account = self.queued(event, schedd)
        account.cycle, account.owner = self._cycle, account.owner and account.owner.removeprefix(self._group)
        note_contact(self.ledger.contacts, schedd or "", Contact.NEGOTIATION, event)
        self.ledger.offer((event, account))
        self._unnamed = account if event.kind is Kind.MATCHED and not account.slot else None
        return account

    def _named(self, event: Event) -> None:
        """Condor 6.6 names the slot only on the next line."""
        if account := self._unnamed:
            matched, self._unnamed = account.events[0], None
            self.place(account, event._replace(fields={**matched.fields, **event.fields}))
            self.ledger.offer((matched, account))
