"""Opens a bundle. Every format version that was ever written must keep opening here."""

import json
from collections.abc import Iterator
from typing import Any

from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Chunk, HostReport, InputError, Link
from condortui.model.words import one_line
from condortui.model.zones import parse_zone
from condortui.sources.members import Member
from condortui.sources.saved import texts
from condortui.sources.secrets import clean


def is_bundle(members: list[Member]) -> bool:
    return any(str(member.path) == BUNDLE_MANIFEST for member in members)


def read_bundle(members: list[Member]) -> Iterator[Chunk | HostReport]:
    by_path = {str(member.path): member for member in members}
    try:
        manifest = json.loads(b"".join(by_path[BUNDLE_MANIFEST].blocks()))
        if (version := manifest["format_version"]) != BUNDLE_VERSION:
            raise InputError(
                f"a bundle of format version {_text(version)}; this release reads {BUNDLE_VERSION}: upgrade condortui"
            )
        hosts = [
            (
                _report(host),
                [(_text(log["file"]), by_path[log["path"]], _instant(log["written"])) for log in host["logs"]],
            )
            for host in manifest["hosts"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"a damaged bundle: its manifest has {one_line(repr(error))}") from None
    for report, _ in hosts:
        yield report
    for report, logs in hosts:
        for file, member, written in logs:
            yield from (
                Chunk(report.host, file, text, written, caught_up=False) for text in texts(member, member.blocks())
            )
            yield Chunk(report.host, file, "", written, final=True)


def _report(host: dict[str, Any]) -> HostReport:
    if host["zone"]:
        parse_zone(host["zone"])
    return HostReport(
        _text(host["name"]),
        Link(host["link"]),
        host["error"] and _text(host["error"]),
        host["seen"] and _instant(host["seen"]),
        bool(host["named"]),
        host["zone"],
        None if host["skew"] is None else max(-1e9, min(1e9, float(host["skew"]))),
        {_text(name): _text(why) for name, why in host["unreadable"].items()},
        tuple(map(_text, host["partial"])),
    )


def _text(value: object) -> str:
    """A bundle comes from someone else, so its manifest is as untrusted as its logs."""
    return one_line(clean(str(value).encode(errors="replace")))


def _instant(value: float) -> float:
    if not 0 <= value < 1e10:
        raise ValueError(value)
    return float(value)
