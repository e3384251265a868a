"""How problems, jobs, slots and events look as rows. State is always a glyph and a word as well as a colour."""

from condortui.model.answer import Excerpt
from condortui.model.finding import Finding
from condortui.model.jobs.job import Job, Status
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief, counted, duration
from condortui.pool.hosts.slot import Activity, State
from condortui.ui.widgets.lines import Line, Spans, TextSpan, fit, prose, styled, width_of
from condortui.ui.widgets.slot_columns import Columns, SlotLayout, short_size, size_cells, slot_layout
from condortui.views.events import events
from condortui.views.events.events import EventRow
from condortui.views.labels import Labels
from condortui.views.problems.evidence import most_telling
from condortui.views.problems.problems import Problem, mark_of
from condortui.views.problems.silences import silence_note
from condortui.views.slots import board
from condortui.views.slots.offers import AWAITING, CLAIM_FAILED
from condortui.views.slots.slot_row import FREE, FULL, ROOM_GLYPHS, SPLIT, SlotRow
from condortui.views.times import time_of_day

SEVERITY_ROLES = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: ""}
STATUSES = {
    Status.IDLE: TextSpan("○"),
    Status.RUNNING: TextSpan("●", "good"),
    Status.SUSPENDED: TextSpan("‖", "warning"),
    Status.HELD: TextSpan("■", "error"),
    Status.COMPLETED: TextSpan("✔", "muted"),
    Status.REMOVED: TextSpan("×", "muted"),
    Status.UNKNOWN: TextSpan("?", "muted"),
}
FAILED_EXIT = TextSpan("⊘", "warning")
"""HTCondor ran the job to its end, but the job's own program failed."""

NEW_BADGE = (TextSpan(" new ", "badge"), TextSpan(" "))
"""It marks a problem until the user has seen it."""

_STATE_MARKS = {state: TextSpan(glyph, state.lower()) for state, glyph in board.GLYPHS.items()}
_ROOM_ROLES = {FREE: "unclaimed", FULL: "claimed", SPLIT: "muted"}
_UNSEEN_MARK = TextSpan("?", "muted")
_UNFAMILIAR_MARK = TextSpan("?")
_LOUD = (Kind.PERMISSION_DENIED, Kind.SHADOW_EXCEPTION)
_LONGEST_PROOF = 400
_FIX_ROWS = 3
_STILL_NOW = 30  # Seconds after which an answer is shown with its age.

# Widths in cells. A row shows more as it gets more room.
_WIDE_PROBLEM = 100
_WIDE_EVENT = 64
_DAEMON_COLUMN = len("shared_port")

_SHORT_OFFERS = {AWAITING: "awaiting claim", CLAIM_FAILED: "claim failed"}
_SHORTEST_OFFERS = {AWAITING: "waits", CLAIM_FAILED: "failed"}


def job_mark(job: Job) -> TextSpan:
    return FAILED_EXIT if job.has_failed else STATUSES[job.status]


def finding_role(finding: Finding) -> str:
    return SEVERITY_ROLES[finding.severity] if finding.active and not finding.silenced else "muted"


def severity_glyph(finding: Finding) -> TextSpan:
    return TextSpan(f"{mark_of(finding)} ", finding_role(finding))


def _severity_span(severity: Severity) -> TextSpan:
    return TextSpan(f"{events.GLYPHS[severity]} ", SEVERITY_ROLES[severity])


def problem_lines(problem: Problem, width: int, expanded: bool, now: float, labels: Labels, is_new: bool) -> list[Line]:
    """The one under the cursor is expanded: it also shows the line that proves it, and the fix."""
    root = problem.root
    is_wide = width >= _WIDE_PROBLEM
    summary = Line(
        styled(root.summary, finding_role(root)),
        lead=(severity_glyph(root), *NEW_BADGE) if is_new else (severity_glyph(root),),
        tail=styled(f" {_problem_facts(root, now, is_wide)} ", "muted"),
        height=2 if expanded else 1,
    )
    lines = [summary]
    if root.silence and root.active and (root.silenced or expanded):
        lines.append(Line(styled(silence_note(root, labels), "muted"), lead=styled("  "), height=2 if expanded else 1))
    if root.silenced:
        return lines
    if problem.symptoms and (expanded or (root.active and is_wide)):
        lines.append(Line(styled(problem.beneath, "muted"), lead=styled("  └ ", "muted")))
    if expanded and root.active:
        if proof := most_telling(root):
            lines.append(_proof_line(proof, now, labels))
        lines.append(Line(prose(root.advice), lead=styled("  Fix ", "heading"), height=_FIX_ROWS))
    return lines


def _problem_facts(finding: Finding, now: float, is_wide: bool) -> str:
    facts = []
    if finding.confidence == "inferred":
        facts.append("inferred")
    if not finding.active:
        facts.append("resolved")
    if is_wide and finding.count > 1:
        facts.append(f"{finding.count:,}×")
    if finding.harm.words:
        facts.append(finding.harm.words if is_wide else finding.harm.chief_words)
    elif is_wide and finding.jobs:
        facts.append(counted(len(finding.jobs), "job"))
    if finding.last_seen and (is_wide or not finding.harm.words):
        facts.append(f"{duration(now - finding.last_seen)} ago")
    return "  ".join(facts)


def _proof_line(proof: Event | Excerpt, now: float, labels: Labels) -> Line:
    if isinstance(proof, Excerpt):
        label, source, text = "Now", f"{labels.host(proof.host)} $ {proof.command}", proof.text
        if now - proof.at > _STILL_NOW:
            label, source = "Saw", f"{duration(now - proof.at)} ago, {source}"
    else:
        label, source, text = "Log", f"{labels.host(proof.log.host)} {proof.log.file}", proof.body
    body = TextSpan(f"{source}: ", "muted"), TextSpan(brief(text, _LONGEST_PROOF))
    return Line(body, lead=styled(f"  {label} ", "heading"))


