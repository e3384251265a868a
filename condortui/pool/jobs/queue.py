"""One schedd's queue and history, as it last answered, and how they change what the logs say of a job."""

from collections.abc import Generator
from dataclasses import dataclass, field

from condortui.model.answer import Answer, Excerpt, Question
from condortui.model.condor.ads import JobAd
from condortui.model.condor.codes import JobStatus
from condortui.model.jobs.job import Ending, Job, Listing, Run, Status, is_numbered
from condortui.pool.jobs.status import STATUS_OF_CODE

# Stamps are whole seconds, and a schedd updates its queue a little after the shadow has logged.
_LOG_LEAD = 3
_HISTORY_KEPT = 50_000
_RUNNING = (Status.RUNNING, Status.SUSPENDED)
_ENDING_OF_STATUS = {
    Status.COMPLETED: (Ending.COMPLETED, "ended"),
    Status.REMOVED: (Ending.REMOVED, "removed"),
    Status.HELD: (Ending.HELD, "put on hold"),
}

Ads = Answer[tuple[JobAd, ...]]


@dataclass(slots=True)
class Queue:
    asked_at: float | None = None  # None until the queue itself has been listed.
    listed: dict[str, Listing] = field(default_factory=dict)  # By job number.
    history: dict[str, Listing] = field(default_factory=dict)
    unread: frozenset[str] = frozenset()  # The numbers of jobs that are in the queue, with ads that we cannot read.

    def take_queue(self, answer: Ads, skew: float) -> Generator[None, None, list[str]]:
        """Yields after each ad. Returns the numbers of the jobs whose ads changed, came or went."""
        listed, changed = {}, []
        for ad in answer.value or ():
            known = self.listed.get(ad.number)
            if known is None or known.ad != ad:
                known = _listing(ad, answer, skew)
                changed.append(ad.number)
            listed[ad.number] = known
            yield
        gone = [number for number in self.listed if number not in listed]
        self.listed, self.asked_at = listed, answer.at
        self.unread = frozenset(".".join(row.split("\t")[:2]) for row in answer.unread)
        return changed + gone

    def take_history(self, answer: Ads, skew: float) -> set[str]:
        # The newest comes first, and a job that was in an earlier queue with the same number is not this one.
        fresh = {ad.number: ad for ad in reversed(answer.value or ())}
        changed = {
            number for number, ad in fresh.items() if number not in self.history or self.history[number].ad != ad
        }
        for number in sorted(changed, key=lambda number: fresh[number].since):
            self.history[number] = _listing(fresh[number], answer, skew)
        while len(self.history) > _HISTORY_KEPT:
            del self.history[next(iter(self.history))]
        return changed

    def take_pasted(self, answer: Ads) -> list[str]:
        """Each paste may tell of only some jobs, and of only some of their attributes."""
        for ad in answer.value or ():
            if (known := self.listed.get(ad.number)) and known.ad.status is ad.status:
                ad = known.ad._replace(**{name: value for name, value in ad._asdict().items() if value})
            self.listed[ad.number] = _listing(ad, answer, skew=0)
        return [ad.number for ad in answer.value or ()]

    def listing_of(self, number: str) -> Listing | None:
        return self.listed.get(number) or self.history.get(number)

    def corrected(self, job: Job, number: str, status_since: float) -> Job:
        """The newer of the logs and the answers wins. `status_since` is when the logs last gave the job's status."""
        if (past := self.history.get(number)) and number not in self.listed:
            # The job router ends a job without renewing its EnteredCurrentStatus.
            ended_as = STATUS_OF_CODE[past.ad.status]
            if past.since >= status_since - _LOG_LEAD or ended_as is job.status:
                return _with_listing(job, past, ended_as)._replace(has_left=True)
        is_newer = self.asked_at is not None and self.asked_at > status_since + _LOG_LEAD
        if listing := self.listed.get(number):
            wins = is_newer or job.status is Status.UNKNOWN or listing.since > status_since + 1
            return _with_listing(job, listing, STATUS_OF_CODE[listing.ad.status] if wins else job.status)
        if not is_newer or number in self.unread:
            return job
        status = job.status if job.status in (Status.COMPLETED, Status.REMOVED) else Status.UNKNOWN
        return job._replace(status=status, runs=_ended(job.runs, status, self.asked_at or 0.0), has_left=True)


def _listing(ad: JobAd, answer: Ads, skew: float) -> Listing:
    is_pasted = answer.reply.question is Question.PASTED_JOBS
    number = ad.number if is_numbered(ad.number) else ""
    words = [" ".join(filter(None, (number, ad.owner, ad.status.words)))]
    if reason := ad.hold_reason or (ad.remove_reason if ad.status is JobStatus.REMOVED else None):
        words.append(reason)
    elif is_pasted and ad.vacate_reason and ad.status is JobStatus.IDLE:
        words.append(ad.vacate_reason)
    excerpt = Excerpt(answer.host, answer.reply.command, answer.at, ": ".join(words))
    return Listing(ad, ad.since - skew, ad.submitted - skew if ad.submitted else None, excerpt, is_pasted)


def _with_listing(job: Job, listing: Listing, status: Status) -> Job:
    return job._replace(
        owner=listing.ad.owner or job.owner,
        status=status,
        runs=job.runs if status in _RUNNING else _ended(job.runs, status, listing.since),
        last_seen=max(job.last_seen, listing.since),
        listing=listing,
    )


def _ended(runs: list[Run], status: Status, at: float) -> list[Run]:
    """A job that no longer runs has no run that is still going, even if no log has told of its end."""
    if not runs or runs[-1].end is not None:
        return runs
    ending, outcome = _ENDING_OF_STATUS.get(status, (Ending.UNKNOWN, "no end was recorded"))
    return [*runs[:-1], runs[-1]._replace(end=max(at, runs[-1].start), ending=ending, outcome=outcome)]
