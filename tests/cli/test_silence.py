import json
import re
from pathlib import Path

import jsonschema
import pytest

from condortui.cli.reading import silences_of
from condortui.config import config_folder
from condortui.model.settings import Settings, Ssh
from condortui.silences.file import SilenceFile
from condortui.sources.plan import Plan
from tests.helpers import dated, finding, read, run, snapshot
from tests.samples import DENIAL

SCHEMA = Path(__file__).parents[2] / "docs" / "snapshot.schema.json"


def denied_on(folder, host):
    (folder / host).mkdir(parents=True)
    (folder / host / "StartLog").write_text(dated(f"10:00:00 {DENIAL}x"))


@pytest.fixture
def logs(tmp_path):
    denied_on(tmp_path / "logs", "ep1")
    return tmp_path / "logs"


def silence(problem_id, *more, reason="ticket 7"):
    return run("silence", problem_id, "--for", "2h", "--reason", reason, *more)


def first_id(*sources):
    return re.search(r", id (\w+)", run("snapshot", *sources).stdout)[1]


def check(*sources):
    result = run("snapshot", "--check", *sources)
    return result.exit_code, result.stdout


def test_check_honours_a_silence_until_it_is_removed(logs):
    problem = first_id(logs)
    made = silence(problem)
    assert (made.exit_code, made.stderr) == (0, "") and "(on ep1 and 192.0.2.11)" in made.stdout
    status, line = check(logs)
    assert status == 0 and "no unsilenced problems" in line and "; 1 silenced" in line
    assert line.endswith("| errors=0 warnings=0 unseen=0 silenced=1\n")
    assert re.match(rf"{problem} until .*: ticket 7\n  .*ep1", run("silence", "--list").stdout)

    assert run("silence", "--remove", problem).exit_code == 0
    assert check(logs)[0] == 2
    assert run("silence", "--list").stdout == "Nothing is silenced.\n"
    assert run("silence", "--remove", problem).exit_code == 2


def test_a_problem_that_spreads_before_the_next_report_comes_back(logs):
    problem = first_id(logs)
    silence(problem)
    denied_on(logs, "ep2")
    assert check(logs)[0] == 2 and first_id(logs) == problem
    assert "No longer silenced: it has spread to ep2." in run("snapshot", logs).stdout
    silence(problem)
    assert check(logs)[0] == 0


def test_a_silence_of_an_unreported_id_takes_the_hosts_that_the_problem_first_has(logs, tmp_path, monkeypatch):
    problem = first_id(logs)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another account"))
    assert "Check the id" in silence(problem).stderr
    assert "not reported yet" in run("silence", "--list").stdout
    assert check(logs)[0] == 0
    denied_on(logs, "ep2")
    assert check(logs)[0] == 2


def test_a_silence_stays_in_its_pool(logs, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(f'[pools.east]\nhosts = ["{logs}"]\n[pools.west]\nhosts = ["{logs}"]\n')
    east, west = (("--config", config, "--pool", name) for name in ("east", "west"))
    problem = first_id(*east)
    assert first_id(*west) == problem
    unclear = silence(problem)
    assert unclear.exit_code == 2 and "Add --pool east or --pool west" in unclear.stderr
    silence(problem, "--pool", "west")
    assert [check(*sources)[0] for sources in (east, west, [logs])] == [2, 0, 2]
    assert run("silence", "--remove", problem, "--pool", "east").exit_code == 2


def test_hosts_of_another_ssh_config_file_are_another_pool(logs):
    def silenced_with(config):
        silences = silences_of(plan, Settings(ssh=Ssh(config=config)))
        silences.refresh([], is_whole=True)
        return len(silences.current)

    plan = Plan()
    plan.add("ep1")
    silence("f0000000a", "--pool", "/etc/east")
    assert [silenced_with(config) for config in ("/etc/east", "/etc/west", None)] == [1, 0, 0]


def test_a_silenced_problem_ranks_below_active_ones_with_its_symptoms(recorded):
    incident = recorded("incident")
    root = finding(snapshot(incident), "permission-denied")
    silence(root["id"])
    told = snapshot(incident)
    jsonschema.validate(told, json.loads(SCHEMA.read_text()))
    roots = [(one["active"], one["silenced"]) for one in told["findings"] if not one["caused_by"]]
    assert roots[:4] == [(True, False), (True, False), (True, True), (False, False)]
    symptoms = [one for one in told["findings"] if one["caused_by"] == root["id"]]
    assert symptoms and all(one["silenced"] for one in symptoms)
    assert finding(told, "permission-denied")["silence"]["reason"] == "ticket 7"
    assert check(incident)[0] == 2

    refused = silence(symptoms[0]["id"])
    assert refused.exit_code == 2 and f"Silence its cause, {root['id']}" in refused.stderr


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("text", ["⊖ Silenced: ", "Silenced until ", ": <b>[x](y)"]),
        ("markdown", ["### Silenced: ", r": &lt;b&gt;\[x\](y)"]),
        ("html", ['class="problem silenced"', "⊖ Silenced: ", ": &lt;b&gt;[x](y)"]),
        ("svg", ["1&#160;silenced", "&lt;b&gt;[x](y)"]),
        ("prometheus", ['condortui_problems{severity="error"} 0', 'condortui_problems_silenced{severity="error"} 1']),
    ],
)
def test_every_format_shows_it(logs, form, shown):
    silence(first_id(logs), reason="<b>[x](y)")
    text = run("snapshot", logs, "--format", form).stdout
    assert [words for words in shown if words not in text] == []


