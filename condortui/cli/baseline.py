"""`snapshot --compare OLD`."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from condortui.cli.options import Options
from condortui.engine import Engine
from condortui.export.json import SCHEMA_VERSION
from condortui.model.intake import InputError
from condortui.model.jobs.arguments import without_arguments
from condortui.model.logs.kinds import Severity
from condortui.model.settings import Settings
from condortui.model.words import brief, one_line, visible
from condortui.pool.hosts.host import HostStatus
from condortui.pool.hosts.slot import State
from condortui.sources.hub import Hub
from condortui.sources.saved.bundle import is_bundle, read_bundle
from condortui.sources.saved.members import Member, of_file, why
from condortui.sources.saved.unpacking import DAMAGE
from condortui.views.problems.comparison import Baseline, OldProblem, compare
from condortui.views.problems.traces import Trace
from condortui.views.report import Report
from condortui.views.times import full_time

_FORMATS = ("text", "markdown", "html", "json")
_WHAT_IT_TAKES = "Make one with `condortui snapshot -o old.json` or `-o old.tar.gz`"
_NEITHER = f"this is neither a JSON snapshot nor a bundle. {_WHAT_IT_TAKES}"
_WRONG_SHAPE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


def baseline_for(path: Path, options: Options, form: str, anonymize: bool) -> Baseline:
    """It is read before any host is, so that a mistake costs no time."""
    if anonymize:
        raise InputError("--compare cannot be used with --anonymize, because the names in OLD would show")
    if form not in _FORMATS:
        raise InputError(f"--format {form} has no place for --compare. Use {', '.join(_FORMATS)}")
    _, settings = options.resolve()
    return _read(path, settings)


def with_changes(report: Report, baseline: Baseline) -> Report:
    """The whole pool is compared, so that a problem which the report leaves out is not taken for resolved."""
    changes = compare(baseline, report.pool)
    shown = {finding.id for finding in report.findings}
    jobs = {job.id for job in report.jobs}

    def is_wanted(old: OldProblem) -> bool:
        is_in_scope = report.only is None or old.scope in (None, report.only)
        return is_in_scope and not (report.one_job and jobs.isdisjoint(old.trace.jobs))

    changes = replace(
        changes,
        opened=[finding for finding in changes.opened if finding.id in shown],
        spread=[finding for finding in changes.spread if finding.id in shown],
        came_and_went=[part for part in changes.came_and_went if part.finding.id in shown],
        resolved=list(filter(is_wanted, changes.resolved)),
        unknown=list(filter(is_wanted, changes.unknown)),
    )
    return replace(report, changes=changes)


def _read(path: Path, settings: Settings) -> Baseline:
    try:
        if path.is_dir():
            raise InputError(_NEITHER)
        contents = of_file(path)
        if is_bundle(contents.members):
            return _of_bundle(contents.members, settings)
        if contents.is_archive or not contents.members:
            raise InputError(_NEITHER)
        return _of_json(contents.members[0])
    except InputError as error:
        problem = str(error)
    except DAMAGE as error:
        problem = why(error)
    raise InputError(one_line(f"--compare {path}: {problem}"))


def _of_bundle(members: list[Member], settings: Settings) -> Baseline:
    with closing(Hub("", "saved")) as hub:
        hub.fed = read_bundle(members)
        engine = Engine(hub, settings)
        engine.read_all()
    return Baseline.of(engine.pool, engine.now)


def _of_json(member: Member) -> Baseline:
    if not member.head.lstrip().startswith(b"{"):
        raise InputError(_NEITHER)  # It may be a log of many gigabytes, so it is not read to find that out.
    try:
        snapshot = json.loads(b"".join(member.blocks()))
        if "schema_version" not in snapshot:
            raise InputError(_NEITHER)
        if snapshot["schema_version"] != SCHEMA_VERSION:
            version = brief(repr(snapshot["schema_version"]))
            raise InputError(f"this snapshot has schema version {version}, which needs a newer condortui")
        return Baseline(
            as_of=_instant(snapshot["as_of"]) if snapshot["as_of"] else None,
            problems=[_old_problem(finding) for finding in snapshot["findings"] if _is_open(finding)],
            hosts={one_line(host["name"]): HostStatus(host["status"]) for host in snapshot["hosts"]},
            drained=frozenset(one_line(slot["host"]) for slot in snapshot.get("slots", ()) if _is_drained(slot)),
        )
    except json.JSONDecodeError as error:
        raise InputError(f"this is not one whole JSON document ({error}). {_WHAT_IT_TAKES}") from None
    except _WRONG_SHAPE as error:
        raise InputError(f"this is a damaged snapshot: {brief(repr(error))}") from None


def _instant(text: str) -> float:
    instant = datetime.fromisoformat(text).timestamp()
    full_time(instant)  # It raises if the report could not show this time.
    return instant


def _is_drained(slot: dict[str, Any]) -> bool:
    return bool(slot.get("drain_reason")) or slot["state"] == State.DRAINED


def _is_open(finding: dict[str, Any]) -> bool:
    return finding["caused_by"] is None and finding["active"] and finding["severity"] != Severity.INFO


def _old_problem(finding: dict[str, Any]) -> OldProblem:
    """Anyone may have written the file, so its text is treated like that of a log."""
    trace = Trace(
        kind=one_line(finding["kind"]),
        identity=one_line(finding.get("identity") or "") or None,
        summary=without_arguments(one_line(finding["summary"])),  # An earlier release may have quoted them.
        hosts=tuple(map(one_line, finding["hosts"])),
        jobs=frozenset(map(one_line, finding["jobs"])),
        lines=frozenset((one_line(row["host"]), visible(row["text"])) for row in finding["evidence"]),
    )
    return OldProblem(one_line(finding["id"]), finding.get("scope"), trace)
