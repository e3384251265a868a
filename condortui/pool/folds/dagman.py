"""A DAG's `dagman.out`. DAGMan is a user's job, so its starts, exits and errors are not its host's."""

from collections.abc import Callable

from condortui.model.jobs.dag import DagLog
from condortui.model.jobs.job import Account
from condortui.model.lengths import DAY, HOUR, MINUTE
from condortui.model.logs.event import UTC, Event, Log, job_number
from condortui.model.logs.kinds import Kind
from condortui.pool.folds.base import Fold
from condortui.pool.hosts.host import Host
from condortui.pool.ledger import Ledger, LoggedDag

_OF_THE_HOST = frozenset({Kind.DISK_FULL, Kind.AUTHENTICATION_FAILED, Kind.DENIED_BY_PEER})


class DagmanFold(Fold):
    def __init__(self, log: Log, host: Host, ledger: Ledger) -> None:
        super().__init__(log, host, ledger)
        self.handlers = {Kind.VERSION: self._version}
        self.host_faults = _OF_THE_HOST
        self._dag: LoggedDag | None = None
        self._hold: Event | None = None  # Its reason is on the next line.
        self._held: dict[str, Account] = {}  # By job number.

    def otherwise(self, event: Event) -> Account | None:
        if self._dag is None or event.kind is Kind.DAEMON_STARTED:
            self._dag = LoggedDag(self.log, DagLog())
            self.ledger.dags.append(self._dag)
        dag = self._dag
        dag.told.take(event)
        if dag.told.number and event.kind is Kind.DAEMON_EXITED and dag.told.has_left_the_queue:
            ending = Kind.JOB_REMOVED if dag.told.was_removed else Kind.DAG_ENDED
            account = self.queued(event._replace(kind=ending), self.log.host, dag.told.number)
            dag.account = dag.account or account
            return account
        if dag.account is None and dag.told.number:
            dag.account = self.queued(event, self.log.host, dag.told.number)
            return dag.account
        if dag.account and event.kind is Kind.DAG_ABORTING:
            return self.add(dag.account, event)
        return self._of_a_held_job(event)

    def is_at_rest(self, is_running: Callable[[Account], bool]) -> bool:
        return self._dag is None or self._dag.told.has_left_the_queue

    def _of_a_held_job(self, event: Event) -> Account | None:
        """The nodes' own log may not be at hand. This one tells of a job only while a hold is what became of it."""
        if event.kind is Kind.NODE_HELD:
            self._hold = event
        elif event.kind is Kind.JOB_HELD and self._hold:
            number = _number(self._hold)
            self._held[number] = self.queued(event._replace(stamp=_happened(self._hold)), self.log.host, number)
            self._hold = None
            return self._held[number]
        elif event.kind is Kind.NODE_RELEASED and (account := self._held.pop(_number(event), None)):
            self.ledger.unfile(account)
        elif event.kind is Kind.JOB_REMOVED and _number(event) in self._held:
            del self._held[_number(event)]
            return self.queued(event._replace(stamp=_happened(event)), self.log.host, _number(event))
        return None


def _number(event: Event) -> str:
    return job_number(event.fields["cluster"], event.fields["proc"])


def _happened(event: Event) -> float:
    """DAGMan logs a job's event some seconds late, with the local time at which it happened."""
    if "clock" not in event.fields or event.basis == UTC:
        return event.stamp
    hours, minutes, seconds = map(int, event.fields["clock"].split(":"))
    delay = (event.stamp - hours * HOUR - minutes * MINUTE - seconds) % DAY
    return event.stamp - delay if delay < HOUR else event.stamp
