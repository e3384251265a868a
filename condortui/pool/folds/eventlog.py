"""A job event log: a user's, or the schedd's global one."""

from collections.abc import Callable
from math import remainder

from condortui.model.jobs.job import Account
from condortui.model.lengths import QUARTER_HOUR
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Trait
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger

_ENDS = Kind.having(Trait.ENDS_IN_EVENT_LOG)
_NEED_NO_RUN = Kind.having(Trait.NEEDS_NO_RUN)
_AFTERMATH = 30  # Seconds in which more may be said about a run that has ended.
_HEADER_DELAY = 5  # Seconds by which a log's header and the epoch in it may differ.
_ENDED_KEPT = 500
_SCHEDDS_KEPT = 20_000


class EventLogFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._schedd: str | None = log.host  # Of the latest submission.
        self._usual_schedd: str | None = None  # Of the first. Most logs have no other.
        # These three are by job number.
        self._unusual_schedds: dict[str | None, str | None] = {}
        self._running: dict[str | None, Account] = {}
        self._ended: dict[str | None, Account] = {}
        self.handlers |= {Kind.JOB_SUBMITTED: self._submitted, Kind.EPOCH: self._opened}

    def otherwise(self, event: Event) -> Account | None:
        if (number := event.job) is None:
            return None
        schedd = self._unusual_schedds.get(number, self._usual_schedd or self._schedd)
        account = self._run_of(event)
        if account is None:
            if event.kind in _NEED_NO_RUN:
                self._ended.pop(number, None)
                return self.queued(event, schedd)
            account = self._running[number] = self.open(schedd, number)
        if "node" in event.fields:
            account.parallel = True
        if not (account.parallel and account.slot):  # A parallel run is placed where its first node is.
            self.place(account, event)
        if event.kind in _ENDS and account.end is None:
            account.end = event
            self._ended[number] = self._running.pop(number)
            forget_oldest(self._ended, _ENDED_KEPT)
        return self.add(account, event)

    def is_at_rest(self, is_running: Callable[[Account], bool]) -> bool:
        return not any(map(is_running, self._running.values()))

    def _run_of(self, event: Event) -> Account | None:
        """The run that this event carries on, if it does not begin one."""
        kind = event.kind
        account = self._running.get(event.job)
        if kind is Kind.JOB_RELEASED:
            return None
        if kind in (Kind.INPUT_TRANSFER, Kind.JOB_EXECUTING):
            return account if account and not _starts_again(account, kind) else None
        return account or self._just_ended(event)

    def _just_ended(self, event: Event) -> Account | None:
        """The job's last run, if this event says more about how it ended: a hold after an exception, for one."""
        ended = self._ended.get(event.job)
        if ended is None or ended.end is None or event.stamp - ended.end.stamp > _AFTERMATH:
            return None
        if any(seen.kind is event.kind for seen in ended.events):
            return None
        return ended

    def _submitted(self, event: Event) -> Account | None:
        if "schedd" in event.fields:
            self._schedd = self.peer(event.fields["schedd"])
        self._usual_schedd = self._usual_schedd or self._schedd
        self._unusual_schedds.pop(event.job, None)
        if self._schedd != self._usual_schedd:
            self._unusual_schedds[event.job] = self._schedd
            forget_oldest(self._unusual_schedds, _SCHEDDS_KEPT)
        self._running.pop(event.job, None)
        return self.queued(event, self._schedd) if event.job else None

    def _opened(self, event: Event) -> None:
        """The global event log's header gives the time of its writing as an epoch too, which shows the zone."""
        offset = event.stamp - int(event.fields["epoch"])
        if -_HEADER_DELAY <= remainder(offset, QUARTER_HOUR) < _HEADER_DELAY:
            self.note_offset(event, offset)


def _starts_again(account: Account, kind: Kind) -> bool:
    """Whether the run is already past this step, so that the step must be a new run's."""
    if account.parallel:
        return False  # Each node takes every step.
    return any(seen.kind in (kind, Kind.JOB_EXECUTING) for seen in account.events)
