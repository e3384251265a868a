"""Several logs tell of one step in the life of a job or a daemon. This keeps the line that says the most."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from condortui.model.jobs.job import Account, Entry
from condortui.model.logs.event import EVENT_LOG, Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.logs.registry import log_type_of
from condortui.model.moments import ONE_MOMENT
from condortui.pool.pool import Pool
from condortui.pool.time.order import Timed
from condortui.views.events.events import says

# In each of these, a kind tells more than those after it.
_RUN_STARTS = (Kind.JOB_EXECUTING, Kind.ACTIVATED, Kind.JOB_ASSIGNED, Kind.SHADOW_STARTED)
_RUN_ENDS = (
    Kind.JOB_REQUEUED,
    Kind.JOB_TERMINATED,
    Kind.VACATED,
    Kind.JOB_EVICTED,
    Kind.PROCESS_EXITED,
    Kind.SHADOW_EXITED,
    Kind.SLOT_CHANGED,
)
_DAEMON_STARTS = (Kind.DAEMON_SPAWNED, Kind.DAEMON_STARTED)  # The master's log has a restart in its true order.
_DAEMON_ENDS = (Kind.DAEMON_CRASH, Kind.DAEMON_REAPED, Kind.DAEMON_EXITED, Kind.DAEMON_STOPPING)
_SEQUENCES = (_RUN_STARTS, _RUN_ENDS, _DAEMON_STARTS, _DAEMON_ENDS)

LIFE = frozenset((*_DAEMON_STARTS, *_DAEMON_ENDS))

# These say why a run ended, so a line that only says that it did adds nothing. The job's own exit is still news.
_CUT_SHORT = (
    Kind.JOB_HELD,
    Kind.JOB_REMOVED,
    Kind.PREEMPTION,
    Kind.ACTIVATION_FAILED,
    Kind.RECONNECT_FAILED,
    Kind.SHADOW_EXCEPTION,
    Kind.SHADOW_DIED,
    Kind.STARTER_CRASH,
)
_ALSO_TOLD_BY: dict[Kind, tuple[Kind, ...]] = {
    Kind.SHADOW_STARTED: (Kind.ACTIVATION_FAILED,),
    Kind.VACATED: _CUT_SHORT,
    Kind.JOB_EVICTED: _CUT_SHORT,
    Kind.PROCESS_EXITED: _CUT_SHORT,
    Kind.SHADOW_EXITED: _CUT_SHORT,
    Kind.SLOT_CHANGED: _CUT_SHORT,
    Kind.RECONNECTING: (Kind.JOB_DISCONNECTED,),
    Kind.STARTER_FAILED: (Kind.EXEC_FAILED,),
    Kind.JOB_ERROR: (Kind.JOB_HELD, Kind.EXEC_FAILED, Kind.TRANSFER_FAILED, Kind.SHADOW_EXCEPTION),
}

_SAME_HAPPENING = 30  # Seconds between two lines.
_LONGEST_TRANSFER = 6 * 3600  # Files may be sent between the first line of a start or an end and its last.
_LOOK_BACK = 12  # How many of a job's happenings a line is compared with.


def _better_kinds(kind: Kind) -> frozenset[Kind]:
    earlier = [better for kinds in _SEQUENCES if kind in kinds for better in kinds[: kinds.index(kind)]]
    return frozenset((*earlier, *_ALSO_TOLD_BY.get(kind, ())))


_BETTER = {kind: _better_kinds(kind) for kind in Kind}
_START_OR_END = frozenset((*_RUN_STARTS, *_RUN_ENDS))


@dataclass(slots=True, eq=False)
class _Happening:
    """The best line so far, and who has told of it. One who says the same thing again tells of a new happening."""

    event: Event
    time: float
    account: Account | None
    tellers: set[Hashable]
    is_retold: bool = False  # A better line has taken its place.

    @property
    def run(self) -> int | None:
        return self.account.run_index if self.account else None


def told_once(pool: Pool, lines: list[Timed]) -> list[Timed]:
    """The lines must be in order. A warning or an error is dropped only if the line that stays has its reason."""
    recent: defaultdict[Hashable, list[_Happening]] = defaultdict(list)
    told = []
    for time, entry in lines:
        event, account = entry
        happening = _Happening(event, time, account, {_teller(event)})
        told.append(happening)
        if subject := _subject(pool, entry):
            recent[subject] = _with(happening, recent[subject])
    return [line for line, happening in zip(lines, told, strict=True) if not happening.is_retold]


def _subject(pool: Pool, entry: Entry) -> Hashable:
    """A job, a daemon of a host, or a host's config."""
    event, account = entry
    if event.kind in LIFE:
        child = event.fields.get("daemon") if event.log.daemon == "master" else None
        return event.log.host, log_type_of(child.lower()).daemon if child else event.log.daemon
    if event.kind is Kind.RECONFIGURED:
        return event.log.host, event.kind
    if event.kind is Kind.SLOT_CHANGED and (account is None or account.end is not event):
        return None
    return pool.job_id(entry)


