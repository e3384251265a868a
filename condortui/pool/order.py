"""Puts events from many logs in one order, with no effect before its cause."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice

from condortui.model.event import Event, Log
from condortui.model.job import Entry
from condortui.model.kinds import Kind

SLACK = 2.0
"""Stamps are whole seconds and clocks are never quite together, so times this close prove nothing."""

_STEPS = (
    (Kind.JOB_SUBMITTED,),
    (Kind.MATCHED,),
    (Kind.MATCH_RECEIVED,),
    (Kind.PERMISSION_DENIED, Kind.CLAIMED, Kind.CLAIM_REFUSED),
    (Kind.DENIED_BY_PEER,),
    (Kind.CLAIM_FAILED, Kind.SHADOW_STARTED),
    (Kind.PARALLEL_SHADOW,),
    (Kind.ACTIVATION_REQUESTED,),
    (Kind.JOB_ASSIGNED,),
    (Kind.ACTIVATED, Kind.ACTIVATION_FAILED),
    (Kind.STARTER_STARTED,),
    (Kind.INPUT_TRANSFER,),
    (Kind.JOB_STARTING,),
    (Kind.JOB_EXECUTING, Kind.EXEC_FAILED),
    (Kind.PROCESS_EXITED, Kind.STACK_DUMP, Kind.LEASE_EXPIRED, Kind.OUT_OF_MEMORY),
    (Kind.DAEMON_STOPPING,),
    (Kind.FATAL_ERROR,),
    (Kind.STARTER_CRASH, Kind.STARTER_FAILED, Kind.TRANSFER_FAILED),
    (Kind.JOB_DISCONNECTED, Kind.SHADOW_EXCEPTION),
    (Kind.RECONNECT_FAILED, Kind.RECONNECTED),
    (Kind.JOB_TERMINATED, Kind.JOB_EVICTED),
    (Kind.SHADOW_EXITED,),
    (Kind.JOB_HELD, Kind.JOB_REMOVED),
)
_STAGE = {kind: stage for stage, kinds in enumerate(_STEPS) for kind in kinds}

Timed = tuple[float, Entry]


def ordered(
    entries: Iterable[Entry], time: Callable[[Event], float], job: Callable[[Entry], str | None]
) -> list[Timed]:
    """Time order, except that each log keeps its own order and a job's steps keep theirs.

    An event that had to wait for its cause is given the cause's time.
    """
    rows: list[tuple[float, int, str, str, int, Entry, int | None]] = []
    by_log: dict[Log, list[Entry]] = {}
    for entry in entries:
        by_log.setdefault(entry[0].log, []).append(entry)
    for log, own in by_log.items():
        own.sort(key=lambda entry: entry[0].seq)
        last = (0.0, 0)
        for entry in own:
            stage = _STAGE.get(entry[0].kind)
            here = time(entry[0]), stage or 0
            last = last if here < last and last[0] - here[0] <= SLACK else here
            rows.append((*last, log.host, log.file, entry[0].seq, entry, stage))
    rows.sort(key=lambda row: row[:5])
    return _Causes([(row[0], row[5], row[6]) for row in rows], job).first()


class _Causes:
    """Walks the sorted rows, and lets a row's causes (and their logs' earlier lines) go before it."""

    def __init__(self, rows: list[tuple[float, Entry, int | None]], job: Callable[[Entry], str | None]) -> None:
        self._rows = rows
        self._jobs = [job(entry) if stage is not None and entry[1] else None for _, entry, stage in rows]
        self._of_log: dict[Log, deque[int]] = {}
        self._of_job: dict[str, deque[int]] = {}
        for index, (_, entry, _) in enumerate(rows):
            self._of_log.setdefault(entry[0].log, deque()).append(index)
            if name := self._jobs[index]:
                self._of_job.setdefault(name, deque()).append(index)
        self._entered: set[Log] = set()
        self._done = [False] * len(rows)
        self._out: list[Timed] = []

    def first(self) -> list[Timed]:
        for index in range(len(self._rows)):
            self._through(index)
        return self._out

    def _through(self, target: int) -> None:
        log = self._rows[target][1][0].log
        if log in self._entered or len(self._entered) > 20:
            return
        self._entered.add(log)
        while not self._done[target]:
            index = self._of_log[log].popleft()
            for cause in self._causes(index):
                self._through(cause)
            time, entry, _ = self._rows[index]
            self._done[index] = True
            self._out.append((max(time, self._out[-1][0]) if self._out else time, entry))
        self._entered.remove(log)

    def _causes(self, index: int) -> list[int]:
        """Earlier steps of the same job, close in time, that other logs have not told yet."""
        time, entry, stage = self._rows[index]
        if stage is None or not (name := self._jobs[index]):
            return []
        waiting = self._of_job[name]
        while self._done[waiting[0]]:
            waiting.popleft()
        causes: list[tuple[tuple[int, int], int]] = []
        passed, step = {entry[0].log}, _step(entry, stage)
        for other in islice(waiting, 40):
            other_time, other_entry, other_stage = self._rows[other]
            if other_time > time + SLACK:
                break
            if not self._done[other] and other_entry[0].log not in passed and other_stage is not None:
                if (other_step := _step(other_entry, other_stage)) < step:
                    causes.append((other_step, other))
                else:
                    passed.add(other_entry[0].log)
        return [other for _, other in sorted(causes)]


def _step(entry: Entry, stage: int) -> tuple[int, int]:
    return entry[1].turn if entry[1] else 0, stage
