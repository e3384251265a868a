"""Every format has the same figures."""

import json
import re

import pytest

from condortui import export
from condortui.views.report import report
from tests.export.reading import markdown_as_html, tags
from tests.export.test_json import VALIDATOR
from tests.helpers import engine_of
from tests.views.busy import SHADOW_LOG, busy_pool


def rendered(engine, form):
    return export.render(report(engine.pool, "", "live", engine.now), form).decode()


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_reports_for_people(form):
    words = " ".join(re.sub(r"<[^>]+>", " ", rendered(busy_pool(), form)).split())
    assert "In use: 9 of 28 cores, 9 GB of 76.5 GB memory, 1 of 2 GPUs" in words
    assert "Free: 15 cores (not counting 4 drained), 63 GB memory, 1 GPU" in words
    assert "User Idle Running Held Cores Badput alice 1 2 0 7 35m bob 2 1 1 2 -" in words
    assert "ap1 1 1 0 6 35m ap2 2 2 1 3 -" in words
    assert "8/8 7.9 0% 30m" in words and "1/16 12.5 50% 5m" in words
    if form != "markdown":
        assert "Full 0 CPUs, 512 MB free └ slot1_1@ep1" in words and "drain: kernel update" in words


def test_json():
    told = json.loads(rendered(busy_pool(), "json"))
    VALIDATOR.validate(told)
    full = told["slots"][0]
    assert (full["state"], full["cpus"], full["whole"]) == ("Unclaimed", 0, {"cpus": 8, "memory_mb": 8704, "gpus": 0})


def test_prometheus():
    lines = rendered(busy_pool(), "prometheus").splitlines()
    wanted = [
        "cores 28",
        "claimed_cores 9",
        f"claimed_memory_bytes {9 * 2**30}",
        'user_jobs{user="alice",status="held"} 0',
        'user_cores{user="bob"} 2',
        'schedd_wasted_seconds{schedd="ap1"} 2100',
        'host_load{host="ep1"} 7.90',
        'host_failure_ratio{host="ep2"} 0.500',
        'host_claimed_cores{host="ep3"} 0',
    ]
    assert [line for line in wanted if f"condortui_{line}" not in lines] == []


def test_prometheus_has_no_sample_for_what_is_not_known():
    text = rendered(engine_of({"ap1/ShadowLog": SHADOW_LOG}), "prometheus")
    assert 'condortui_schedd_wasted_seconds{schedd="ap1"} 2100' in text
    assert not re.search(r"^condortui_(schedd_jobs|schedd_cores|cores|host_load)[{ ]", text, re.MULTILINE)


def test_names_and_reasons_stay_text():
    engine = busy_pool(bob='```<img src="x">', reason="<script>")
    for html in (rendered(engine, "html"), markdown_as_html(rendered(engine, "markdown"))):
        assert "&lt;img" in html and not {"img", "script"} & {tag for tag, _ in tags(html)}
    assert 'user="```<img src=\\"x\\">"' in rendered(engine, "prometheus")
