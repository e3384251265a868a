"""Works out which saved files are logs, which host they belong to, and what year they are from."""

import re
from calendar import timegm
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from condortui.model.condor.ce import CE_FOLDER, ce_on
from condortui.model.jobs.dag_files import LOG_SUFFIX
from condortui.model.lengths import DAY
from condortui.model.logs.address import short_name
from condortui.model.logs.files import FILES, daemon_of, log_of
from condortui.model.words import one_line
from condortui.sources.saved.members import Member
from condortui.sources.saved.text_forms import why_not_lines

_LOOKS_LIKE_A_LOG = re.compile(
    rb"\b\d\d?/\d\d?(?:/\d{2,4})? +\d\d?:\d\d:\d\d"  # The time stamp of a daemon log.
    rb"|\d\d \(\d{1,12}\.\d{1,12}\.\d{1,6}\) "  # The start of an event in a job event log.
    rb"|EventTypeNumber|<a n=\""  # A job event log in JSON or XML.
    rb"|condor_[\w.]{1,15}\[\d+\]"  # A line of the kernel log or syslog.
    rb"|\" at line \d+ in file "  # A fatal error, which may have been printed with no time.
    rb"|\*\* condor_"  # A daemon's start-up banner.
    rb"|\b0\d\d \([^()\n]{1,40}\) [\d/-]+[ T]\d\d:"  # An event whose job id was blanked out.
)
_PRINTED_BY_A_TOOL = re.compile(
    rb"-- Schedd: |HELD_SINCE|Run analysis summary|reduces to these conditions|ActvtyTime|condor\.service"
    rb"|\b(?:(?:Hold|Remove|Vacate) ?[Rr]eason|JobStatus|EnteredCurrentActivity)\"? ?[=:] "
    rb"|\b(?:CEDAR|SECMAN|AUTHENTICATE):\d{4}:|Can't find address |Submitting job\(s\)\W*ERROR"
)
_OWN_ALIAS = re.compile(rb"ommand [Ss]ocket at <[^>\n]{0,500}?alias=(?P<alias>[\w.-]+)")
_DATE_AND_TIME = re.compile(
    rb"(?:^|[\s:>])"
    rb"(?:(?P<month>\d\d)/(?P<day>\d\d)/(?P<year>\d\d)|20(?P<iso_year>\d\d)-(?P<iso_month>\d\d)-(?P<iso_day>\d\d))"
    rb" \d\d:\d\d:\d\d"
)
_RESCUE_FILE = re.compile(r"\.rescue\d{3}")
_KNOWN_LOG_NAME = re.compile(rf"(?:{'|'.join(FILES.values())}|MatchLog)(?:\.(?:\w*slot|vm)[\d_]*\d)?")

# Folder names, in lower case, that say nothing about which host the logs are from.
_GENERIC_FOLDERS = {
    "log", "logs", "condor", "htcondor", "var", "tmp", "home", "opt", "local", "usr", "__macosx", ".", "..", "/",
    CE_FOLDER,
}  # fmt: skip
_OF_A_PASTE = (".txt", ".eml")
_FEW_FILES = 3
_BYTES_CHECKED_FOR_BINARY = 512
_CENTURY = 2000
_HALF_A_YEAR = 180 * DAY


class _Owner(NamedTuple):
    host: str | None
    is_ce: bool


@dataclass
class HostFiles:
    name: str
    named: bool  # False if `name` is only the name of a file or folder.
    logs: dict[str, list[Member]] = field(default_factory=dict)  # The files of each log, oldest first.
    dated: float | None = None  # The latest date with a year that any of the logs starts with.

    @property
    def members(self) -> list[Member]:
        return [member for chain in self.logs.values() for member in chain]

    @property
    def unreadable(self) -> dict[str, str]:
        """The reason, by file name. Damage shows only once a file has been read."""
        return {member.path.name: member.error for member in self.members if member.error}

    @property
    def log_names(self) -> dict[str, str]:
        """The log that each file is part of, by file name."""
        return {member.path.name: log for log, chain in self.logs.items() for member in chain}

    def written(self, member: Member) -> float:
        """About when the file was written, for placing dates that have no year."""
        return self.written_or(member.mtime)

    def written_or(self, file_time: float) -> float:
        """Copying changes a file's time, so a year in a neighbouring log is trusted more.

        A date with no year is placed before the result. Adding half a year puts it in the year nearest to `dated`.
        """
        return file_time if self.dated is None else self.dated + _HALF_A_YEAR


def logs_among(files: list[Member]) -> list[Member]:
    """Where no file shows what it is, those that a person would have saved a paste in are tried."""
    logs = [member for member in files if is_log(member)]
    return logs or [member for member in files if member.path.suffix in _OF_A_PASTE and len(files) <= _FEW_FILES]


