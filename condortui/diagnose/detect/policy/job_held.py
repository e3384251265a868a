from collections.abc import Iterator
from dataclasses import dataclass

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.holds import ToldHold, holds_of
from condortui.diagnose.detect.policy.policies import (
    how_to_change,
    knobs_of,
    site_policies,
    site_policy_that_says,
    values_in,
)
from condortui.diagnose.detect.reasons import fullest, in_words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobStopped
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.remedies import LEAVE_IT_HELD, release, release_or_resubmit
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import HoldCode
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.exits import exit_of_ad
from condortui.model.jobs.holds import what_to_change, why_held
from condortui.model.jobs.job import Job, Run, Status
from condortui.model.jobs.limits import limit_in
from condortui.model.jobs.policy import Policy, policy_in
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.reason import Reason, hold_reason, reason_of
from condortui.model.words import brief, counted
from condortui.pool.faults import shape
from condortui.state.jobs.real_use import used_little_memory

_FOR_THE_ADMIN = (
    HoldCode.PREPARE_HOOK,
    HoldCode.SHADOW_PREPARE_HOOK,
    HoldCode.BAD_USER_ACCOUNT,
    HoldCode.NO_SUITABLE_SHADOW,
    HoldCode.STARTD_POLICY,
    HoldCode.SYSTEM_POLICY,
    HoldCode.SYSTEM_POLICY_UNDEFINED,
)
_DECIDED_ON_THE_ACCESS_POINT = (
    HoldCode.JOB_POLICY,
    HoldCode.JOB_POLICY_UNDEFINED,
    HoldCode.SYSTEM_POLICY,
    HoldCode.SYSTEM_POLICY_UNDEFINED,
    HoldCode.JOB_DURATION,
    HoldCode.EXECUTE_DURATION,
    HoldCode.SHADOW_PREPARE_HOOK,
    HoldCode.CANNOT_OPEN_JOB_LOG,
    HoldCode.CANNOT_STREAM_INPUT,
    HoldCode.CANNOT_STREAM_OUTPUT,
)
_SITE_HOLDS = "SYSTEM_PERIODIC_HOLD"
_KNOBS: dict[HoldCode | None, tuple[str, ...]] = {
    HoldCode.STARTD_POLICY: ("WANT_HOLD",),
    HoldCode.SYSTEM_POLICY: (_SITE_HOLDS,),
    HoldCode.SYSTEM_POLICY_UNDEFINED: (_SITE_HOLDS,),
    HoldCode.NO_SUITABLE_SHADOW: ("SHADOW",),
    HoldCode.EC2_ADMIN_ERROR: ("EC2_GAHP",),
}


@dataclass(frozen=True, slots=True)
class HeldFor:
    code: HoldCode | None
    wording: str  # Without paths and numbers; empty if no line gives a reason.
    was_asked_for: bool


@dataclass(kw_only=True, slots=True, eq=False)
class Hold(Sign[HeldFor]):
    reason: Reason | None


class JobHeld(Rule[Hold]):
    """A job was put on hold. Information if its user or the submit file asked for that."""

    kind = "job-held"
    symptom = "job held", "jobs held"

    def identity(self, key: HeldFor) -> Identity:
        return Identity(self.kind, "asked-for" if key.was_asked_for else "", (key.code, key.wording))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Hold]:
        holds = holds_of(job, scene)
        for told in holds:
            yield _hold(job, told, told is holds[-1], scene)

    def explains(self, sign: Hold, scene: Scene) -> Iterator[JobStopped]:
        if sign.job and not sign.key.was_asked_for:
            yield JobStopped(sign.job.id)

    def asks(self, sign: Hold, scene: Scene) -> Iterator[JobStopped]:
        if sign.job and not sign.key.was_asked_for:
            yield JobStopped(sign.job.id)

    def scope(self, signs: list[Hold]) -> Scope:
        return Scope.POOL if signs[0].key.code in _FOR_THE_ADMIN else Scope.JOB

    def is_a_policy(self, signs: list[Hold]) -> bool:
        return signs[0].key.code in (HoldCode.STARTD_POLICY, HoldCode.SYSTEM_POLICY)

    def story(self, signs: list[Hold], scene: Scene) -> Story:
        who, reason = Who(signs, scene), signs[-1].reason
        held = f"{sentence(who.jobs)} {who.by_jobs('was', 'were')} held"
        if reason is None or not why_held(reason):
            return Story(
                held,
                "The schedd does not log why. The reason is in the queue, and in the job's own log.",
                Advice("To see the reason, ", who.run_for_one_job("condor_q", "-hold"), "."),
            )
        distinct = {sign.reason.text if sign.reason else None: sign.reason for sign in signs}.values()
        is_alike = all(one and why_held(one) == why_held(reason) for one in distinct)
        code = f"The hold code is {reason.code}: {reason.code.words}." if reason.code else ""
        lead = "No line gives the hold reason. Its run logged" if signs[-1].inferred else "The hold reason is"
        cause = sentences(who.quote(lead), code)
        knobs = _KNOBS.get(reason.code, ())
        advice: str = LEAVE_IT_HELD
        if policy := _policy_behind(reason, signs[-1].host, scene):
            cause = sentences(cause, values_in(policy, signs[-1].job, scene))
            advice, knobs = _about_a_policy(policy, reason, who, signs[-1], scene), (*knobs_of(policy), *knobs)
        elif not reason.was_asked_for:
            cause = sentences(cause, _last_exit(signs[-1].job, who) if reason.code is HoldCode.JOB_POLICY else "")
            then = release(who) if reason.code in _FOR_THE_ADMIN else release_or_resubmit(who)
            advice = Advice(what_to_change(reason), then)
        elif reason.code is HoldCode.SPOOLING_INPUT:
            advice = "The schedd releases it by itself once its input has arrived."
        return Story(
            held if is_alike else f"{held}, for example",
            cause,
            advice,
            why=brief(why_held(reason), 80),
            knobs=knobs,
            errno=reason.errno,
            names_the_owners=f"(by user {who.owners})" in reason.text,
        )

    def tally(self, signs: list[Hold]) -> str:
        jobs = len({sign.job.id for sign in signs if sign.job})
        if jobs == len(signs):
            return counted(jobs, *self.symptom)
        times = f"held {len(signs):,} times"
        return times if jobs == 1 else f"{jobs:,} jobs {times}"

    def mended(self, sign: Hold, scene: Scene) -> bool:
        if sign.job is None:
            return False
        return sign.job.has_left or not sign.is_current or sign.job.status not in (Status.HELD, Status.UNKNOWN)


