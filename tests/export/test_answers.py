"""What hosts answered, in the reports."""

from dataclasses import replace

import pytest

from condortui.answers.job_ads import queue_query
from condortui.model.answer import Excerpt
from condortui.model.condor.host_config import HostSetting, Setting
from condortui.ui.picture import first_screen
from condortui.views.jobs import JobName
from tests import replies as said
from tests.export.conftest import HOSTILE
from tests.export.reading import markdown_as_html, rendered, tags
from tests.export.test_json import VALIDATOR
from tests.export.test_words import FOR_PEOPLE, as_read
from tests.helpers import as_json, diagnose
from tests.views.answered import TIME, access_point, answering, dead_host, listed_jobs
from tests.views.logs import with_exit, with_finding


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_an_excerpt_shows_its_host_its_command_and_what_came_back(form):
    assert "ep1 $ ps -A: no condor_master process" in as_read(dead_host(), form)


def test_the_picture_shows_an_excerpt():
    assert "no condor_master process" in first_screen(dead_host(), "").replace("&#160;", " ")


def test_json_has_excerpts_among_the_lines_in_time_order_and_the_config():
    engine = with_finding()
    first = engine.pool.findings[0]
    late, early = Excerpt("ep1", "ps -A", said.epoch("23:00:00"), "late"), Excerpt("cm", "date", 1e9, "early")
    config = (HostSetting("ep1", Setting("START", "False", "$(NO)", "/etc/x", 3)),)
    engine.pool.findings = [replace(first, answers=(late, early), config=config)]
    (told,) = as_json(engine)["findings"]
    assert [one["file"] for one in told["evidence"]] == ["date", *(one.log.file for one in first.evidence), "ps -A"]
    assert told["evidence"][-1] == {"host": "ep1", "file": "ps -A", "time": "2026-12-25T23:00:00+00:00", "text": "late"}
    assert told["config"] == [{"host": "ep1", "knob": "START", "value": "False", "file": "/etc/x", "line": 3}]


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_many_lines_do_not_crowd_out_the_excerpt(form):
    engine = with_finding()
    first = engine.pool.findings[0]
    excerpt = Excerpt("ep1", "ps -A", said.epoch("23:00:00"), "late")
    engine.pool.findings = [replace(first, evidence=first.evidence * 9, answers=(excerpt,))]
    assert "ep1 $ ps -A: late" in as_read(engine, form)


def test_json_has_what_a_jobs_ad_says():
    dagman, running, failed, idle = as_json(listed_jobs())["jobs"]
    assert (dagman["universe"], dagman["dag"], dagman["requests"]) == ("scheduler", None, None)
    assert (running["dag"], running["exit_code"]) == ({"job": "ap1#1.0", "node": "B"}, None)
    assert (failed["status"], failed["exit_code"]) == ("completed", 3)
    assert (idle["command"], idle["submitted"]) == ("/bin/sleep 60", "2026-12-25T09:00:00+00:00")
    assert idle["requests"] == {"cpus": 2, "memory_mb": 4096, "disk_kb": 1536, "gpus": 1}


def test_logs_alone_give_the_exit_code_the_submit_time_and_the_node():
    assert [as_json(with_exit(status))["jobs"][0]["exit_code"] for status in (0, 7)] == [0, 7]
    log = (
        "000 (001.000.000) 2026-12-25 10:00:00 Job submitted from host: <192.0.2.11:9618>\n    DAG Node: A\n...\n"
        "005 (001.000.000) 2026-12-25 10:01:00 Job terminated.\n\t(0) Abnormal termination (signal 9)\n..."
    )
    (job,) = diagnose({"ap1/job.log": log})["jobs"]
    assert (job["dag"], job["submitted"]) == ({"job": None, "node": "A"}, "2026-12-25T10:00:00+00:00")
    assert [job[field] for field in ("exit_code", "command", "requests", "universe")] == [None] * 4


def test_a_slots_size_comes_from_its_ad_even_where_its_state_comes_from_its_log():
    slots = as_json(listed_jobs())["slots"]
    assert [(slot["job"], slot["cpus"], slot["memory_mb"], slot["gpus"]) for slot in slots] == [
        (None, 7, 3072, 0),
        ("ap1#2.0", 1, 1024, 0),
    ]


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_the_story_of_a_job_that_has_no_log_line(form):
    story = as_read(listed_jobs(), form, JobName("4.0"))
    for words in (
        "Command: /bin/sleep 60",
        "Requests: 2 CPUs, 4 GB memory, 1 GPU, 1.5 MB disk",
        "Submitted: 2026-12-25 09:00:00",
        "ap1 $ condor_q -allusers: 4.0 alice idle",
    ):
        assert words in story


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_what_a_host_answers_stays_text(form):
    failing = answering(said.answered("ap1", queue_query(), TIME, error=HOSTILE, status=1))
    for page in (rendered(listed_jobs(HOSTILE), form, JobName("4.0")), rendered(failing, form)):
        html = markdown_as_html(page) if form == "markdown" else page
        assert "&lt;script&gt;" in html and not {"script", "img"} & {tag for tag, _ in tags(html)}


def test_json_with_answers_fits_its_schema():
    for engine in (dead_host(), listed_jobs(), answering(*access_point("ap1"))):
        VALIDATOR.validate(as_json(engine))
