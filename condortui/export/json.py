"""For scripts. docs/snapshot.schema.json is the contract."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from condortui.export import changes
from condortui.model.condor.vitals import FairShare
from condortui.model.finding import Finding
from condortui.model.jobs.batch import Batch, batch_of
from condortui.model.jobs.job import Job
from condortui.pool.jobs.tally import Tally
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census, census_of
from condortui.state.cores.rows import Share, Unusable
from condortui.state.idle.limits import limits_of
from condortui.state.idle.shares import Shares
from condortui.state.jobs.real_use import RealUse, real_use
from condortui.views import job_facts
from condortui.views.events.events import EventRow
from condortui.views.hosts import HostRow
from condortui.views.jobs import timeline
from condortui.views.problems.evidence import evidence_rows
from condortui.views.report import Report
from condortui.views.slots.figures import Totals, UserRow
from condortui.views.slots.slot_row import SlotRow
from condortui.views.times import iso
from condortui.views.work.batches import batches, by_name, failures_of

SCHEMA_VERSION = 1

Json = dict[str, Any]
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(report: Report) -> str:
    return "".join(pieces(report))


def job_lines(report: Report, jobs: Iterable[Job]) -> Iterator[str]:
    census = census_of(report.pool)
    return (_encode(_job(report, job, census)) for job in jobs)


def pieces(report: Report, jobs: Iterable[str] | None = None) -> Iterator[str]:
    """One item a line: readable, good for grep and diff, and several times faster than indenting.

    `jobs` are the report's `job_lines`, for a caller that has a quicker way to make them.
    """
    head: Json = {
        "schema_version": SCHEMA_VERSION,
        "pool": report.label or None,
        "mode": report.mode,
        "as_of": iso(report.now),
        "totals": _totals(report.capacity.totals),
    }
    if report.changes:
        head["changes"] = changes.as_json(report.changes)
    lists = {
        "notes": report.notes,
        "findings": (finding_as_json(report.pool, finding) for finding in report.findings),
        "hosts": (_host(host) | _figures(report, host.name) for host in report.hosts),
        "users": (_user(user) | _work(user, report) for user in report.capacity.users()),
        "schedds": map(_user, report.capacity.schedds()),
        "batches": (_batch(batch, tally, report) for batch, tally in sorted(batches(report.pool), key=by_name)),
        "groups": map(_group, Shares(report.pool).groups),
        "limits": (limit._asdict() for limit in limits_of(report.pool.jobs.by_id.values(), report.pool).values()),
        "slots": map(_slot, report.slots),
    }
    lines: dict[str, Iterable[str]] = {name: map(_encode, items) for name, items in lists.items()}
    lines["jobs"] = job_lines(report, report.jobs) if jobs is None else jobs
    yield "{\n  " + ",\n  ".join(f'"{name}": {_encode(value)}' for name, value in head.items())
    for name, items in lines.items():
        yield f',\n  "{name}": ['
        separator, end = "", "]"
        for item in items:
            yield f"{separator}\n    {item}"
            separator, end = ",", "\n  ]"
        yield end
    yield "\n}\n"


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
        "followed": host.is_followed,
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
        "unchecked": [{"what": failure.what, "why": failure.why} for failure in host.unchecked],
        "not_asked": host.not_asked.why if host.not_asked else None,
        "away": host.is_away,
    }


def _figures(report: Report, host: str) -> Json:
    figures = report.host_figures[host]
    return {
        "cpus": _share(figures.cores),
        "load": figures.load,
        "ended_runs": figures.ended_runs,
        "failed_runs": figures.failed_runs,
        "job_fault_runs": figures.job_fault_runs,
        "failure_rate": figures.failure_rate,
        "wasted_seconds": figures.wasted,
        "drain_reason": figures.drain_reason,
        "vitals": [
            {"daemon": one.daemon, "name": one.name, "as_of": iso(one.as_of), **one.figures}
            for one in report.vitals.get(host, ())
        ],
    }


def _share(share: Share | None) -> Json | None:
    if share is None:
        return None
    unusable = {why.name.lower(): share.unusable[why] for why in Unusable if share.unusable[why]}
    return {"in_use": share.in_use, "free": share.free, "unusable": unusable, "total": share.total}


def _totals(totals: Totals) -> Json:
    resources = totals.resources
    return {
        "idle": totals.idle.value,
        "running": totals.running.value,
        "held": totals.held.value,
        "jobs_exact": totals.idle.is_exact,
        "cpus": _share(resources.cores if resources else None),
        "memory_mb": _share(resources.memory_mb if resources else None),
        "gpus": _share(resources.gpus if resources else None),
        "cpus_exact": resources is not None and resources.is_exact,
        "hosts_down": list(resources.hosts_down) if resources else [],
    }


def _user(user: UserRow) -> Json:
    return {
        "name": user.name,
        "idle": user.idle.value,
        "running": user.running.value,
        "held": user.held.value,
        "cpus": user.cores.value,
        "wasted_seconds": user.wasted,
        "jobs_exact": user.idle.is_exact,
        "cpus_exact": user.cores.is_exact,
    }


def _work(user: UserRow, report: Report) -> Json:
    return {"memory_mb": user.memory_mb, "failed": user.failed, **report.work_of_users[user.name]._asdict()}


def _batch(batch: Batch, tally: Tally, report: Report) -> Json:
    rows, fit = ("idle", "running", "held", "completed", "failed", "removed", "other"), report.uses.fit_for(batch)
    return {
        "name": batch.name,
        "owner": batch.owner,
        "schedd": batch.schedd,
        **{row: getattr(tally, row) for row in rows},
        "failures": [how._asdict() | {"jobs": count} for how, count in failures_of(batch, report.pool)],
        "fitting_request": fit._asdict() if fit else None,
    }


def _group(group: FairShare) -> Json:
    figures = {"quota": group.quota, "cpus": group.cores_used, "cpus_wanted": group.cores_wanted}
    return {"name": group.name, **figures, "takes_surplus": group.takes_surplus}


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
        "cpus": slot.cpus,
        "memory_mb": slot.memory_mb,
        "gpus": slot.gpus,
        "whole": slot.whole._asdict() if slot.whole else None,
        "drain_reason": slot.drain_reason,
        "backfill": slot.is_backfill,
        "data_slot": slot.is_data_slot,
        "stopping": slot.is_stopping,
        "start_false": slot.closure.clause if slot.closure else None,
    }


def _job(report: Report, job: Job, census: Census) -> Json:
    runs = [  # A run of a parallel job is listed once for each of its nodes.
        {"host": host, "slot": slot, "start": iso(run.start), "end": iso(run.end), "outcome": run.outcome}
        for run in job.runs
        for host, slot in run.nodes or [(run.host, run.slot)]
    ]
    requests, dag = job_facts.requests(job), job_facts.dag_node(job)
    told: Json = {
        "id": job.id,
        "owner": job.owner,
        "status": job.status,
        "verdict": report.verdict(job),
        "runs": runs,
        "command": job_facts.command(job),
        "requests": _requests(requests) if requests else None,
        "submitted": iso(job_facts.submitted(report.pool, job)),
        "universe": job_facts.universe(job),
        "exit_code": job_facts.exit_code(job),
        "dag": {"job": dag.job, "node": dag.node} if dag else None,
        "batch": batch_of(job).name if job.listing else None,
        "output_file": job.listing.ad.output_file if job.listing else None,
        "error_file": job.listing.ad.error_file if job.listing else None,
        "usage": _usage(real_use(job, report.pool, census)),
    }
    if report.one_job:
        told["timeline"] = [_event(row) for row in timeline(report.pool, job)]
    return told


def _usage(use: RealUse | None) -> Json | None:
    if use is None:
        return None
    cpus, gpus = (None if figure is None else round(figure, 3) for figure in (use.cpus, use.gpus))
    return {"cpus": cpus, "memory_mb": use.memory_mb, "gpus": gpus, "as_of": iso(use.as_of)}


def _requests(requests: job_facts.Requests) -> Json:
    return {"cpus": requests.cpus, "memory_mb": requests.memory_mb, "disk_kb": requests.disk_kb, "gpus": requests.gpus}


def finding_as_json(pool: Pool, finding: Finding) -> Json:
    return {
        "id": finding.id,
        "identity": finding.identity.digest if finding.identity else None,
        "kind": finding.kind,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "scope": finding.scope.value,
        "harm": finding.harm._asdict(),
        "caused_by": finding.caused_by,
        "active": finding.active,
        "silenced": finding.silenced,
        "silence": _silence(finding),
        "count": finding.count,
        "first_seen": iso(finding.first_seen),
        "last_seen": iso(finding.last_seen),
        "summary": finding.summary,
        "cause": finding.cause,
        "clues": finding.clues,
        "advice": finding.advice,
        "hosts": finding.hosts,
        "jobs": finding.jobs,
        "evidence": [
            {"host": row.host, "file": row.source, "time": iso(row.time), "text": row.text}
            for row in evidence_rows(pool, finding)
        ],
        "config": [
            {"host": host, "knob": setting.knob, "value": setting.shown, "file": setting.file, "line": setting.line}
            for host, setting in finding.config
        ],
    }


def _silence(finding: Finding) -> Json | None:
    if not (finding.silenced and finding.silence):
        return None
    return {"until": iso(finding.silence.until), "reason": finding.silence.reason}