def slot_mark(slot: SlotRow) -> TextSpan:
    if slot.stale:
        return _UNSEEN_MARK
    if room := slot.room:
        return TextSpan(ROOM_GLYPHS[room], _ROOM_ROLES[room])
    return _STATE_MARKS.get(State.MATCHED if slot.offer else slot.state, _UNFAMILIAR_MARK)


def state_span(slot: SlotRow, words: str) -> TextSpan:
    """The slot's mark and these words, in the colour of its state."""
    mark = slot_mark(slot)
    return TextSpan(f"{mark.text} {words}", mark.role)


def slot_line(
    slot: SlotRow, width: int, columns: Columns, now: float, unseen_for: float | None, labels: Labels
) -> Line:
    layout = slot_layout(width, columns)
    indent = layout.indent if slot.is_child else ""
    name = fit(labels.slot(slot.name, slot.host), layout.name - len(indent))
    named = TextSpan(indent, "muted"), TextSpan(f"{name} ", "muted" if slot.stale else "")
    lead: Spans = (*named, state_span(slot, f"{fit(_state_words(slot, layout.state), layout.state)} "))
    age = styled(f" {duration(now - slot.since):>3}", "muted") if layout.shows_age else ()
    if slot.stale:
        words = f"not seen for {duration(unseen_for)}" if unseen_for else "not fully seen"
        return Line(styled(words, "muted"), lead)
    if layout.shows_size:
        lead += styled(f"{size_cells(slot.size, columns)} ", "" if slot.partitionable else "muted")
    if slot.offer:
        words = _offer_words(slot.offer, width - width_of(lead + age))
        return _with_age_if_it_fits(styled(words, "warning"), lead, age, width)
    if slot.remark and not slot.job:
        return Line(styled(slot.remark, "drained" if slot.is_stopping else "muted"), lead)
    if slot.job or slot.owner:
        tail = age if layout.shows_age_of_job else ()
        return Line(_job_cells(slot, layout, labels, room=width - width_of(lead + tail)), lead, tail)
    if slot.drain_reason:
        return Line(styled(slot.drain_reason, "drained"), lead)
    body = _spare_words(slot, layout)
    if not slot.room:
        return _with_age_if_it_fits(body, lead, age, width)
    # A partitionable slot's age is left out, because it does not change as jobs come and go.
    if layout.shows_size or width_of(lead + body) <= width:
        return Line(body, lead)
    return Line(body, lead=(*named, state_span(slot, f"{slot.room} ")))


def _with_age_if_it_fits(body: Spans, lead: Spans, age: Spans, width: int) -> Line:
    return Line(body, lead, tail=age if width_of(lead + body + age) <= width else ())


def _state_words(slot: SlotRow, room: int) -> str:
    """Where only one word fits, the one that says more."""
    if len(slot.shown_state) <= room:
        return slot.shown_state
    if slot.state == State.CLAIMED and slot.activity in (Activity.RETIRING, Activity.SUSPENDED):
        return slot.activity
    return slot.state


def _job_cells(slot: SlotRow, layout: SlotLayout, labels: Labels, room: int) -> Spans:
    _, _, number = (slot.job or "").rpartition("#")
    job = labels.job(slot.job) if layout.shows_schedd else number
    if layout.shows_owner:
        return TextSpan(fit(job, layout.job)), TextSpan(f" {slot.owner or ''}", "muted")
    return styled(job if len(job) <= room else number)  # A number that is cut would read as another job's.


def _spare_words(slot: SlotRow, layout: SlotLayout) -> Spans:
    """A slot with no job has room for its size even on a narrow board."""
    if not layout.shows_size:
        return styled(short_size(slot.size), "" if slot.partitionable else "muted") if slot.size else ()
    if slot.whole and slot.size:
        words = f"of {short_size(slot.whole)}"
        return styled(f"free {words}" if layout.shows_owner and not slot.is_past else words, "muted")
    return ()


def _offer_words(offer: str, room: int) -> str:
    """The longest wording that fits."""
    for words in (offer, _SHORT_OFFERS[offer]):
        if len(words) <= room:
            return words
    return _SHORTEST_OFFERS[offer]


def event_body(row: EventRow, labels: Labels, subject: bool = True) -> Spans:
    """The subject is the slot and the job. It comes last for trouble, so that a narrow pane cuts the subject."""
    event, severity = row.event, row.severity
    about = f"{event.slot or ''} {labels.job(row.job)}".strip() if subject else ""
    words = TextSpan(row.summary, "alert" if event.kind in _LOUD else SEVERITY_ROLES[severity])
    if severity is not Severity.INFO:
        return _severity_span(severity), words, TextSpan(f" {about}", "accent")
    if about and row.job:  # The subject has named the job, and a narrow pane needs the room for what it did.
        words = words._replace(text=words.text.removeprefix("the job is ").removeprefix("the job "))
    if about:
        return TextSpan(f"{about} ", "accent"), words
    return (words,)


def event_line(row: EventRow, width: int, columns: Columns, repeats: str, labels: Labels) -> Line:
    log = row.event.log
    host = fit(labels.host(log.host), min(columns.host, width // 6))
    lead = [TextSpan(f"{time_of_day(row.time)} ", "muted"), TextSpan(f"{host} ")]
    if width >= _WIDE_EVENT:
        lead.append(TextSpan(f"{fit(log.daemon, _DAEMON_COLUMN)} ", "muted"))
    tail = styled(f" {repeats}", "strong") if repeats else ()
    return Line(event_body(row, labels), tuple(lead), tail)
