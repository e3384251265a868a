"""For a colleague, or for later: the logs as they were read, secrets masked, with their hosts' zones."""

import gzip
import io
import json
import re
import tarfile
from datetime import timezone
from typing import Any

from condortui import __version__
from condortui.model.event import LOCAL, REPEATED
from condortui.model.files import is_off_limits
from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Link
from condortui.model.zones import offset_text
from condortui.pool.host import Host
from condortui.views.hosts import shown_hosts
from condortui.views.report import Report

_COMPRESSION = 6
_LONGEST_NAME = 100
_LINK_WHEN_SAVED = {Link.LIVE: Link.SAVED, Link.LOADING: Link.LOST, Link.CONNECTING: Link.FAILED}


def render(report: Report) -> bytes:
    pool = report.pool
    texts: dict[str, str] = {}
    hosts = {host.name: _host(host) for host in shown_hosts(pool)}
    for (host, file), log in sorted(pool.raw.logs.items()):
        path = f"logs/{_safe(host)}/{_safe(file)}"
        while path in texts:
            path += "_"
        fetched_for_viewing = max(0, -log.start)  # The diagnosis never read these older lines.
        texts[path] = log.text[fetched_for_viewing:]
        hosts[host]["logs"].append({"file": file, "path": path, "written": log.written})
        if log.evicted:
            hosts[host]["partial"].append(file)
    manifest = {"format_version": BUNDLE_VERSION, "made_by": f"condortui {__version__}", "hosts": list(hosts.values())}
    return _packed({BUNDLE_MANIFEST: json.dumps(manifest, indent=1) + "\n", **texts}, report.now)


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


def _host(host: Host) -> dict[str, Any]:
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
