"""SchedLog: claims, and each run from its shadow's start to its exit."""

from collections import deque

from condortui.model.condor.codes import ShadowStatus
from condortui.model.jobs.job import DEDICATED_SCHEDULER, Account
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind
from condortui.model.moments import ONE_MOMENT
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger

_SHADOW_FAILED = (ShadowStatus.EXCEPTION, ShadowStatus.CANNOT_LOG)
_MATCH_DELETED_WITHIN = 5  # Seconds from a failed claim.
_EXITED_KEPT = 200
_FAILED_CLAIMS_KEPT = 21


class ScheddFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._running: dict[str | None, Account] = {}  # By shadow pid.
        self._exited: dict[str | None, Account] = {}  # By shadow pid.
        self._orphans: dict[str | None, Account] = {}  # By job: runs that were going when the schedd restarted.
        self._last_exit: Account | None = None
        self._failed_claims: deque[Account] = deque(maxlen=_FAILED_CLAIMS_KEPT)  # Their job is on a later line.
        self._failed_transfer: Account | None = None
        self.handlers |= {
            Kind.DAEMON_STARTED: self._restarted,
            Kind.SUBMIT_BEGAN: self._submit_began,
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

    def _submit_began(self, event: Event) -> Account | None:
        """Most of these make no account, since the submission may yet be refused. One of a used number does."""
        self.host.submits.append(event)
        number = f"{event.fields['cluster']}.0"
        known = self.ledger.accounts.get(number, {}).get(self.log.host, ())
        return self.queued(event, self.log.host, number) if any(one.log is self.log for one in known) else None

    def _shadow_started(self, event: Event) -> Account:
        account = self.open(self.log.host, event.job)
        account.pid = event.pid
        account.events.append(event)
        earlier = self._exited.pop(event.pid, None)
        if "startd" in event.fields:
            self.place(account, event)
            self.ledger.offer((event, account))
        elif earlier:  # A shadow that is reused for another job keeps its claim.
            account.target, account.slot, account.owner = earlier.target, earlier.slot, earlier.owner
        account.parallel = account.owner == DEDICATED_SCHEDULER
        if orphan := self._orphans.pop(event.job, None):
            account.resumes = orphan.target == account.target
        self._running[event.pid] = account
        return account

    def _shadow_exited(self, event: Event) -> Account | None:
        account = self._running.pop(event.pid, None)
        if account is None or (event.job and event.job != account.number):
            failed = event.kind is Kind.SHADOW_DIED or event.fields["shadow_status"] in _SHADOW_FAILED
            if not event.job and not failed:
                return None  # An ordinary exit of a shadow whose job is unknown tells nothing.
            account = self.open(self.log.host, event.job)
            account.pid = event.pid
        account.end = event
        self._last_exit = self._exited[event.pid] = account
        forget_oldest(self._exited, _EXITED_KEPT)
        return self.add(account, event)

    def _held(self, event: Event) -> Account:
        """A hold straight after the job's shadow exits is how that run ended."""
        run = self._last_exit
        if run and run.end and run.number == event.job and event.stamp - run.end.stamp <= ONE_MOMENT:
            return self.add(run, event)
        return self.queued(event, self.log.host)

    def _claim_failed(self, event: Event) -> Account:
        account = self.queued(event, self.log.host)
        self._failed_claims.append(account)
        self.ledger.offer((event, account))
        return account

    def _match_deleted(self, event: Event) -> Account | None:
        """This line names the job that the failed claims just before it were for."""
        account = Account(self.log, self.log.host, event.job, is_run=False)
        self.place(account, event)
        waiting = [
            failed
            for failed in self._failed_claims
            if event.stamp - failed.events[0].stamp <= _MATCH_DELETED_WITHIN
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
        first, *others = waiting
        first.events += [other.events[0] for other in others]
        first.events.append(event)
        self.ledger.file(first)
        return first

    def _transfer_failed(self, event: Event) -> Account:
        """A failed spool takes several lines, and only one names the job."""
        account = self._failed_transfer
        if account is None or not _is_same_transfer(account, event):
            account = self._failed_transfer = self.queued(event, self.log.host)
            return account
        if event.job:
            self.ledger.unfile(account)
            account.number = event.job
            self.ledger.file(account)
        return self.add(account, event)


def _is_same_transfer(account: Account, event: Event) -> bool:
    both_name_a_job = event.job is not None and account.number is not None
    return event.stamp - account.events[-1].stamp <= ONE_MOMENT and not both_name_a_job
