"""Lines as people post them: with no times, or with names and numbers blanked out."""

import re

import pytest

from condortui.model.logs.blanks import is_blanked
from condortui.model.logs.files import file_of
from condortui.model.logs.log_type import Format
from condortui.model.logs.registry import log_type_of
from condortui.parse.catalogue import OWN, messages_of
from tests.helpers import dated, diagnose, problems, prose, run, snapshot
from tests.parse.reading import parse

FATAL = 'ERROR "The widget is stuck" at line 9 in file ./src/condor_startd.V6/widget.cpp\n'
BLANKS = ["xxx", "XXXX", "***", "<redacted>", "[snip]"]


@pytest.mark.parametrize(
    "text",
    [
        FATAL,
        f"Hi, my startd prints this:\n\n> {FATAL}\nI cannot see why.\n",
        f"{FATAL}Thanks, we cannot see why.\n",
        FATAL.replace("widget is", "widget\nis"),
    ],
)
def test_a_line_with_no_time_is_diagnosed(text):
    (problem,) = problems(snapshot("-", input=text))
    assert "The widget is stuck" in prose(problem)
    assert problem["first_seen"] is None


def test_the_words_of_a_line_with_no_time_tell_its_daemon():
    told = snapshot("-", input="(pid:20) Job 7.0 put on hold: the disk was too small\n")
    assert [(job["id"], job["status"]) for job in told["jobs"]] == [("7.0", "held")]


def test_a_line_that_prose_repeats_is_not_a_second_event():
    told = snapshot("-", input=f"12/25/26 10:00:00 {FATAL}\nSo what does this mean:\n\n{FATAL}")
    assert [len(problem["evidence"]) for problem in problems(told)] == [1]


@pytest.mark.parametrize(
    ("text", "has_a_time"),
    [
        ("Date: Fri, 25 Dec 2026 10:00:00\nMy jobs failed with an error.\nCan't anyone help?\n", False),
        ("Error rates are up.\nFailed to find the logs, sorry.\n", False),
        (f"25.12.2026 10:00:00 {FATAL}", True),
        (f"[Dec 25 10:00] {FATAL}", True),
        (f"20261225T100000 {FATAL}", True),
    ],
)
def test_the_refusal_mentions_the_time_format_only_if_lines_have_times(text, has_a_time):
    result = run("snapshot", "-", input=text)
    assert result.exit_code == 2 and "no HTCondor log lines" in result.stderr
    assert ("DEBUG_TIME_FORMAT" in result.stderr) == has_a_time


def test_a_log_with_no_known_line_is_as_of_its_last():
    text = "03/04/21 10:00:00 Nothing much\n03/04/21 10:05:00 Nothing more\n"
    assert snapshot("--timezone", "UTC", "-", input=text)["as_of"] == "2021-03-04T10:05:00+00:00"


@pytest.mark.parametrize("blank", BLANKS)
def test_blanks_become_neither_hosts_nor_jobs(blank):
    text = f"""
        SchedLog on {blank}:

        10:00:00 (pid:{blank}) Started shadow for job 7.0 on slot1@{blank} <X.X.X.X:9618> for al, (shadow pid = {blank})
        10:00:01 (pid:{blank}) Started shadow for job 8.0 on slot1@ep1 {blank} for al, (shadow pid = 41)
        10:00:02 (pid:{blank}) Job {blank} put on hold: the disk was too small
    """
    told = snapshot("-", input=dated(text))
    assert {job["id"]: [run["host"] for run in job["runs"]] for job in told["jobs"]} == {"7.0": [None], "8.0": ["ep1"]}
    assert [host["name"] for host in told["hosts"]] == ["stdin"]
    (problem,) = problems(told)
    assert (problem["kind"], problem["jobs"]) == ("job-held", [])
    assert "the disk was too small" in prose(problem)


def test_a_shadows_prefix_keeps_the_part_that_is_not_blanked():
    lines = f"10:00:00 (xxx.0) (40): {FATAL}10:00:00 (7.0) (***): {FATAL}"
    assert [(event.job, event.pid) for event in parse(dated(lines), "ShadowLog")] == [(None, "40"), ("7.0", None)]


@pytest.mark.parametrize("daemon", [daemon for daemon in OWN if log_type_of(daemon).format is Format.DAEMON_LOG])
@pytest.mark.parametrize("blank", ["xxx", "<redacted>"])
def test_every_message_can_be_blanked(daemon, blank):
    ids = re.compile(r"<\d[^<>]*>|\b\d+(?:\.\d+){3}\b|\b\w+\.pool\.test|(?<=[ (])\d+\.\d\b(?!\.)|(?<=pid[ =])\d+")
    lines = [f"10:00:00 {ids.sub(blank, message.example)}" for message in messages_of(daemon)]
    told = diagnose({f"h/{file_of(daemon)}": "\n".join(lines)})
    names = [host for finding in told["findings"] for host in finding["hosts"]] + [job["id"] for job in told["jobs"]]
    assert told["findings"]
    assert not [name for name in names if blank.strip("<>") in name]
    assert "98765432109" not in str(told)


@pytest.mark.parametrize("name", ["xxx.example.org", "X.X.X.X", "192.168.x.x", "REDACTED", "Server.IP.Cleaned"])
def test_blanked_names(name):
    assert is_blanked(name)


@pytest.mark.parametrize("name", ["x1", "xx", "xxxl7", "ep1.xxx.edu", "192.0.2.1", "sniper"])
def test_real_names(name):
    assert not is_blanked(name)
