"""ShadowLog: many shadows write to it, and one shadow may serve many jobs."""

from condortui.model.event import Event, Log
from condortui.model.job import Account
from condortui.model.kinds import Kind
from condortui.pool.contacts import note_contact
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger

_BEGINS = frozenset({Kind.ACTIVATED, Kind.ACTIVATION_REQUESTED, Kind.ACTIVATION_FAILED})
_RESUMES = frozenset({Kind.RECONNECTING, Kind.RECONNECTED})
_CONTACTS = frozenset({Kind.ACTIVATED, Kind.RECONNECTED})
_PLACES = _BEGINS | {Kind.JOB_EVICTED, Kind.RECONNECTED}
_ENDS = frozenset(
    {
        Kind.JOB_TERMINATED, Kind.JOB_EVICTED, Kind.JOB_HELD, Kind.JOB_REMOVED, Kind.JOB_REQUEUED,
        Kind.SHADOW_EXCEPTION, Kind.SHADOW_EXITED, Kind.RECONNECT_FAILED, Kind.STACK_DUMP,
    }
)  # fmt: skip
_LINGERS = 300  # A shadow may keep trying to reach the startd after the run is over.


class ShadowFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._running: dict[str | None, Account] = {}
        self._ended: dict[str | None, Account] = {}
        self._parallel: set[str | None] = set()
        self.handlers |= {
            Kind.PARALLEL_SHADOW: self._parallel_shadow,
            Kind.EPOCH: self._lease,
            Kind.STACK_DUMP: self.otherwise,
        }

    def otherwise(self, event: Event) -> Account | None:
        kind, pid = event.kind, event.pid
        account = self._running.get(pid)
        if account is None and kind not in _BEGINS:
            account = self._ended.get(pid)
            if account and account.end and event.stamp - account.end.stamp > _LINGERS and kind is not Kind.STACK_DUMP:
                account = None
        if account is None or (event.job and event.job != account.number):
            if not event.job and kind not in (Kind.SHADOW_EXCEPTION, Kind.STACK_DUMP):
                return None
            account = self._running[pid] = self.open(self.log.host, event.job)
            account.pid = pid
            account.parallel = event.job in self._parallel
            account.resumes = kind in _RESUMES
        if kind in _PLACES:
            self._place(account, event)
        if kind in _ENDS and account.end is None:
            account.end = event
            self._ended[pid] = self._running.pop(pid)
            self._parallel.discard(account.number)
            forget_oldest(self._ended, 500)
        return self.add(account, event)

    def _place(self, account: Account, event: Event) -> None:
        if not (account.parallel and account.target):
            self.place(account, event)
        if event.kind not in _CONTACTS:
            account.refused |= event.kind is Kind.ACTIVATION_FAILED
        elif account.target:
            note_contact(self.ledger.contacts, account.target, "run", event)

    def _parallel_shadow(self, event: Event) -> Account | None:
        self._parallel.add(event.job)
        return self.queued(event, self.log.host) if event.job else None

    def _lease(self, event: Event) -> None:
        """It gives one moment both as an epoch and on the local clock."""
        epoch = int(event.fields["epoch"])
        hour, minute, second = map(int, event.fields["clock"].split(":"))
        offset = (hour * 3600 + minute * 60 + second - epoch) % 86400
        self.hint(event, min(offset, offset - 86400, key=lambda choice: abs(event.stamp - choice - epoch)))
