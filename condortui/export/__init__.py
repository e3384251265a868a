"""One file for each format. Each renders a `Report`."""

from collections.abc import Iterable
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


def pieces(report: Report, name: str) -> Iterable[bytes]:
    """As `render`. JSON lists every run of every job, which can be tens of megabytes, so it is made bit by bit."""
    if name == "json":
        return (piece.encode(errors="replace") for piece in import_module(f"{__name__}.json").pieces(report))
    return [render(report, name)]
