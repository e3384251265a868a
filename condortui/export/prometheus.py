"""For node_exporter's textfile collector. No label is a job id: they would grow without bound."""

from collections import Counter
from collections.abc import Iterator, Mapping

from condortui.model.job import Status
from condortui.model.kinds import Severity
from condortui.pool.slot import STATES
from condortui.views.report import Report

Samples = Mapping[tuple[str, ...], float]


def render(report: Report) -> str:
    slots = Counter(slot.state if slot.state in STATES else "Other" for slot in report.slots if not slot.stale)
    jobs = Counter(job.status for job in report.jobs)
    findings = Counter((f.kind, str(f.severity), str(f.active).lower()) for f in report.findings)
    causes = Counter(f.severity for f in report.findings if f.active and f.caused_by is None)
    hosts = Counter(host.status for host in report.hosts)
    metrics: list[tuple[str, str, tuple[str, ...], Samples]] = [
        (
            "slots",
            "Slots by state, on hosts that are seen.",
            ("state",),
            {(s,): slots[s] for s in sorted({*STATES, *slots})},
        ),
        ("jobs", "Jobs in the logs that were read, by status.", ("status",), {(s,): jobs[s] for s in Status}),
        ("findings", "Findings, symptoms included.", ("kind", "severity", "active"), dict(sorted(findings.items()))),
        ("problems", "Active root causes.", ("severity",), {(s,): causes[s] for s in Severity}),
        ("hosts", "Hosts by our view of them.", ("status",), {(s,): hosts[s] for s in ("ok", "stale", "failed")}),
        ("host_up", "1 if the host's logs were read.", ("host",), {(h.name,): h.status == "ok" for h in report.hosts}),
        (
            "host_last_event_timestamp_seconds",
            "When the host last logged an event.",
            ("host",),
            {(host.name,): host.last_line for host in report.hosts if host.last_line},
        ),
        ("snapshot_timestamp_seconds", "The moment that this file describes.", (), {(): report.now}),
    ]
    return "".join(line for metric in metrics for line in _metric(*metric))


def _metric(name: str, meaning: str, labels: tuple[str, ...], samples: Samples) -> Iterator[str]:
    yield f"# HELP condortui_{name} {meaning}\n# TYPE condortui_{name} gauge\n"
    for values, value in samples.items():
        pairs = ",".join(f'{label}="{_escaped(text)}"' for label, text in zip(labels, values, strict=True))
        yield f"condortui_{name}{f'{{{pairs}}}' if pairs else ''} {value:.0f}\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
