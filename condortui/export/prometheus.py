"""For node_exporter's textfile collector. No label is a job id: they would grow without bound."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from condortui.model.job import Status
from condortui.model.kinds import Severity
from condortui.pool.host import HostStatus
from condortui.pool.slot import STATES
from condortui.views.report import Report

Samples = Mapping[tuple[str, ...], float]


class _Gauge(NamedTuple):
    name: str
    meaning: str
    labels: tuple[str, ...]
    samples: Samples  # By the values of the labels.


def render(report: Report) -> str:
    return "".join(line for gauge in _gauges(report) for line in _lines(gauge))


def _gauges(report: Report) -> Iterator[_Gauge]:
    slots = Counter(slot.state if slot.state in STATES else "Other" for slot in report.slots if not slot.stale)
    by_state = {state: slots[state] for state in sorted({*STATES, *slots})}
    yield _by_one_label("slots", "Slots by state, on hosts that are seen.", "state", by_state)

    jobs = Counter(job.status for job in report.jobs)
    by_status = {str(status): jobs[status] for status in Status}
    yield _by_one_label("jobs", "Jobs that the logs or the schedds tell of, by status.", "status", by_status)

    findings = Counter(
        (finding.kind, str(finding.severity), "true" if finding.active else "false") for finding in report.findings
    )
    yield _Gauge(
        "findings", "Findings, symptoms included.", ("kind", "severity", "active"), dict(sorted(findings.items()))
    )

    by_severity = {str(severity): len(report.active(severity)) for severity in Severity}
    yield _by_one_label("problems", "Active root causes that are not silenced.", "severity", by_severity)

    silenced = {str(severity): len(report.silenced(severity)) for severity in Severity}
    yield _by_one_label("problems_silenced", "Active root causes that are silenced.", "severity", silenced)

    hosts = Counter(host.status for host in report.hosts)
    by_view = {str(status): hosts[status] for status in HostStatus}
    yield _by_one_label("hosts", "Hosts by our view of them.", "status", by_view)

    was_read = {host.name: 1 if host.is_seen else 0 for host in report.hosts}
    yield _by_one_label("host_up", "1 if the host's logs were read.", "host", was_read)

    unchecked: Samples = {(host.name, failure.what): 1 for host in report.hosts for failure in host.unchecked}
    yield _Gauge(
        "host_unchecked", "1 for each thing that the host was asked and could not tell.", ("host", "what"), unchecked
    )

    last_event = {host.name: host.last_line for host in report.hosts if host.last_line}
    yield _by_one_label("host_last_event_timestamp_seconds", "When the host last logged an event.", "host", last_event)

    yield _Gauge("snapshot_timestamp_seconds", "The moment that this file describes.", (), {(): report.now})


def _by_one_label(name: str, meaning: str, label: str, numbers: Mapping[str, float]) -> _Gauge:
    return _Gauge(name, meaning, (label,), {(value,): number for value, number in numbers.items()})


def _lines(gauge: _Gauge) -> Iterator[str]:
    name = f"condortui_{gauge.name}"
    yield f"# HELP {name} {gauge.meaning}\n"
    yield f"# TYPE {name} gauge\n"
    for values, number in gauge.samples.items():
        pairs = [f'{label}="{_escaped(value)}"' for label, value in zip(gauge.labels, values, strict=True)]
        selector = "{" + ",".join(pairs) + "}" if pairs else ""
        yield f"{name}{selector} {number:.0f}\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
