import gzip
import json
import shutil
from pathlib import Path

import pytest

from condortui.cli import reading
from condortui.views.problems.comparison import Baseline, compare
from tests import replies
from tests.conftest import RECORDINGS
from tests.export.test_json import VALIDATOR
from tests.helpers import dated, engine_of, finding, problems, run, snapshot
from tests.samples import DENIAL

FIRST_RELEASE = Path(__file__).parent.parent / "fixtures/incident-first-release.json"
NOTHING = {"opened": [], "spread": [], "resolved": [], "unknown": [], "hosts_gone": [], "hosts_new": []}
NOTHING |= {"came_and_went": [], "hosts_drained": [], "hosts_no_longer_drained": []}


def saved(path, *args):
    assert run("snapshot", *args, "-o", path).exit_code == 0
    return path


def changes(old, *args):
    told = snapshot(*args, "--compare", old)
    VALIDATOR.validate(told)
    return {key: value for key, value in told["changes"].items() if key != "since"}


def ids(told):
    return [found["id"] for found in problems(told)]


@pytest.mark.parametrize("name", ["old.json", "old.tar.gz"])
def test_problems_open_and_are_resolved(recorded, tmp_path, name):
    healthy, incident = recorded("healthy"), recorded("incident")
    broken = ids(snapshot(incident))
    assert len(broken) == 3
    over = [found for found in snapshot(incident)["findings"] if not found["active"] and not found["caused_by"]]
    passed = [found["id"] for kind in ("claim-failed", "starter-crash") for found in over if found["kind"] == kind]
    told = changes(saved(tmp_path / name, healthy), incident)
    assert told == NOTHING | {"opened": broken, "came_and_went": passed}
    old = saved(tmp_path / name, incident)
    assert changes(old, healthy) == NOTHING | {"resolved": broken}
    assert changes(old, incident) == NOTHING
    assert changes(old, incident, "--since", "2030-01-01") == NOTHING


@pytest.mark.parametrize("scope", ["pool", "job"])
def test_only_narrows_the_changes(recorded, tmp_path, scope):
    healthy, incident = recorded("healthy"), recorded("incident")
    wanted = ids(snapshot(incident, "--only", scope))
    assert 0 < len(wanted) < 3
    assert changes(saved(tmp_path / "old.json", healthy), incident, "--only", scope)["opened"] == wanted
    old = saved(tmp_path / "old.json", incident)
    assert changes(old, healthy, "--only", scope)["resolved"] == wanted
    assert changes(old, incident, "--only", scope) == NOTHING


def test_a_snapshot_of_the_first_release_is_understood_though_its_ids_differ(recorded):
    old_ids = ids(json.loads(FIRST_RELEASE.read_text()))
    assert len(old_ids) == 3 and set(old_ids).isdisjoint(ids(snapshot(recorded("incident"))))
    assert changes(FIRST_RELEASE, recorded("incident")) == NOTHING
    assert changes(FIRST_RELEASE, recorded("healthy")) == NOTHING | {"resolved": old_ids}


def test_it_is_also_understood_when_its_evidence_has_rotated_away(recorded, tmp_path):
    old = json.loads(FIRST_RELEASE.read_text())
    for found in old["findings"]:
        found["evidence"] = []
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert changes(tmp_path / "old.json", recorded("incident")) == NOTHING


def schedd_that_logged(folder, line):
    (folder / "ap1").mkdir(parents=True)
    (folder / "ap1/SchedLog").write_text(f"{line}\n")
    return folder


@pytest.mark.parametrize("old_has_identities", [True, False])
@pytest.mark.parametrize("in_common", ["an excerpt", "the kind and the host"])
def test_a_problem_that_ends_and_another_that_begins_do_not_cancel_out(tmp_path, in_common, old_has_identities):
    before, after = (FIRST_RELEASE.with_name(f"{name}.tar.gz") for name in ("alice-wants-disk", "bob-wants-memory"))
    if in_common != "an excerpt":
        history = "03/02/25 10:00:00 ERROR opening history file (/var/lib/condor/spool/history): Permission denied"
        before = schedd_that_logged(tmp_path / "before", history)
        after = schedd_that_logged(
            tmp_path / "after", "03/03/25 10:00:00 Swap space exhausted! No more jobs can be run!"
        )
    old, new = snapshot(before), snapshot(after)
    (ended,), (begun,) = problems(old), problems(new)
    assert ended["kind"] == begun["kind"]
    if not old_has_identities:
        del ended["identity"]
        ended["id"] = "f00000001"
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert changes(tmp_path / "old.json", after) == NOTHING | {"opened": [begun["id"]], "resolved": [ended["id"]]}
    assert changes(tmp_path / "old.json", before) == NOTHING


def test_a_problem_beneath_a_new_cause_is_known_by_its_identity_alone(recorded, tmp_path):
    logs = recorded("claim-denied")
    now = snapshot(logs)
    alone = finding(now, "claim-failed") | {"id": "f00000001", "caused_by": None}
    alone |= {"summary": "in other words", "jobs": [], "evidence": []}
    for identity, resolved in ((alone["identity"], []), ("00000000", ["f00000001"])):
        (tmp_path / "old.json").write_text(json.dumps(now | {"findings": [alone | {"identity": identity}]}))
        assert changes(tmp_path / "old.json", logs)["resolved"] == resolved


