"""The fixtures are as the last release with format 1 wrote them, after `snapshot` and `silence` of every problem."""

import json
from pathlib import Path

import pytest

from condortui.model.intake import InputError
from condortui.silences.covering import with_silences
from condortui.silences.file import SilenceFile
from condortui.silences.pool_silences import PoolSilences
from tests.conftest import RECORDINGS
from tests.helpers import problems, read, run, snapshot

TESTS = Path(__file__).parent.parent
ALICE, BOB = TESTS / "fixtures/alice-wants-disk.tar.gz", TESTS / "fixtures/bob-wants-memory.tar.gz"
NEVER_REPORTED = "f0123abcd"


def install(name, **changes):
    """Returns its entries, which are made to last."""
    saved = json.loads((TESTS / f"fixtures/silences-format-1/{name}.json").read_text())
    saved["silences"] = [entry | {"until": "8000-01-01T00:00:00+00:00"} | changes for entry in saved["silences"]]
    SilenceFile().path.parent.mkdir(parents=True)
    SilenceFile().path.write_text(json.dumps(saved))
    return saved["silences"]


def stored():
    return json.loads(SilenceFile().path.read_text())


@pytest.mark.parametrize(
    "name",
    [
        "incident",
        "only-a-master",
        "slot-user-missing",
        "startd-bound-to-loopback",
        "host-token-revoked.repaired",
        "parallel-job-hoards-slots",
    ],
)
def test_each_silence_covers_its_own_problem_and_only_its_id_changes(name):
    before = install(name)
    source = RECORDINGS / "incident.tar.xz" if name == "incident" else TESTS / f"faults/bundles/{name}.tar.gz"
    roots = {found["id"]: found for found in snapshot(source)["findings"] if not found["caused_by"]}
    after = stored()
    assert after["format_version"] == 2
    assert len({entry["id"] for entry in after["silences"]}) == len(before)
    for old, new in zip(before, after["silences"], strict=True):
        assert new == old | {"id": new["id"], "former_id": old["id"]}
        root = roots[new["id"]]
        assert root["silenced"] and (root["hosts"], root["severity"]) == (old["hosts"], old["severity"])


def test_a_silence_waits_for_its_problem_and_takes_no_other():
    before = install("alice-wants-disk")
    assert not problems(snapshot(BOB))[0]["silenced"]
    run("silence", problems(snapshot(BOB))[0]["id"], "--for", "1h", "--reason", "this rewrites the file")
    assert stored()["silences"][:2] == [entry | {"former_id": entry["id"]} for entry in before]
    assert "from the next report" in run("silence", "--list").stdout
    assert problems(snapshot(ALICE))[0]["silence"]["reason"] == "alice knows"
    listed = run("silence", "--list").stdout
    assert "from the next report" not in listed and NEVER_REPORTED in listed and "silence the problem again" in listed


@pytest.mark.parametrize("changes", [{"pool": "another"}, {"hosts": ["ap9"]}, {"severity": "info"}])
def test_it_covers_no_more_than_it_did(changes):
    install("alice-wants-disk", **changes)
    assert not problems(snapshot(ALICE))[0]["silenced"]


def test_the_former_id_lifts_it():
    old, _ = install("alice-wants-disk")
    assert problems(snapshot(ALICE))[0]["silenced"]
    assert run("silence", "--remove", old["id"]).exit_code == run("silence", "--remove", NEVER_REPORTED).exit_code == 0
    assert stored()["silences"] == []


def test_it_holds_and_can_be_lifted_while_hosts_are_being_read():
    install("alice-wants-disk")
    engine, silences = read(ALICE), PoolSilences("")
    silences.refresh(engine.pool.findings, is_whole=False)
    (root, *_) = with_silences(engine.pool.findings, silences.current)
    assert root.silenced and stored()["format_version"] == 1
    silences.lift(root)
    assert [entry["id"] for entry in stored()["silences"]] == [NEVER_REPORTED]


def test_it_holds_if_the_file_cannot_be_written(monkeypatch):
    def refuse(*_):
        raise InputError("cannot write")

    install("alice-wants-disk")
    monkeypatch.setattr(SilenceFile, "change", refuse)
    told = snapshot(ALICE)
    assert problems(told)[0]["silenced"] and "cannot write" not in str(told["notes"])
