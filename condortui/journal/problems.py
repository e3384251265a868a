"""Keeps the journal's problems in step with what one writer sees. Several take turns, and may each see only a part."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import IntEnum
from math import inf
from sqlite3 import Connection
from typing import NamedTuple

from condortui.journal.stories import finding_in, story_of
from condortui.model.answer import Question
from condortui.model.finding import Finding, Harm
from condortui.model.lengths import WEEK
from condortui.model.logs.kinds import Severity
from condortui.model.past import PastProblem
from condortui.pool.hosts.host import HostStatus
from condortui.pool.pool import Pool
from condortui.views.hosts import away_hosts
from condortui.views.problems.problems import Problem
from condortui.views.problems.traces import Trace

_COMES_BACK = 120  # Seconds within which a problem that opens again is the same one.
_MOST_WITNESSES = 20
_VITAL_QUESTIONS = (Question.PROCESSES, Question.COLLECTOR, Question.QUEUE)


class _Sight(IntEnum):
    """How well a host is seen. The values are stored."""

    NONE = 0
    LISTED = 1
    READ = 2
    ANSWERING = 3


class _Row(NamedTuple):
    number: int
    past: PastProblem
    witnesses: dict[str, int]  # To resolve it, a writer must see these hosts as well as they were seen.


def note_open(db: Connection, now_open: list[Problem], noticed: Mapping[str, float], pool: Pool, now: float) -> None:
    """A problem that is not yet in the journal gets there only if `noticed` says since when it has been seen."""
    roots = {problem.root.id: problem.root for problem in now_open}
    rows: dict[str, _Row] = {}
    for row in sorted(_recent_rows(db, now), key=lambda row: row.past.finding.id not in roots):
        is_open = row.past.resolved is None
        heir = roots.get(row.past.finding.id) or (_heir(row.past.finding, now_open, pool) if is_open else None)
        if heir and heir.id in rows:
            db.execute("DELETE FROM problems WHERE number = ?", (row.number,))
            kept = rows[heir.id]
            rows[heir.id] = kept._replace(past=kept.past._replace(opened=min(kept.past.opened, row.past.opened)))
        elif heir:
            rows[heir.id] = row
        elif is_open and (_can_tell(row, pool) or now - row.past.last_open > WEEK):
            db.execute("UPDATE problems SET resolved = ? WHERE number = ?", (max(now, row.past.last_open), row.number))
    for root in roots.values():
        if known := rows.get(root.id):
            past = PastProblem(_at_its_worst(root, known.past.finding), known.past.opened, now, None)
            _store(db, known.number, past, pool)
        elif root.id in noticed:
            _store(db, None, PastProblem(root, _opening_of(db, root, noticed[root.id]), now, None), pool)


def note_missed(db: Connection, resolved: Iterable[Finding], pool: Pool) -> None:
    """Enters what came and went while nothing watched, and that the logs still tell of."""
    for root in resolved:
        if root.last_seen is None:
            continue
        since = root.last_seen - _COMES_BACK
        query = "SELECT 1 FROM problems WHERE (resolved IS NULL OR resolved >= ?) AND kind = ? AND host = ?"
        if not db.execute(query, (since, root.kind, _host_of(root))).fetchone():
            ended = max([root.last_seen, *(downtime.ended for downtime in root.downtimes)])
            _store(db, None, PastProblem(root, _opening_of(db, root, root.last_seen), ended, ended), pool)


def problems_between(db: Connection, since: float, until: float, most: int) -> list[PastProblem]:
    """Those that are open come first, and then the latest."""
    query = """SELECT story, opened, last_open, resolved FROM problems
        WHERE (resolved IS NULL OR resolved >= ?) AND opened <= ? ORDER BY resolved IS NULL DESC, opened DESC LIMIT ?"""
    return [_past(*row) for row in db.execute(query, (since, until, most))]


def _recent_rows(db: Connection, now: float) -> list[_Row]:
    query = """SELECT number, witnesses, story, opened, last_open, resolved FROM problems
        WHERE resolved IS NULL OR resolved >= ?"""
    rows = db.execute(query, (now - _COMES_BACK,))
    return [_Row(number, _past(*rest), json.loads(witnesses)) for number, witnesses, *rest in rows]


def _past(story: str, opened: float, last_open: float, resolved: float | None) -> PastProblem:
    return PastProblem(finding_in(story, is_open=resolved is None), float(opened), float(last_open), resolved)


def _heir(old: Finding, now_open: list[Problem], pool: Pool) -> Finding | None:
    """The open root that carries the same trouble under another id: its cause, or a better telling of it."""
    trace, has_vanished = Trace.of(old), all(finding.id != old.id for finding in pool.findings)
    for problem in now_open:
        if any(map(trace.is_like, problem.findings if has_vanished else problem.symptoms)):
            return problem.root
    return None


def _can_tell(row: _Row, pool: Pool) -> bool:
    away = away_hosts(pool)
    return all(name in away or _sight_of(name, pool) >= sight for name, sight in row.witnesses.items())


def _sight_of(name: str, pool: Pool) -> _Sight:
    host = pool.hosts.get(name) or pool.hosts.get(pool.resolve(name))
    if host is None or host.status is not HostStatus.OK:
        return _Sight.NONE
    if not host.is_followed:
        return _Sight.LISTED
    fails = host.has_stopped_answering or any(question in _VITAL_QUESTIONS for question, _ in host.answers.failures)
    return (
        _Sight.READ
        if fails or not host.answers or host.is_suspended("schedd") or host.is_down("schedd")
        else _Sight.ANSWERING
    )


def _opening_of(db: Connection, root: Finding, otherwise: float) -> float:
    """A finding tells of every time that its fault came, and the journal may have the earlier ones."""
    (last_end,) = db.execute("SELECT max(resolved) FROM problems WHERE id = ?", (root.id,)).fetchone()
    return min(root.first_seen, otherwise) if root.first_seen and root.first_seen > (last_end or -inf) else otherwise


def _at_its_worst(root: Finding, before: Finding) -> Finding:
    harm = Harm(
        *(
            max(pair, key=lambda count: -1 if count is None else count)
            for pair in zip(root.harm, before.harm, strict=True)
        )
    )
    return replace(root, harm=harm, severity=Severity.ERROR if before.severity is Severity.ERROR else root.severity)


def _host_of(root: Finding) -> str:
    return root.hosts[0] if root.hosts else ""


def _store(db: Connection, number: int | None, past: PastProblem, pool: Pool) -> None:
    root = past.finding
    witnesses = {name: _sight_of(name, pool) for name in sorted(Trace.of(root).witnesses)[:_MOST_WITNESSES]}
    names = root.id, root.kind, _host_of(root), root.severity
    times = past.opened, past.last_open, past.resolved
    row = number, *names, *times, json.dumps(witnesses), story_of(root, pool)
    db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
