from collections.abc import Iterator
from itertools import pairwise

from condortui.diagnose.phrases import jobs_of, sentence
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, run_topic
from condortui.model.event import Event
from condortui.model.job import Ending, Job, Run, Status
from condortui.model.kinds import Kind
from condortui.model.words import duration
from condortui.pool.runs import EXECUTE_SIDE

_SLACK = 2


class DuplicateExecution(Rule):
    """Two runs of one job overlap (seen), or the first has no recorded end (inferred).

    A vacated job that runs again, a reconnect and a parallel job are neither.
    """

    kind = "duplicate-execution"
    symptom = "duplicate run", "duplicate runs"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for first, second in pairwise(run for run in job.runs if run.began):
            if first.nodes or first.ending in (
                Ending.VACATED,
                Ending.COMPLETED,
                Ending.REQUEUED,
                Ending.REMOVED,
                Ending.HELD,
            ):
                continue
            overlap = _overlap(first, second, scene)
            if overlap or _never_ended(first, second, scene):
                starts = [(run.events(Kind.JOB_EXECUTING) or run.accounts[0].events)[0] for run in (first, second)]
                yield Sign(
                    (first.host, not overlap),
                    [*starts, *overlap],
                    host=first.host,
                    peers=[second.host] if second.host else [],
                    job=job,
                    inferred=not overlap,
                    asks=[run_topic(first)],
                    first=second.start,
                    facts={"for": duration(scene.time(overlap[0]) - second.start) if overlap else ""},
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        first, second = sign.host or "one host", sign.peers[0] if sign.peers else "another"
        advice = "Check the job's output for two writers. A shorter job_lease_duration narrows the overlap."
        if not sign.inferred:
            return Story(
                f"{sentence(jobs_of(signs))} ran on {first} and {second} at once",
                f"The run on {first} went on for {sign.facts['for']} after the job started on {second}: "
                "the schedd had given it up, but its starter had not heard.",
                advice,
            )
        return Story(
            f"{sentence(jobs_of(signs))} started on {second} with no recorded end on {first}",
            f"No log that was read ends the run on {first}, so the job may have run twice at once. "
            "That is inferred: the end may only be missing from the logs.",
            f"{scene.look_in(sign.host, 'starter')} says when that run ended; if it has not, stop it there. {advice}",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        """An overlap is seen only once the first run has ended."""
        return not sign.inferred or (sign.job is not None and sign.job.status in (Status.COMPLETED, Status.REMOVED))


def _overlap(first: Run, second: Run, scene: Scene) -> list[Event]:
    """The line that shows the first run alive after the second began, if both execute sides were read."""
    ends = {account.log.daemon: account.end for account in first.accounts if account.log.daemon in EXECUTE_SIDE}
    end = ends.get("starter") or ends.get("startd")
    began = second.events(Kind.JOB_EXECUTING, Kind.JOB_ASSIGNED, Kind.ACTIVATED)
    ran = "starter" not in ends or first.events(Kind.JOB_EXECUTING)
    return [end] if end and began and ran and scene.time(end) > max(map(scene.time, began)) + _SLACK else []


def _never_ended(first: Run, second: Run, scene: Scene) -> bool:
    if first.end is None:
        return bool({account.log for account in first.accounts} & {account.log for account in second.accounts})
    # The shadow died, and the slot has not stopped running the job.
    startd = next((account for account in first.accounts if account.log.daemon == "startd"), None)
    alive = all(account.end is None for account in first.accounts if account.log.daemon in EXECUTE_SIDE)
    if not startd or not alive or not first.events(Kind.SHADOW_DIED):
        return False
    return any(step.account is startd for _, step in scene.pool.hosts[startd.log.host].board(second.start))
