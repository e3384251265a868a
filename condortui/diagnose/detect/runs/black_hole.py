from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import SameRun
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import KEEP_JOBS_AWAY
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.jobs.job import Ending, Job, Run, Status


class _Failure(NamedTuple):
    job: Job
    run: Run


@dataclass(kw_only=True, slots=True, eq=False)
class Swallowed(Sign[None]):
    first_runs: list[Run]  # Whatever explains the start of the streak explains all of it.


class BlackHole(Rule[Swallowed]):
    """One host failed 3 different jobs in a row, each within a minute of starting it.

    A job's own exit status is no failure of the host, nor is a cluster that fails on other hosts too, or one
    that has a known fault of its own.
    """

    kind = "black-hole"
    symptom = "job failed at once on one host", "jobs failed at once on one host"

    def of_pool(self, scene: Scene) -> Iterator[Swallowed]:
        by_host = {host: _streaks(host, failures, scene) for host, failures in _quick_failures(scene).items()}
        working = _clusters_that_ran_well(scene) if any(by_host.values()) else set()
        for host, streaks in by_host.items():
            for streak in streaks:
                first_runs = [run for _, run in streak[:3]]
                standing = Standing.NOT_FOR_A_JOBS_FAULT if _may_be_the_jobs_own(streak, working) else Standing.ALONE
                for job, run in streak:
                    yield Swallowed(
                        key=None,
                        incident=host,
                        evidence=[next(account.end for account in run.accounts if account.end)],
                        host=host,
                        job=job,
                        detail=run.outcome or "",
                        standing=standing,
                        first_runs=first_runs,
                    )

    def asks(self, sign: Swallowed, scene: Scene) -> Iterator[SameRun]:
        return map(SameRun.of, sign.first_runs)

    def is_unexplained(self, signs: list[Swallowed]) -> bool:
        return True

    def story(self, signs: list[Swallowed], scene: Scene) -> Story:
        who = Who(signs, scene)
        return Story(
            f"{opening(who.hosts())} {who.by_hosts('is a black hole', 'are black holes')}",
            sentences("Each job failed soon after it started, which frees the slot for the next.", who.quote("How")),
            Advice(f"Read {who.log('starter')} to find out why. Meanwhile ", KEEP_JOBS_AWAY),
            why=f"{who.by_hosts('it', 'they')} failed {who.jobs} in a row",
        )

    def mended(self, sign: Swallowed, scene: Scene) -> bool:
        return scene.ran_well(sign.host, sign.last)


def _quick_failures(scene: Scene) -> dict[str, list[_Failure]]:
    """By host, leaving out jobs whose cluster fails on other hosts too."""
    by_host: defaultdict[str, list[_Failure]] = defaultdict(list)
    hosts_of_cluster: defaultdict[str, set[str]] = defaultdict(set)
    for job in scene.troubled:
        for run in job.runs:
            was_quick = run.end is not None and run.end - run.start <= scene.thresholds.black_hole_seconds
            if job.id and run.host and run.began and run.ending is Ending.FAILED and was_quick:
                by_host[run.host].append(_Failure(job, run))
                hosts_of_cluster[job.cluster].add(run.host)

    def is_the_hosts_fault(job: Job) -> bool:
        ran_elsewhere = scene.job_recovered(job, 0.0) and job.status is not Status.REMOVED
        return len(hosts_of_cluster[job.cluster]) == 1 or ran_elsewhere

    return {host: [one for one in failures if is_the_hosts_fault(one.job)] for host, failures in by_host.items()}


def _clusters_that_ran_well(scene: Scene) -> set[str]:
    return {job.cluster for job in scene.pool.jobs.started.values() if job.runs and scene.went_well(job.runs[-1])}


def _may_be_the_jobs_own(streak: list[_Failure], working: set[str]) -> bool:
    clusters = {failure.job.cluster for failure in streak}
    return len(clusters) == 1 and clusters.isdisjoint(working)


def _streaks(host: str, failures: list[_Failure], scene: Scene) -> list[list[_Failure]]:
    """Failures with no success on the host between them, with each job's latest only."""
    if len(failures) < scene.thresholds.black_hole_jobs:
        return []
    runs = (run for runs in scene.pool.jobs.runs_on[host].values() for run in runs)
    successes = sorted(run.start for run in runs if scene.went_well(run))
    by_successes_before: defaultdict[int, dict[str | None, _Failure]] = defaultdict(dict)
    for failure in sorted(failures, key=lambda failure: (failure.run.start, failure.job.id)):
        by_successes_before[bisect_left(successes, failure.run.start)][failure.job.id] = failure
    streaks = (list(by_job.values()) for by_job in by_successes_before.values())
    return [streak for streak in streaks if len(streak) >= scene.thresholds.black_hole_jobs]
