import re
from xml.etree import ElementTree

import pytest

from condortui.export import FORMATS
from tests.export.reading import TOKEN, exported, markdown_as_html, tags
from tests.helpers import SECRET


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_holds_a_secret_or_an_escape(hostile, form):
    text = exported(hostile, form)
    assert "ep2" in text
    assert [bad for bad in (SECRET, "hunter2", TOKEN[:20], "\x1b", "\\u001b") if bad in text] == []


def test_text_leads_with_the_problem_and_its_fix(hostile):
    lines = exported(hostile, "text").splitlines()
    assert lines[4] == "✖ ep2 refuses claims from ap1: DENY_DAEMON lists 192.0.2.11"
    assert "`condor_config_val -subsystem STARTD -v DENY_DAEMON`" in "\n".join(lines[:15])


def test_html_keeps_log_text_as_text_and_fetches_nothing(hostile):
    html = exported(hostile, "html")
    assert "&lt;script&gt;" in html and "slot1_6@ep1" in html
    for tag, attributes in tags(html):
        assert tag not in ("script", "img", "link") and attributes.get("href", "#").startswith("#")


def test_markdown_keeps_log_text_as_text(hostile):
    html = markdown_as_html(exported(hostile, "markdown"))
    assert "&lt;script&gt;" in html
    assert {tag for tag, _ in tags(html)} == {"h1", "h2", "h3", "p", "strong", "code", "pre", "ul", "li"}


def test_svg_is_the_first_screen(hostile):
    svg = exported(hostile, "svg")
    root = ElementTree.fromstring(svg)
    words = "".join(root.itertext()).replace("\xa0", " ")
    assert "DENY_DAEMON lists" in words and "<script>" in words and "Slots" in words
    assert not any(element.tag.endswith("script") for element in root.iter()) and "url(http" not in svg.replace('"', "")


def test_prometheus(hostile):
    text = exported(hostile, "prometheus")
    sample = r'condortui_\w+(\{(\w+="([^"\\\n]|\\["\\n])*",?)+\})? \d+(\.\d+)?'
    assert all(re.fullmatch(sample, line) for line in text.splitlines() if not line.startswith("# "))
    assert 'condortui_slots{state="Matched"} 2' in text and 'kind="permission-denied"' in text and "#1.0" not in text
