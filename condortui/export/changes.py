"""What `--compare` found, in words for the reports and as JSON."""

from typing import Any

from condortui.model.words import listed
from condortui.views.comparison import Comparison
from condortui.views.labels import Labels
from condortui.views.times import full_time, iso

_MOST_OF_A_SORT = 20


def heading(changes: Comparison) -> str:
    return f"Changes since {full_time(changes.since)}"


def lines(changes: Comparison, labels: Labels) -> list[str]:
    told = [
        *_some("Opened", [finding.summary for finding in changes.opened]),
        *_some("On more hosts", [finding.summary for finding in changes.spread]),
        *_some("Resolved", [old.summary for old in changes.resolved]),
        *_some("Unknown, because its host is not seen", [old.summary for old in changes.unknown]),
    ]
    for label, hosts in (("Hosts gone", changes.hosts_gone), ("New hosts", changes.hosts_new)):
        if hosts:
            told.append(f"{label}: {listed(map(labels.host, hosts), _MOST_OF_A_SORT)}")
    return told or ["No problem opened or was resolved, and the hosts are the same."]


def as_json(changes: Comparison) -> dict[str, Any]:
    return {
        "since": iso(changes.since),
        "opened": [finding.id for finding in changes.opened],
        "spread": [finding.id for finding in changes.spread],
        "resolved": [old.id for old in changes.resolved],
        "unknown": [old.id for old in changes.unknown],
        "hosts_gone": changes.hosts_gone,
        "hosts_new": changes.hosts_new,
    }


def _some(label: str, summaries: list[str]) -> list[str]:
    told = [f"{label}: {summary}" for summary in summaries[:_MOST_OF_A_SORT]]
    if len(summaries) > _MOST_OF_A_SORT:
        told.append(f"{label}: {len(summaries) - _MOST_OF_A_SORT:,} more; --format json lists them all.")
    return told
