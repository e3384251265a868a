"""A job event log: a user's, or the schedd's global one."""

from condortui.model.event import Event, Log
from condortui.model.job import Account
from condortui.model.kinds import Kind
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger

_ENDS = frozenset(
    {
        Kind.JOB_TERMINATED, Kind.JOB_EVICTED, Kind.SHADOW_EXCEPTION, Kind.RECONNECT_FAILED,
        Kind.JOB_HELD, Kind.JOB_REMOVED, Kind.EXEC_FAILED,
    }
)  # fmt: skip
_NEED_NO_RUN = frozenset({Kind.JOB_HELD, Kind.JOB_REMOVED, Kind.JOB_RELEASED, Kind.JOB_NOTE})
_AFTERMATH = 30  # Seconds in which more may be said about a run that has ended.


class EventLogFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._schedd: str | None = log.host
        self._schedds: dict[str | None, str | None] = {}
        self._running: dict[str | None, Account] = {}
        self._ended: dict[str | None, Account] = {}
        self.handlers |= {Kind.JOB_SUBMITTED: self._submitted, Kind.EPOCH: self._opened}

    def otherwise(self, event: Event) -> Account | None:
        if (number := event.job) is None:
            return None
        schedd = self._schedds.get(number, self._schedd)
        account = self._run_of(event)
        if account is None:
            if event.kind in _NEED_NO_RUN:
                self._ended.pop(number, None)
                return self.queued(event, schedd)
            account = self._running[number] = self.open(schedd, number)
        account.parallel |= "node" in event.fields
        if not (account.parallel and account.slot):
            self.place(account, event)
        if event.kind in _ENDS and account.end is None:
            account.end = event
            self._ended[number] = self._running.pop(number)
            forget_oldest(self._ended, 500)
        return self.add(account, event)

    def _run_of(self, event: Event) -> Account | None:
        """The run that this event carries on, if it does not begin one."""
        kind = event.kind
        account = self._running.get(event.job)
        if kind in (Kind.INPUT_TRANSFER, Kind.JOB_EXECUTING):
            repeats = account and any(seen.kind in (kind, Kind.JOB_EXECUTING) for seen in account.events)
            return None if repeats and account and not account.parallel else account
        if account or kind is Kind.JOB_RELEASED:
            return account if kind is not Kind.JOB_RELEASED else None
        ended = self._ended.get(event.job)
        if ended and ended.end and event.stamp - ended.end.stamp <= _AFTERMATH:
            return ended if all(seen.kind is not kind for seen in ended.events) else None
        return None

    def _submitted(self, event: Event) -> Account | None:
        self._schedd = self.peer(event.fields["schedd"]) if "schedd" in event.fields else self._schedd
        self._schedds[event.job] = self._schedd
        forget_oldest(self._schedds, 20_000)
        self._running.pop(event.job, None)
        return self.queued(event, self._schedd) if event.job else None

    def _opened(self, event: Event) -> None:
        offset = event.stamp - int(event.fields["epoch"])
        if (offset + 5) % 900 < 10:
            self.hint(event, offset)
