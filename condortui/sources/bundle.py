"""Opens a bundle. Every format version that was ever written must keep opening here."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Chunk, HostReport, InputError, Link
from condortui.model.words import one_line
from condortui.model.zones import parse_zone
from condortui.sources.members import Member
from condortui.sources.saved import texts
from condortui.sources.secrets import clean

# Larger values, in seconds, would overflow the arithmetic on dates.
_LARGEST_SKEW = 1e9
_LATEST_INSTANT = 1e10


class _Log(NamedTuple):
    file: str
    member: Member
    written: float


class _Host(NamedTuple):
    report: HostReport
    logs: list[_Log]


def is_bundle(members: list[Member]) -> bool:
    return any(str(member.path) == BUNDLE_MANIFEST for member in members)


def read_bundle(members: list[Member]) -> Iterator[Chunk | HostReport]:
    try:
        hosts = _read_manifest({str(member.path): member for member in members})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"this is a damaged bundle: cannot read {BUNDLE_MANIFEST}: {one_line(repr(error))}") from None
    for host in hosts:
        yield host.report
    for host in hosts:
        for log in host.logs:
            for text in texts(log.member, log.member.blocks()):
                yield Chunk(host.report.host, log.file, text, log.written, caught_up=False)
            yield Chunk(host.report.host, log.file, "", log.written, final=True)


def _read_manifest(members: dict[str, Member]) -> list[_Host]:
    manifest = json.loads(b"".join(members[BUNDLE_MANIFEST].blocks()))
    version = manifest["format_version"]
    if version != BUNDLE_VERSION:
        raise InputError(
            f"this bundle has format version {_text(version)}, but this condortui reads only version {BUNDLE_VERSION}: "
            "upgrade condortui"
        )
    hosts = []
    for host in manifest["hosts"]:
        report = _report(host)
        logs = [_Log(_text(log["file"]), members[log["path"]], _instant(log["written"])) for log in host["logs"]]
        hosts.append(_Host(report, logs))
    return hosts


def _report(host: dict[str, Any]) -> HostReport:
    if host["zone"]:
        parse_zone(host["zone"])  # It raises if the zone is unknown.
    return HostReport(
        host=_text(host["name"]),
        link=Link(host["link"]),
        error=_text(host["error"]) if host["error"] else None,
        seen=_instant(host["seen"]) if host["seen"] else None,
        named=bool(host["named"]),
        zone=host["zone"],
        skew=_skew(host["skew"]),
        unreadable={_text(name): _text(reason) for name, reason in host["unreadable"].items()},
        partial=tuple(_text(log) for log in host["partial"]),
    )


def _text(value: object) -> str:
    """A bundle comes from someone else, so its manifest is as untrusted as its logs."""
    return one_line(clean(str(value).encode(errors="replace")))


def _skew(value: float | None) -> float | None:
    if value is None:
        return None
    return max(-_LARGEST_SKEW, min(_LARGEST_SKEW, float(value)))


def _instant(value: float) -> float:
    if not 0 <= value < _LATEST_INSTANT:
        raise ValueError(value)
    return float(value)
