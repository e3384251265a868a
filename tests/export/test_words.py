"""Names and commands in the reports that people read."""

import json
import re
from html import unescape

import pytest

from condortui.export.check import UNKNOWN, check
from condortui.model.advice import Advice, Command
from condortui.model.intake import HostReport, Link
from condortui.views.jobs import JobName
from condortui.views.report import report
from tests.export.reading import markdown_as_html, rendered
from tests.helpers import engine_of
from tests.views.logs import (
    BAD_FILE_NAME,
    COMMAND,
    advice_about_a_bad_file,
    changes,
    pasted_mail,
    with_exit,
    with_finding,
    with_long_names,
)

FOR_PEOPLE = ("text", "markdown", "html")


def inline_code(engine, form):
    page = rendered(engine, form)
    html = markdown_as_html(page) if form == "markdown" else page
    return [unescape(code) for code in re.findall(r"(?<!<pre>)<code>(.*?)</code>", html, re.DOTALL)]


def as_read(engine, form, job=None):
    page = rendered(engine, form, job)
    return unescape(markdown_as_html(page) if form == "markdown" else page)


@pytest.mark.parametrize("form", ["markdown", "html"])
@pytest.mark.parametrize(
    ("advice", "commands"),
    [
        (advice_about_a_bad_file(), [COMMAND.line]),
        (f"Look at {BAD_FILE_NAME}.", []),
        (Advice(Command("ls", BAD_FILE_NAME)), [Command("ls", BAD_FILE_NAME).line]),
        (Advice("C:\\", Command("ls"), Command("df", "</code>")), ["ls", "df '</code>'"]),
    ],
)
def test_exactly_the_commands_are_set_as_code(form, advice, commands):
    engine = with_finding(advice=advice, summary=BAD_FILE_NAME, cause=BAD_FILE_NAME)
    assert inline_code(engine, form) == commands


def test_text_never_wraps_a_command():
    for words in range(20):
        engine = with_finding(advice=Advice("word " * words, "An odd ` mark. Run ", COMMAND, " there."))
        assert f"`{COMMAND.line}`" in rendered(engine, "text")


def test_text_wraps_what_only_looks_like_a_command():
    engine = with_finding(advice="`" + "word " * 60 + "`")
    assert max(len(line) for line in rendered(engine, "text").splitlines() if "word" in line) <= 100


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_a_problem_that_has_ended_is_called_resolved(form):
    assert "error, resolved" in as_read(with_finding(active=False), form)


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_people_read_short_names(form):
    engine = with_long_names()
    assert "ep1 StartLog: " in as_read(engine, form)
    story = as_read(engine, form, JobName("1.0"))
    assert "ap1#1.0" in story and "run 1  slot1@ep1  " in story
    assert "Running on slot1@ep1" in story
    assert "pool.test#" not in story and "slot1@ep1.pool.test" not in story


@pytest.mark.parametrize("form", ["text", "html"])
def test_hosts_that_share_a_short_name_keep_their_domains(form):
    page = as_read(with_long_names(), form)
    assert "slot1@ep2.east.test" in page and "slot1@ep2.west.test" in page


def test_programs_read_whole_names():
    engine = with_long_names()
    told = json.loads(rendered(engine, "json"))
    assert [job["id"] for job in told["jobs"]] == ["ap1.pool.test#1.0"]
    assert told["slots"][0]["host"] == "ep1.pool.test"
    assert 'condortui_host_up{host="ep1.pool.test"} 1' in rendered(engine, "prometheus")


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_a_pasted_mail_is_not_called_a_host(form):
    page = as_read(pasted_mail(), form)
    for words in ("1/1 source read", "Down: master", "23.9.6 in mail.txt", "history in mail.txt"):
        assert words in page
    assert not re.search(r"(on |@)mail", page)


def test_a_failed_exit_is_not_drawn_as_a_success():
    assert '<i class="completed"' in rendered(with_exit(0), "html")
    assert '<i class="exit-failed"' in rendered(with_exit(1), "html")


def test_the_check_tells_a_host_from_a_file():
    engine = engine_of({"ep1/StartLog": changes(0, 1)})
    engine.accept(HostReport("ep2.pool.test", Link.FAILED, "refused"))
    engine.accept(HostReport("mail.txt", Link.FAILED, "Permission denied", named=False))
    engine.settle()
    assert check(report(engine.pool, "", "saved", engine.now)) == (
        UNKNOWN,
        "CONDOR UNKNOWN - 1 host not seen: ep2 (refused); could not read mail.txt (Permission denied)"
        " | errors=0 warnings=0 unseen=2",
    )
