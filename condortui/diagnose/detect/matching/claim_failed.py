import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.reasons import words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import (
    ClaimsFail,
    HostDown,
    Isolated,
    JobWaits,
    KnownFaultOn,
    NoRoute,
    Refused,
    Refuses,
    SameRun,
    TakesNoJobs,
    Unauthenticated,
    Unreachable,
)
from condortui.diagnose.tell.phrases import opening, quoted, sentences
from condortui.diagnose.tell.who import ACCESS_POINT, Who
from condortui.model.advice import Advice
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.logs.address import is_ip
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_EVENT
from condortui.pool.contacts import Contact

_HANDSHAKE_BROKE_OFF = re.compile(r"AUTHENTICATE:100[256]")
_NO_CONNECTION = re.compile(r"SECMAN:2003|CEDAR:6001")
_PERSISTENT = 3
_SAME_CLAIM = 60  # A claim that a run left unusable is tried again within this many seconds.


_Barrier = Refused | Refuses | NoRoute | Unreachable | Unauthenticated | Isolated


class Teller(StrEnum):
    ACCESS_POINT = "access-point"
    STARTD = "startd"  # It names no job.


@dataclass(kw_only=True, slots=True, eq=False)
class FailedClaim(Sign[Teller]):
    may_be_a_race: bool = False
    earlier_runs: Sequence[Run] = ()  # Any of these may have left the claim unusable.


class ClaimFailed(Rule[FailedClaim]):
    """A schedd could not claim, or a shadow could not activate (status 108), a slot that it was given.

    Slots decline now and then on a healthy pool, so that is a warning until one job meets it three times in a row.
    """

    kind = "claim-failed"
    symptom = "claim failed", "claims failed"

    def of_job(self, job: Job, scene: JobScene) -> list[FailedClaim]:
        signs = [*_failed_claims(job, scene), *_failed_activations(job)]
        last_start = max((run.start for run in job.runs if run.began), default=0.0)
        unanswered = [sign for sign in signs if scene.time(sign.evidence[0]) > last_start]
        for sign in unanswered:
            if len(unanswered) >= _PERSISTENT or not sign.may_be_a_race:
                sign.severity = Severity.ERROR
        for sign in signs:
            if sign.may_be_a_race and len(signs) < _PERSISTENT:
                sign.incident = None  # However big the pool, its lost races are one row.
        return signs

    def of_pool(self, scene: Scene) -> Iterator[FailedClaim]:
        """The startd's side counts only when no schedd's side was read."""
        if any(host.writes("schedd", "shadow") for host in scene.pool.hosts.values()):
            return
        for burst in scene.faults.of(Kind.CLAIM_REFUSED):
            host = burst.last.log.host
            yield FailedClaim(
                key=Teller.STARTD,
                incident=host,
                evidence=burst.evidence,
                severity=Severity.WARNING,
                host=host,
                count=burst.count,
                detail=words(burst.last),
            )

    def explains(self, sign: FailedClaim, scene: Scene) -> Iterator[ClaimsFail | JobWaits]:
        yield ClaimsFail(sign.host)
        if sign.job:
            yield JobWaits(sign.job.id)

    def asks(
        self, sign: FailedClaim, scene: Scene
    ) -> Iterator[SameRun | _Barrier | HostDown | TakesNoJobs | KnownFaultOn]:
        if sign.key is Teller.STARTD:
            return
        host, submit = sign.host, sign.peers[0]
        yield from map(SameRun.of, sign.earlier_runs)
        yield Refused(host, submit)
        yield HostDown(host)
        yield NoRoute(host, submit)
        yield Unreachable(host)
        yield Unauthenticated(host, submit)
        yield Isolated(submit)
        yield TakesNoJobs(host)
        yield KnownFaultOn(host)
        # A log without its banner does not say which address is its host's own, so the two ends cannot be matched.
        if host is None or is_ip(host):
            yield Refuses(submit, "startd")
        elif not scene.pool.ledger.directory.names_of(submit):
            yield Refuses(host, "startd")

    def is_unexplained(self, signs: list[FailedClaim]) -> bool:
        return True

    def can_be_a_race(self, sign: FailedClaim) -> bool:
        return True

    def story(self, signs: list[FailedClaim], scene: Scene) -> Story:
        who = Who(signs, scene)
        if signs[0].key is Teller.STARTD:
            return Story(
                f"{opening(who.hosts())} refused a claim{who.times}",
                who.quote("The startd says"),
                f"Read the lines after it in {who.log('startd')}. SchedLog on the access point names the job.",
            )
        refusal = _startds_refusal(signs[-1], scene)
        cause = sentences(
            f"The negotiator made a match, but the claim failed{who.times}.",
            who.quote("The access point says"),
            f"The startd says: {quoted(words(refusal))}" if refusal else "",
        )
        advice = Advice(f"Read {who.log('startd')} at that time for the startd's reason.")
        if is_unreachable := _NO_CONNECTION.search(signs[-1].detail):
            advice = Advice(
                f"Check that {who.peers(ACCESS_POINT)} can reach that address and port. A host behind a firewall or "
                "NAT needs the port opened, or CCB_ADDRESS set."
            )
        elif refusal and "equirements" in refusal.body:
            analyze = who.run_for_one_job("condor_q", "-better-analyze")
            advice = Advice("To see which requirement is not met, ", analyze, ".")
        what = f"{opening(who.peers(ACCESS_POINT))} could not start {who.jobs} on {who.hosts()}"
        return Story(what, cause, advice, knobs=("CCB_ADDRESS",) if is_unreachable else ())

    def verdict(self, signs: list[FailedClaim], scene: Scene) -> str:
        return f"its claim on {Who(signs, scene).hosts()} failed"

    def mended(self, sign: FailedClaim, scene: Scene) -> bool:
        host_works = scene.ran_well(sign.host, sign.last)
        if sign.key is Teller.STARTD:
            return host_works
        if host_works and scene.talked_since(sign.host, sign.peers[0], sign.last, Contact.RUN):
            return True
        return sign.severity is Severity.WARNING and super().mended(sign, scene)


