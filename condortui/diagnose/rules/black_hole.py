from bisect import bisect_left
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, run_topic
from condortui.model.job import Ending, Job, Run, Status


class BlackHole(Rule):
    """One host failed 3 different jobs in a row, each within a minute of starting it.

    A job's own exit status is no failure of the host, nor is a cluster that fails on other hosts too.
    """

    kind = "black-hole"
    symptom = "job fell into a black hole", "jobs fell into a black hole"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        limits = scene.thresholds
        failures: dict[str, list[tuple[Job, Run]]] = {}
        spread: dict[str, set[str]] = {}
        for job in scene.troubled:
            for run in job.runs:
                quick = run.end is not None and run.end - run.start <= limits.black_hole_seconds
                if job.id and run.host and run.began and run.ending is Ending.FAILED and quick:
                    failures.setdefault(run.host, []).append((job, run))
                    spread.setdefault(_cluster(job), set()).add(run.host)
        for host, failed in failures.items():
            if len(failed) < limits.black_hole_jobs:
                continue
            runs = [run for runs in scene.pool.jobs.runs_on[host].values() for run in runs]
            good = sorted(run.start for run in runs if scene.went_well(run))
            failed = [
                (job, run) for job, run in failed if len(spread[_cluster(job)]) == 1 or _ran_elsewhere(job, scene)
            ]
            failed.sort(key=lambda failure: (failure[1].start, failure[0].id))
            streaks: dict[int, dict[str | None, tuple[Job, Run]]] = {}
            for job, run in failed:
                streaks.setdefault(bisect_left(good, run.start), {})[job.id] = job, run
            for latest in streaks.values():
                if len(latest) >= limits.black_hole_jobs:
                    asks = [run_topic(run) for _, run in list(latest.values())[:3]]
                    for job, run in latest.values():
                        end = next(account.end for account in run.accounts if account.end)
                        yield Sign(host, [end], host=host, job=job, detail=run.outcome or "", asks=asks)

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host = hosts_of(signs)
        return Story(
            f"{host} is a black hole: it failed {jobs_of(signs)} in a row",
            f"Each failed soon after it started, which frees the slot for the next. The last: {signs[-1].detail}.",
            f"Take {host} out with `condor_off -startd` there, and read {scene.look_in(signs[-1].host, 'starter')}. "
            "`condor_on -startd` brings it back.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.ran_well(sign.host, sign.last)


def _cluster(job: Job) -> str:
    return (job.id or "").rpartition(".")[0]


def _ran_elsewhere(job: Job, scene: Scene) -> bool:
    return scene.job_recovered(job, 0.0) and job.status is not Status.REMOVED
