"""Items that several pages show."""

from condortui.model.address import short_name
from condortui.model.event import EVENT_LOG
from condortui.model.finding import Finding
from condortui.model.job import Job
from condortui.ui.drawing import STATUSES, Columns, event_body, short_job
from condortui.ui.lines import Line, Spans, fit
from condortui.ui.places import AtJob, line_of
from condortui.ui.screens.page import Item
from condortui.views.events import EventRow
from condortui.views.times import time_of_day
from condortui.views.verdicts import verdict

_LANES = ("negotiator", "schedd", "shadow", "startd", "starter", EVENT_LOG)
_INITIALS = ("neg", "sch", "sha", "std", "str", "log")


def job_item(job: Job, blame: Finding | None, columns: Columns) -> Item:
    glyph, role = STATUSES[job.status]
    lead = (f"{glyph} ", role), (f"{short_job(job.id):<{columns.job}} ", "accent"), (f"{job.owner or '':<6} ", "muted")
    return Item(Line(((verdict(job, blame), ""),), lead), job.id, AtJob(job.id or ""))


def timeline_items(rows: list[EventRow], width: int, columns: Columns) -> list[Item]:
    """One lane for each daemon that spoke."""
    lanes = [lane for lane in _LANES if any(row.event.log.daemon == lane for row in rows)]
    names = [name.replace(EVENT_LOG, "job log") if width >= 130 else _INITIALS[_LANES.index(name)] for name in lanes]
    items = [Item(Line(((" " * 9 + " ".join(names), "muted"),)))]
    for row in rows:
        event = row.event
        marks: Spans = tuple(
            (
                ("●" if lane == event.log.daemon else "│").center(len(name)) + " ",
                "accent" if lane == event.log.daemon else "muted",
            )
            for lane, name in zip(lanes, names, strict=True)
        )
        lead = (
            (f"{time_of_day(row.time)} ", "muted"),
            *marks,
            (fit(short_name(event.log.host), columns.host) + " ", "muted"),
        )
        items.append(
            Item(Line(event_body(row, subject=False), lead), (event.log, event.seq), line_of(event), event, row)
        )
    return items
