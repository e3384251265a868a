"""Turns the pool's findings, which are made anew at each review, into openings and resolutions.

Every problem that is told as opened is later told as resolved, under the same id, and only when we can see that it is.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from condortui.alerts.blind_spots import BLIND_KINDS, NOT_SEEN, blind_spots
from condortui.alerts.change import ChangeReason, ProblemChange, What
from condortui.engine import Engine
from condortui.model.finding import Finding, Scope
from condortui.model.intake import ARRIVING
from condortui.model.logs.kinds import Severity
from condortui.pool.hosts.host import HostStatus
from condortui.views.hosts import away_hosts
from condortui.views.problems.comparison import open_problems
from condortui.views.problems.problems import Problem
from condortui.views.problems.traces import Trace

# All in seconds.
SETTLE = 5.0  # A symptom looks like a root until its cause arrives, so every change must last this long.
PATIENCE = 60.0  # With a host that is still being read, or has failed a question.
CALM = 120.0  # A problem that has come back is resolved only after this long, so that it does not flap.
_HAS_COME_BACK_WITHIN = 600.0
WAIT_FOR_HISTORY = 30.0  # At the start, a slow host holds up the news of the others for no longer than this.


class _Candidate(NamedTuple):
    problem: Problem
    wait: float


class _Waiting(NamedTuple):
    since: float
    was_there_at_start: bool


@dataclass
class _Told:
    """A problem that has been told as opened."""

    finding: Finding  # As it last was while it was a root.
    worst: Severity
    carrier: Finding  # The root that it is now part of: itself, its cause, or a better telling of it.
    hosts: set[str]  # All that it has been told with. The same fault on another host may have the same id.
    witnesses: set[str] = field(default_factory=set)
    calm_needed: float = SETTLE
    spread_since: float | None = None
    quiet_since: float | None = None
    away_since: float | None = None


class Tracker:
    def __init__(
        self,
        engine: Engine,
        is_wanted: Callable[[Problem], bool] = lambda problem: True,
        since: Callable[[], float] = lambda: -inf,
    ) -> None:
        self._engine, self._pool = engine, engine.pool
        self._is_wanted = is_wanted
        self._since = since
        self._told: dict[str, _Told] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._resolved_at: dict[str, float] = {}
        self._began: float | None = None
        self._loaded_at: float | None = None

    def update(self, clock: float, is_last: bool = False) -> list[ProblemChange]:
        """What has changed since the last call. With `is_last`, nothing more will come, so nothing is waited for."""
        if not (self._has_history(clock) or is_last):
            return []
        problems = open_problems(self._pool.findings)
        candidates = self._candidates(problems)
        # These come first, because they find out what each new problem explains.
        resolutions = list(self._resolutions(problems, candidates, clock, is_last))
        return [*self._openings(candidates, clock, is_last), *resolutions]

    def _has_history(self, clock: float) -> bool:
        if self._began is None:
            self._began = clock
        if self._loaded_at is None and (has_read_history(self._engine) or clock - self._began >= WAIT_FOR_HISTORY):
            self._loaded_at = clock
        return self._loaded_at is not None

    def _candidates(self, problems: list[Problem]) -> dict[str, _Candidate]:
        """Everything that is open now, in rank order, and then what we cannot see."""
        candidates = {}
        for problem in problems:
            may_get_a_cause = problem.root.may_be_a_symptom or self._engine.attachments.awaits(problem.root.hosts)
            candidates[problem.root.id] = _Candidate(problem, WAIT_FOR_HISTORY if may_get_a_cause else SETTLE)
        for spot in blind_spots(self._pool, self._engine.now, self._engine.intake.can_attach, self._since()):
            candidates[spot.finding.id] = _Candidate(Problem(spot.finding, []), PATIENCE if spot.may_pass else SETTLE)
        return candidates

    def _openings(self, candidates: dict[str, _Candidate], clock: float, is_last: bool) -> Iterator[ProblemChange]:
        # The hosts' first answers come a little after their logs.
        is_start = self._loaded_at is None or clock - self._loaded_at < SETTLE
        waited, self._waiting = self._waiting, {}
        for key, (problem, wait) in candidates.items():
            root = problem.root
            if key in self._told and root.kind in BLIND_KINDS:
                continue  # It keeps its first words. Its last would be that the host is loading.
            if told := self._told.get(key):
                if reason := _reason_to_repeat(told, root, clock):
                    told.hosts.update(root.hosts)
                    told.spread_since = None
                    yield ProblemChange(What.OPENED, root, self._engine.now, reason)
                elif root.silenced and not told.finding.silenced:
                    yield ProblemChange(What.SILENCED, root, self._engine.now)
                told.finding = root
                told.worst = min(told.worst, root.severity, key=lambda severity: severity.rank)
                continue
            if root.kind not in BLIND_KINDS and not self._is_wanted(problem):
                continue
            waiting = waited.get(key, _Waiting(clock, is_start))
            if clock - waiting.since < wait and not is_last:
                self._waiting[key] = waiting
                continue
            explains = tuple(other for other, told in self._told.items() if told.carrier.id == key)
            calm = CALM if key in self._resolved_at else SETTLE
            self._told[key] = _Told(root, root.severity, root, set(root.hosts), Trace.of(root).witnesses, calm)
            reason = ChangeReason.ALREADY_OPEN if waiting.was_there_at_start else None
            yield ProblemChange(What.OPENED, root, self._engine.now, reason, explains)

    def _resolutions(
        self, problems: list[Problem], candidates: dict[str, _Candidate], clock: float, is_last: bool
    ) -> Iterator[ProblemChange]:
        findings = {finding.id: finding for finding in self._pool.findings}
        away = away_hosts(self._pool)
        self._resolved_at = {key: at for key, at in self._resolved_at.items() if clock - at < _HAS_COME_BACK_WITHIN}
        for key, told in list(self._told.items()):
            if still := candidates.get(key) or candidates.get(told.carrier.id):
                carrier: Finding | None = still.problem.root
            else:
                carrier = self._heir(told, problems, has_vanished=told.carrier.id not in findings)
            if carrier:
                told.carrier, told.quiet_since, told.away_since = carrier, None, None
                # A lost host drops out of a problem that goes on elsewhere, but nobody knows that it is well.
                told.witnesses = self._lost(told.witnesses) | Trace.of(carrier).witnesses
                continue
            reason: ChangeReason | None
            if unseen := self._unseen_witnesses(told, away):
                told.quiet_since = None
                is_over = self._has_left_for_good(told, unseen <= away, clock)
                reason = ChangeReason.HOST_LEFT
            else:
                if told.quiet_since is None:
                    told.quiet_since = clock
                is_over = is_last or clock - told.quiet_since >= told.calm_needed
                reason = None if told.carrier.id == key else ChangeReason.WITH_ITS_CAUSE
            if is_over:
                del self._told[key]
                self._resolved_at[key] = clock
                last = findings.get(key, told.finding)
                resolved = replace(last, active=False, silenced=last.silenced or told.finding.silenced)
                yield ProblemChange(What.RESOLVED, resolved, self._engine.now, reason)

    def _heir(self, told: _Told, problems: list[Problem], has_vanished: bool) -> Finding | None:
        """The open root that carries the same trouble under another id."""
        if told.finding.kind in BLIND_KINDS:
            return None
        trace = Trace.of(told.carrier)
        for problem in problems:
            root = problem.root
            may_be_a_retelling = has_vanished and root.id not in self._told
            if may_be_a_retelling and (trace.is_like(root) or trace.shares_a_job(root)):
                return root
            if any(trace.is_like(symptom) or trace.shares_a_job(symptom) for symptom in problem.symptoms):
                return root
        return None

    def _unseen_witnesses(self, told: _Told, away: set[str]) -> set[str]:
        if told.finding.kind == NOT_SEEN:
            return away.intersection(told.finding.hosts)
        asked = (self._pool.hosts.get(excerpt.host) for excerpt in told.finding.answers)
        mute = {host.name for host in asked if host and host.has_stopped_answering}
        return mute | self._lost(told.witnesses | Trace.of(told.finding).witnesses)

    def _lost(self, names: set[str]) -> set[str]:
        """Rules pass over a host that is lost, so its problems vanish. A host that was never read took none along."""
        hosts = self._pool.hosts
        return {name for name in names if name in hosts and hosts[name].status is HostStatus.STALE}

    def _has_left_for_good(self, told: _Told, is_away: bool, clock: float) -> bool:
        """A transient host may never return, and its problems must not stay open for ever."""
        if not is_away:
            told.away_since = None
            return False
        if told.away_since is None:
            told.away_since = clock
        return clock - told.away_since >= self._pool.settings.thresholds.linger_seconds


def has_read_history(engine: Engine) -> bool:
    """Whether every host has been read or has failed, and the findings take that in."""
    hosts = engine.pool.visited.values()
    return bool(hosts) and not any(host.report.link in ARRIVING for host in hosts) and engine.has_reviewed_all_hosts


def _reason_to_repeat(told: _Told, root: Finding, clock: float) -> ChangeReason | None:
    """A reader who passed over the opening, as a warning, as silenced or as one host's, has to hear of it again."""
    # A job takes its problem to each host that it tries, which is no news.
    if root.scope is Scope.JOB or told.hosts.issuperset(root.hosts):
        told.spread_since = None
    elif told.spread_since is None:
        told.spread_since = clock
    if root.severity.rank < told.worst.rank:
        return ChangeReason.WORSE
    if told.finding.silenced and not root.silenced:
        return ChangeReason.SILENCE_ENDED
    if told.spread_since is not None and clock - told.spread_since >= SETTLE:
        return ChangeReason.SPREAD
    return None