def test_an_anonymized_report_keeps_the_silence_and_hides_its_reason(recorded):
    incident = recorded("incident")
    silence(first_id(incident), reason="alice is on it")
    told = snapshot(incident, "--anonymize")
    assert [one["kind"] for one in told["findings"] if one["silenced"] and not one["caused_by"]] == [
        "permission-denied"
    ]
    assert "alice" not in json.dumps(told)


def test_a_damaged_file_is_reported_and_silences_nothing(logs):
    problem = first_id(logs)
    silence(problem)
    path = SilenceFile().path
    path.write_text(damaged := path.read_text()[:-5])
    status, line = check(logs)
    assert status == 2 and f"nothing is silenced: cannot read {path}: it is damaged" in line
    assert any("nothing is silenced" in note for note in snapshot(logs)["notes"])
    for result in (silence(problem), run("silence", "--list"), run("silence", "--remove", problem)):
        assert result.exit_code == 2 and "damaged" in result.stderr
    assert path.read_text() == damaged


def test_a_report_needs_no_state_folder(logs, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a file"))
    result = run("snapshot", logs)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "cannot write" in silence(first_id(logs)).stderr


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "give one of"),
        (["f0000000a", "--list"], "give one of"),
        (["f0000000a", "--for", "2h"], "needs --for and --reason"),
        (["--list", "--for", "2h"], "do not go with"),
        (["ep2", "--for", "2h", "--reason", "x"], "not a problem's id"),
        (["f0000000a", "--for", "2", "--reason", "x"], "not a length of time"),
        (["f0000000a", "--for", "0s", "--reason", "x"], "from 1 s to 90 days"),
        (["f0000000a", "--for", "91d", "--reason", "x"], "from 1 s to 90 days"),
        (["f0000000a", "--for", "2h", "--reason", " "], "give a reason"),
        (["f0000000a", "--for", "2h", "--reason", "x" * 201], "at most 200"),
    ],
)
def test_bad_usage(args, words):
    result = run("silence", *args)
    assert result.exit_code == 2 and words in result.stderr
    assert not SilenceFile().path.exists()


def test_a_discovered_pool_goes_by_its_central_manager(logs):
    plan = Plan()
    plan.discover("cm")
    findings = read(logs).pool.findings
    silences_of(plan, Settings(ssh=Ssh(config="/etc/east"))).refresh(findings, is_whole=True)
    silence(findings[0].id)
    for narrowed in ([], ["--pool", "cm"], ["--pool", "/etc/east"]):
        assert "(pool cm, on ep1" in run("silence", "--list", *narrowed).stdout
    silence("f0000000a", "--pool", "/etc/west")
    assert "(read with -F /etc/west)" in run("silence", "--list").stdout


@pytest.mark.parametrize(("ssh_config", "status"), [("/etc/east", 0), ("/etc/west", 2)])
def test_a_pool_that_has_just_been_named_is_one_pool(logs, ssh_config, status):
    findings = read(logs).pool.findings
    for label in ("", "lab"):
        plan = Plan(label=label)
        plan.discover("cm")
        silences_of(plan, Settings(ssh=Ssh(config="/etc/east"))).refresh(findings, is_whole=True)
    config_folder().mkdir(parents=True)
    (config_folder() / "config.toml").write_text(f'ssh.config = "{ssh_config}"\n[pools.lab]\ndiscover = "cm"\n')
    assert run("silence", findings[0].id, "--for", "1h", "--reason", "known").exit_code == status
    assert ("(pool lab, on ep1" in run("silence", "--list").stdout) is (status == 0)
