"""One line and an exit status, as monitoring plugins give them."""

from condortui.model.kinds import Severity
from condortui.model.words import counted, listed
from condortui.views.report import Report

OK, WARNING, CRITICAL, UNKNOWN = range(4)
_WORDS = ("OK", "WARNING", "CRITICAL", "UNKNOWN")


def check(report: Report) -> tuple[int, str]:
    """Never OK while a host is unseen."""
    errors, warnings = report.active(Severity.ERROR), report.active(Severity.WARNING)
    unseen = [host.name for host in report.unseen]
    unlisted = any(host.report.incomplete for host in report.pool.hosts.values())
    status = CRITICAL if errors else UNKNOWN if unseen or unlisted else WARNING if warnings else OK
    found = errors + warnings
    parts = [found[0].summary + f" (and {counted(len(found) - 1, 'more problem')})" * (len(found) > 1)] if found else []
    parts += [f"{counted(len(unseen), 'host')} not seen: {listed(unseen)}"] * bool(unseen)
    parts += ["the pool's hosts could not be listed"] * unlisted
    text = "; ".join(parts) or f"no active problems on {counted(len(report.hosts), 'host')}"
    return status, f"{line(status, text)} | errors={len(errors)} warnings={len(warnings)} unseen={len(unseen)}"


def line(status: int, text: str) -> str:
    """A bar would start the performance data."""
    return f"CONDOR {_WORDS[status]} - {' '.join(text.replace('|', '/').split())}"
