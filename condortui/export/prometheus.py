"""For node_exporter's textfile collector. No label is a job id: they would grow without bound."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from condortui.model.condor.vitals import Vital
from condortui.model.finding import Finding, Harm, Scope
from condortui.model.jobs.job import Status
from condortui.model.logs.kinds import Severity
from condortui.pool.hosts.host import HostStatus
from condortui.pool.hosts.slot import STATES
from condortui.state.cores.rows import Unusable
from condortui.views.report import Report
from condortui.views.slots.figures import HostFigures, Resources, UserRow
from condortui.views.work.batches import batches

Samples = Mapping[tuple[str, ...], float | None]
"""A figure that is None is not known, and gets no line."""

_BYTES_IN_A_MB = 1024 * 1024
_VITALS = {
    Vital.DUTY_CYCLE: "The share of its recent time in which it was busy.",
    Vital.LOST_UPDATES: "The share of recent updates that a collector lost.",
    Vital.CYCLE_SECONDS: "How long a negotiator's last cycle took.",
    Vital.SUBMITTERS_OUT_OF_TIME: "Submitters for whom that cycle ran out of time.",
    Vital.SHADOWS: "Shadows that a schedd runs.",
    Vital.MAX_JOBS_RUNNING: "The most that it may run.",
    Vital.TRANSFERS: "File transfers under way at a schedd.",
    Vital.TRANSFERS_WAITING: "Those that wait for their turn.",
    Vital.TRANSFER_WAIT_SECONDS: "For how long the oldest has waited.",
}
_WASTED = "Time of the runs that were lost, in the logs that were read."


class _Gauge(NamedTuple):
    name: str
    meaning: str
    labels: tuple[str, ...]
    samples: Samples  # By the values of the labels.
    decimals: int = 0


def render(report: Report) -> str:
    return "".join(line for gauge in gauges(report) for line in _lines(gauge))


def gauges(report: Report) -> Iterator[_Gauge]:
    slots = Counter(slot.state if slot.state in STATES else "Other" for slot in report.slots if not slot.stale)
    by_state = {state: slots[state] for state in sorted({*STATES, *slots})}
    yield _by_one_label("slots", "Slots by state, on hosts that are seen.", "state", by_state)

    jobs = Counter(job.status for job in report.jobs)
    by_status = {str(status): jobs[status] for status in Status}
    yield _by_one_label("jobs", "Jobs that the logs or the schedds tell of, by status.", "status", by_status)
    is_exact = report.capacity.totals.idle.is_exact
    yield _Gauge("jobs_exact", "0 if there may be jobs that were not counted.", (), {(): int(is_exact)})

    findings = Counter(
        (finding.kind, str(finding.severity), "true" if finding.active else "false") for finding in report.findings
    )
    yield _Gauge(
        "findings", "Findings, symptoms included.", ("kind", "severity", "active"), dict(sorted(findings.items()))
    )

    by_severity = {str(severity): len(report.active(severity)) for severity in Severity}
    yield _by_one_label("problems", "Active root causes that are not silenced.", "severity", by_severity)

    roots = [root for severity in Severity for root in report.active(severity)]
    of_the_pool = Counter(root.severity for root in roots if root.scope is Scope.POOL)
    by_severity = {str(severity): of_the_pool[severity] for severity in Severity}
    yield _by_one_label("pool_problems", "Those of them that the admin must act on.", "severity", by_severity)
    yield _harm_gauge("cores", roots, lambda harm: harm.cores)
    yield _harm_gauge("jobs", roots, lambda harm: harm.jobs)

    silenced = {str(severity): len(report.silenced(severity)) for severity in Severity}
    yield _by_one_label("problems_silenced", "Active root causes that are silenced.", "severity", silenced)

    hosts = Counter(host.status for host in report.hosts)
    by_view = {str(status): hosts[status] for status in HostStatus}
    yield _by_one_label("hosts", "Hosts by our view of them.", "status", by_view)

    # A host that the collector lists, and that we do not try to read, is neither up nor down.
    was_read = {host.name: int(host.is_seen) for host in report.hosts if host.is_followed or not host.is_seen}
    yield _by_one_label("host_up", "1 if the host's logs were read.", "host", was_read)

    followed = {host.name: int(host.is_followed) for host in report.hosts}
    yield _by_one_label("host_followed", "0 if the host is known only through the collector.", "host", followed)

    unseen: Samples = {(host.name, host.error or host.link): 1 for host in report.unseen}
    yield _Gauge("host_unseen", "1 for each host that should be seen and is not, and why.", ("host", "why"), unseen)

    unchecked: Samples = {(host.name, failure.what): 1 for host in report.hosts for failure in host.unchecked}
    yield _Gauge(
        "host_unchecked", "1 for each thing that the host was asked and could not tell.", ("host", "what"), unchecked
    )

    last_event = {host.name: host.last_line for host in report.hosts if host.last_line}
    yield _by_one_label("host_last_event_timestamp_seconds", "When the host last logged an event.", "host", last_event)

    yield from _pool_gauges(report.capacity.totals.resources)
    yield from _user_gauges("user", report.capacity.users())
    yield from _work_gauges(report)
    yield from _user_gauges("schedd", report.capacity.schedds())
    yield from _host_gauges(report.host_figures)
    yield from _vital_gauges(report)

    yield _Gauge("snapshot_timestamp_seconds", "The moment that this file describes.", (), {(): report.now})


def _harm_gauge(noun: str, roots: list[Finding], figure: Callable[[Harm], int | None]) -> _Gauge:
    sums: Counter[tuple[str, ...]] = Counter()
    for root in roots:
        if harmed := figure(root.harm):
            sums[root.kind, root.scope] += harmed
    return _Gauge(f"harmed_{noun}", f"The {noun} that active root causes cost now.", ("kind", "scope"), dict(sums))


def _pool_gauges(resources: Resources | None) -> Iterator[_Gauge]:
    if resources is None:
        return
    for name, noun, share, unit in (
        ("cores", "Cores", resources.cores, 1),
        ("memory_bytes", "Memory", resources.memory_mb, _BYTES_IN_A_MB),
        ("gpus", "GPUs", resources.gpus, 1),
    ):
        yield _Gauge(name, f"{noun} of the slots whose size is known.", (), {(): share.total * unit})
        yield _Gauge(f"claimed_{name}", f"{noun} of the slots that are claimed.", (), {(): share.in_use * unit})
        yield _Gauge(f"free_{name}", f"{noun} that a job could be given now.", (), {(): share.free * unit})
        by_reason = {why.name.lower(): share.unusable[why] * unit for why in Unusable}
        yield _by_one_label(f"unusable_{name}", f"{noun} that are neither in use nor free.", "why", by_reason)


def _work_gauges(report: Report) -> Iterator[_Gauge]:
    users, work = report.capacity.users(), report.work_of_users

    def by_user(name: str, meaning: str, figure: Callable[[UserRow], float | None], unit: int = 1) -> _Gauge:
        figures = {user.name: known * unit for user in users if (known := figure(user)) is not None}
        return _by_one_label(f"user_{name}", meaning, "user", figures)

    cores_used = by_user("cores_used", "Cores that running jobs really use.", lambda user: work[user.name].cpus_used)
    yield cores_used._replace(decimals=2)
    yield by_user("memory_bytes", "Memory that is claimed.", lambda user: user.memory_mb, _BYTES_IN_A_MB)
    yield by_user(
        "memory_used_bytes", "Memory that is really used.", lambda user: work[user.name].memory_used_mb, _BYTES_IN_A_MB
    )
    yield by_user("failed_jobs", "Jobs that exited with an error, of those that are known.", lambda user: user.failed)
    yield by_user("priority", "The lower wins.", lambda user: work[user.name].priority)._replace(decimals=2)
    yield by_user("priority_factor", "It multiplies the priority.", lambda user: work[user.name].priority_factor)
    yield by_user("oldest_wait_seconds", "Of the jobs that are idle.", lambda user: work[user.name].oldest_wait_seconds)
    queued = Counter(batch.owner for batch, tally in batches(report.pool) if tally.idle or tally.running or tally.held)
    yield by_user("batches", "Batches that have jobs in the queue.", lambda user: queued[user.name])


def _vital_gauges(report: Report) -> Iterator[_Gauge]:
    daemons = [one for of_host in report.vitals.values() for one in of_host]
    for vital in Vital:
        figures: Samples = {(one.daemon, one.name): one.figures.get(vital) for one in daemons}
        yield _Gauge(f"daemon_{vital}", _VITALS[vital], ("daemon", "name"), figures, decimals=3)


def _user_gauges(label: str, rows: list[UserRow]) -> Iterator[_Gauge]:
    jobs: Samples = {
        (row.name, status): count.value
        for row in rows
        for status, count in (("idle", row.idle), ("running", row.running), ("held", row.held))
    }
    yield _Gauge(f"{label}_jobs", f"Jobs in the queue, by {label} and status.", (label, "status"), jobs)
    exact = {row.name: int(row.idle.is_exact) for row in rows}
    yield _by_one_label(f"{label}_jobs_exact", "0 if there may be jobs that were not counted.", label, exact)
    cores = {row.name: row.cores.value for row in rows}
    yield _by_one_label(f"{label}_cores", f"Cores in use, by {label}.", label, cores)
    wasted = {row.name: row.wasted for row in rows}
    yield _by_one_label(f"{label}_wasted_seconds", _WASTED, label, wasted)


def _host_gauges(hosts: Mapping[str, HostFigures]) -> Iterator[_Gauge]:
    def by_host(name: str, meaning: str, figure: Callable[[HostFigures], float | None]) -> _Gauge:
        return _by_one_label(f"host_{name}", meaning, "host", {host: figure(hosts[host]) for host in hosts})

    yield by_host("cores", "Cores of the host's slots.", lambda host: host.cores.total if host.cores else None)
    yield by_host("claimed_cores", "Those that are claimed.", lambda host: host.cores.in_use if host.cores else None)
    yield by_host("free_cores", "Those that a job could get.", lambda host: host.cores.free if host.cores else None)
    yield by_host("load", "The host's load average.", lambda host: host.load)._replace(decimals=2)
    yield by_host("ended_runs", "Runs that ended, in the logs that were read.", lambda host: host.ended_runs)
    yield by_host("failed_runs", "Those that failed, not by the job's fault.", lambda host: host.failed_runs)
    yield by_host("failure_ratio", "The share of runs that failed.", lambda host: host.failure_rate)._replace(
        decimals=3
    )
    yield by_host("wasted_seconds", _WASTED, lambda host: host.wasted)


def _by_one_label(name: str, meaning: str, label: str, numbers: Mapping[str, float | None]) -> _Gauge:
    return _Gauge(name, meaning, (label,), {(value,): number for value, number in numbers.items()})


def _lines(gauge: _Gauge) -> Iterator[str]:
    name = f"condortui_{gauge.name}"
    yield f"# HELP {name} {gauge.meaning}\n"
    yield f"# TYPE {name} gauge\n"
    for values, number in gauge.samples.items():
        if number is None:
            continue
        pairs = [f'{label}="{_escaped(value)}"' for label, value in zip(gauge.labels, values, strict=True)]
        selector = "{" + ",".join(pairs) + "}" if pairs else ""
        yield f"{name}{selector} {number:.{gauge.decimals}f}\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
