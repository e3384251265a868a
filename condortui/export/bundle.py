"""For a colleague, or for later: the logs as they were read, secrets masked, with their hosts' zones and answers."""

import gzip
import io
import json
import re
import tarfile
from collections.abc import Iterable
from dataclasses import asdict
from datetime import timezone
from typing import Any

from condortui import __version__
from condortui.export.withheld import Withholder
from condortui.model.answer import Reply
from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Link
from condortui.model.logs.event import LOCAL, REPEATED
from condortui.model.logs.files import is_off_limits
from condortui.model.logs.zones import offset_text
from condortui.model.settings import Settings
from condortui.pool.hosts.host import Host
from condortui.views.hosts import shown_hosts
from condortui.views.report import Report

_COMPRESSION = 6
_LONGEST_NAME = 100
_LINK_WHEN_SAVED = {Link.LIVE: Link.SAVED, Link.LOADING: Link.LOST, Link.CONNECTING: Link.FAILED}


def render(report: Report, earlier: Iterable[Reply] = ()) -> bytes:
    """A pool keeps only the latest answers. A recording that is to be replayed passes the `earlier` ones too."""
    pool = report.pool
    texts: dict[str, str] = {}
    hosts = {host.name: _host(host, pool.settings) for host in shown_hosts(pool)}
    earlier, withheld = list(earlier), Withholder()
    for name, entry in hosts.items():
        if replies := replies_of(pool.hosts[name], earlier):
            entry["answers"] = _unused(f"answers/{_safe(name)}/replies.jsonl", texts)
            texts[entry["answers"]] = "".join(_line(withheld(reply)) for reply in replies)
    for (host, file), log in sorted(pool.raw.logs.items()):
        path = _unused(f"logs/{_safe(host)}/{_safe(file)}", texts)
        fetched_for_viewing = max(0, -log.start)  # The diagnosis never read these older lines.
        texts[path] = log.text[fetched_for_viewing:]
        hosts[host]["logs"].append({"file": file, "path": path, "written": log.written})
        if log.evicted:
            hosts[host]["partial"].append(file)
    manifest = {"format_version": BUNDLE_VERSION, "made_by": f"condortui {__version__}", "hosts": list(hosts.values())}
    return _packed({BUNDLE_MANIFEST: json.dumps(manifest, indent=1) + "\n", **texts}, report.now)


def replies_of(host: Host, earlier: Iterable[Reply] = ()) -> list[Reply]:
    """In time order. Past failures are among them, because they explain the lines that our own queries logged."""
    replies = [*(reply for reply in earlier if reply.host == host.name), *host.answers.failed_at]
    return sorted(dict.fromkeys([*replies, *host.answers.replies()]), key=lambda reply: reply.at)


def _line(reply: Reply) -> str:
    fields = asdict(reply)
    del fields["host"]  # The manifest says whose file this is.
    return json.dumps(fields) + "\n"


def _unused(path: str, texts: dict[str, str]) -> str:
    while path in texts:
        path += "_"
    return path


def _packed(texts: dict[str, str], written: float) -> bytes:
    out = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=out, mode="wb", compresslevel=_COMPRESSION, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        for path, text in texts.items():
            data = text.encode(errors="replace")
            info = tarfile.TarInfo(path)
            info.size, info.mtime = len(data), int(written)
            tar.addfile(info, io.BytesIO(data))
    return out.getvalue()


def _host(host: Host, settings: Settings) -> dict[str, Any]:
    report = host.report
    return {
        "name": host.name,
        "named": report.named,
        "link": _LINK_WHEN_SAVED.get(report.link, report.link),
        "error": report.error,
        "seen": report.seen,
        "zone": zone_of(host),
        "skew": report.skew,  # Only if it was measured: inferred skew is inferred again.
        "unreadable": report.unreadable,
        "partial": list(report.partial),
        "notes": report.notes,
        "incomplete": report.incomplete,
        "time_format": settings.time_format or report.time_format,
        "not_asked": report.not_asked,
        "discovered": report.discovered,
        "transient": report.transient or settings.is_transient(host.name),
        "answers": None,
        "logs": [],
    }


def zone_of(host: Host) -> str:
    """A zone's name or a fixed offset, never "local time", so that the bundle reads the same on any machine."""
    zone = host.clock.zone
    if zone is not None and not isinstance(zone, timezone):
        return str(zone)
    in_local_time = [event for event in host.first.values() if event.basis in (LOCAL, REPEATED)]
    if not in_local_time:
        return offset_text(host.clock.offset_at(0))
    earliest = min(in_local_time, key=host.clock.utc)
    return offset_text(host.clock.offset(earliest))


def _safe(name: str) -> str:
    """The manifest has the real names. These must be harmless to unpack, and must not look like files that we skip."""
    name = re.sub(r"[^\w.-]|^\.", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
    return "log" if is_off_limits(name) else name
