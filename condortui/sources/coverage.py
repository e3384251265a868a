"""Says how much of a host we can see."""

from collections.abc import Collection
from dataclasses import replace

from condortui.model.files import FILES
from condortui.model.intake import HostReport, Link
from condortui.model.words import listed, one_line


def covered(report: HostReport, where: str, logs: Collection[str], unreadable: dict[str, str]) -> HostReport:
    """Adds the files that cannot be read to the report. A host with an unreadable daemon log is never shown as fine."""
    report = replace(report, unreadable={one_line(name): reason for name, reason in sorted(unreadable.items())})
    if not logs:
        return replace(report, link=Link.FAILED, error=f"no HTCondor logs in {one_line(where)}")
    if all(log in unreadable for log in logs):
        return replace(report, link=Link.FAILED, error=_cannot_read(sorted(unreadable), where, unreadable))
    if daemon_logs := [name for name in sorted(unreadable) if name in FILES.values()]:
        return replace(report, error=_cannot_read(daemon_logs, where, unreadable))
    return report


def _cannot_read(names: list[str], where: str, reasons: dict[str, str]) -> str:
    return one_line(f"cannot read {listed(names)} in {where}: {reasons[names[0]]}")
