"""Finding a job by name, and telling its story."""

import re

from condortui.model.address import short_name
from condortui.model.event import job_number
from condortui.model.intake import InputError
from condortui.model.job import Job, job_order
from condortui.model.log_type import Lifetime
from condortui.model.registry import log_type_of
from condortui.model.words import one_line
from condortui.pool.pool import Pool
from condortui.views.events import EventRow, event_row

_NAME = re.compile(r"(?:([^#\s]+)#)?\(?(\d{1,12})(?:\.(\d{1,12})(?:\.\d+)?)?\)?(?:#\d+)?", re.ASCII)


class JobName:
    """`35.2`, `035.002.000`, `ap1#35.2`, a GlobalJobId, or a whole cluster."""

    def __init__(self, text: str) -> None:
        if not (found := _NAME.fullmatch(text.strip())):
            raise InputError(f"'{one_line(text)}' is not a job: write 35.2, 35 or ap1#35.2")
        self._schedd = found[1]
        self._number = job_number(found[2], found[3]) if found[3] else None
        self._cluster = f"{int(found[2])}."

    def matches(self, job_id: str) -> bool:
        schedd, _, number = job_id.rpartition("#")
        if self._schedd and self._schedd not in (schedd, short_name(schedd)) and short_name(self._schedd) != schedd:
            return False
        return number == self._number if self._number else number.startswith(self._cluster)

    def find(self, pool: Pool) -> list[Job]:
        return [pool.jobs.by_id[job_id] for job_id in sorted(filter(self.matches, pool.jobs.by_id), key=job_order)]


def timeline(pool: Pool, job: Job, run: int | None = None, most: int = 3000) -> list[EventRow]:
    """The job's events from every host, and the lines that explain its trouble without naming it."""
    accounts = job.accounts if run is None else job.runs[run].accounts
    entries = {(event.log, event.seq): (event, account) for account in accounts for event in account.events}
    causes = {
        (event.log, event.seq): (event, None)
        for finding in pool.findings
        if run is None and finding.caused_by is None and job.id in finding.jobs
        for event in finding.evidence
        if not event.job
        and log_type_of(event.log.daemon).lifetime is not Lifetime.PER_JOB
        and not event.slot
        and event.kind != "starter-crash"
    }
    every = sorted({**causes, **entries}.values(), key=lambda entry: pool.time(entry[0]))[-most:]
    shown = (entry for entry in every if entry[0].kind != "job-listed")
    return [event_row(pool, entry, time) for time, entry in pool.ordered(shown)]
