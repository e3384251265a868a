"""A finding as the journal keeps it: no more than an export may hold, and of a bounded size."""

import json

from condortui.model.advice import Advice, Command
from condortui.model.answer import Excerpt
from condortui.model.finding import Finding, Harm, Scope
from condortui.model.identity import Identity
from condortui.model.jobs.arguments import without_arguments
from condortui.model.logs.kinds import Severity
from condortui.model.words import visible
from condortui.pool.pool import Pool
from condortui.views.problems.evidence import evidence_rows

_MOST_NAMES = 20  # Of hosts, and of jobs.
_MOST_EVIDENCE = 5
_MOST_CLUES = 4
_LONGEST_TEXT = 2000
_LONGEST_LINE = 600


def story_of(finding: Finding, pool: Pool) -> str:
    evidence = [
        (row.host, _kept(row.source, _LONGEST_LINE), row.time or 0.0, _kept(row.text, _LONGEST_LINE), row.is_a_line)
        for row in evidence_rows(pool, finding, _MOST_EVIDENCE)
    ]
    told = {
        "id": finding.id,
        "identity": finding.identity,
        "kind": finding.kind,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "scope": finding.scope,
        "harm": finding.harm,
        "count": finding.count,
        "seen": (finding.first_seen, finding.last_seen),
        "summary": _kept(finding.summary),
        "cause": _kept(finding.cause),
        "clues": [_kept(clue, _LONGEST_LINE) for clue in finding.clues[:_MOST_CLUES]],
        "advice": without_arguments(Advice(finding.advice)),
        "led_to": finding.led_to,
        "hosts": finding.hosts[:_MOST_NAMES],
        "jobs": finding.jobs[:_MOST_NAMES],
        "evidence": evidence,
    }
    return json.dumps(told)


def finding_in(story: str, is_open: bool) -> Finding:
    told = json.loads(story)
    kind, variant, subject = told["identity"]
    first_seen, last_seen = told["seen"]
    parts = visible(told["advice"]).split("`")
    return Finding(
        id=told["id"],
        identity=Identity(kind, variant, tuple(subject)),
        kind=told["kind"],
        severity=Severity(told["severity"]),
        confidence=told["confidence"],
        scope=Scope(told["scope"]),
        harm=Harm(*told["harm"]),
        caused_by=None,
        active=is_open,
        count=told["count"],
        first_seen=first_seen,
        last_seen=last_seen,
        summary=visible(told["summary"]),
        cause=visible(told["cause"]),
        clues=tuple(map(visible, told["clues"])),
        advice=Advice(*(Command.of_line(part) if place % 2 else part for place, part in enumerate(parts))),
        led_to=tuple(told["led_to"]),
        hosts=tuple(told["hosts"]),
        jobs=tuple(told["jobs"]),
        evidence=(),
        answers=tuple(Excerpt(*row) for row in told["evidence"]),
        tally="",
    )


def _kept(text: str, longest: int = _LONGEST_TEXT) -> str:
    """The console keeps the arguments of jobs, which must not reach a file."""
    return without_arguments(text)[:longest]
