"""A finding's evidence: its log lines and the excerpts of answers, as one list."""

from heapq import merge
from typing import NamedTuple

from condortui.model.answer import Excerpt
from condortui.model.finding import Finding
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.pool.pool import Pool
from condortui.views.events.events import event_row


class EvidenceRow(NamedTuple):
    host: str
    source: str  # A log's name, or the command that was run.
    time: float | None
    text: str
    event: Event | None = None  # None for an excerpt.
    is_a_line: bool = True

    @property
    def where(self) -> str:
        """To follow its host's name."""
        return self.source if self.is_a_line else f"$ {self.source}"


def evidence_rows(pool: Pool, finding: Finding, most: int | None = None) -> list[EvidenceRow]:
    """In time order. A list that is cut to `most` keeps an excerpt, since that says how things are now."""
    events, excerpts = finding.evidence, sorted(finding.answers, key=lambda excerpt: excerpt.at)
    if most is not None:
        room_for_excerpts = max(1, most - len(events))
        excerpts = excerpts[-room_for_excerpts:]
        events = events[: most - len(excerpts)]
    lines = [_line_row(pool, event) for event in events]
    # Merging leaves the lines in their own order, which knows more than their stamps do.
    return list(merge(lines, map(excerpt_row, excerpts), key=lambda row: row.time or 0.0))


def excerpt_row(excerpt: Excerpt) -> EvidenceRow:
    return EvidenceRow(excerpt.host, excerpt.command, excerpt.at, excerpt.text, is_a_line=excerpt.is_a_line)


def most_telling(finding: Finding) -> Event | Excerpt | None:
    """The first error line; or else what a host last answered; or else the first line."""
    for event in finding.evidence:
        if event.message.severity is Severity.ERROR:
            return event
    if finding.answers:
        return finding.answers[-1]
    return finding.evidence[0] if finding.evidence else None


def _line_row(pool: Pool, event: Event) -> EvidenceRow:
    time = event_row(pool, (event, None)).time
    return EvidenceRow(event.log.host, event.log.file, time, event.text, event)
