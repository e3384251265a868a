from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.topics import HostDown, JobWaits, NoMatchmaking, PoolIsShort, TooFewSlots
from condortui.diagnose.waiting import what_it_waits_for
from condortui.diagnose.who import Who
from condortui.model.advice import Advice
from condortui.model.event import Event
from condortui.model.finding import Scope
from condortui.model.job import Account, Job, Status
from condortui.model.kinds import Kind, Severity
from condortui.model.words import counted

_CLOCK_SLACK = 2


@dataclass(frozen=True, slots=True)
class Unmatched:
    owner: str | None
    slots_were_read: bool


@dataclass(kw_only=True, slots=True, eq=False)
class Rejections(Sign[Unmatched]):
    idle_slots: int


class _Slots(NamedTuple):
    idle: int
    known: int


class NoMatch(Rule[Rejections]):
    """A job was rejected in 3 cycles in a row while slots sat idle.

    An error if every slot was idle. If some were busy the job may only be waiting for one of those: a warning.
    """

    kind = "no-match"
    symptom = "cycle found no match", "cycles found no match"

    def of_pool(self, scene: Scene) -> Iterator[Rejections]:
        slots_were_read = any(host.slots for host in scene.pool.hosts.values())
        slots_during: dict[tuple[float, float], _Slots] = {}
        for job in scene.troubled:
            streak = _rejections(job, scene)
            if not streak:
                continue
            start, end = scene.time(streak[-scene.thresholds.no_match_cycles]), scene.time(streak[-1])
            if (start, end) not in slots_during:
                slots_during[start, end] = _slots(start, end, scene)
            slots = slots_during[start, end]
            if slots_were_read and not slots.idle:
                continue
            is_stuck = _still_waits(job, end) and slots.idle == slots.known > 0
            yield Rejections(
                key=Unmatched(job.owner, slots_were_read),
                incident=job.schedd,
                evidence=[streak[0], streak[-1]],
                severity=Severity.ERROR if is_stuck else Severity.WARNING,
                peers=[job.schedd] if job.schedd else [],
                job=job,
                count=len(streak),
                inferred=not slots_were_read,
                idle_slots=slots.idle,
            )

    def asks(
        self, sign: Rejections, scene: Scene
    ) -> Iterator[JobWaits | HostDown | TooFewSlots | NoMatchmaking | PoolIsShort]:
        if sign.job:
            yield JobWaits(sign.job.id)
            yield from what_it_waits_for(sign.job, scene)
            yield from (HostDown(run.host) for run in sign.job.runs[-1:])
        yield PoolIsShort()

    def scope(self, signs: list[Rejections]) -> Scope:
        return Scope.JOB

    def story(self, signs: list[Rejections], scene: Scene) -> Story:
        who, key = Who(signs, scene), signs[0].key
        at_least = "at least " if len(signs) > 1 else ""
        cycles = at_least + counted(min(sign.count for sign in signs), "cycle")
        if key.slots_were_read:
            meanwhile = f"Meanwhile {at_least}{counted(min(sign.idle_slots for sign in signs), 'slot')} sat idle."
        else:
            meanwhile = "No StartLog was read, so the pool may only be full."
        return Story(
            f"No slot matches {who.jobs}" + (f" of {key.owner}" if key.owner else ""),
            f'The negotiator said "no match found" in {cycles} in a row. {meanwhile} The logs do not say which '
            "requirement is not met.",
            Advice("To see which, ", who.run_for_one_job("condor_q", "-better-analyze"), "."),
        )

    def verdict(self, signs: list[Rejections], scene: Scene) -> str:
        return "no slot matches it, and the logs do not say which requirement is not met"

    def mended(self, sign: Rejections, scene: Scene) -> bool:
        return sign.job is not None and not _still_waits(sign.job, sign.last)


def _still_waits(job: Job, since: float) -> bool:
    return job.status is Status.IDLE and not any(run.start >= since for run in job.runs[-1:])


def _rejections(job: Job, scene: Scene) -> list[Event]:
    """The latest long enough streak of cycles in which the job was rejected and not matched."""
    offers = [account for account in job.queue if account.log.daemon == "negotiator"]
    latest: list[Event] = []
    streak: list[Event] = []
    previous_cycle = None
    for (cycle, _), accounts in groupby(offers, _cycle_of):
        events = [account.events[0] for account in accounts]
        was_rejected = all(event.kind is Kind.REJECTED and "no match found" in event.reason for event in events)
        skipped_a_cycle = cycle is not None and previous_cycle is not None and cycle != previous_cycle + 1
        if skipped_a_cycle or not was_rejected:
            streak = []
        if was_rejected:
            streak.append(events[0])
        if len(streak) >= scene.thresholds.no_match_cycles:
            latest = streak
        previous_cycle = cycle
    return latest


def _cycle_of(account: Account) -> tuple[int | None, float | None]:
    """MatchLog does not mark its cycles, but each of them has its own time."""
    return (account.cycle, None) if account.cycle else (None, account.events[0].stamp)


def _slots(start: float, end: float, scene: Scene) -> _Slots:
    """A slot is idle if it was Unclaimed throughout. A partitionable slot with children may be full, so it is not."""
    idle = known = 0
    for host in list(scene.pool.hosts.values()):
        board = list(host.board(end))
        parents = {slot.parent for slot, _ in board if slot.parent != slot.name}
        known += len(board)
        for slot, step in board:
            if step.state == "Unclaimed" and host.since(step) <= start + _CLOCK_SLACK and slot.name not in parents:
                idle += 1
    return _Slots(idle, known)
