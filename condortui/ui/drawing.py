"""How problems, slots and events look as rows. State is always a glyph and a word as well as a colour."""

from typing import NamedTuple

from condortui.model.address import short_name
from condortui.model.finding import Finding
from condortui.model.job import Status
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, counted, duration
from condortui.ui.lines import Line, Span, Spans, fit, prose
from condortui.views import board, events
from condortui.views.board import SlotRow
from condortui.views.events import EventRow
from condortui.views.problems import Problem
from condortui.views.times import time_of_day

SEVERITY_ROLES = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: ""}
STATUSES = {
    Status.IDLE: ("○", ""),
    Status.RUNNING: ("●", "good"),
    Status.SUSPENDED: ("‖", "warning"),
    Status.HELD: ("■", "error"),
    Status.COMPLETED: ("✔", "muted"),
    Status.REMOVED: ("×", "muted"),
    Status.UNKNOWN: ("?", "muted"),
}

_BRIEFLY = {board.AWAITING: "waits", board.CLAIM_FAILED: "failed"}
_LOUD = (Kind.PERMISSION_DENIED, Kind.SHADOW_EXCEPTION)


class Columns(NamedTuple):
    """Widths that follow the pool's names."""

    host: int = 3
    slot: int = 9
    job: int = 7


def short_job(job_id: str | None) -> str:
    schedd, mark, number = (job_id or "").rpartition("#")
    return f"{short_name(schedd)}{mark}{number}"


def severity_glyph(finding: Finding) -> Span:
    if not finding.active:
        return "✔ ", "muted"
    return (
        ("• ", "")
        if finding.severity is Severity.INFO
        else (f"{events.GLYPHS[finding.severity]} ", SEVERITY_ROLES[finding.severity])
    )


def problem_lines(problem: Problem, width: int, expanded: bool, now: float) -> list[Line]:
    """The one under the cursor also shows the line that proves it, and the fix."""
    root, indent = problem.root, (("  ", ""),)
    age = f"{duration(now - root.last_seen)} ago" if root.last_seen else ""
    facts = ["inferred"] * (root.confidence == "inferred") + ["over"] * (not root.active)
    if width >= 100:
        facts += [f"{root.count:,}×"] * (root.count > 1) + [counted(len(root.jobs), "job")] * bool(root.jobs)
    role = SEVERITY_ROLES[root.severity] if root.active else "muted"
    tail = ((" " + "  ".join([*facts, age]) + " ", "muted"),)
    lines = [Line(((root.summary, role),), (severity_glyph(root),), tail, 2 if expanded else 1)]
    if problem.symptoms and (expanded or (root.active and width >= 100)):
        lines.append(Line(((problem.beneath, "muted"),), (("  └ ", "muted"),)))
    if expanded and root.active:
        proof = next((event for event in root.evidence if event.message.severity is Severity.ERROR), root.evidence[0])
        source = f"{short_name(proof.log.host)} {proof.log.file}: "
        lines.append(Line(((source, "muted"), (brief(proof.body, 400), "")), (*indent, ("Log ", "heading"))))
        lines.append(Line(prose(root.advice), (*indent, ("Fix ", "heading")), height=3))
    return lines


def state_span(slot: SlotRow, words: str) -> Span:
    glyph = board.GLYPHS["Matched"] if slot.offer else board.GLYPHS.get(slot.state, "?")
    role = "muted" if slot.stale else "matched" if slot.offer else slot.state.lower()
    return f"{'?' if slot.stale else glyph} {words}", role


def slot_line(slot: SlotRow, width: int, columns: Columns, now: float, unseen_for: float | None) -> Line:
    plain = "muted" if slot.stale else ""
    name = fit(f"{slot.name}@{short_name(slot.host)}", min(columns.slot, width // 2 - 4)) + " "
    roomy = width >= columns.slot + columns.job + 28
    state = state_span(slot, f"{slot.state + '/' + slot.activity:<14} " if roomy else f"{slot.state:<9} ")
    body: Spans = ((short_job(slot.job) if roomy else (slot.job or "").rpartition("#")[2], plain),)
    body += ((f" {slot.owner or ''}", "muted"),) * roomy
    if slot.stale:
        body = ((f"not seen for {duration(unseen_for)}" if unseen_for else "not fully seen", "muted"),)
    elif slot.offer:
        body = (
            (
                slot.offer
                if width >= columns.slot + 48
                else slot.offer.partition(", ")[2]
                if width >= columns.slot + 32
                else _BRIEFLY[slot.offer],
                "warning",
            ),
        )
    return Line(body, ((name, plain), state), ((f" {duration(now - slot.since):>3}", "muted"),))


def event_body(row: EventRow, subject: bool = True) -> Spans:
    event, severity = row.event, row.severity
    glyph: Spans = ((f"{events.GLYPHS[severity]} ", SEVERITY_ROLES[severity]),) * (severity is not Severity.INFO)
    about = " ".join(filter(None, (event.slot, short_job(row.job)))) if subject else ""
    words = row.summary, "alert" if event.kind in _LOUD else SEVERITY_ROLES[severity]
    if severity is Severity.INFO:
        return ((f"{about} ", "accent"), words) if about else (words,)
    return (*glyph, words, (f" {about}", "accent"))


def event_line(row: EventRow, width: int, columns: Columns, repeats: str = "") -> Line:
    log = row.event.log
    lead: Spans = (
        (f"{time_of_day(row.time)} ", "muted"),
        (fit(short_name(log.host), min(columns.host, width // 6)) + " ", ""),
    )
    if width >= 64:
        lead += ((fit(log.daemon, 11) + " ", "muted"),)
    return Line(event_body(row), lead, ((f" {repeats}", "strong"),) * bool(repeats))
