"""One file for each format. Each renders a `Report`."""

import os
import tempfile
from importlib import import_module
from pathlib import Path

from condortui.views.report import Report

FORMATS = ("text", "json", "markdown", "html", "svg", "prometheus", "bundle")
EXTENSIONS = {
    ".txt": "text", ".json": "json", ".md": "markdown", ".html": "html", ".htm": "html", ".svg": "svg",
    ".prom": "prometheus", ".gz": "bundle", ".tgz": "bundle",
}  # fmt: skip


def format_of(path: Path) -> str:
    return EXTENSIONS.get(path.suffix.lower(), "text")


def render(report: Report, name: str) -> bytes:
    """Any format but svg, which is a picture of the console."""
    result: str | bytes = import_module(f"{__name__}.{name}").render(report)
    return result.encode(errors="replace") if isinstance(result, str) else result


def write_atomically(path: Path, data: bytes) -> None:
    """A reader, such as the textfile collector, sees the old file or the new, never half of one."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # /dev/stdout, or a pipe.
        return
    path = path.resolve()
    umask = os.umask(0o022)
    os.umask(umask)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:100]}.")
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(handle, path.stat().st_mode & 0o777 if path.exists() else 0o666 & ~umask)
            os.fsync(handle)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
