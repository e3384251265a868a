"""Opens a bundle. Every format version that was ever written must keep opening here."""

import json
from collections.abc import Iterator
from dataclasses import replace
from math import copysign
from typing import Any, NamedTuple

from condortui.answers.reading import answer_to
from condortui.model.answer import Answer, Reply
from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Chunk, HostReport, InputError, Link
from condortui.model.logs.zones import parse_zone
from condortui.model.words import brief
from condortui.sources.coverage import covered
from condortui.sources.saved.bundled_replies import instant, label, replies_in
from condortui.sources.saved.members import Member
from condortui.sources.saved.saved import blocks_until_damage, texts

Recorded = Chunk | HostReport | Answer[Any]

_VERSIONS = range(1, BUNDLE_VERSION + 1)
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


class _Log(NamedTuple):
    file: str
    member: Member
    written: float


class _Host(NamedTuple):
    report: HostReport
    logs: list[_Log]
    answers: Member | None


def is_bundle(members: list[Member]) -> bool:
    return any(str(member.path) == BUNDLE_MANIFEST for member in members)


def read_bundle(members: list[Member]) -> Iterator[Recorded]:
    """Gives every host's report first, then its answers in time order, then each host's logs and last report."""
    try:
        hosts = _read_manifest({str(member.path): member for member in members})
    except _DAMAGE as error:
        raise _damaged(BUNDLE_MANIFEST, error) from None
    replies = [reply for host in hosts for reply in _read_replies(host)]
    for host in hosts:
        is_loading = host.logs and host.report.link in (Link.SAVED, Link.LOST)
        yield replace(host.report, link=Link.LOADING) if is_loading else host.report
    yield from map(answer_to, sorted(replies, key=lambda reply: reply.at))
    for host in hosts:
        for log in host.logs:
            for text in texts(log.member, blocks_until_damage(log.member)):
                yield Chunk(host.report.host, log.file, text, log.written, caught_up=False)
            yield Chunk(host.report.host, log.file, "", log.written, final=True)
        if unreadable := {log.file: log.member.error for log in host.logs if log.member.error}:
            files = [log.file for log in host.logs]
            yield covered(host.report, "this bundle", files, host.report.unreadable | unreadable)
        elif host.logs:
            yield host.report


def _damaged(file: str, error: Exception) -> InputError:
    return InputError(f"this is a damaged bundle: cannot read {label(file)}: {brief(label(repr(error)))}")


def _read_replies(host: _Host) -> list[Reply]:
    if host.answers is None:
        return []
    try:
        return list(replies_in(b"".join(host.answers.blocks()), host.report.host))
    except _DAMAGE as error:
        raise _damaged(str(host.answers.path), error) from None


def _read_manifest(members: dict[str, Member]) -> list[_Host]:
    """Each member is taken out as it is used, so that none can be read twice."""
    manifest = json.loads(b"".join(members[BUNDLE_MANIFEST].blocks()))
    version = manifest["format_version"]
    if version not in _VERSIONS:
        raise InputError(
            f"this bundle has format version {label(version)}, but this condortui reads only versions up to "
            f"{BUNDLE_VERSION}: upgrade condortui"
        )
    hosts = []
    for host in manifest["hosts"]:
        report = _report(host)
        logs = [_Log(_name(log["file"]), members.pop(log["path"]), instant(log["written"])) for log in host["logs"]]
        answers = members.pop(host["answers"]) if host.get("answers") else None
        hosts.append(_Host(report, logs, answers))
    return hosts


def _report(host: dict[str, Any]) -> HostReport:
    """Format 1 lacks the keys that are read with `get`."""
    if host["zone"]:
        parse_zone(host["zone"])  # It raises if the zone is unknown.
    return HostReport(
        host=_name(host["name"]),
        link=Link(host["link"]),
        error=label(host["error"]) if host["error"] else None,
        seen=instant(host["seen"]) if host["seen"] else None,
        named=bool(host["named"]),
        zone=host["zone"],
        skew=_skew(host["skew"]),
        unreadable={_name(name): label(reason) for name, reason in host["unreadable"].items()},
        partial=tuple(label(log) for log in host["partial"]),
        notes=tuple(label(note) for note in host.get("notes", ())),
        incomplete=bool(host.get("incomplete")),
        time_format=label(host["time_format"]) if host.get("time_format") else None,
        not_asked=label(host["not_asked"]) if host.get("not_asked") else None,
        discovered=bool(host.get("discovered")),
        transient=bool(host.get("transient")),
    )


def _name(value: object) -> str:
    if not (name := label(value)):
        raise ValueError("a name is empty")
    return name


def _skew(value: float | None) -> float | None:
    if value is None:
        return None
    return copysign(instant(abs(value)), value)
