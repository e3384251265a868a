from collections.abc import Iterator
from itertools import groupby

from condortui.diagnose.phrases import jobs_of, number, on_hosts, on_schedd, sentence
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, run_topic
from condortui.model.job import Ending, Job, Run
from condortui.model.kinds import Kind


class RestartLoop(Rule):
    """One job had 3 failed runs in a row. Runs that were vacated or preempted did not fail."""

    kind = "restart-loop"
    symptom = "job restarts over and over", "jobs restart over and over"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        if len(job.runs) < scene.thresholds.restart_loop_runs:
            return
        for failed, streak in groupby(job.runs, _failed):
            runs = list(streak)
            if failed and len(runs) >= scene.thresholds.restart_loop_runs:
                ends = [next(account.end for account in run.accounts if account.end) for run in (*runs[:2], runs[-1])]
                told = max(reversed(runs), key=lambda run: run.began)
                yield Sign(
                    job.schedd,
                    ends,
                    host=told.host,
                    job=job,
                    detail=told.outcome or "",
                    facts={"runs": f"{len(runs):,}"},
                    asks=[run_topic(run) for run in (told, *runs[:3])],
                    explains=[("waiting", job.id)],
                    after=600,
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        job = number(sign.job)
        return Story(
            f"{sentence(jobs_of(signs))} cannot get through a run{on_hosts(signs)}",
            f"Job {job} failed {sign.facts['runs']} runs in a row, and HTCondor retries without end. The last: "
            f"{sign.detail}.",
            f"Why the runs end is in {scene.look_in(sign.host, 'starter')}. Meanwhile `condor_hold {job}` "
            f"{on_schedd(sign.job)} "
            "stops the loop; a SYSTEM_PERIODIC_HOLD on NumShadowStarts stops the next one.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return sign.job is not None and scene.job_recovered(sign.job, sign.last - 1)


def _failed(run: Run) -> bool:
    """An eviction within a minute that nobody is known to have asked for is a failure, seen from one side."""
    if run.ending is Ending.VACATED and run.outcome == "evicted" and run.end is not None:
        return (
            run.end - run.start < 60
            and not run.events(Kind.PREEMPTION)
            and not any(e.reason for e in run.events(Kind.JOB_EVICTED))
        )
    return run.ending is Ending.FAILED
