"""What has changed between an earlier snapshot and the pool now."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from condortui.model.finding import Finding, Scope
from condortui.model.logs.kinds import Severity
from condortui.model.words import natural
from condortui.pool.hosts.host import HostStatus
from condortui.pool.pool import Pool
from condortui.views.hosts import shown_hosts
from condortui.views.problems.meanwhile import Drain, Passed, drained_hosts, new_drains, passed
from condortui.views.problems.problems import Problem, is_wrong_now, problems
from condortui.views.problems.traces import Trace


class OldProblem(NamedTuple):
    id: str
    scope: str | None  # The first release had no scopes.
    trace: Trace

    @property
    def summary(self) -> str:
        return self.trace.summary


@dataclass(frozen=True)
class Baseline:
    """An earlier snapshot."""

    as_of: float | None
    problems: list[OldProblem]  # Those that were open.
    hosts: dict[str, HostStatus]
    drained: frozenset[str]

    @classmethod
    def of(cls, pool: Pool, now: float) -> "Baseline":
        roots = [problem.root for problem in open_problems(pool.findings)]
        old = [OldProblem(root.id, root.scope, Trace.of(root)) for root in roots]
        return cls(now, old, _statuses(pool), frozenset(drained_hosts(pool, now)))


@dataclass(frozen=True)
class PoolChanges:
    since: float | None
    opened: list[Finding]
    spread: list[Finding]  # Open both times, but now on more hosts.
    resolved: list[OldProblem]
    unknown: list[OldProblem]  # No longer found, but a host that told of them is no longer seen.
    hosts_gone: list[str]
    hosts_new: list[str]
    came_and_went: list[Passed]
    drained: list[Drain]
    no_longer_drained: list[str]


def open_problems(findings: list[Finding]) -> list[Problem]:
    """Active errors and warnings, silenced or not."""
    return [one for one in problems(findings) if is_wrong_now(one.root)]


def compare(baseline: Baseline, pool: Pool) -> PoolChanges:
    baseline = _with_todays_names(baseline, pool)
    now_open = open_problems(pool.findings)
    roots = [problem.root for problem in now_open]
    by_id = {old.id: old for old in baseline.problems}
    kept = {root.id: root for root in roots if root.id in by_id and not _has_moved(by_id[root.id], root)}
    new_roots = {root.id: root for root in roots if root.id not in kept}
    known_ids = {finding.id for finding in pool.findings}
    symptoms = [symptom for problem in now_open for symptom in problem.symptoms]
    statuses = _statuses(pool)
    out_of_sight = {name for name, before in baseline.hosts.items() if _is_seen_less(before, statuses.get(name))}

    renamed: set[str] = set()
    resolved, unknown = [], []
    for old in baseline.problems:
        if old.id in kept:
            continue
        if old.id not in known_ids and (twins := {key for key, new in new_roots.items() if old.trace.is_like(new)}):
            renamed |= twins
        elif any(map(old.trace.is_like, symptoms)):
            continue  # It goes on, beneath a cause.
        elif old.trace.witnesses & out_of_sight or _was_logged_where_we_do_not_read(old, pool):
            unknown.append(old)
        else:
            resolved.append(old)

    were_read, are_read = _read(baseline.hosts), _read(statuses)
    drained = drained_hosts(pool, pool.now)
    return PoolChanges(
        since=baseline.as_of,
        opened=[root for root in roots if root.id in new_roots and root.id not in renamed],
        spread=[root for root in kept.values() if _has_spread(by_id[root.id], root)],
        resolved=resolved,
        unknown=unknown,
        hosts_gone=sorted(were_read - are_read, key=natural),
        hosts_new=sorted(are_read - were_read, key=natural),
        came_and_went=_came_and_went(baseline, pool),
        drained=new_drains(pool, baseline.as_of, baseline.drained, drained),
        no_longer_drained=sorted((baseline.drained & are_read) - drained.keys() - out_of_sight, key=natural),
    )


def _came_and_went(baseline: Baseline, pool: Pool) -> list[Passed]:
    if baseline.as_of is None:
        return []
    found = []
    for problem in problems(pool.findings):
        root = problem.root
        if root.active or root.severity is Severity.INFO:
            continue
        was_open = any(old.id == root.id or old.trace.is_like(root) for old in baseline.problems)
        if not was_open and (part := passed(root, baseline.as_of)):
            found.append(part)
    return sorted(found, key=lambda part: part.ended)


def _was_logged_where_we_do_not_read(old: OldProblem, pool: Pool) -> bool:
    return any(name in pool.hosts and not pool.hosts[name].is_followed for name, _ in old.trace.lines)


def _has_spread(old: OldProblem, root: Finding) -> bool:
    """The same fault on another host may have the same id. A job's problem goes where the job goes."""
    return root.scope is Scope.POOL and not set(old.trace.hosts).issuperset(root.hosts)


def _has_moved(old: OldProblem, root: Finding) -> bool:
    return bool(old.trace.hosts) and _has_spread(old, root) and old.trace.hosts[0] not in root.hosts


def _statuses(pool: Pool) -> dict[str, HostStatus]:
    return {host.name: host.status for host in shown_hosts(pool)}


def _read(statuses: dict[str, HostStatus]) -> set[str]:
    return {name for name, status in statuses.items() if status is not HostStatus.FAILED}


def _is_seen_less(before: HostStatus, now: HostStatus | None) -> bool:
    return before is not HostStatus.FAILED and now is not HostStatus.OK


def _with_todays_names(baseline: Baseline, pool: Pool) -> Baseline:
    """One snapshot may say ep2 where the other, made with --discover, says ep2.example.org."""

    def host(name: str) -> str:
        return name if name in pool.hosts else pool.resolve(name)

    def job(job_id: str) -> str:
        schedd, _, number = job_id.rpartition("#")
        return f"{host(schedd)}#{number}" if schedd else number

    def trace(old: Trace) -> Trace:
        lines = frozenset((host(name), text) for name, text in old.lines)
        hosts = tuple(map(host, old.hosts))
        identity = old.identity if hosts == old.hosts else None  # It may have been made from the other name.
        return Trace(old.kind, identity, old.summary, hosts, frozenset(map(job, old.jobs)), lines)

    return replace(
        baseline,
        problems=[old._replace(trace=trace(old.trace)) for old in baseline.problems],
        hosts={host(name): status for name, status in baseline.hosts.items()},
        drained=frozenset(map(host, baseline.drained)),
    )
