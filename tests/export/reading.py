"""Makes exports, and reads them back."""

import io
import tarfile
from html.parser import HTMLParser
from pathlib import Path

from markdown_it import MarkdownIt

from condortui import export
from condortui.views.report import report
from tests.helpers import run

ROOT = Path(__file__).parents[2]
TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2lnbmF0dXJl"


def exported(logs, form, *options):
    result = run("snapshot", logs, "--format", form, *options)
    assert result.exit_code == 0, result.stderr
    if form != "bundle":
        return result.stdout
    with tarfile.open(fileobj=io.BytesIO(result.stdout_bytes)) as tar:
        return "".join(f"{member.name}\n{tar.extractfile(member).read().decode()}" for member in tar)


def tags(html):
    seen, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.append((tag, dict(attributes)))
    parser.feed(html)
    return seen


def rendered(engine, form, job=None):
    return export.render(report(engine.pool, "", "saved", engine.now, job=job), form).decode()


def markdown_as_html(markdown):
    return MarkdownIt("gfm-like", {"linkify": False}).render(markdown)
