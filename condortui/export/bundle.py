"""For a colleague, or for later: the logs as they were read, secrets masked, with their hosts' zones."""

import gzip
import io
import json
import re
import tarfile
from datetime import timezone
from typing import Any

from condortui import __version__
from condortui.model.event import UTC
from condortui.model.files import is_off_limits
from condortui.model.intake import BUNDLE_MANIFEST, BUNDLE_VERSION, Link
from condortui.model.zones import offset_text
from condortui.pool.host import Host
from condortui.views.hosts import shown_hosts
from condortui.views.report import Report


def render(report: Report) -> bytes:
    pool = report.pool
    texts: dict[str, str] = {}
    hosts = {host.name: _host(host) for host in shown_hosts(pool)}
    for (host, file), log in sorted(pool.raw.logs.items()):
        path = f"logs/{_safe(host)}/{_safe(file)}"
        while path in texts:
            path += "_"
        texts[path] = log.text[max(0, -log.start) :]  # Older lines were only for viewing.
        hosts[host]["logs"].append({"file": file, "path": path, "written": log.written})
        hosts[host]["partial"] += [file] * log.evicted
    manifest = {"format_version": BUNDLE_VERSION, "made_by": f"condortui {__version__}", "hosts": list(hosts.values())}
    out = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=out, mode="wb", compresslevel=6, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        for path, text in {BUNDLE_MANIFEST: json.dumps(manifest, indent=1) + "\n", **texts}.items():
            data = text.encode(errors="replace")
            info = tarfile.TarInfo(path)
            info.size, info.mtime = len(data), int(report.now)
            tar.addfile(info, io.BytesIO(data))
    return out.getvalue()


def _host(host: Host) -> dict[str, Any]:
    report = host.report
    return {
        "name": host.name,
        "named": report.named,
        "link": {Link.LIVE: Link.SAVED, Link.LOADING: Link.LOST, Link.CONNECTING: Link.FAILED}.get(
            report.link, report.link
        ),
        "error": report.error,
        "seen": report.seen,
        "zone": zone_of(host),
        "skew": report.skew,  # Only if it was measured: inferred skew is inferred again.
        "unreadable": report.unreadable,
        "partial": list(report.partial),
        "logs": [],
    }


def zone_of(host: Host) -> str:
    """Never "this machine's": the bundle must read the same on another."""
    zone = host.clock.zone
    if zone is not None and not isinstance(zone, timezone):
        return str(zone)
    local = [event for event in host.first.values() if event.basis < UTC]
    return offset_text(host.clock.offset(min(local, key=host.clock.utc)) if local else host.clock.offset_at(0))


def _safe(name: str) -> str:
    """The manifest has the real names. These must be harmless to unpack, and must not look like files that we skip."""
    name = re.sub(r"[^\w.-]|^\.", "_", name, flags=re.ASCII)[:100]
    return "log" if is_off_limits(name) else name
