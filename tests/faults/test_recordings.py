import json
import re

import pytest

from condortui.diagnose.tell import findings
from condortui.export import check
from condortui.model.advice import parts_of
from tests.faults.recordings import BUNDLES, recordings
from tests.helpers import problems, run, snapshot
from tests.live import desk, trial
from tests.resolved import resolved_but_said_to_stand

A_KNOB = re.compile(r"(?<![\w/$(.-])[A-Z][A-Z0-9_]{2,}(?![\w/(-])")
RECORDINGS = recordings()
NO_ALARM_BY_DESIGN = {
    "sweep-writes-to-one-output-file": "HTCondor does what the submit file asks",
}
"""Their answers ask for an alarm, and count as misses. docs/reference/limits.md tells users of each."""


@pytest.fixture(autouse=True)
def each_knob_that_a_story_names_is_declared(monkeypatch):
    """Otherwise its finding would lack the knob's value, file and line."""
    with_config, undeclared = findings.with_config, set()

    def watched(story, faulty, ended, scene):
        told, settings = with_config(story, faulty, ended, scene)
        declared = {knob.upper() for knob in (*story.knobs, *(one.setting.knob for one in settings))}
        quoted = " ".join(one.setting.value for one in settings)
        if config := scene.config(faulty[0] if faulty else None):
            text = f"{story.summary} {story.cause} {' '.join(p for p in parts_of(story.advice) if isinstance(p, str))}"
            sources = {knob: config.source_of(knob) for knob in A_KNOB.findall(text) if knob not in quoted}
            named = {knob for knob, source in sources.items() if source and source.place not in text}
            undeclared.update((story.what, knob) for knob in named - declared)
        return told, settings

    monkeypatch.setattr(findings, "with_config", watched)
    yield
    assert not undeclared


def checked(fault, bundle, folder):
    """The JSON snapshot and the status of --check, from one reading."""
    status = run("snapshot", bundle, *fault.options, "--check", "-o", folder / "told.json").exit_code
    told = json.loads((folder / "told.json").read_text())
    assert resolved_but_said_to_stand(told) == []
    return told, status


def assert_all_is_well(told, status):
    assert not problems(told), desk.outline(told)
    assert status == check.OK


@pytest.mark.parametrize(
    "name", [name for name, one in RECORDINGS.items() if one.fault.says and name not in NO_ALARM_BY_DESIGN]
)
def test_the_first_problem_names_the_cause(name, tmp_path):
    fault, _, bundle, _ = RECORDINGS[name]
    told, status = checked(fault, bundle, tmp_path)
    assert not list(trial.mistakes(fault, told)), desk.outline(told)
    assert status != check.OK


@pytest.mark.parametrize("name", [name for name, one in RECORDINGS.items() if one.repaired])
def test_the_alarm_ends_with_the_repair(name, tmp_path):
    assert_all_is_well(*checked(RECORDINGS[name].fault, RECORDINGS[name].repaired, tmp_path))


@pytest.mark.parametrize("name", [name for name, one in RECORDINGS.items() if not one.fault.says])
def test_an_eventful_run_raises_no_alarm(name, tmp_path):
    assert_all_is_well(*checked(RECORDINGS[name].fault, RECORDINGS[name].broken, tmp_path))


@pytest.mark.parametrize("name", NO_ALARM_BY_DESIGN)
def test_what_is_no_alarm_by_design_stays_so(name, tmp_path):
    assert_all_is_well(*checked(RECORDINGS[name].fault, RECORDINGS[name].broken, tmp_path))


def test_a_startd_that_exits_with_status_0_after_a_fatal_error_was_not_stopped_on_purpose():
    roots = [
        found for found in snapshot(RECORDINGS["stale-forwarding-host"].broken)["findings"] if not found["caused_by"]
    ]
    assert [found["kind"] for found in roots] == ["daemon-crash"]


def test_a_job_that_does_not_write_its_output_makes_no_host_a_black_hole():
    told = snapshot(RECORDINGS["checkpoint-file-misnamed"].broken)
    assert {found["kind"] for found in told["findings"]} >= {"transfer-failed"}
    assert "black-hole" not in {found["kind"] for found in told["findings"]}


@pytest.mark.parametrize("name", ["execute-mounted-noexec", "startd-bound-to-loopback"])
def test_no_other_host_or_daemon_is_blamed(name):
    assert len(problems(snapshot(RECORDINGS[name].broken))) == 1


def test_every_bundle_belongs_to_a_fault():
    wanted = {path for one in RECORDINGS.values() for path in (one.broken, one.repaired) if path}
    assert set(BUNDLES.iterdir()) == wanted