def test_the_problem_of_a_host_that_has_gone_is_not_resolved(tmp_path):
    logs = tmp_path / "logs"
    for host in ("ep1", "ep2"):
        (logs / host).mkdir(parents=True)
        (logs / host / "StartLog").write_text(dated("10:00:00 slot1: Changing state: Owner -> Unclaimed"))
    (logs / "ep2/StartLog").write_text(
        dated(f"10:00:00 {DENIAL}DAEMON authorization policy denies IP address 192.0.2.11")
    )
    old = saved(tmp_path / "old.json", logs)
    shutil.rmtree(logs / "ep2")
    shutil.copytree(logs / "ep1", logs / "ep3")
    (denial,) = ids(json.loads(old.read_text()))
    assert changes(old, logs) == NOTHING | {"unknown": [denial], "hosts_gone": ["ep2"], "hosts_new": ["ep3"]}
    report = run("snapshot", logs, "--compare", old).stdout
    assert "  Unknown, because its host is not seen: " in report and "  Hosts gone: ep2\n  New hosts: ep3\n" in report


def test_the_same_fault_on_another_host_is_a_change_though_its_id_is_the_same():
    def pool_without_a_startd_on(*hosts):
        answers = []
        for host in ("ep1", "ep2"):
            running = ["master"] if host in hosts else ["master", "startd"]
            answers += [replies.processes(host, "10:00:00", *running), replies.config(host, "10:00:00")]
        return engine_of({"answers": answers}).pool

    old = Baseline.of(pool_without_a_startd_on("ep1"), now=0)
    (problem,) = old.problems
    moved = compare(old, pool_without_a_startd_on("ep2"))
    assert ([found.id for found in moved.opened], moved.spread, moved.resolved) == ([problem.id], [], [problem])
    spread = compare(old, pool_without_a_startd_on("ep1", "ep2"))
    assert (spread.opened, [found.id for found in spread.spread], spread.resolved) == ([], [problem.id], [])


def test_a_problem_whose_cause_has_been_found_is_not_resolved(recorded, tmp_path):
    logs = recorded("claim-denied")
    now = snapshot(logs)
    symptom_alone = finding(now, "claim-failed") | {"id": "f00000001", "caused_by": None}
    (tmp_path / "old.json").write_text(json.dumps(now | {"findings": [symptom_alone]}))
    assert changes(tmp_path / "old.json", logs) == NOTHING | {"opened": [finding(now, "permission-denied")["id"]]}


def test_a_problem_that_more_hosts_tell_better_is_the_same_problem(recorded, tmp_path):
    logs = recorded("claim-denied")
    old = saved(tmp_path / "old.json", logs / "ap1", logs / "cm")
    assert ids(json.loads(old.read_text())) != ids(snapshot(logs))
    assert changes(old, logs) == NOTHING | {"hosts_new": ["ap2", "ep1", "ep2", "ep3"]}


@pytest.mark.parametrize(
    ("form", "heading", "line"),
    [
        ("text", "\nChanges since 2026-", "  Resolved: <b>[x](y)␛"),
        ("markdown", "## Changes since 2026-", r"- Resolved: &lt;b&gt;\[x\](y)␛"),
        ("html", "<h2>Changes since 2026-", "<li>Resolved: &lt;b&gt;[x](y)␛</li>"),
    ],
)
def test_each_report_has_a_section_in_which_old_text_stays_text(recorded, tmp_path, form, heading, line):
    old = json.loads(FIRST_RELEASE.read_text())
    old["findings"][0]["summary"] = "<b>[x](y)\x1b"
    (tmp_path / "old.json.gz").write_bytes(gzip.compress(json.dumps(old).encode()))
    report = run("snapshot", recorded("healthy"), "--compare", tmp_path / "old.json.gz", "--format", form).stdout
    assert heading in report and line in report


def test_old_may_be_the_file_that_is_written(recorded, tmp_path):
    old = saved(tmp_path / "pool.json", recorded("healthy"))
    saved(old, recorded("incident"), "--compare", old)
    assert len(json.loads(old.read_text())["changes"]["opened"]) == 3


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (None, "No such file or directory"),
        (b"", "neither a JSON snapshot nor a bundle"),
        (b"12/25/26 10:00:00 a log", "neither a JSON snapshot nor a bundle"),
        (b'{"name": "other"}', "neither a JSON snapshot nor a bundle"),
        ((RECORDINGS / "healthy.tar.xz").read_bytes(), "neither a JSON snapshot nor a bundle"),
        (FIRST_RELEASE.read_bytes()[:2000], "not one whole JSON document"),
        (b'{"schema_version": 2}', "schema version 2, which needs a newer condortui"),
        (b'{"schema_version": 1, "as_of": null, "findings": [7]}', "damaged snapshot"),
        (
            b'{"schema_version": 1, "as_of": "0001-01-01T00:00:00+00:00", "findings": [], "hosts": []}',
            "damaged snapshot",
        ),
        (b'{"a":' * 100_000, "damaged snapshot"),
        (FIRST_RELEASE.with_name("bundle-v1.tar.gz").read_bytes()[:3000], "--compare"),
    ],
    ids=range(11),
)
def test_a_bad_old_is_refused_before_anything_is_read(tmp_path, monkeypatch, data, words):
    monkeypatch.setattr(reading, "start", lambda *_, **__: pytest.fail("a source was read"))
    if data is not None:
        (tmp_path / "old").write_bytes(data)
    result = run("snapshot", "--demo", "--compare", tmp_path / "old")
    assert result.exit_code == 2 and words in result.stderr and f"--compare {tmp_path}/old: " in result.stderr
    assert run("snapshot", "--demo", "--compare", tmp_path / "old", "--check").exit_code == 3


@pytest.mark.parametrize("option", [["--anonymize"], ["--format", "prometheus"]])
def test_options_that_cannot_go_with_it(option):
    result = run("snapshot", "--demo", "--compare", FIRST_RELEASE, *option)
    assert result.exit_code == 2 and option[-1] in result.stderr
