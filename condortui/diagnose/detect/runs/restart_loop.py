from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.policies import expression_of, how_to_change, knobs_of, named, subject_of
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobWaits, SameRun
from condortui.diagnose.tell.phrases import quoted, sentence, sentences
from condortui.diagnose.tell.remedies import stop_the_loop
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.identity import Identity
from condortui.model.jobs.job import Ending, Job, Run
from condortui.model.jobs.policy import Policy, policy_in
from condortui.model.logs.kinds import Kind
from condortui.model.logs.reason import reason_of
from condortui.pool.faults import shape

_SUSPICIOUSLY_SHORT = 60
_LONGEST_REASON = 200
_ERRORS = (Kind.EXEC_FAILED, Kind.JOB_ERROR, Kind.SHADOW_EXCEPTION, Kind.LEASE_EXPIRED, Kind.FATAL_ERROR)


@dataclass(kw_only=True, slots=True, eq=False)
class Loop(Sign[Policy | str]):
    """The key is the policy that evicts the job; else its error, without the numbers; else its shadow's status."""

    runs: list[Run]
    telling_run: Run


class RestartLoop(Rule[Loop]):
    """One job had 3 failed runs in a row. Runs that were vacated or preempted did not fail."""

    kind = "restart-loop"
    symptom = "job starts again and again", "jobs start again and again"

    def identity(self, key: Policy | str) -> Identity:
        if isinstance(key, Policy):
            return Identity(self.kind, "policy", subject_of(key))
        return Identity(self.kind, subject=(key,))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Loop]:
        if len(job.runs) < scene.thresholds.restart_loop_runs:
            return
        for failed, streak in groupby(job.runs, _failed):
            runs = list(streak)
            if not failed or len(runs) < scene.thresholds.restart_loop_runs:
                continue
            # A run that the slot took says more than one that it refused.
            telling = next((run for run in reversed(runs) if run.began), runs[-1])
            error = next((reason_of(line) for line in telling.events(*_ERRORS) if line.reason), None)
            policy = policy_in(job.listing.ad.vacate_reason) if job.listing else None
            yield Loop(
                key=policy or (shape(error.own_words) if error else _shadow_status(telling)),
                incident=job.schedd,
                evidence=[next(a.end for a in run.accounts if a.end) for run in (*runs[:2], runs[-1])],
                host=job.schedd if policy else telling.host,
                job=job,
                detail=telling.outcome or "",
                after=600,
                runs=runs,
                telling_run=telling,
            )

    def explains(self, sign: Loop, scene: Scene) -> Iterator[JobWaits]:
        if sign.job:
            yield JobWaits(sign.job.id)

    def asks(self, sign: Loop, scene: Scene) -> Iterator[SameRun]:
        return map(SameRun.of, (sign.telling_run, *sign.runs[:3]))

    def is_unexplained(self, signs: list[Loop]) -> bool:
        return not isinstance(signs[0].key, Policy)

    def story(self, signs: list[Loop], scene: Scene) -> Story:
        who = Who(signs, scene)
        runs = f"{'at least ' if len(signs) > 1 else ''}{min(len(sign.runs) for sign in signs):,} runs"
        if policies := [sign.key for sign in signs if isinstance(sign.key, Policy)]:
            policy = policies[-1]
            return Story(
                f"{sentence(who.jobs)} {who.by_jobs('is', 'are')} evicted again and again by {named(policy, who)}",
                sentences(f"{who.by_jobs('It', 'Each')} lost {runs} in a row.", expression_of(policies)),
                how_to_change(policy, signs[-1].host, scene),
                knobs=knobs_of(policy),
            )
        job = signs[-1].job
        why = job.listing.ad.vacate_reason if job and job.listing else None
        is_news = why and not any(why in line.reason for line in signs[-1].telling_run.events(*_ERRORS))
        goes_on = ", and HTCondor keeps trying" if who.looping else ""
        return Story(
            f"{sentence(who.jobs)} {who.by_jobs('starts', 'start')} again and again{who.on_hosts}",
            sentences(
                f"{who.by_jobs('It', 'Each')} failed {runs} in a row{goes_on}.",
                who.quote("The last one"),
                f"Its VacateReason is: {quoted(why, _LONGEST_REASON)}" if why and is_news else "",
            ),
            Advice(f"Read {who.log('starter')} to see why the runs end.", stop_the_loop(who)),
        )

    def verdict(self, signs: list[Loop], scene: Scene) -> str:
        return "its runs keep failing"

    def mended(self, sign: Loop, scene: Scene) -> bool:
        return sign.job is not None and scene.job_recovered(sign.job, sign.last - 1)


def _shadow_status(run: Run) -> str:
    return next((line.fields["shadow_status"] for line in run.events(Kind.SHADOW_EXITED)), "")


def _failed(run: Run) -> bool:
    """An eviction within a minute that nobody is known to have asked for is a failure, seen from one side."""
    if run.ending is Ending.VACATED and run.end is not None:
        was_asked_for = run.events(Kind.PREEMPTION, Kind.VACATED) or any(e.reason for e in run.events(Kind.JOB_EVICTED))
        return run.end - run.start < _SUSPICIOUSLY_SHORT and not was_asked_for
    return run.ending is Ending.FAILED