def is_log(member: Member) -> bool:
    if daemon_of(member.log) is not None:
        return True
    if _RESCUE_FILE.fullmatch(member.path.suffix):  # It has a date, but says nothing that dagman.out does not.
        return False
    if member.error:
        return member.path.suffix in (".log", ".eml") or _KNOWN_LOG_NAME.search(member.log) is not None
    if why_not_lines(member.head) and member.log.endswith((".txt", ".log")) and _KNOWN_LOG_NAME.search(member.log):
        return True
    is_binary = b"\0" in member.head[:_BYTES_CHECKED_FOR_BINARY]
    is_a_paste = not member.head.startswith(b"{") and _PRINTED_BY_A_TOOL.search(member.head)  # Not any JSON object.
    return not is_binary and bool(is_a_paste or _LOOKS_LIKE_A_LOG.search(member.head))


def telling_name(parts: Iterable[str]) -> str | None:
    """The first of these folder names that could be the name of a host."""
    return next((one_line(part) for part in parts if part.lower() not in _GENERIC_FOLDERS), None)


def lay_out(members: list[Member], name: str, named: bool, in_ce_folder: bool = False) -> list[HostFiles]:
    """Makes one host for each subfolder. Files at the top belong to a host called `name`, unless its logs name it."""
    folders = {member.path.parent.parts for member in members}
    shared = _shared_start(folders)
    shared_name = telling_name(reversed(shared))
    by_host: dict[_Owner, list[Member]] = {}
    for member in members:
        own_folders = member.path.parent.parts[len(shared) :]
        is_ce = member.path.parent.name == CE_FOLDER or (in_ce_folder and not own_folders)
        by_host.setdefault(_Owner(telling_name(own_folders) or shared_name, is_ce), []).append(member)

    a_host_has_several_folders = len(folders) > len(by_host)
    dated = _latest_date(members)
    hosts = []
    for (host_name, is_ce), own_members in by_host.items():
        host = HostFiles(host_name, named=True) if host_name else _host_at_the_top(own_members, name, named)
        if is_ce:
            host = HostFiles(ce_on(host.name if host.named else None), named=True)
        host.dated = dated
        for member in sorted(own_members, key=lambda member: (member.path.parent, log_of(member.path.name))):
            host.logs.setdefault(_log_name(member.path, with_folder=a_host_has_several_folders), []).append(member)
        hosts.append(host)
    return hosts


def _shared_start(folders: set[tuple[str, ...]]) -> list[str]:
    """The leading parts that all these paths have in common."""
    shared = []
    for names_at_this_depth in zip(*folders, strict=False):
        if len(set(names_at_this_depth)) > 1:
            break
        shared.append(names_at_this_depth[0])
    return shared


def _host_at_the_top(members: list[Member], name: str, named: bool) -> HostFiles:
    """Takes the host's name from the daemons' start-up lines, if it has no name yet and they all agree."""
    aliases = set()
    for member in members:
        # A mail may quote the start-up lines of several hosts, so only real log files count.
        if _starts_with_a_time_stamp(member) and (found := _OWN_ALIAS.search(member.head)):
            aliases.add(found["alias"].decode())
    if named or len(aliases) != 1:
        return HostFiles(name, named)
    alias = aliases.pop()
    return HostFiles(name if name == alias else short_name(alias), named=True)


def _starts_with_a_time_stamp(member: Member) -> bool:
    return member.head.lstrip(BOM_UTF8 + b"(")[:1].isdigit()


def _log_name(path: PurePosixPath, with_folder: bool) -> str:
    """`ep2-StartLog.txt` is a StartLog. `with_folder` keeps apart two files called `job.log`."""
    base = log_of(path.name).log
    is_daemon_log = bool(daemon_of(base))
    was_renamed = not is_daemon_log or base.endswith((".txt", ".log"))
    if was_renamed and (known := _KNOWN_LOG_NAME.search(base)):
        return known.group()
    if with_folder and (not is_daemon_log or base.endswith(LOG_SUFFIX)):
        return one_line(f"{path.parent.name}/{base}")
    return one_line(base)


def _latest_date(members: list[Member]) -> float | None:
    dates = []
    for member in members:
        if found := _DATE_AND_TIME.search(member.head):
            year = _CENTURY + int(found["year"] or found["iso_year"])
            month = int(found["month"] or found["iso_month"])
            day = max(1, int(found["day"] or found["iso_day"]))
            if 1 <= month <= 12:
                dates.append(timegm((year, month, day, 0, 0, 0)))
    return max(dates, default=None)
