from collections.abc import Iterator

from condortui.diagnose.phrases import sentence, sentences
from condortui.diagnose.policies import expression_of, how_to_change, named, scope_of
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.who import Who
from condortui.model.finding import Scope
from condortui.model.job import Ending, Job, Run, Status
from condortui.model.kinds import Kind, Severity
from condortui.model.policy import Policy, policy_in
from condortui.model.words import length_of_time

Removal = Sign[Policy]

_LINES = 2


class PolicyRemoved(Rule[Removal]):
    """The site's `SYSTEM_PERIODIC_REMOVE`, or a job's own `periodic_remove`, removed a job before it had finished.

    A warning, which stays for an hour. A removal by a person is no problem.
    """

    kind = "policy-removed"
    symptom = "job removed by a policy", "jobs removed by a policy"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Removal]:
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
            yield Sign(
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

    def scope(self, signs: list[Removal]) -> Scope:
        return scope_of(signs[0].key)

    def story(self, signs: list[Removal], scene: Scene) -> Story:
        who, policy = Who(signs, scene), signs[0].key
        return Story(
            f"{sentence(who.jobs)} {who.by_jobs('was', 'were')} removed by {named(policy, who)}",
            sentences(expression_of(policy), _how_long([sign.run for sign in signs if sign.run], who)),
            how_to_change(policy, signs[-1].host, scene),
        )

    def mended(self, sign: Removal, scene: Scene) -> bool:
        return False  # The job is gone, so nothing can succeed in its place.


def _how_long(runs: list[Run], who: Who) -> str:
    """A limit in the wrong unit shows in how soon it strikes."""
    lengths = [run.end - run.start for run in runs if run.end]
    if not lengths:
        return ""
    longest = length_of_time(max(lengths))
    return who.by_jobs(f"It had run for {longest}.", f"The longest run that it ended took {longest}.")
