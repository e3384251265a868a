from collections.abc import Iterator
from itertools import groupby

from condortui.diagnose.phrases import jobs_of, number, on_schedd, sentence
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.event import Event
from condortui.model.job import Job, Status
from condortui.model.kinds import Kind, Severity
from condortui.model.words import counted


class NoMatch(Rule):
    """A job was rejected in 3 cycles running while slots sat idle.

    An error if every slot was idle. If some were busy the job may only be waiting for one of those: a warning.
    """

    kind = "no-match"
    symptom = "cycle found no match", "cycles found no match"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        boards: dict[tuple[float, float], tuple[int, int]] = {}
        for job in scene.troubled:
            streak = _rejections(job, scene)
            if len(streak) < scene.thresholds.no_match_cycles:
                continue
            span = scene.time(streak[-scene.thresholds.no_match_cycles]), scene.time(streak[-1])
            if span not in boards:
                boards[span] = _idle_slots(*span, scene)
            idle, known = boards[span]
            if idle or not any(host.slots for host in scene.pool.hosts.values()):
                waiting = job.status is Status.IDLE and not any(run.start >= span[1] for run in job.runs[-1:])
                severity = Severity.ERROR if waiting and idle == known > 0 else Severity.WARNING
                yield Sign(
                    (job.schedd, job.owner),
                    [streak[0], streak[-1]],
                    severity,
                    job=job,
                    count=len(streak),
                    inferred=not idle,
                    peers=[job.schedd] if job.schedd else [],
                    facts={"idle": counted(idle, "slot"), "cycles": str(len(streak))},
                    asks=[("waiting", job.id), *(("down", run.host) for run in job.runs[-1:])],
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        idle = (
            "No StartLog was read, so the pool may only be full."
            if sign.inferred
            else f"{sentence(sign.facts['idle'])} sat idle meanwhile."
        )
        return Story(
            f"No slot matches {jobs_of(signs)}" + (f" of {sign.job.owner}" if sign.job and sign.job.owner else ""),
            f'The negotiator said "no match found" in {sign.facts["cycles"]} cycles running. {idle} '
            "The job's requests and the slots' policies do not meet, and no log says which clause.",
            f"{sentence(on_schedd(sign.job))}, run `condor_q -better-analyze {number(sign.job)}`: it shows the "
            "clause that no "
            "slot meets. Change the request with `condor_qedit`, or the slots' START.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        job = sign.job
        return job is not None and (
            job.status is not Status.IDLE or any(run.start >= sign.last for run in job.runs[-1:])
        )


def _rejections(job: Job, scene: Scene) -> list[Event]:
    """The latest long enough run of cycles in which the job was rejected and not matched."""
    offers = [account for account in job.queue if account.log.daemon == "negotiator"]
    best: list[Event] = []
    streak: list[Event] = []
    previous = None
    # MatchLog has no cycles, but each of them has its own time.
    for cycle, group in groupby(offers, lambda account: account.cycle or -account.events[0].stamp):
        events = [account.events[0] for account in group]
        rejected = all(event.kind is Kind.REJECTED and "no match found" in event.reason for event in events)
        if not rejected or (previous is not None and cycle > 0 and cycle != previous + 1):
            streak = []
        if rejected:
            streak.append(events[0])
        if len(streak) >= scene.thresholds.no_match_cycles:
            best = streak
        previous = cycle
    return best


def _idle_slots(start: float, end: float, scene: Scene) -> tuple[int, int]:
    """How many slots were Unclaimed throughout, of how many. A partitionable slot with children may be full."""
    idle = known = 0
    for host in list(scene.pool.hosts.values()):
        board = list(host.board(end))
        parents = {slot.parent for slot, _ in board if slot.parent != slot.name}
        known += len(board)
        idle += sum(
            step.state == "Unclaimed" and host.since(step) <= start + 2 and slot.name not in parents
            for slot, step in board
        )
    return idle, known
