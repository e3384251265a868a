import re
from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.holds import holds_of
from condortui.diagnose.detect.policy.policies import (
    expression_of,
    how_to_change,
    knobs_of,
    named,
    scope_of,
    site_policy_that_says,
    subject_of,
    values_in,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobStopped
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Listing, Run, Status
from condortui.model.jobs.limits import limit_in
from condortui.model.jobs.policy import Policy, policy_in
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief, length_of_time

Removal = Sign[Policy]

_LINES = 2
_SITE_REMOVES = "SYSTEM_PERIODIC_REMOVE"
_OF_A_POLICY = re.compile(r"policy|periodic|\blimit|too (?:long|many|often)|(?:held|idle) for", re.IGNORECASE)


class PolicyRemoved(Rule[Removal]):
    """The site's `SYSTEM_PERIODIC_REMOVE`, or a job's own `periodic_remove`, removed a job before it had finished.

    A warning, which stays for an hour. A removal by a person is no problem.
    """

    kind = "policy-removed"
    symptom = "job removed by a policy", "jobs removed by a policy"
    needs_a_new_submit = True

    def identity(self, key: Policy) -> Identity:
        return Identity(self.kind, subject=subject_of(key))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Removal]:
        if not _was_removed_unfinished(job):
            return
        lines = [line for line in _removals(job) if policy_in(line.reason)]
        listing = job.listing if job.listing and policy_in(job.listing.ad.remove_reason) else None
        if listing:
            policy, at = policy_in(listing.ad.remove_reason), listing.since
        elif lines:
            policy, at = policy_in(lines[0].reason), scene.time(lines[0])
        else:
            return
        if policy:
            yield _removal(policy, job, lines, listing, at, scene)

    def of_pool(self, scene: Scene) -> Iterator[Removal]:
        """A reason in the site's own words is known only by the config, which may come later than the job's ad."""
        for job in scene.troubled:
            if not _was_removed_unfinished(job):
                continue
            lines = [line for line in _removals(job) if line.reason]
            listing = job.listing if job.listing and job.listing.ad.remove_reason else None
            reason = (listing.ad.remove_reason if listing else lines[0].reason if lines else "") or ""
            if not reason or policy_in(reason) or any(policy_in(line.reason) for line in lines):
                continue
            policy = site_policy_that_says(reason, _SITE_REMOVES, job.schedd, scene) or _unnamed_policy(reason)
            if policy:
                sign = _removal(policy, job, lines, listing, listing.since if listing else scene.time(lines[0]), scene)
                sign.detail = reason
                yield sign

    def asks(self, sign: Removal, scene: Scene) -> Iterator[JobStopped]:
        if sign.job:
            yield JobStopped(sign.job.id)

    def scope(self, signs: list[Removal]) -> Scope:
        return scope_of(signs[0].key)

    def is_a_policy(self, signs: list[Removal]) -> bool:
        return signs[0].key.is_the_sites

    def story(self, signs: list[Removal], scene: Scene) -> Story:
        who, policy = Who(signs, scene), signs[-1].key
        removed = f"{sentence(who.jobs)} {who.by_jobs('was', 'were')} removed"
        limit = limit_in(signs[-1].detail) or limit_in(policy.expression)
        to_fit = f"{limit.advice} Then submit the job again." if limit else ""
        if not policy.name:
            where = f"The rule is probably in {_SITE_REMOVES} on {who.access_points}."
            cause = who.quote("The reason is in the site's own words")
            return Story(removed, cause, sentences(to_fit, where), brief(policy.expression, 80), knobs=(_SITE_REMOVES,))
        return Story(
            f"{removed} by {named(policy, who)}",
            sentences(
                expression_of([sign.key for sign in signs]),
                values_in(policy, signs[-1].job, scene),
                _how_long([sign.run for sign in signs if sign.run], who),
            ),
            Advice(how_to_change(policy, signs[-1].host, scene), to_fit and f" If it is meant: {to_fit}"),
            knobs=knobs_of(policy),
        )

    def mended(self, sign: Removal, scene: Scene) -> bool:
        return False  # The job is gone, so nothing can succeed in its place.


def _was_removed_unfinished(job: Job) -> bool:
    return job.status is Status.REMOVED and not (job.runs and job.runs[-1].ending is Ending.COMPLETED)


def _removals(job: Job) -> list[Event]:
    return [*(job.runs[-1].events(Kind.JOB_REMOVED) if job.runs else ()), *job.queue_events(Kind.JOB_REMOVED)]


def _unnamed_policy(reason: str) -> Policy | None:
    """A person's reason always ends with their name."""
    if "(by user " in reason or not (limit_in(reason) or _OF_A_POLICY.search(reason)):
        return None
    return Policy("", reason, is_the_sites=True)


def _removal(
    policy: Policy, job: Job, lines: list[Event], listing: Listing | None, at: float, scene: JobScene
) -> Removal:
    run = job.runs[-1] if job.runs else None
    return Sign(
        key=policy,
        incident=job.schedd,
        evidence=lines[:_LINES],
        answers=[listing.excerpt] if listing else [],
        severity=Severity.WARNING,
        host=job.schedd,
        job=job,
        run=run if run and run.ending is Ending.REMOVED else None,
        first=_held_since(job, scene) or at,
        last=at,
    )


def _held_since(job: Job, scene: JobScene) -> float | None:
    """Many sites remove what stays held. Such a removal began with the hold, and hangs beneath it."""
    times = [scene.time(hold.events[0]) for hold in holds_of(job, scene) if hold.events]
    return times[-1] if times and not any(run.start > times[-1] for run in job.runs) else None


def _how_long(runs: list[Run], who: Who) -> str:
    """A limit in the wrong unit shows in how soon it strikes."""
    lengths = [run.end - run.start for run in runs if run.end]
    if not lengths:
        return ""
    longest = length_of_time(max(lengths))
    return who.by_jobs(f"It had run for {longest}.", f"The longest run that it ended took {longest}.")
