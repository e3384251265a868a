"""The events that matter: no routine steps, and one line for each happening."""

from condortui.model.jobs.job import Entry
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import BOOKKEEPING, Kind, Severity, Trait
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of
from condortui.pool.hosts.slot import State
from condortui.pool.jobs.runs import LANES
from condortui.pool.pool import Pool
from condortui.pool.time.order import Timed
from condortui.views.events.refusals import without_echoes_of_refusals
from condortui.views.events.retellings import LIFE, told_once

OFFERS = frozenset((Kind.MATCHED, Kind.REJECTED))

_ROUTINE = Kind.having(Trait.ROUTINE) | BOOKKEEPING


def matters(entry: Entry) -> bool:
    """Whether the line tells of a happening, though another log may tell of it better."""
    event, account = entry
    if event.message.severity is not Severity.INFO:
        return True
    kind = event.kind
    if kind is Kind.SLOT_CHANGED:
        # A StartLog has no other line for the end of a run.
        return (account is not None and account.end is event) or event.fields.get("state") == State.DRAINED
    if kind in LIFE:
        return not _lives_for_one_job(event)
    if kind is Kind.VACATED:
        return event.log.daemon != "shadow"  # A shadow only passes the request on.
    return kind not in _ROUTINE


def stand_ins(pool: Pool) -> frozenset[Kind]:
    """Routine kinds that matter in this pool. If no log tells of runs, only the negotiator shows what jobs do."""
    sees_runs = any(host.writes(*LANES) for host in pool.visited.values())
    return frozenset() if sees_runs else OFFERS


def happenings(pool: Pool, lines: list[Timed]) -> list[Timed]:
    """Of these lines, which are in order, the most telling one for each happening."""
    return told_once(pool, without_echoes_of_refusals(pool, lines))


def _lives_for_one_job(event: Event) -> bool:
    return log_type_of(event.log.daemon).lifetime is Lifetime.PER_JOB
