"""StarterLog: one starter after another. Each names its job only once the input has arrived."""

from collections.abc import Callable

from condortui.model.address import parse_address
from condortui.model.event import Event, Log
from condortui.model.job import Account
from condortui.model.kinds import Kind, Trait
from condortui.pool.folds.base import Fold
from condortui.pool.host import Host
from condortui.pool.ledger import Ledger

_ENDS = Kind.having(Trait.ENDS_IN_STARTER_LOG)
_CLEANING_UP = 600  # Seconds after the job's end in which a starter may still be sending its output.


class StarterFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self._account: Account | None = None
        self.handlers |= {
            Kind.STARTER_STARTED: self._started,
            Kind.SUBMIT_HOST: self._submit_host,
            Kind.JOB_STARTING: self._job_starting,
            Kind.STACK_DUMP: self.otherwise,
            Kind.OTHER: self._unexplained,
        }

    def otherwise(self, event: Event) -> Account | None:
        account = self._account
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
        return self._account

    def run_in_progress(self, event: Event) -> Account | None:
        account = self._account
        is_long_over = account and account.end and event.stamp - account.end.stamp > _CLEANING_UP
        return None if is_long_over else account

    def is_at_rest(self, is_running: Callable[[Account], bool]) -> bool:
        return self._account is None or self._account.end is not None or not is_running(self._account)

    def _begin(self, event: Event, schedd: str | None) -> Account:
        account = self._account = self.open(schedd, None)
        account.slot = event.slot
        return account

    def _started(self, event: Event) -> Account:
        account = self._begin(event, self.peer(event.fields["schedd"]))
        account.events.append(event)
        return account

    def _submit_host(self, event: Event) -> None:
        """This line gives the name that goes with the address in the starter's first line."""
        if self._account and (address := parse_address(self._account.events[0].fields.get("schedd", ""))):
            self.ledger.directory.hear(address, event.fields["name"])

    def _job_starting(self, event: Event) -> Account:
        account = self._account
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
