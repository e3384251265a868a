"""ShadowLog: many shadows write to it, and one shadow may serve many jobs."""

from condortui.model.jobs.job import Account
from condortui.model.lengths import DAY, HOUR, MINUTE
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Trait
from condortui.pool.contacts import Contact, note_contact
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger

_BEGINS = Kind.having(Trait.BEGINS_RUN)
_RESUMES = Kind.having(Trait.RESUMES_RUN)
_NAMES_STARTD = Kind.having(Trait.NAMES_STARTD)
_REACHED_STARTD = Kind.having(Trait.REACHED_STARTD)
_ENDS = Kind.having(Trait.ENDS_IN_SHADOW_LOG)
_LINGERS = 300  # Seconds for which a shadow may keep trying to reach the startd after the run is over.
_ENDED_KEPT = 500


class ShadowFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._running: dict[str | None, Account] = {}  # By shadow pid.
        self._ended: dict[str | None, Account] = {}  # By shadow pid.
        self._parallel: set[str | None] = set()  # Job numbers.
        self.handlers |= {
            Kind.PARALLEL_SHADOW: self._parallel_shadow,
            Kind.EPOCH: self._lease,
            Kind.STACK_DUMP: self.otherwise,
        }

    def otherwise(self, event: Event) -> Account | None:
        kind, pid = event.kind, event.pid
        account = self._running.get(pid)
        if account is None and kind not in _BEGINS:
            account = self._lingering(event)
        if account is None or (event.job and event.job != account.number):
            if not event.job and kind not in (Kind.SHADOW_EXCEPTION, Kind.STACK_DUMP):
                return None  # Only a shadow's death is worth keeping without its job.
            account = self._running[pid] = self.open(self.log.host, event.job)
            account.pid = pid
            account.parallel = event.job in self._parallel
            account.resumes = kind in _RESUMES
        if kind in _NAMES_STARTD:
            self._place(account, event)
        if kind in _ENDS and account.end is None:
            account.end = event
            self._ended[pid] = self._running.pop(pid)
            self._parallel.discard(account.number)
            forget_oldest(self._ended, _ENDED_KEPT)
        return self.add(account, event)

    def run_in_progress(self, event: Event) -> Account | None:
        account = self._running.get(event.pid) or self._lingering(event)
        return account if account and event.job in (None, account.number) else None

    def _lingering(self, event: Event) -> Account | None:
        """The run that this shadow has already ended, if the line can still be about it."""
        account = self._ended.get(event.pid)
        if account is None or account.end is None or event.kind is Kind.STACK_DUMP:
            return account
        return account if event.stamp - account.end.stamp <= _LINGERS else None

    def _place(self, account: Account, event: Event) -> None:
        if not (account.parallel and account.target):  # A parallel run is placed where its first node is.
            self.place(account, event)
        if event.kind is Kind.ACTIVATION_FAILED:
            account.refused = True
        if event.kind in _REACHED_STARTD and account.target:
            note_contact(self.ledger.contacts, account.target, Contact.RUN, event)

    def _parallel_shadow(self, event: Event) -> Account | None:
        self._parallel.add(event.job)
        return self.queued(event, self.log.host) if event.job else None

    def _lease(self, event: Event) -> None:
        """This line gives one moment both as an epoch and as a local time of day, which shows the zone."""
        epoch = int(event.fields["epoch"])
        hours, minutes, seconds = map(int, event.fields["clock"].split(":"))
        east = (hours * HOUR + minutes * MINUTE + seconds - epoch) % DAY
        west = east - DAY
        # A time of day fits two offsets that are a day apart. The date in the line's own stamp chooses.
        roughly = event.stamp - epoch
        self.note_offset(event, east if abs(roughly - east) <= abs(roughly - west) else west)
