"""Items that several pages show."""

from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.jobs.job import Job
from condortui.model.logs.event import EVENT_LOG
from condortui.model.words import brief
from condortui.ui.places import AtJob, line_of
from condortui.ui.screens.base.page import Item
from condortui.ui.widgets.drawing import event_body, job_mark
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.ui.widgets.slot_columns import Columns
from condortui.views.events.events import EventRow
from condortui.views.labels import Labels
from condortui.views.problems.evidence import EvidenceRow
from condortui.views.times import time_of_day

_WIDTH_FOR_WHOLE_NAMES = 130
_LONGEST_EXCERPT = 1000
_EXCERPT_ROWS = 6
_TIME_COLUMN = len("12:00:00 ")


class _Lane(NamedTuple):
    daemon: str
    name: str
    abbreviation: str


_LANES = (
    _Lane("negotiator", "negotiator", "neg"),
    _Lane("schedd", "schedd", "sch"),
    _Lane("shadow", "shadow", "sha"),
    _Lane("startd", "startd", "std"),
    _Lane("starter", "starter", "str"),
    _Lane(EVENT_LOG, "job log", "log"),
)


def job_item(job: Job, blame: Finding | None, columns: Columns, labels: Labels) -> Item:
    mark = job_mark(job)
    lead = (
        TextSpan(f"{mark.text} ", mark.role),
        TextSpan(f"{labels.job(job.id):<{columns.job}} ", "accent"),
        TextSpan(f"{job.owner or '':<6} ", "muted"),
    )
    return Item(Line(styled(labels.verdict(job, blame)), lead), key=job.id, place=AtJob(job.id or ""))


def excerpt_item(row: EvidenceRow, labels: Labels) -> Item:
    """Its command is part of the body, so that a long one leaves room for what came back."""
    source = f"{labels.host(row.host)} {row.where}"
    body = TextSpan(f"{source}: ", "accent"), TextSpan(brief(row.text, _LONGEST_EXCERPT))
    line = Line(body, lead=styled(f"{time_of_day(row.time)} ", "muted"), height=_EXCERPT_ROWS)
    return Item(line, key=(row.host, row.source, row.text), copied=f"{source}\n{row.text}")


def timeline_items(rows: list[EventRow], width: int, columns: Columns, labels: Labels) -> list[Item]:
    """A line of headings, then the events. Each daemon that logged any has a lane, with a dot for each of its own."""
    if not rows:
        return [Item(Line(styled("No log line that was read tells of it.", "muted")))]
    daemons = {row.event.log.daemon for row in rows}
    headings = {
        lane.daemon: lane.name if width >= _WIDTH_FOR_WHOLE_NAMES else lane.abbreviation
        for lane in _LANES
        if lane.daemon in daemons
    }
    items = [Item(Line(styled(" " * _TIME_COLUMN + " ".join(headings.values()), "muted")))]
    for row in rows:
        event = row.event
        lanes = [_lane_cell(len(name), is_own=daemon == event.log.daemon) for daemon, name in headings.items()]
        host = fit(labels.host(event.log.host), columns.host)
        lead = (TextSpan(f"{time_of_day(row.time)} ", "muted"), *lanes, TextSpan(f"{host} ", "muted"))
        line = Line(event_body(row, labels, subject=False), lead)
        items.append(Item(line, key=(event.log, event.seq), place=line_of(event), event=event, row=row))
    return items


def _lane_cell(width: int, is_own: bool) -> TextSpan:
    if is_own:
        return TextSpan("●".center(width) + " ", "accent")
    return TextSpan("│".center(width) + " ", "muted")
