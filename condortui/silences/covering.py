"""Which findings the silences cover, and how that changes their rank."""

from collections.abc import Sequence
from dataclasses import replace

from condortui.model.finding import Finding, families
from condortui.model.silence import Silence


def with_silences(findings: list[Finding], silences: Sequence[Silence]) -> list[Finding]:
    """The silences are one pool's. A silenced problem ranks below every other active one."""
    if not silences:
        return findings
    marked = [_marked(family, silences) for family in families(findings)]
    if any(root.silenced and root.active for root, *_ in marked):
        marked.sort(key=lambda family: (not family[0].active, family[0].silenced))
    return [finding for family in marked for finding in family]


def _marked(family: list[Finding], silences: Sequence[Silence]) -> list[Finding]:
    root, *symptoms = family
    for silence in silences:
        if silence.hosts is None or not silence.is_about(root.id, silence.pool, root.hosts):
            continue
        if silence.new_hosts(root.hosts) or silence.is_outgrown_by(root.severity):
            return [replace(root, silence=silence), *symptoms]
        return [replace(finding, silenced=True, silence=silence) for finding in family]
    return family
