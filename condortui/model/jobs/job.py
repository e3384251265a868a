"""Jobs and their runs, as joined from every log that speaks of them."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from condortui.model.answer import Excerpt
from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.local_daemons import LocalDaemon, schedd_id
from condortui.model.jobs.exits import Exit, exit_of_ad
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind

DEDICATED_SCHEDULER = "DedicatedScheduler"
"""The user that a parallel job's claims are made for."""

STAND_IN_CLUSTER = 0
"""No real cluster has this number. It is given to the jobs of a paste whose own numbers are missing or blanked out."""

_AFTER_EVERY_RUN = 1 << 30
_ORDERS_KEPT = 120_000  # Every review sorts the jobs of every finding again.


class Account:
    """What one log says about one run of a job or, if not `is_run`, about its time in the queue.

    It grows in file order, so it is the same however the hosts take turns delivering.
    """

    __slots__ = (
        "cycle", "end", "events", "is_run", "log", "number", "owner",
        "parallel", "pid", "refused", "resumes", "schedd", "schedd_id", "slot", "stand_in", "target", "turn",
    )  # fmt: skip

    def __init__(self, log: Log, schedd: str | None, number: str | None, is_run: bool = True) -> None:
        self.log = log
        self.schedd = schedd  # A name or IP, as this log knows it.
        self.schedd_id: str | None = None  # Set only where its job's id has more than the host before the #.
        self.number = number  # cluster.proc
        self.is_run = is_run
        self.events: list[Event] = []
        self.end: Event | None = None
        self.target: str | None = None  # The execute host, as this log knows it.
        self.slot: str | None = None
        self.pid: str | None = None
        self.owner: str | None = None
        self.cycle: int | None = None  # Which negotiation cycle of its log.
        self.turn = _AFTER_EVERY_RUN  # The index of the run that it goes with, once that is worked out.
        # The account that one of its lines was put in, before a later line said which run that line was about.
        self.stand_in: Account | None = None
        self.parallel = False
        self.refused = False  # The slot would not take the job.
        self.resumes = False  # A new shadow for a run that was already going.

    @property
    def run_index(self) -> int | None:
        """Which of its job's runs it tells of. None if it is about the queue, or has not been joined yet."""
        return self.turn if self.is_run and self.turn != _AFTER_EVERY_RUN else None


Entry = tuple[Event, Account | None]
"""An event, and the account that ties it to a job even if its own line does not."""


class Ending(StrEnum):
    COMPLETED = "completed"
    REQUEUED = "requeued"  # The job exited, and its policy runs it again.
    REMOVED = "removed"
    HELD = "held"
    VACATED = "vacated"  # A person or a policy evicted it.
    FAILED = "failed"
    UNKNOWN = "unknown"


class Run(NamedTuple):
    host: str | None
    slot: str | None
    start: float
    end: float | None
    ending: Ending | None  # None while it is still going.
    outcome: str | None
    began: bool  # False if the slot never took the job.
    troubled: bool  # Whether any of its lines is a warning or an error.
    accounts: list[Account]
    nodes: tuple[tuple[str | None, str | None], ...]  # Host and slot of each node of a parallel job.
    kinds: frozenset[Kind] = frozenset(Kind)  # It has no event of any other kind.
    may_be_an_hour_off: bool = False  # Its length, because daylight saving may have begun or ended meanwhile.
    exit: Exit | None = None  # None if the job's own program did not end by itself, or no line says how.

    @property
    def exit_failed(self) -> bool:
        return self.exit is not None and self.exit.failed

    def events(self, *kinds: Kind) -> list[Event]:
        if kinds and self.kinds.isdisjoint(kinds):
            return []  # Every rule asks every troubled run, and this is nearly always the answer.
        return [event for account in self.accounts for event in account.events if not kinds or event.kind in kinds]


class Status(StrEnum):
    IDLE = "idle"
    RUNNING = "running"
    SUSPENDED = "suspended"
    HELD = "held"
    COMPLETED = "completed"
    REMOVED = "removed"
    UNKNOWN = "unknown"


class Listing(NamedTuple):
    """A job's ad, from its schedd's queue or history. These times are by our clock."""

    ad: JobAd
    since: float
    submitted: float | None
    excerpt: Excerpt
    is_pasted: bool = False

    @property
    def started(self) -> float | None:
        return self.ad.started and self.ad.started - (self.ad.since - self.since)


class Job(NamedTuple):
    id: str | None  # None for a run whose log never says which job it was.
    schedd: str | None  # The host.
    owner: str | None
    status: Status
    runs: list[Run]
    queue: list[Account]
    last_seen: float
    listing: Listing | None = None
    has_left: bool = False  # Its schedd says that it is no longer in the queue.
    other_schedd: LocalDaemon | None = None  # None if it is in the queue of its host's usual schedd.

    @property
    def schedd_id(self) -> str | None:
        return schedd_id(self.schedd, self.other_schedd.name) if self.schedd and self.other_schedd else self.schedd

    @property
    def is_finished(self) -> bool:
        """If it has left and the history does not say how, its status is unknown."""
        return self.has_left or self.status in (Status.COMPLETED, Status.REMOVED)

    @property
    def exit(self) -> Exit | None:
        """None unless it has completed, and something says how."""
        if self.status is not Status.COMPLETED:
            return None
        if self.listing and self.listing.ad.status is JobStatus.COMPLETED and (how := exit_of_ad(self.listing.ad)):
            return how
        if self.runs and (how := self.runs[-1].exit):
            return how
        ends = self.queue_events(Kind.DAG_ENDED)
        return Exit(status=int(ends[-1].fields["status"])) if ends else None

    @property
    def has_failed(self) -> bool:
        """Whether it ran to its end, but its program exited on a signal or with a status other than that of success."""
        how, success = self.exit, self.listing.ad.success_code if self.listing else None
        return how is not None and how.status != (success or 0)

    @property
    def cluster(self) -> str:
        """Its id without the last part, as in ap1#12."""
        return (self.id or "").rpartition(".")[0]

    @property
    def dagman_id(self) -> str | None:
        """The id of the DAGMan job that submitted it, if its ad names one."""
        if self.listing is None or self.listing.ad.dag_cluster is None:
            return None
        schedd, separator, _ = (self.id or "").rpartition("#")
        return f"{schedd}{separator}{self.listing.ad.dag_cluster}.0"

    def runs_with(self, *kinds: Kind) -> list[Run]:
        """The runs that may have a line of one of these kinds. A job in a loop has very many that have none."""
        return [run for run in self.runs if not run.kinds.isdisjoint(kinds)]

    def queue_events(self, *kinds: Kind) -> list[Event]:
        return [event for account in self.queue for event in account.events if not kinds or event.kind in kinds]

    def events(self, *kinds: Kind) -> list[Event]:
        return [*self.queue_events(*kinds), *(event for run in self.runs_with(*kinds) for event in run.events(*kinds))]

    @property
    def accounts(self) -> list[Account]:
        return [*self.queue, *(account for run in self.runs for account in run.accounts)]


@lru_cache(_ORDERS_KEPT)
def job_order(job_id: str) -> tuple[str, int, int]:
    """Sorts by schedd, and then 9.0 before 10.0."""
    schedd, _, number = job_id.rpartition("#")
    cluster, _, proc = number.partition(".")
    return schedd, int(cluster), int(proc)


def is_numbered(job_id: str | None) -> bool:
    return not (job_id or "").rpartition("#")[2].startswith(f"{STAND_IN_CLUSTER}.")
