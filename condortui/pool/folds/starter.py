"""StarterLog: one starter after another. Each names its job only once the input has arrived.

Two write at once where two startds have a slot of the same name, or where a site has one log for all slots.
"""

import re
from collections.abc import Callable

from condortui.model.jobs.job import Account
from condortui.model.logs.address import parse_address
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Trait
from condortui.pool.folds.base import Fold, forget_oldest
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger

_ENDS = Kind.having(Trait.ENDS_IN_STARTER_LOG)
_PID = re.compile(r"\(pid:(\d+)\)")
_STARTERS_AT_ONCE = 256
_CLEANING_UP = 600  # Seconds after the job's end in which a starter may still be sending its output.


class StarterFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._account: Account | None = None
        self._earlier: dict[str, Account] = {}  # By pid, starters that had not exited when the next one began.
        self.handlers |= {
            Kind.STARTER_STARTED: self._started,
            Kind.SUBMIT_HOST: self._submit_host,
            Kind.JOB_STARTING: self._job_starting,
            Kind.STACK_DUMP: self.otherwise,
            Kind.OTHER: self._unexplained,
        }

    def otherwise(self, event: Event) -> Account | None:
        account = self._writer_of(event)
        if account is None:
            if event.kind in (Kind.GAP, Kind.CANNOT_LOG, Kind.DAEMON_STOPPING):
                return None  # These do not show that a job was running.
            if self.log.file.endswith(".testing"):
                return None  # The startd runs a starter with no job, to learn what it can do.
            account = self._begin(event, None)
        if event.kind in _ENDS and account.end is None:
            account.end = event
        return self.add(account, event)

    def _unexplained(self, event: Event) -> Account | None:
        """A line that is not understood is shown with the current run, but does not change it."""
        return self._writer_of(event)

    def _writer_of(self, event: Event) -> Account | None:
        if not self._earlier:
            return self._account
        if event.kind is Kind.DAEMON_EXITED:
            return self._earlier.pop(_pid_in(event), self._account)
        return self._earlier.get(_pid_in(event), self._account)

    def run_in_progress(self, event: Event) -> Account | None:
        account = self._writer_of(event)
        is_long_over = account and account.end and event.stamp - account.end.stamp > _CLEANING_UP
        return None if is_long_over else account

    def is_at_rest(self, is_running: Callable[[Account], bool]) -> bool:
        accounts = (self._account, *self._earlier.values())
        return not any(account and account.end is None and is_running(account) for account in accounts)

    def _begin(self, event: Event, schedd: str | None) -> Account:
        account = self._account = self.open(schedd, None)
        account.slot = event.slot
        return account

    def _started(self, event: Event) -> Account:
        before = self._account
        has_not_exited = before and before.events[-1].kind is not Kind.DAEMON_EXITED
        if before and has_not_exited and (pid := _pid_in(before.events[0])):
            self._earlier[pid] = before
            forget_oldest(self._earlier, _STARTERS_AT_ONCE)
        if self._earlier:
            self._earlier.pop(_pid_in(event), None)
        account = self._begin(event, self.peer(event.fields["schedd"]))
        account.events.append(event)
        return account

    def _submit_host(self, event: Event) -> None:
        """This line gives the name that goes with the address in the starter's first line."""
        account = self._writer_of(event)
        if account and (address := parse_address(account.events[0].fields.get("schedd", ""))):
            self.ledger.directory.hear(address, event.fields["name"])

    def _job_starting(self, event: Event) -> Account:
        account = self._writer_of(event)
        if account is None or account.end or any(seen.kind is event.kind for seen in account.events):
            # This starter's first lines are missing.
            account = self._begin(event, None)
        self.ledger.unfile(account)
        account.number = event.job
        if event.fields["universe"] == "LOCAL":
            account.schedd = self.log.host  # No shadow is named, because the schedd runs this starter itself.
        account.parallel = event.fields["universe"] in ("PARALLEL", "MPI")
        account.events.append(event)
        self.ledger.file(account)
        self.host.recent_runs[self.log].append(account)
        return account


def _pid_in(event: Event) -> str:
    found = _PID.search(event.text)
    return found[1] if found else ""
