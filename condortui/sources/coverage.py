"""Says how much of a host we can see."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from condortui.model.intake import HostReport, Link
from condortui.model.logs.files import is_main_log, log_of
from condortui.model.words import listed, one_line


def covered(
    report: HostReport,
    where: str,
    logs: Collection[str],
    unreadable: dict[str, str],
    renamed: Mapping[str, str] | None = None,
) -> HostReport:
    """Adds the files that cannot be read to the report. A host with an unreadable main log is never shown as fine.

    `renamed` gives the log of a file whose name does not say it, such as `ep2-StartLog.txt`.
    """
    report = replace(report, unreadable={one_line(name): reason for name, reason in sorted(unreadable.items())})
    if not logs:
        return replace(report, link=Link.FAILED, error=f"no HTCondor logs in {one_line(where)}")
    if all(log in unreadable for log in logs):
        return replace(report, link=Link.FAILED, error=_cannot_read(sorted(unreadable), where, unreadable))
    log_names = {name: log_of(name).log for name in unreadable} | dict(renamed or {})
    if main_files := [name for name in sorted(unreadable) if is_main_log(log_names[name])]:
        return replace(report, error=_cannot_read(main_files, where, unreadable))
    return report


def _cannot_read(names: list[str], where: str, reasons: dict[str, str]) -> str:
    files = where if names == [where] else f"{listed(names)} in {where}"
    return one_line(f"cannot read {files}: {reasons[names[0]]}")