def _teller(event: Event) -> Hashable:
    """A job can be in two event logs. Each daemon has one voice on all hosts, since each run may be on another."""
    return (event.log if event.log.daemon == EVENT_LOG else event.log.daemon), event.message


def _with(new: _Happening, recent: list[_Happening]) -> list[_Happening]:
    """A subject's happenings, after one more line."""
    if new.event.kind is Kind.JOB_RELEASED:
        recent = [old for old in recent if new.time - old.time <= ONE_MOMENT or old.event.kind is not Kind.JOB_HELD]
    best = new
    for old in reversed(recent):
        if not _may_be_one(old, best):
            continue
        if _says_it_all(best.event, old.event) and not _is_as_good(old.event, best.event):
            old.is_retold = True
            best.tellers |= old.tellers
        elif best is new and _says_it_all(old.event, new.event):
            new.is_retold = True
            old.tellers |= new.tellers
            best = old
    return [happening for happening in [*recent, new] if not happening.is_retold][-_LOOK_BACK:]


def _may_be_one(one: _Happening, other: _Happening) -> bool:
    if one.run is not None and other.run is not None and one.run != other.run:
        return False
    apart = abs(one.time - other.time)
    if not one.tellers.isdisjoint(other.tellers):
        # A shadow says some things twice in a row. The nodes of a parallel run each have their own say.
        is_one_run = one.run is not None and one.run == other.run
        return is_one_run and apart <= ONE_MOMENT and not (other.account and other.account.parallel)
    may_span_a_transfer = one.event.kind in _START_OR_END and other.event.kind in _START_OR_END
    return apart <= (_LONGEST_TRANSFER if may_span_a_transfer else _SAME_HAPPENING)


def _says_it_all(event: Event, other: Event) -> bool:
    """Whether `other` adds nothing to `event`."""
    if event.kind is not other.kind and event.kind not in _BETTER[other.kind]:
        return False
    if other.message.severity is Severity.INFO and (event.kind is not other.kind or not other.reason):
        return True
    return _news(other) in _news(event)


def _is_as_good(event: Event, other: Event) -> bool:
    """Between two lines of one kind, the one with more detail wins."""
    if event.kind is not other.kind or not _says_it_all(event, other):
        return False
    return _detail(event) >= _detail(other)


def _detail(event: Event) -> tuple[bool, bool, bool]:
    """A reason counts most, then a slot, and then coming from a daemon that does the host's real work."""
    has_reason = bool(event.reason or event.fields.get("vacate"))
    return has_reason, event.slot is not None, event.log.daemon != "shared_port"


def _news(event: Event) -> str:
    """What the line says beyond its kind: a reason, or else whatever fills the blanks of its wording."""
    has_other_blanks = "{" in event.message.says.replace("{reason}", "")
    return event.reason or (says(event) if has_other_blanks else "")
