from collections.abc import Iterator

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.policies import (
    expression_of,
    how_to_change,
    knobs_of,
    named,
    scope_of,
    site_policies,
    site_policy_that_says,
    subject_of,
    values_in,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Listing, Run, Status
from condortui.model.jobs.policy import Policy, policy_in
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import length_of_time

Removal = Sign[Policy]

_LINES = 2
_SITE_REMOVES = "SYSTEM_PERIODIC_REMOVE"


class PolicyRemoved(Rule[Removal]):
    """The site's `SYSTEM_PERIODIC_REMOVE`, or a job's own `periodic_remove`, removed a job before it had finished.

    A warning, which stays for an hour. A removal by a person is no problem.
    """

    kind = "policy-removed"
    symptom = "job removed by a policy", "jobs removed by a policy"

    def identity(self, key: Policy) -> Identity:
        return Identity(self.kind, subject=subject_of(key))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Removal]:
        run = job.runs[-1] if job.runs else None
        if job.status is not Status.REMOVED or (run and run.ending is Ending.COMPLETED):
            return
        removals = [*(run.events(Kind.JOB_REMOVED) if run else ()), *job.queue_events(Kind.JOB_REMOVED)]
        lines = [line for line in removals if policy_in(line.reason)]
        listing = job.listing if job.listing and policy_in(job.listing.ad.remove_reason) else None
        if listing:
            policy, at = policy_in(listing.ad.remove_reason), listing.since
        elif lines:
            policy, at = policy_in(lines[0].reason), scene.time(lines[0])
        else:
            return
        if policy:
            yield _removal(policy, job, lines, listing, at)

    def of_pool(self, scene: Scene) -> Iterator[Removal]:
        """A reason in the site's own words is known only by the config, which may come later than the job's ad."""
        schedds = {name for name in scene.pool.visited if site_policies(_SITE_REMOVES, name, scene)}
        for job in scene.troubled if schedds else ():
            listing = job.listing
            if job.schedd not in schedds or job.status is not Status.REMOVED or listing is None:
                continue
            reason = listing.ad.remove_reason or ""
            if not policy_in(reason) and (policy := site_policy_that_says(reason, _SITE_REMOVES, job.schedd, scene)):
                yield _removal(policy, job, [], listing, listing.since)

    def scope(self, signs: list[Removal]) -> Scope:
        return scope_of(signs[0].key)

    def is_a_policy(self, signs: list[Removal]) -> bool:
        return signs[0].key.is_the_sites

    def story(self, signs: list[Removal], scene: Scene) -> Story:
        who, policy = Who(signs, scene), signs[-1].key
        return Story(
            f"{sentence(who.jobs)} {who.by_jobs('was', 'were')} removed by {named(policy, who)}",
            sentences(
                expression_of([sign.key for sign in signs]),
                values_in(policy, signs[-1].job, scene),
                _how_long([sign.run for sign in signs if sign.run], who),
            ),
            how_to_change(policy, signs[-1].host, scene),
            knobs=knobs_of(policy),
        )

    def mended(self, sign: Removal, scene: Scene) -> bool:
        return False  # The job is gone, so nothing can succeed in its place.


def _removal(policy: Policy, job: Job, lines: list[Event], listing: Listing | None, at: float) -> Removal:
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
        first=at,
        last=at,
    )


def _how_long(runs: list[Run], who: Who) -> str:
    """A limit in the wrong unit shows in how soon it strikes."""
    lengths = [run.end - run.start for run in runs if run.end]
    if not lengths:
        return ""
    longest = length_of_time(max(lengths))
    return who.by_jobs(f"It had run for {longest}.", f"The longest run that it ended took {longest}.")
