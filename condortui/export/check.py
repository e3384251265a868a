"""One line and an exit status, as monitoring plugins give them."""

from condortui.export.outline import why_unseen
from condortui.model.finding import Finding
from condortui.model.logs.kinds import Severity
from condortui.model.words import counted, listed
from condortui.views.hosts import HostRow
from condortui.views.labels import Labels
from condortui.views.pasted import open_questions
from condortui.views.report import Report
from condortui.views.unchecked import failure_notes, has_answers, never_asked_notes
from condortui.views.unfollowed import listed_note

OK, WARNING, CRITICAL, UNKNOWN = 0, 1, 2, 3
_WORDS = {OK: "OK", WARNING: "WARNING", CRITICAL: "CRITICAL", UNKNOWN: "UNKNOWN"}


def check(report: Report) -> tuple[int, str]:
    """The exit status and the line. Never OK while a host is unseen, or a question to one fails."""
    errors, warnings = report.active(Severity.ERROR), report.active(Severity.WARNING)
    silenced = len(report.silenced(Severity.ERROR) + report.silenced(Severity.WARNING))
    blind_spots = _blind_spots(report)
    if errors:
        status = CRITICAL
    elif blind_spots:
        status = UNKNOWN
    elif warnings:
        status = WARNING
    else:
        status = OK
    parts = blind_spots
    if errors or warnings:
        parts = [_worst_of(errors + warnings), *blind_spots]
    text = "; ".join(parts) or _all_clear(report, silenced)
    if silenced:
        text += f"; {silenced:,} silenced"
    if report.pool.silence_fault:
        text += f"; {report.pool.silence_fault}"
    if status in (OK, WARNING):  # These two could be taken to mean that nothing worse is going on.
        text = "; ".join([text, *never_asked_notes(report.pool, report.labels)])
        if report.unfollowed.listed:
            text += f"; {listed_note(report.unfollowed.listed)}"
    performance_data = f"errors={len(errors)} warnings={len(warnings)} unseen={len(report.unseen)}"
    if silenced:
        performance_data += f" silenced={silenced}"
    return status, f"{line(status, text)} | {performance_data}"


def line(status: int, text: str) -> str:
    """The text loses its bars, because a monitor takes what follows a bar as performance data."""
    words = text.replace("|", "/").split()
    return f"CONDOR {_WORDS[status]} - {' '.join(words)}"


def _worst_of(findings: list[Finding]) -> str:
    worst, *others = findings
    return f"{worst.summary} (and {counted(len(others), 'more problem')})" if others else worst.summary


def _blind_spots(report: Report) -> list[str]:
    labels = report.labels
    hosts = [host for host in report.unseen if labels.is_host(host.name)]
    hosts.sort(key=lambda host: not host.is_followed)  # The reason of one that was tried says more.
    files = [host for host in report.unseen if not labels.is_host(host.name)]
    parts = []
    if hosts:
        names = listed(labels.host(host.name) for host in hosts)
        parts.append(f"{counted(len(hosts), 'host')} not seen: {names} ({_why_unseen(hosts, labels)})")
    if files:
        parts.append(f"could not read {listed(file.name for file in files)} ({_why_unseen(files, labels)})")
    if any(host.report.incomplete for host in report.pool.hosts.values()):
        parts.append("the pool's hosts could not be listed")
    if failed := failure_notes(report.pool, labels):
        first, *others = failed
        parts.append(f"{first} (and {counted(len(others), 'more failed check')})" if others else first)
    return parts


def _why_unseen(hosts: list[HostRow], labels: Labels) -> str:
    """One line has room for the reason of the first only."""
    first, *others = hosts
    return why_unseen(first, labels) if others else first.error or first.link


def _all_clear(report: Report, silenced: int) -> str:
    state = "unsilenced" if silenced else "active"
    problems = f"{state} {report.only} problems" if report.only else f"{state} problems"
    if report.one_job:
        problems += f" of {report.the_job}"
    if report.is_fully_checked:
        seen = [host for host in report.hosts if host.is_seen]
        return f"no {problems} on {counted(len(seen), 'host')}"
    if has_answers(report.pool) or open_questions(report.pool):
        return f"no {problems} in what could be checked"
    return f"no {problems} in the logs that were read"