def _hold(job: Job, told: ToldHold, is_latest: bool, scene: JobScene) -> Hold:
    with_reason = [event for event in told.events if event.reason]
    errors = _next_best(told.run) if told.run and not with_reason else []
    if told.listing:
        reason: Reason | None = hold_reason(told.listing.ad)
    else:
        reason = reason_of(fullest(with_reason or errors)) if with_reason or errors else None
    held_for = _held_for(reason)
    at = told.listing.since if told.listing else scene.time(told.events[0])
    execute_host = told.run.host if told.run else None
    is_the_access_points = job.schedd is not None and held_for.code in _DECIDED_ON_THE_ACCESS_POINT
    return Hold(
        key=held_for,
        evidence=[*errors, *told.events[:3]],
        answers=[told.listing.excerpt] if told.listing else [],
        severity=Severity.INFO if held_for.was_asked_for else Severity.ERROR,
        host=job.schedd if is_the_access_points else execute_host,
        peers=[execute_host] if execute_host and is_the_access_points else [],
        job=job,
        run=None if held_for.was_asked_for else told.run,
        detail=in_words(reason) if reason else "",
        first=at,
        last=at,
        is_current=is_latest,
        inferred=not told.listing and any("code" not in event.fields for event in errors),
        reason=reason,
    )


def _about_a_policy(policy: Policy, reason: Reason, who: Who, sign: Hold, scene: Scene) -> Advice:
    if policy.is_the_sites:
        change = how_to_change(policy, sign.host, scene)
        if reason.tells_of(Kind.OUT_OF_MEMORY) and used_little_memory(sign.job):
            return Advice("The job used less than it asked for, so check the policy's units. ", change, release(who))
        limit = limit_in(reason.text)
        return Advice(
            change, " Otherwise change the job to fit that policy.", f" {limit.advice}" if limit else "", release(who)
        )
    advice = f"The job's own {policy.written_as} did this. Its owner must fix what that tests for, or correct it."
    return Advice(advice, release_or_resubmit(who))


def _last_exit(job: Job | None, who: Who) -> str:
    """A reason in the owner's own words need not say that the job exited."""
    how = exit_of_ad(job.listing.ad) if job and job.listing else None
    return f"{who.by_jobs('It', 'One of them')} last ended with {how.words}." if how and how.failed else ""


def _policy_behind(reason: Reason, schedd: str | None, scene: Scene) -> Policy | None:
    if reason.code is not HoldCode.SYSTEM_POLICY:
        return policy_in(reason.text) if reason.code in (HoldCode.JOB_POLICY, None) else None
    named = policy_in(reason.text) or site_policy_that_says(reason.text, _SITE_HOLDS, schedd, scene)
    candidates = site_policies(_SITE_HOLDS, schedd, scene)
    return named or (candidates[0] if len(candidates) == 1 else None)


def _next_best(run: Run) -> list[Event]:
    """When the hold's own lines give no reason, the startd's reason for the vacate does, or an error in the run."""
    errors = run.events(Kind.JOB_ERROR)
    with_a_hold_code = [event for event in errors if "code" in event.fields]
    return (with_a_hold_code or errors)[:1]


def _held_for(reason: Reason | None) -> HeldFor:
    if reason is None:
        return HeldFor(None, "", was_asked_for=False)
    # Two policies differ in their expressions, which own_words leaves out.
    wording = reason.text if " expression '" in reason.text else reason.own_words
    without_slots = " ".join(word for word in wording.split() if "@" not in word)
    return HeldFor(reason.code, shape(without_slots), reason.was_asked_for)
