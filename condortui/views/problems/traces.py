"""Tells whether two findings, made at different times, are about the same trouble.

An id is not enough for that: it changes when a cause is found above a finding, and when more hosts tell it better.
"""

from dataclasses import dataclass

from condortui.model.finding import Finding
from condortui.model.recognition import recognised


@dataclass(frozen=True)
class Trace:
    """As much of a finding as it takes to know it again."""

    kind: str
    identity: str | None  # Its digest. A snapshot of an earlier release has none.
    summary: str
    hosts: tuple[str, ...]
    jobs: frozenset[str]
    lines: frozenset[tuple[str, str]]  # The host and the text of each piece of evidence.

    @classmethod
    def of(cls, finding: Finding) -> "Trace":
        lines = {(event.log.host, event.text) for event in finding.evidence}
        lines.update((excerpt.host, excerpt.text) for excerpt in finding.answers)
        identity = finding.identity.digest if finding.identity else None
        return cls(finding.kind, identity, finding.summary, finding.hosts, frozenset(finding.jobs), frozenset(lines))

    @property
    def witnesses(self) -> set[str]:
        """The hosts that must be seen before anyone can say that the trouble has ended."""
        return {*self.hosts, *(host for host, _ in self.lines)}

    def is_like(self, finding: Finding) -> bool:
        # A log line is one event. An excerpt of an answer may be in our own words, and fit any number of problems.
        if any((event.log.host, event.text) in self.lines for event in finding.evidence):
            return True
        if self.kind != finding.kind or not self._is_where(finding):
            return False
        if self.identity and finding.identity:
            return self.identity == finding.identity.digest and not self._is_another_incident(finding)
        return self.shares_a_job(finding) or recognised(self.summary, self.hosts, [finding]) is not None

    def shares_a_job(self, finding: Finding) -> bool:
        """Whether one job has this kind of trouble in both."""
        return self.kind == finding.kind and not self.jobs.isdisjoint(finding.jobs)

    def _is_another_incident(self, finding: Finding) -> bool:
        """One fault may strike two users' jobs, or two peers of a host. Only a cause gathers those in one finding."""
        if self.jobs and finding.jobs and self.jobs.isdisjoint(finding.jobs):
            return True
        then, now = set(self.hosts), set(finding.hosts)
        return finding.caused_by is None and not (then <= now or now <= then)

    def _is_where(self, finding: Finding) -> bool:
        """Only the first host is at fault, but older releases listed the hosts in another order."""
        return not (self.hosts and finding.hosts) or (self.hosts[0] in finding.hosts and finding.hosts[0] in self.hosts)
