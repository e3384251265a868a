"""Says how much of a host we can see."""

from collections.abc import Collection
from dataclasses import replace

from condortui.model.files import FILES
from condortui.model.intake import HostReport, Link
from condortui.model.words import listed, one_line


def covered(report: HostReport, where: str, logs: Collection[str], unreadable: dict[str, str]) -> HostReport:
    """A host whose daemon logs are closed to us is never reported as fine."""
    report = replace(report, unreadable={one_line(name): why for name, why in sorted(unreadable.items())})
    if not logs:
        return replace(report, link=Link.FAILED, error=f"no HTCondor logs in {one_line(where)}")
    blind = all(log in unreadable for log in logs)
    closed = [name for name in sorted(unreadable) if blind or name in FILES.values()]
    if not closed:
        return report
    error = one_line(f"cannot read {listed(closed)} in {where}: {unreadable[closed[0]]}")
    return replace(report, link=Link.FAILED if blind else report.link, error=error)
