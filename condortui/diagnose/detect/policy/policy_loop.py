from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.policy.policies import (
    expression_of,
    how_to_change,
    knobs_of,
    named,
    scope_of,
    subject_of,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobStopped, JobWaits, SameRun
from condortui.diagnose.tell.phrases import sentence, sentences
from condortui.diagnose.tell.remedies import stop_the_loop
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.exits import Exit
from condortui.model.jobs.job import Ending, Job, Run, Status
from condortui.model.jobs.policy import Policy, policy_in
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Severity

_EXITED = (Ending.REQUEUED, Ending.COMPLETED)
_MANY_RETRIES = 10  # max_retries ends by itself, so a few rounds of it are as its owner planned.
_HOLD_REACH = 3600  # Seconds before the first release, and after the last, in which a hold is part of the loop.


@dataclass(frozen=True, slots=True)
class Circle:
    policy: Policy
    is_release: bool  # If not, the job is requeued when it exits.
    exit: Exit | None = None


@dataclass(kw_only=True, slots=True, eq=False)
class Rounds(Sign[Circle]):
    rounds: int
    last_exit_is_known: bool = False


class PolicyLoop(Rule[Rounds]):
    """A policy requeued a failing job 3 times in a row, or released a held job 3 times.

    A job that exits with status 0 is requeued on purpose. One with `max_retries` is reported from 10 rounds.
    """

    kind = "policy-loop"
    symptom = "job is run again and again by a policy", "jobs are run again and again by a policy"

    def identity(self, key: Circle) -> Identity:
        how = [str(number) if number is not None else None for number in key.exit or ()]
        return Identity(self.kind, "release" if key.is_release else "requeue", (*subject_of(key.policy), *how))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[Rounds]:
        yield from _requeues(job, scene)
        yield from _releases(job, scene)

    def explains(self, sign: Rounds, scene: Scene) -> Iterator[JobWaits | JobStopped]:
        if sign.job:
            yield JobWaits(sign.job.id)
            if sign.key.is_release:
                yield JobStopped(sign.job.id)

    def asks(self, sign: Rounds, scene: Scene) -> Iterator[SameRun | JobStopped]:
        if sign.job:
            ended = [run for run in sign.job.runs if run.ending]
            yield from map(SameRun.of, ended[-1:])
            if sign.key.is_release:
                yield JobStopped(sign.job.id)

    def scope(self, signs: list[Rounds]) -> Scope:
        return scope_of(signs[0].key.policy)

    def story(self, signs: list[Rounds], scene: Scene) -> Story:
        who, circle = Who(signs, scene), signs[0].key
        times = f"{who.by_jobs('', 'at least ')}{min(sign.rounds for sign in signs):,} times"
        jobs = f"{sentence(who.jobs)} {who.by_jobs('was', 'were')}"
        expression = expression_of([sign.key.policy for sign in signs])
        change = how_to_change(circle.policy, signs[-1].host, scene)
        if circle.is_release:
            return Story(
                f"{jobs} held, and released {times} by {named(circle.policy, who)}",
                sentences(expression, who.quote("The last hold reason is")),
                Advice("Fix what causes the hold: the policy only tries again. ", change),
                knobs=knobs_of(circle.policy),
            )
        run = "The last run" if signs[0].last_exit_is_known else "An earlier run"
        return Story(
            f"{jobs} requeued {times} by {named(circle.policy, who)}",
            sentences(
                f"{run} ended with {circle.exit.words}." if circle.exit else "",
                circle.exit.meaning if circle.exit else "",
                expression,
                "While that is false, a job that exits is run again.",
            ),
            Advice("Read the job's own error output to see why it fails.", _how_it_stops(circle.policy, who)),
            why=circle.exit.words if circle.exit else None,
            knobs=knobs_of(circle.policy),
        )

    def verdict(self, signs: list[Rounds], scene: Scene) -> str:
        circle = signs[0].key
        if circle.is_release:
            return f"{circle.policy.written_as} releases it each time that it is held"
        ends = f"it ends with {circle.exit.words}, and " if circle.exit else ""
        return f"{ends}{circle.policy.written_as} runs it again"

    def mended(self, sign: Rounds, scene: Scene) -> bool:
        job = sign.job
        if job is None or job.is_finished:
            return True
        if not sign.key.is_release:
            return job.status is Status.HELD
        # A run that has lasted well beyond every earlier one has got past what held them.
        if not job.runs or job.runs[-1].end is not None:
            return False
        longest = max((run.end - run.start for run in job.runs if run.end), default=0.0)
        return scene.now - job.runs[-1].start > longest + scene.thresholds.stable_seconds


def _is_unbounded(policy: Policy) -> bool:
    return "JobMaxRetries" not in policy.expression


def _how_it_stops(policy: Policy, who: Who) -> Advice:
    if not _is_unbounded(policy):
        return Advice(" The loop stops when max_retries is used up.")
    return Advice(stop_the_loop(who), f" To limit the tries, use max_retries in place of {policy.written_as}.")


def _requeues(job: Job, scene: JobScene) -> Iterator[Rounds]:
    exited = [run for run in job.runs if run.ending in _EXITED]
    if exited and exited[-1].ending is Ending.COMPLETED:
        exited.pop()
    newest_first = list(takewhile(_was_requeued_after_failing, reversed(exited)))
    if len(newest_first) < scene.thresholds.restart_loop_runs:
        return
    last, first = newest_first[0], newest_first[-1]
    lines = [line for line in last.events(Kind.JOB_REQUEUED) if policy_in(line.reason)]
    policy = policy_in(lines[0].reason) if lines else None
    if policy is None or not (_is_unbounded(policy) or len(newest_first) >= _MANY_RETRIES):
        return
    # The exit is in the execute host's log, which may have been read a moment before the shadow's, or not at all.
    how = next(filter(None, (run.exit for run in newest_first)), None)
    if how is None and policy.expression.lower() == "false":
        return  # It is meant to run for ever, and nothing says that it fails.
    yield Rounds(
        key=Circle(policy, is_release=False, exit=how),
        incident=job.schedd,
        evidence=[*first.events(Kind.JOB_REQUEUED)[:1], *last.events(Kind.PROCESS_EXITED)[:1], lines[0]],
        severity=Severity.WARNING,
        host=job.schedd,
        job=job,
        is_current=True,
        rounds=len(newest_first),
        last_exit_is_known=last.exit is not None,
    )


def _was_requeued_after_failing(run: Run) -> bool:
    how = run.exit
    return run.ending is Ending.REQUEUED and (how is None or how.failed)


def _releases(job: Job, scene: JobScene) -> Iterator[Rounds]:
    # The schedd's log and an event log may both tell of one release.
    by_log: defaultdict[Log, list[Event]] = defaultdict(list)
    for line in job.queue_events(Kind.JOB_RELEASED):
        if policy_in(line.reason):
            by_log[line.log].append(line)
    releases = max(by_log.values(), key=len, default=list[Event]())
    if len(releases) < scene.thresholds.restart_loop_runs or not (policy := policy_in(releases[-1].reason)):
        return
    holds = [line for account in job.accounts for line in account.events if line.kind is Kind.JOB_HELD and line.reason]
    last_hold = sorted(holds, key=scene.time)[-1:]
    yield Rounds(
        key=Circle(policy, is_release=True),
        incident=job.schedd,
        evidence=[releases[0], releases[-1], *last_hold],
        severity=Severity.WARNING,
        host=job.schedd,
        job=job,
        detail=last_hold[0].reason if last_hold else "",
        before=_HOLD_REACH,
        after=_HOLD_REACH,
        rounds=len(releases),
    )
