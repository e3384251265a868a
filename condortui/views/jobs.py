"""Finding a job by name, and telling its story."""

import re
from collections import defaultdict
from itertools import groupby

from condortui.model.intake import InputError
from condortui.model.jobs.job import Entry, Job, job_order
from condortui.model.logs.address import short_name
from condortui.model.logs.event import Event, Log, job_number
from condortui.model.logs.kinds import Kind
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of
from condortui.model.logs.templates import template_of
from condortui.model.words import one_line
from condortui.pool.pool import Pool
from condortui.pool.time.order import Timed
from condortui.views.events.events import EventRow, entry_time, event_row
from condortui.views.events.retellings import told_once
from condortui.views.slots.own_matches import sort_matches
from condortui.views.times import time_of_day

_NAME = re.compile(
    r"""
    (?:(?P<schedd>[^#\s]+)\#)?
    \(?
    (?P<cluster>\d{1,12})
    (?:\.(?P<proc>\d{1,12})(?:\.\d+)?)?     # An event log adds a third number.
    \)?
    (?:\#\d+)?                              # A GlobalJobId ends with the time of submission.
    """,
    re.ASCII | re.VERBOSE,
)
_QUEUE_CHANGES = (Kind.JOB_HELD, Kind.JOB_RELEASED, Kind.JOB_REMOVED)
_MOST_EVENTS = 3000


class JobName:
    """`35.2`, `035.002.000`, `ap1#35.2`, a GlobalJobId, or a whole cluster."""

    def __init__(self, text: str) -> None:
        if not (found := _NAME.fullmatch(text.strip())):
            raise InputError(f"'{one_line(text)}' is not a job: write 35.2, 35 or ap1#35.2")
        self._schedd = found["schedd"]
        self._cluster = int(found["cluster"])
        self._number = job_number(found["cluster"], found["proc"]) if found["proc"] else None

    def matches(self, job_id: str) -> bool:
        schedd, _, number = job_id.rpartition("#")
        if self._schedd and not _names(self._schedd, schedd):
            return False
        if self._number:
            return number == self._number
        return number.startswith(f"{self._cluster}.")

    def find(self, pool: Pool) -> list[Job]:
        job_ids = sorted(filter(self.matches, pool.jobs.by_id), key=job_order)
        return [pool.jobs.by_id[job_id] for job_id in job_ids]


def _names(asked: str, schedd: str) -> bool:
    """A host's name means any schedd there."""
    (asked_name, _, asked_host), (name, _, host) = asked.rpartition("@"), schedd.rpartition("@")
    return asked_name in ("", name) and _is_same_host(asked_host, host)


def _is_same_host(one: str, other: str) -> bool:
    """Either name may lack its domain."""
    return one in (other, short_name(other)) or short_name(one) == other


def timeline(pool: Pool, job: Job) -> list[EventRow]:
    """The job's events from every host, and the lines that explain its trouble without naming it."""
    return [row for _, row in _rows(pool, job, None, _MOST_EVENTS)]


def brief_timeline(pool: Pool, job: Job, most: int, run: int | None = None) -> list[EventRow]:
    """The timeline for people to read. Up to three logs tell of each hold, release and removal; it keeps one."""
    rows = _rows(pool, job, run, most)
    changes = [line for line, row in rows if row.event.kind in _QUEUE_CHANGES]
    kept = {id(event) for _, (event, _) in told_once(pool, changes)}
    return _folded([row for _, row in rows if row.event.kind not in _QUEUE_CHANGES or id(row.event) in kept])


def _folded(rows: list[EventRow]) -> list[EventRow]:
    """Of what comes again and again with nothing else in between, the last of each wording stands for all."""
    folded: list[EventRow] = []
    for recurs, some in groupby(rows, _recurs):
        if not recurs:
            folded += some
            continue
        alike = defaultdict(list)
        for row in some:
            alike[template_of(row.summary)].append(row)
        for first, *later in alike.values():
            remark = f"{len(later) + 1:,} times since {time_of_day(first.time)}"
            folded.append(later[-1]._replace(remark=remark) if later else first)
    return folded


def _recurs(row: EventRow) -> bool:
    event = row.event
    return event.kind is Kind.REJECTED or (event.kind is Kind.JOB_NOTE and "Image size of job" in event.text)


def _rows(pool: Pool, job: Job, run: int | None, most: int) -> list[tuple[Timed, EventRow]]:
    matches = sort_matches(pool, job)
    rows = []
    for time, (event, account) in _lines(pool, job, run, most):
        if account not in matches.of_others:
            row = event_row(pool, (event, account), time)
            remark = "this job, or one like it" if account in matches.unsure else ""
            rows.append(((time, (event, account)), row._replace(remark=remark)))
    return rows


def _lines(pool: Pool, job: Job, run: int | None, most: int) -> list[Timed]:
    entries: dict[tuple[Log, int], Entry] = {}  # By place in a log, so that no line comes twice.
    if run is None:
        for event in _causes(pool, job):
            entries[event.log, event.seq] = (event, None)
    accounts = job.accounts if run is None else job.runs[run].accounts
    for account in accounts:
        for event in account.events:
            entries[event.log, event.seq] = (event, account)
    latest = sorted(entries.values(), key=entry_time(pool))[-most:]
    shown = [(event, account) for event, account in latest if event.kind is not Kind.JOB_LISTED]
    return pool.ordered(shown)


def _causes(pool: Pool, job: Job) -> list[Event]:
    roots = [finding for finding in pool.findings if finding.caused_by is None and job.id in finding.jobs]
    return [event for root in roots for event in root.evidence if not _is_about_one_job(event)]


def _is_about_one_job(event: Event) -> bool:
    """Such a line may belong to another job of the same finding."""
    if event.job or event.slot:
        return True
    return log_type_of(event.log.daemon).lifetime is Lifetime.PER_JOB or event.kind is Kind.STARTER_CRASH
