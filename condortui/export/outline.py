"""The lines that the text, Markdown and HTML reports have in common."""

from collections import Counter

from condortui.model.event import Event
from condortui.model.finding import Finding
from condortui.model.job import Run
from condortui.model.words import brief, counted, listed
from condortui.pool.slot import STATES
from condortui.views.board import SlotRow
from condortui.views.report import Report
from condortui.views.times import full_time, time_of_day
from condortui.views.verdicts import place

MOST_PROBLEMS = 20


def headline(report: Report) -> str:
    seen = len(report.hosts) - len(report.unseen)
    label = " · ".join(filter(None, ("condortui", report.label, "a recording" * (report.mode == "recording"))))
    return f"{label} · {seen}/{len(report.hosts)} hosts read · as of {full_time(report.now)}"


def all_clear(report: Report) -> str:
    return "No problems in the logs that were read." if report.unseen else "No problems."


def facts(finding: Finding) -> str:
    parts = [finding.kind, finding.severity, "active" if finding.active else "over"]
    parts += ["inferred"] * (finding.confidence == "inferred")
    parts += [f"{finding.count:,}×"] * (finding.count > 1)
    if finding.first_seen:
        last = f" to {time_of_day(finding.last_seen)}" * (finding.last_seen != finding.first_seen)
        parts.append(time_of_day(finding.first_seen) + last)
    if finding.jobs:
        parts.append(f"{'job' if len(finding.jobs) == 1 else 'jobs'} {listed(finding.jobs, 5)}")
    return ", ".join(parts)


def evidence_line(event: Event) -> str:
    return f"{event.log.host} {event.log.file}: {brief(event.text, 400)}"


def totals(report: Report) -> list[str]:
    slots = Counter(slot.state for slot in report.slots)
    jobs = Counter(job.status for job in report.jobs)
    versions: dict[str, list[str]] = {}
    for host in report.hosts:
        if host.version:
            versions.setdefault(host.version, []).append(host.name)
    down = [
        f"{daemon} on {host.name}" for host in report.hosts for daemon, state in host.daemons.items() if state == "down"
    ]
    lines = {
        "Slots": ", ".join(
            f"{slots[state]:,} {state}" for state in (*STATES, *sorted(slots.keys() - STATES)) if slots[state]
        ),
        "Jobs": ", ".join(f"{count:,} {status}" for status, count in jobs.most_common()),
        "Down": listed(down, 8),
        "Versions": "; ".join(f"{version} on {listed(hosts, 6)}" for version, hosts in sorted(versions.items())),
    }
    return [f"{name}: {text}" for name, text in lines.items() if text]


def slot_cells(slot: SlotRow) -> tuple[str, ...]:
    remark = "host not seen" if slot.stale else slot.offer or ""
    return (
        slot.full_name,
        f"{slot.state}/{slot.activity}",
        slot.job or "",
        slot.owner or "",
        time_of_day(slot.since),
        remark,
    )


def run_line(number: int, run: Run) -> str:
    until = time_of_day(run.end) if run.end else "…"
    return f"run {number}  {place(run)}  {time_of_day(run.start)} to {until}  {run.outcome or 'still going'}"


def more(count: int, noun: str) -> str:
    return f"… and {counted(count, f'more {noun}')}; --format json has them all."
