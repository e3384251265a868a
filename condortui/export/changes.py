"""What `--compare` found, in words for the reports and as JSON."""

from typing import Any

from condortui.model.finding import Finding
from condortui.model.words import length_of_time, listed
from condortui.views.labels import Labels
from condortui.views.problems.comparison import PoolChanges
from condortui.views.problems.meanwhile import Drain, Passed
from condortui.views.times import full_time, iso, time_of_day

_MOST_OF_A_SORT = 20


def heading(changes: PoolChanges) -> str:
    return f"Changes since {full_time(changes.since)}"


def lines(changes: PoolChanges, labels: Labels) -> list[str]:
    told = [
        *_some("Opened", [_still_open(finding) for finding in changes.opened]),
        *_some("On more hosts", [_still_open(finding) for finding in changes.spread]),
        *_some("Resolved", [old.summary for old in changes.resolved]),
        *_some("Came and went", [_came_and_went(part) for part in changes.came_and_went]),
        *_some("Unknown, because its host is not seen", [old.summary for old in changes.unknown]),
        *_some("Drained", [_drain(drain, labels) for drain in changes.drained]),
    ]
    for label, hosts in (
        ("No longer drained", changes.no_longer_drained),
        ("Hosts gone", changes.hosts_gone),
        ("New hosts", changes.hosts_new),
    ):
        if hosts:
            told.append(f"{label}: {listed(map(labels.host, hosts), _MOST_OF_A_SORT)}")
    return told or ["No problem opened or was resolved, and the hosts are the same."]


def as_json(changes: PoolChanges) -> dict[str, Any]:
    return {
        "since": iso(changes.since),
        "opened": [finding.id for finding in changes.opened],
        "spread": [finding.id for finding in changes.spread],
        "resolved": [old.id for old in changes.resolved],
        "unknown": [old.id for old in changes.unknown],
        "hosts_gone": changes.hosts_gone,
        "hosts_new": changes.hosts_new,
        "came_and_went": [part.finding.id for part in changes.came_and_went],
        "hosts_drained": [drain.host for drain in changes.drained],
        "hosts_no_longer_drained": changes.no_longer_drained,
    }


def _still_open(finding: Finding) -> str:
    if finding.silenced and finding.silence:
        return f"{finding.summary} (silenced until {full_time(finding.silence.until)}: {finding.silence.reason})"
    return finding.summary


def _came_and_went(part: Passed) -> str:
    span = f"{time_of_day(part.began)} to {time_of_day(part.ended)}"
    if part.began is None:
        when = f"again, last at {time_of_day(part.ended)}"
    elif part.downtime is not None:
        when = f"down for {length_of_time(part.downtime)}, {span}"
    elif part.began == part.ended:
        when = f"at {time_of_day(part.ended)}"
    else:
        when = f"seen for {length_of_time(part.ended - part.began)}, {span}"
    return f"{part.finding.summary} ({when})"


def _drain(drain: Drain, labels: Labels) -> str:
    reason = f" ({drain.reason})" if drain.reason else ""
    return f"{labels.host(drain.host)}{reason}{'; the drain has ended' if drain.is_over else ''}"


def _some(label: str, summaries: list[str]) -> list[str]:
    told = [f"{label}: {summary}" for summary in summaries[:_MOST_OF_A_SORT]]
    if len(summaries) > _MOST_OF_A_SORT:
        told.append(f"{label}: {len(summaries) - _MOST_OF_A_SORT:,} more; --format json lists them all.")
    return told
