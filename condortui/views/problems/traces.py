"""Tells whether two findings, made at different times, are about the same trouble.

An id is not enough for that. It changes when a cause is found above a finding, when its story gets better, and from one
release to the next.
"""

from dataclasses import dataclass

from condortui.model.finding import Finding


@dataclass(frozen=True)
class Trace:
    """As much of a finding as it takes to know it again. A JSON snapshot of any release has all of it."""

    kind: str
    hosts: tuple[str, ...]
    jobs: frozenset[str]
    lines: frozenset[tuple[str, str]]  # The host and the text of each piece of evidence.

    @classmethod
    def of(cls, finding: Finding) -> "Trace":
        lines = {(event.log.host, event.text) for event in finding.evidence}
        lines.update((excerpt.host, excerpt.text) for excerpt in finding.answers)
        return cls(finding.kind, finding.hosts, frozenset(finding.jobs), frozenset(lines))

    @property
    def witnesses(self) -> set[str]:
        """The hosts that must be seen before anyone can say that the trouble has ended."""
        return {*self.hosts, *(host for host, _ in self.lines)}

    def is_like(self, other: "Trace") -> bool:
        if not self.lines.isdisjoint(other.lines):
            return True
        if self.kind != other.kind:
            return False
        if self.jobs and other.jobs and self.jobs.isdisjoint(other.jobs):
            return False
        if self.hosts and other.hosts:
            # Only the first host is at fault, but older releases listed the hosts in another order.
            return self.hosts[0] in other.hosts and other.hosts[0] in self.hosts
        return True
