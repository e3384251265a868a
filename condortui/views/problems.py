"""Findings as trees: each root cause with its symptoms."""

from typing import NamedTuple

from condortui.model.finding import Finding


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


def problems(findings: list[Finding]) -> list[Problem]:
    """Findings come ranked, each root followed by everything beneath it."""
    trees: list[Problem] = []
    for finding in findings:
        if finding.caused_by is None:
            trees.append(Problem(finding, []))
        else:
            trees[-1].symptoms.append(finding)
    return trees
