"""One file for each format. Each renders a `Report`."""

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
