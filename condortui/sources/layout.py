"""Works out which saved files are logs, whose they are, and what year they are from."""

import re
from calendar import timegm
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from condortui.model.address import short_name
from condortui.model.files import FILES, daemon_of, log_of
from condortui.model.words import one_line
from condortui.sources.members import Member

_LOOKS_LIKE_A_LOG = re.compile(
    rb"\b\d\d?/\d\d?(?:/\d{2,4})? +\d\d?:\d\d:\d\d|\d\d \(\d{1,12}\.\d{1,12}\.\d{1,6}\) |EventTypeNumber|<a n=\""
    rb"|condor_[\w.]{1,15}\[\d+\]|\*\* condor_"
)
_OWN_ALIAS = re.compile(rb"ommand [Ss]ocket at <[^>\n]{0,500}?alias=([\w.-]+)")
_DATED = re.compile(rb"(?:^|[\s:>])(?:(\d\d)/(\d\d)/(\d\d)|20(\d\d)-(\d\d)-(\d\d)) \d\d:\d\d:\d\d")
_NAMED_INSIDE = re.compile(rf"(?:{'|'.join(FILES.values())}|MatchLog)(?:\.(?:slot|vm)[\d_]*\d)?")
_GENERIC = {
    "log",
    "logs",
    "condor",
    "htcondor",
    "var",
    "tmp",
    "home",
    "opt",
    "local",
    "usr",
    "__macosx",
    ".",
    "..",
    "/",
}


@dataclass
class HostFiles:
    name: str
    named: bool
    logs: dict[str, list[Member]] = field(default_factory=dict)  # Each oldest first.
    dated: float | None = None

    def written(self, member: Member) -> float:
        """A copy's own time says little. A year in a neighbouring log says more."""
        return member.mtime if self.dated is None else self.dated + 180 * 86400


def is_log(member: Member) -> bool:
    known = daemon_of(log_of(member.path.name)[0]) is not None
    if member.error:
        return known or member.path.suffix == ".log"
    return known or (b"\0" not in member.head[:512] and _LOOKS_LIKE_A_LOG.search(member.head) is not None)


def telling_name(parts: Iterable[str]) -> str | None:
    return next((one_line(part) for part in parts if part.lower() not in _GENERIC), None)


def lay_out(members: list[Member], name: str, named: bool) -> list[HostFiles]:
    """One host for each subfolder. Files at the top are one host's, called `name` unless its logs name it."""
    folders = {member.path.parts[:-1] for member in members}
    shared = sum(1 for _ in _while_same(folders))
    hosts: dict[str | None, list[Member]] = {}
    for member in members:
        parts = member.path.parts[:-1]
        hosts.setdefault(telling_name(parts[shared:]) or telling_name(parts[:shared][::-1]), []).append(member)
    dated = _latest_date(members)
    laid = []
    for folder, own in hosts.items():
        host = HostFiles(folder, True) if folder else _self_named(own, name, named)
        host.dated = dated
        for member in sorted(own, key=lambda member: (member.path.parent, log_of(member.path.name))):
            host.logs.setdefault(_log_name(member.path, len(folders) > len(hosts)), []).append(member)
        if "NegotiatorLog" in host.logs:
            host.logs.pop("MatchLog", None)  # It repeats NegotiatorLog's lines.
        laid.append(host)
    return laid


def _while_same(folders: set[tuple[str, ...]]) -> Iterable[str]:
    for parts in zip(*folders, strict=False):
        if len(set(parts)) > 1:
            return
        yield parts[0]


def _self_named(members: list[Member], name: str, named: bool) -> HostFiles:
    """A mail may quote several hosts' banners, so only a file that starts as a log does is believed."""
    logs = (member.head for member in members if member.head.lstrip(b"\xef\xbb\xbf(")[:1].isdigit())
    aliases = {found[1].decode() for head in logs if (found := _OWN_ALIAS.search(head))}
    if len(aliases) != 1 or named:
        return HostFiles(name, named)
    alias = aliases.pop()
    return HostFiles(name if name == alias else short_name(alias), True)


def _log_name(path: PurePosixPath, qualify: bool) -> str:
    base = log_of(path.name)[0]
    inside = _NAMED_INSIDE.search(base)
    if inside and (not daemon_of(base) or base.endswith((".txt", ".log"))):
        return inside[0]
    return one_line(f"{path.parent.name}/{base}" if qualify and not daemon_of(base) else base)


def _latest_date(members: list[Member]) -> float | None:
    dates = []
    for member in members:
        if found := _DATED.search(member.head):
            month, day, year = found.group(1, 2, 3) if found[1] else found.group(5, 6, 4)
            if 1 <= int(month) <= 12:
                dates.append(timegm((2000 + int(year), int(month), int(day) or 1, 0, 0, 0)))
    return max(dates, default=None)
