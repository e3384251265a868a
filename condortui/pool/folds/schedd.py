"""SchedLog: claims, and each run from its shadow's start to its exit."""

from condortui.model.event import Event, Log
from condortui.model.job import Account
from condortui.model.kinds import Kind
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger


class ScheddFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._running: dict[str | None, Account] = {}  # By shadow pid.
        self._exited: dict[str | None, Account] = {}
        self._orphans: dict[str | None, Account] = {}  # By job: runs that were going when the schedd restarted.
        self._last_exit: Account | None = None
        self._failed_claims: list[Account] = []  # Their job is on a later line.
        self._failed_transfer: Account | None = None
        self.handlers |= {
            Kind.DAEMON_STARTED: self._restarted,
            Kind.SHADOW_STARTED: self._shadow_started,
            Kind.SHADOW_EXITED: self._shadow_exited,
            Kind.SHADOW_DIED: self._shadow_exited,
            Kind.CLAIM_FAILED: self._claim_failed,
            Kind.MATCH_DELETED: self._match_deleted,
            Kind.JOB_HELD: self._held,
            Kind.TRANSFER_FAILED: self._transfer_failed,
        }

    def otherwise(self, event: Event) -> Account | None:
        return self.queued(event, self.log.host) if event.job else None

    def _restarted(self, event: Event) -> None:
        self.life(event)
        self._orphans = {account.number: account for account in self._running.values()}
        self._running = {}

    def _shadow_started(self, event: Event) -> Account:
        account = self.open(self.log.host, event.job)
        account.pid = event.pid
        account.events.append(event)
        earlier = self._exited.pop(event.pid, None)
        if "startd" in event.fields:
            self.place(account, event)
            self.ledger.offer((event, account))
        elif earlier:
            account.target, account.slot, account.owner = earlier.target, earlier.slot, earlier.owner
        account.parallel = account.owner == "DedicatedScheduler"
        if orphan := self._orphans.pop(event.job, None):
            account.resumes = orphan.target == account.target
        self._running[event.pid] = account
        return account

    def _shadow_exited(self, event: Event) -> Account | None:
        account = self._running.pop(event.pid, None)
        if account is None or (event.job and event.job != account.number):
            if not event.job and event.kind is Kind.SHADOW_EXITED and event.fields["shadow_status"] not in ("4", "44"):
                return None
            account = self.open(self.log.host, event.job)
            account.pid = event.pid
        account.end = event
        self._last_exit = self._exited[event.pid] = account
        forget_oldest(self._exited, 200)
        return self.add(account, event)

    def _held(self, event: Event) -> Account:
        run = self._last_exit
        if run and run.end and run.number == event.job and event.stamp - run.end.stamp <= 2:
            return self.add(run, event)
        return self.queued(event, self.log.host)

    def _claim_failed(self, event: Event) -> Account:
        account = self.queued(event, self.log.host)
        self._failed_claims = [*self._failed_claims[-20:], account]
        self.ledger.offer((event, account))
        return account

    def _match_deleted(self, event: Event) -> Account | None:
        account = Account(self.log, self.log.host, event.job, is_run=False)
        self.place(account, event)
        waiting = [
            failed
            for failed in self._failed_claims
            if event.stamp - failed.events[0].stamp <= 5
            and failed.target in (None, account.target)
            and failed.slot in (None, account.slot)
        ]
        if not waiting:
            self.ledger.offer((event, account))
            return account
        for failed in waiting:
            self._failed_claims.remove(failed)
            self.ledger.unfile(failed)
            failed.number, failed.target, failed.slot = event.job, account.target, account.slot
            failed.owner = account.owner
        # Several lines may tell of one failure.
        waiting[0].events += [*(other.events[0] for other in waiting[1:]), event]
        self.ledger.file(waiting[0])
        return waiting[0]

    def _transfer_failed(self, event: Event) -> Account:
        """A failed spool takes several lines, and only one names the job."""
        account = self._failed_transfer
        same = account and event.stamp - account.events[-1].stamp <= 2 and None in (event.job, account.number)
        if account is None or not same:
            account = self._failed_transfer = self.queued(event, self.log.host)
            return account
        if event.job:
            self.ledger.unfile(account)
            account.number = event.job
            self.ledger.file(account)
        return self.add(account, event)
