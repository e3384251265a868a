"""From format 1, whose ids no problem has, to format 2."""

from dataclasses import replace

from condortui.model.finding import Finding
from condortui.model.recognition import recognised
from condortui.model.silence import Silence


def with_todays_ids(silences: list[Silence], pool: str, findings: list[Finding]) -> list[Silence]:
    """Only the id changes, so a problem that has since spread or got worse still comes back."""
    roots = [finding for finding in findings if finding.caused_by is None]

    def migrated(silence: Silence) -> Silence:
        if not silence.awaits_its_id or silence.pool != pool or silence.hosts is None:
            return silence
        root = recognised(silence.summary, silence.hosts, roots, silence.severity)
        if root is None or any(other.is_about(root.id, pool, root.hosts) for other in silences):
            return silence  # A silence that was made since is the later word.
        return replace(silence, id=root.id)

    return list(map(migrated, silences))
