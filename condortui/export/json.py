"""For scripts. docs/snapshot.schema.json is the contract."""

import json
from typing import Any

from condortui.model.finding import Finding
from condortui.model.job import Job
from condortui.views.board import SlotRow
from condortui.views.events import EventRow, event_row
from condortui.views.hosts import HostRow
from condortui.views.jobs import timeline
from condortui.views.report import Report
from condortui.views.times import iso

SCHEMA_VERSION = 1

Json = dict[str, Any]
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(report: Report) -> str:
    """One item a line: readable, good for grep and diff, and several times faster than indenting."""
    head = {
        "schema_version": SCHEMA_VERSION,
        "pool": report.label or None,
        "mode": report.mode,
        "as_of": iso(report.now),
    }
    lists = {
        "notes": report.notes,
        "findings": (_finding(report, finding) for finding in report.findings),
        "hosts": map(_host, report.hosts),
        "slots": map(_slot, report.slots),
        "jobs": (_job(report, job) for job in report.jobs),
    }
    parts = [f'"{name}": {_encode(value)}' for name, value in head.items()]
    for name, items in lists.items():
        lines = ",\n    ".join(map(_encode, items))
        parts.append(f'"{name}": [\n    {lines}\n  ]' if lines else f'"{name}": []')
    return "{\n  " + ",\n  ".join(parts) + "\n}\n"


def event_line(row: EventRow) -> str:
    return _encode(_event(row))


def _event(row: EventRow) -> Json:
    event = row.event
    return {
        "time": iso(row.time),
        "host": event.log.host,
        "file": event.log.file,
        "daemon": event.log.daemon,
        "kind": event.kind,
        "severity": row.severity,
        "job": row.job,
        "slot": row.slot,
        "slot_host": row.slot_host,
        "summary": row.summary,
        "text": event.text,
    }


def _host(host: HostRow) -> Json:
    return {
        "name": host.name,
        "status": host.status,
        "error": host.error,
        "utc_offset_seconds": host.utc_offset,
        "zone_source": host.zone_source,
        "clock_skew_seconds": round(host.skew),
        "version": host.version,
        "daemons": host.daemons,
        "last_event": iso(host.last_line),
        "history_from": iso(host.history_from),
        "unreadable": host.unreadable,
        "lines_not_understood": host.not_understood,
    }


def _slot(slot: SlotRow) -> Json:
    return {
        "name": slot.name,
        "host": slot.host,
        "state": slot.state,
        "activity": slot.activity,
        "job": slot.job,
        "owner": slot.owner,
        "since": iso(slot.since),
        "partitionable": slot.partitionable,
        "match": slot.offer,
        "stale": slot.stale,
    }


def _job(report: Report, job: Job) -> Json:
    runs = [  # A run of a parallel job is listed once for each of its nodes.
        {"host": host, "slot": slot, "start": iso(run.start), "end": iso(run.end), "outcome": run.outcome}
        for run in job.runs
        for host, slot in run.nodes or [(run.host, run.slot)]
    ]
    told: Json = {"id": job.id, "owner": job.owner, "status": job.status, "verdict": report.verdict(job), "runs": runs}
    if report.one_job:
        told["timeline"] = [_event(row) for row in timeline(report.pool, job)]
    return told


def _finding(report: Report, finding: Finding) -> Json:
    rows = (event_row(report.pool, (event, None)) for event in finding.evidence)
    return {
        "id": finding.id,
        "kind": finding.kind,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "caused_by": finding.caused_by,
        "active": finding.active,
        "count": finding.count,
        "first_seen": iso(finding.first_seen),
        "last_seen": iso(finding.last_seen),
        "summary": finding.summary,
        "cause": finding.cause,
        "advice": finding.advice,
        "hosts": finding.hosts,
        "jobs": finding.jobs,
        "evidence": [
            {"host": row.event.log.host, "file": row.event.log.file, "time": iso(row.time), "text": row.event.text}
            for row in rows
        ],
    }
