"""Findings as trees: each root cause with its symptoms."""

from typing import NamedTuple

from condortui.model.finding import Finding, Scope, families
from condortui.model.logs.kinds import Severity
from condortui.pool.pool import Pool
from condortui.views.events.events import GLYPHS
from condortui.views.times import Window

RESOLVED_MARK = "✔"
SILENCED_MARK = "⊖"
_INFO_MARK = "•"


class Problem(NamedTuple):
    root: Finding
    symptoms: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [self.root, *self.symptoms]

    @property
    def beneath(self) -> str:
        """`6 claims failed, 4 matches timed out`."""
        return ", ".join(self.root.led_to or [symptom.tally for symptom in self.symptoms])

    def meets(self, window: Window) -> bool:
        return any(window.meets(finding.first_seen, finding.last_seen) for finding in self.findings)


class FilterableProblem(NamedTuple):
    """A problem as a filter sees it. It matches by its symptoms too."""

    problem: Problem
    pool: Pool

    @property
    def text(self) -> str:
        findings = self.problem.findings
        return " ".join(
            " ".join((one.id, one.kind, one.summary, one.cause, *one.clues, *one.hosts)) for one in findings
        )

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        root, findings = self.problem.root, self.problem.findings
        match name:
            case "scope":
                return (root.scope,)
            case "severity":
                return (root.severity,)
            case "kind":
                return tuple(finding.kind for finding in findings)
            case "host":
                return tuple(host for finding in findings for host in finding.hosts)
            case "job":
                return root.jobs
            case "schedd":
                return tuple({job_id.rpartition("#")[0] for job_id in root.jobs})
            case "user":
                jobs = self.pool.jobs.by_id
                return tuple({jobs[job_id].owner for job_id in root.jobs if job_id in jobs})
        return None


def problems(findings: list[Finding]) -> list[Problem]:
    """Findings come ranked, each root followed by everything beneath it."""
    return [Problem(root, symptoms) for root, *symptoms in families(findings)]


def is_wrong_now(finding: Finding) -> bool:
    """Whether it is an active error or warning, silenced or not."""
    return finding.active and finding.severity is not Severity.INFO


def is_a_trifle(finding: Finding) -> bool:
    """Information, or a warning that is over."""
    return finding.severity is Severity.INFO or (not finding.active and finding.severity is Severity.WARNING)


def needs_action(finding: Finding) -> bool:
    return is_wrong_now(finding) and not finding.silenced


def mark_of(finding: Finding) -> str:
    if not finding.active:
        return RESOLVED_MARK
    if finding.silenced:
        return SILENCED_MARK
    return _INFO_MARK if finding.severity is Severity.INFO else GLYPHS[finding.severity]


def troubled_hosts(findings: list[Finding]) -> dict[str, Finding]:
    """For each host that a problem of the pool names, the worst such problem. Those that are silenced come last.

    A user's mistake is no fault of the host that met it.
    """
    hosts: dict[str, Finding] = {}
    for finding in findings:
        if finding.caused_by is None and is_wrong_now(finding) and finding.scope is Scope.POOL:
            for host in finding.hosts:
                hosts.setdefault(host, finding)
    return hosts
