"""What a job's logs, and its schedd's answer, say about one kind of trouble."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import fullest, in_words, trouble
from condortui.model.answer import Excerpt
from condortui.model.jobs.job import Job, Listing, Run, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import Reason, reason_in_ad, reason_of
from condortui.model.moments import ONE_EVENT
from condortui.pool.jobs.runs import EXECUTE_SIDE

_LINES = 3


class Grounds(TypedDict):
    """The fields of a sign that come straight from its trouble."""

    evidence: list[Event]
    answers: list[Excerpt]
    job: Job
    run: Run | None
    inferred: bool
    first: float
    last: float


@dataclass(slots=True)
class Trouble:
    """One run, or one moment in the queue. It has lines, the job's ad, or both."""

    kind: Kind
    job: Job
    run: Run | None
    lines: list[Event] = field(default_factory=list)
    listing: Listing | None = None

    @property
    def reasons(self) -> list[Reason]:
        """The fullest comes first. The ad's has the hold code, so it is that one."""
        held = [reason_in_ad(self.listing.ad)] if self.listing else []
        lines = [fullest(self.lines), *self.lines] if self.lines else []
        return [*held, *map(reason_of, lines)]

    @property
    def reason(self) -> Reason:
        return self.reasons[0]

    @property
    def words(self) -> str:
        return in_words(self.reason)

    @property
    def execute_host(self) -> str | None:
        if self.run and self.run.host:
            return self.run.host
        named = (reason.execute_host for reason in self.reasons)
        logged = (line.log.host for line in self.lines if line.log.daemon in EXECUTE_SIDE)
        return next(filter(None, named), None) or next(logged, None)

    @property
    def access_point(self) -> str | None:
        logged = (line.log.host for line in self.lines if line.log.daemon not in EXECUTE_SIDE)
        return self.job.schedd or next(logged, None)

    @property
    def is_from_the_execute_host(self) -> bool:
        return any(reason.execute_host for reason in self.reasons) or any(
            line.log.daemon in EXECUTE_SIDE for line in self.lines
        )

    def grounds(self) -> Grounds:
        is_stated = any(self.kind in reason.stated for reason in self.reasons)
        at = self.listing.since if self.listing and not self.lines else 0.0
        return Grounds(
            evidence=[fullest(self.lines), *self.lines[:_LINES]] if self.lines else [],
            answers=[self.listing.excerpt] if self.listing else [],
            job=self.job,
            run=self.run,
            inferred=not is_stated and all(line.kind is not self.kind for line in self.lines),
            first=at,
            last=at,
        )


def troubles(job: Job, kind: Kind, scene: JobScene) -> Iterator[Trouble]:
    found = [Trouble(kind, job, run, lines) for run, lines in trouble(job, kind)]
    listing = job.listing
    if (
        listing
        and (job.status is Status.HELD or has_only_a_vacate_reason(job))
        and reason_in_ad(listing.ad).tells_of(kind)
    ):
        run = run_that_was_held(job)
        same = [one for one in found if (one.run is run if run else _is_at(one, listing.since, scene))]
        if same:
            same[-1].listing = listing
        else:
            found.append(Trouble(kind, job, run, listing=listing))
    return iter(found)


def has_only_a_vacate_reason(job: Job) -> bool:
    """Where logs are read, they tell of the run. An ad keeps its VacateReason long after that."""
    listing = job.listing
    return bool(
        listing and listing.is_pasted and listing.ad.vacate_reason and job.status is Status.IDLE and not job.runs
    )


def run_that_was_held(job: Job) -> Run | None:
    """The last run, if it ended when the job was put on hold."""
    run = job.runs[-1] if job.runs else None
    return run if run and run.end and job.listing and abs(run.end - job.listing.since) <= ONE_EVENT else None


def _is_at(one: Trouble, moment: float, scene: JobScene) -> bool:
    return abs(scene.time(one.lines[-1]) - moment) <= ONE_EVENT
