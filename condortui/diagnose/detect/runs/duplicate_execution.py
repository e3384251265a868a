from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import SameRun
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.who import Who
from condortui.model.jobs.job import Account, Ending, Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.moments import ONE_MOMENT
from condortui.model.words import length_of_time
from condortui.pool.jobs.runs import EXECUTE_SIDE
from condortui.pool.pool import Pool

_MAY_STILL_RUN = (None, Ending.FAILED, Ending.UNKNOWN)


class Proof(StrEnum):
    OVERLAP = "overlap"
    NO_END = "no-end"


@dataclass(kw_only=True, slots=True, eq=False)
class SecondRun(Sign[Proof]):
    first_run: Run
    overlap_seconds: float


class DuplicateExecution(Rule[SecondRun]):
    """Two runs of one job overlap (seen), or the first has no recorded end (inferred).

    A vacated job that runs again, a reconnect and a parallel job are neither.
    """

    kind = "duplicate-execution"
    symptom = "duplicate run", "duplicate runs"

    def of_job(self, job: Job, scene: JobScene) -> Iterator[SecondRun]:
        for first, second in pairwise(run for run in job.runs if run.began):
            if first.nodes or first.ending not in _MAY_STILL_RUN:
                continue
            if first.end is not None and first.accounts[-1].log.daemon not in EXECUTE_SIDE:
                continue  # It is over for the submit side, and no other tells of it.
            late_end = _late_end(first, second, scene)
            if not late_end and not _never_ended(first, second, scene):
                continue
            starts = [(run.events(Kind.JOB_EXECUTING) or run.accounts[0].events)[0] for run in (first, second)]
            yield SecondRun(
                key=Proof.OVERLAP if late_end else Proof.NO_END,
                incident=first.host,
                evidence=[*starts, late_end] if late_end else starts,
                host=first.host,
                peers=[second.host] if second.host else [],
                job=job,
                inferred=not late_end,
                first=second.start,
                first_run=first,
                overlap_seconds=scene.time(late_end) - second.start if late_end else 0,
            )

    def asks(self, sign: SecondRun, scene: Scene) -> Iterator[SameRun]:
        yield SameRun.of(sign.first_run)

    def story(self, signs: list[SecondRun], scene: Scene) -> Story:
        who = Who(signs, scene)
        jobs, first, second = sentence(who.jobs), who.hosts(""), who.peers("")
        first_run = f"run on {first}" if first else "first run"
        again = f"started again on {second}" if second else "started again"
        check = "Check the job's output, because two runs may have written to it."
        if signs[0].key is Proof.OVERLAP:
            longest = length_of_time(max(sign.overlap_seconds for sign in signs))
            where = f"on {first} and {second}" if first and second and first != second else "twice"
            return Story(
                f"{jobs} ran {where} at once",
                f"The {first_run} went on for {'up to ' if len(signs) > 1 else ''}{longest} after the job {again}. "
                "The schedd had given it up, but its starter had not heard.",
                f"{check} A shorter job_lease_duration makes such an overlap shorter.",
            )
        return Story(
            f"{jobs} {again}, with no recorded end of {who.by_jobs('its', 'their')} {first_run}",
            f"No log that was read ends the {first_run}, so the job may have run twice at once. That is inferred: "
            "the end may only be missing from the logs.",
            f"{who.log('starter')} says whether that run ended. If it has not, stop it there. {check}",
        )

    def mended(self, sign: SecondRun, scene: Scene) -> bool:
        """An overlap is seen only once the first run has ended."""
        has_left = sign.job is not None and sign.job.is_finished
        return sign.key is Proof.OVERLAP or has_left


def _late_end(first: Run, second: Run, scene: JobScene) -> Event | None:
    """The line that shows the first run alive after the second began, if both execute sides were read."""
    ends = {account.log.daemon: account.end for account in first.accounts if account.log.daemon in EXECUTE_SIDE}
    end = ends.get("starter") or ends.get("startd")
    if not end:
        return None
    beginnings = second.events(Kind.JOB_EXECUTING, Kind.JOB_ASSIGNED, Kind.ACTIVATED)
    never_executed = "starter" in ends and not first.events(Kind.JOB_EXECUTING)
    if not beginnings or never_executed:
        return None
    return end if scene.time(end) > max(map(scene.time, beginnings)) + ONE_MOMENT else None


def _never_ended(first: Run, second: Run, scene: JobScene) -> bool:
    if first.end is None:
        # Only a log that has both runs would have had to show the end of the first.
        return bool({account.log for account in first.accounts} & {account.log for account in second.accounts})
    # Otherwise the shadow must have died while the slot went on running the job.
    startd = next((account for account in first.accounts if account.log.daemon == "startd"), None)
    is_alive = all(account.end is None for account in first.accounts if account.log.daemon in EXECUTE_SIDE)
    if not startd or not is_alive or not first.events(Kind.SHADOW_DIED):
        return False
    return scene.ask(_was_in_its_slot, startd, second.start)


def _was_in_its_slot(pool: Pool, startd: Account, at: float) -> bool:
    return any(step.account is startd for _, step in pool.hosts[startd.log.host].board(at))
