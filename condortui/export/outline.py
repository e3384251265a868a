"""The lines that the text, Markdown and HTML reports have in common."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.jobs.job import Job, Run, is_numbered
from condortui.model.words import brief, counted, listed
from condortui.pool.hosts.host import DaemonState
from condortui.pool.hosts.slot import STATES
from condortui.pool.pool import Pool
from condortui.views import unfollowed
from condortui.views.hosts import HostRow
from condortui.views.job_facts import described, shown_status
from condortui.views.labels import Labels
from condortui.views.pasted import open_questions
from condortui.views.problems.evidence import EvidenceRow, evidence_rows, excerpt_row
from condortui.views.problems.problems import mark_of
from condortui.views.report import Report
from condortui.views.slots.slot_row import FREE, FULL, SPLIT, SlotRow
from condortui.views.slots.slot_words import drain_words, size_words
from condortui.views.times import full_time, time_of_day
from condortui.views.unchecked import has_answers

MOST_PROBLEMS = 20
MOST_EVIDENCE = 3
MOST_TIMELINE_ROWS = 300
ABOUT_TRIFLES = "Also seen, and in need of nothing"
ABOUT_CLUES = "Seen nearby, and may be unrelated:"

_MOST_TRIFLES = 5
_LONGEST_TRIFLE = 96
_MOST_JOBS_NAMED = 5
_MOST_DAEMONS_NAMED = 8
_MOST_HOSTS_NAMED = 6
_LONGEST_EVIDENCE = 400
_PARTITIONED = {FREE: "partitionable with room", FULL: "partitionable and full", SPLIT: "partitionable"}


class SlotCells(NamedTuple):
    name: str
    state: str
    size: str
    job: str
    owner: str
    since: str
    remark: str


def headline(report: Report) -> str:
    parts = ["condortui"]
    if report.label:
        parts.append(report.label)
    if report.mode == "recording":
        parts.append("a recording")
    followed = [host for host in report.hosts if host.is_followed]
    if report.is_of_a_paste:  # A table of slots names hosts of which nothing was read.
        followed = [host for host in followed if report.pool.hosts[host.name].was_understood or not host.is_seen]
    seen = len([host for host in followed if host.is_seen])
    noun = report.labels.noun_for(host.name for host in followed)
    parts.append(f"{seen:,}/{counted(len(followed), noun)} read")
    if report.unfollowed.listed:
        parts.append(f"{report.unfollowed.listed:,} {unfollowed.COLLECTOR_ONLY}")
    parts.append(f"as of {full_time(report.now)}")
    return " · ".join(parts)


def why_unseen(host: HostRow, labels: Labels) -> str:
    return f"{labels.host(host.name)}: {host.error or host.link}"


def unseen_lines(report: Report) -> list[str]:
    """One for each host that we try to read, and one for all that are not followed."""
    lines = [why_unseen(host, report.labels) for host in report.unseen if host.is_followed]
    if names := report.unfollowed.unseen:
        lines.append(unfollowed.why_unseen(report.pool, names, report.labels))
    return lines


def all_clear(report: Report) -> str:
    if not report.other_problems:
        return _none_found(report)
    others = counted(report.other_problems, "other open problem")
    return f"{_none_found(report)} The pool has {others}: run without --job to see the whole report."


def _none_found(report: Report) -> str:
    problems = f"{report.only} problems" if report.only else "problems"
    if report.one_job:
        problems += f" concern {report.the_job}"
    if report.is_fully_checked:
        return f"No {problems}."
    if open_questions(report.pool):
        return "What was understood shows no cause of trouble. The notes below say what is still open."
    if has_answers(report.pool):
        return f"No {problems} in what could be checked."
    return f"No {problems} in the {'text that was' if report.is_of_a_paste else 'logs that were'} read."


def title(finding: Finding) -> str:
    """Its summary, which says so if nobody need act on it."""
    if not finding.active:
        return f"Resolved: {finding.summary}"
    return f"Silenced: {finding.summary}" if finding.silenced else finding.summary


def heading(finding: Finding, report: Report) -> tuple[str, str]:
    """Its mark and title. Whoever pastes a text asks what went wrong, and that is no less the answer for being over."""
    if report.is_of_a_paste and not finding.silenced:
        finding = replace(finding, active=True)
    return mark_of(finding), title(finding)


def trifle_lines(report: Report) -> list[str]:
    trifles = report.trifles
    lines = [brief(title(problem.root), _LONGEST_TRIFLE) for problem in trifles[:_MOST_TRIFLES]]
    return [*lines, more(len(trifles) - _MOST_TRIFLES, "finding")] if len(trifles) > _MOST_TRIFLES else lines


def facts(finding: Finding, labels: Labels) -> str:
    parts = [finding.kind, finding.severity, "active" if finding.active else "resolved"]
    if finding.harm.words:
        parts.append(f"harms {finding.harm.words}")
    if finding.confidence == "inferred":
        parts.append("inferred")
    if finding.count > 1:
        parts.append(f"{finding.count:,}×")
    if finding.first_seen and finding.may_be_older:
        parts.append(f"began before {time_of_day(finding.first_seen)}")
    elif finding.first_seen:
        first, last = time_of_day(finding.first_seen), time_of_day(finding.last_seen)
        parts.append(first if finding.last_seen == finding.first_seen else f"{first} to {last}")
    if jobs := list(filter(is_numbered, finding.jobs)):
        parts.append(f"{'job' if len(jobs) == 1 else 'jobs'} {listed(map(labels.job, jobs), _MOST_JOBS_NAMED)}")
    parts.append(f"id {finding.id}")
    return ", ".join(parts)


def evidence_lines(pool: Pool, finding: Finding, labels: Labels, most: int = MOST_EVIDENCE) -> list[str]:
    return [_quoted(row, labels) for row in evidence_rows(pool, finding, most)]


def job_lines(report: Report, job: Job) -> list[str]:
    """What the job is, and what its schedd last said of it."""
    lines = [f"{label}: {words}" for label, words in described(report.pool, job, report.labels).items()]
    if job.listing:
        lines.append(f"Its schedd says: {_quoted(excerpt_row(job.listing.excerpt), report.labels)}")
    return lines


def _quoted(row: EvidenceRow, labels: Labels) -> str:
    where = f"{labels.host(row.host)} {row.where}" if labels.is_host(row.host) else row.where
    return f"{where}: {brief(row.text, _LONGEST_EVIDENCE)}"


def about_the_present(report: Report) -> str:
    """Empty unless the report is asked about an earlier time."""
    if not report.is_of_the_past:
        return ""
    return f"What follows is the pool at {full_time(report.now)}, and not as it was before --until."


def totals(report: Report) -> list[str]:
    resources = None if report.is_of_a_paste else report.capacity.totals.resources
    lines = {
        "In use": resources.words if resources else "",
        "Free": resources.free_words if resources else "",
        "Slots": _slot_totals(report),
        "Jobs": _job_totals(report),
        "Down": _daemons_down(report),
        "Versions": _versions(report),
    }
    return [f"{name}: {text}" for name, text in lines.items() if text]


def slot_cells(slot: SlotRow, labels: Labels) -> SlotCells:
    remark = "host not seen" if slot.stale else slot.offer or drain_words(slot.drain_reason) or slot.remark
    return SlotCells(
        name=("└ " if slot.is_child else "") + labels.slot(slot.name, slot.host),
        state=slot.shown_state,
        size=size_words(slot),
        job=labels.job(slot.job),
        owner=slot.owner or "",
        since="" if slot.room else time_of_day(slot.since),
        remark=remark or "",
    )


def run_line(number: int, run: Run, labels: Labels) -> str:
    until = time_of_day(run.end) if run.end else "…"
    return f"run {number}  {labels.place(run)}  {time_of_day(run.start)} to {until}  {run.outcome or 'still running'}"


def run_lines(job: Job, labels: Labels) -> list[str]:
    return [run_line(number, run, labels) for number, run in enumerate(job.runs, start=1)]


def more(count: int, noun: str) -> str:
    plural = f"more {noun}es" if noun.endswith("ch") else ""
    return f"… and {counted(count, f'more {noun}', plural)}; --format json lists every {noun}."


def _slot_totals(report: Report) -> str:
    counts = Counter(slot.counted_state for slot in report.slots)
    others = sorted(counts.keys() - STATES)
    return ", ".join(
        f"{counts[state]:,} {_PARTITIONED.get(state, state)}" for state in (*STATES, *others) if counts[state]
    )


def _job_totals(report: Report) -> str:
    counts = Counter(map(shown_status, report.jobs))
    words = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    # Of saved logs, a note says that no queue was asked.
    if has_answers(report.pool) and (uncounted := report.capacity.uncounted_schedds()):
        return f"{words or 'none seen'}; there may be more {report.labels.where(uncounted)}, where the queue is unknown"
    return words


def _daemons_down(report: Report) -> str:
    down = []
    for host in report.hosts:
        for daemon, state in host.daemons.items():
            if state == DaemonState.DOWN:
                down.append(
                    f"{daemon} {report.labels.where([host.name])}"
                    if len(report.hosts) > 1 or report.labels.is_host(host.name)
                    else daemon
                )
    return listed(down, _MOST_DAEMONS_NAMED)


def _versions(report: Report) -> str:
    hosts: dict[str, list[str]] = {}
    for host in report.hosts:
        if host.version:
            hosts.setdefault(host.version, []).append(host.name)
    return "; ".join(f"{version} {report.labels.where(hosts[version], _MOST_HOSTS_NAMED)}" for version in sorted(hosts))
