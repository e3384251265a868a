"""Silences as people type and read them."""

from condortui.model.finding import Finding
from condortui.model.intake import InputError
from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.words import listed, one_line
from condortui.views.labels import Labels
from condortui.views.times import full_time, parse_duration

_LONGEST_DAYS = 90
_LONGEST_REASON = 200


def parse_length(text: str) -> float:
    """In seconds."""
    seconds = parse_duration(text)
    if not 1 <= seconds <= _LONGEST_DAYS * DAY:
        raise InputError(f"a silence lasts from 1 s to {_LONGEST_DAYS} days")
    return seconds


def parse_reason(text: str) -> str:
    reason = one_line(" ".join(text.split()))
    if not reason:
        raise InputError("give a reason, so that the next person knows why it is silenced")
    if len(reason) > _LONGEST_REASON:
        raise InputError(f"a reason has at most {_LONGEST_REASON} characters")
    return reason


def silence_note(finding: Finding, labels: Labels) -> str:
    """Its silence, or why that no longer holds. Empty if it has none."""
    silence = finding.silence
    if silence is None:
        return ""
    if finding.silenced:
        return f"Silenced until {full_time(silence.until)}: {silence.reason}"
    if silence.is_outgrown_by(finding.severity):
        grown = "an error" if finding.severity is Severity.ERROR else "a warning"
        return f"No longer silenced: it has become {grown}. The reason was: {silence.reason}"
    spread_to = listed(map(labels.host, silence.new_hosts(finding.hosts)))
    return f"No longer silenced: it has spread to {spread_to}. The reason was: {silence.reason}"