def _failed_claims(job: Job, scene: JobScene) -> Iterator[FailedClaim]:
    for account in job.queue:
        if account.events[0].kind is Kind.CLAIM_FAILED:
            yield _sign(job, account.events[0], scene.host_of(account))


def _failed_activations(job: Job) -> Iterator[FailedClaim]:
    for index, run in enumerate(job.runs):
        if run.began or run.ending is Ending.REMOVED:
            continue
        events = run.events(Kind.ACTIVATION_FAILED) or run.events(Kind.SHADOW_EXITED)
        sign = _sign(job, events[0], run.host)
        sign.run = run
        sign.earlier_runs = [
            earlier
            for earlier in reversed(job.runs[max(0, index - _PERSISTENT) : index])
            if earlier.host == run.host and run.start - (earlier.end or 0) < _SAME_CLAIM
        ]
        yield sign


def _sign(job: Job, event: Event, host: str | None) -> FailedClaim:
    was_declined = "declined" in event.fields or event.kind is Kind.SHADOW_EXITED
    return FailedClaim(
        key=Teller.ACCESS_POINT,
        incident=host,
        evidence=[event],
        severity=Severity.WARNING,
        host=host,
        peers=[event.log.host],
        job=job,
        detail=event.reason or event.body,
        after=300,
        may_be_a_race=was_declined or bool(_HANDSHAKE_BROKE_OFF.search(event.reason)),
    )


def _startds_refusal(sign: FailedClaim, scene: Scene) -> Event | None:
    """What the startd logged about refusing a claim at that very time."""
    for burst in scene.faults.on(sign.host, Kind.CLAIM_REFUSED):
        first, last = scene.time(burst.first), scene.time(burst.last)
        if first - ONE_EVENT <= sign.last <= last + ONE_EVENT:
            return burst.last
    return None
