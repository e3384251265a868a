import io
import json
import re
import tarfile
import time

import pytest

from condortui import export
from condortui.views.report import report
from tests.export.reading import ROOT
from tests.helpers import engine_of, run, snapshot
from tests.views.logs import changes


@pytest.mark.parametrize("pool", ["incident", "disk-full", "no-match", "verbose"])
def test_a_bundle_opens_the_same_in_another_zone(recorded, tmp_path, monkeypatch, pool):
    run("snapshot", recorded(pool), "-o", tmp_path / "pool.tar.gz")
    before = snapshot(recorded(pool))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    after = snapshot(tmp_path / "pool.tar.gz")
    for part in ("findings", "jobs", "slots"):
        assert without_clock_times(after[part]) == without_clock_times(before[part])


def without_clock_times(part):
    """A sentence gives the time of day in the reader's zone, as the screen does."""
    return re.sub(r"at \d\d:\d\d:\d\d", "at", json.dumps(part))


def test_a_bundle_remembers_who_was_not_seen(hostile, tmp_path):
    run("snapshot", hostile, tmp_path / "missing", "-o", tmp_path / "pool.tgz")
    before = {host["name"]: host["status"] for host in snapshot(hostile, tmp_path / "missing")["hosts"]}
    after = {host["name"]: host["status"] for host in snapshot(tmp_path / "pool.tgz")["hosts"]}
    assert "failed" in after.values()
    assert after == before


def test_a_version_1_bundle_opens():
    told = snapshot(ROOT / "tests/fixtures/bundle-v1.tar.gz")
    assert told["findings"][0]["summary"] == "ep2 refuses claims from ap1: DENY_DAEMON lists 192.0.2.11"
    assert (len(told["slots"]), len(told["jobs"]), told["hosts"][-1]["utc_offset_seconds"]) == (8, 3, -21600)


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [(b'{"format_version": 3}', "upgrade"), (b"[]", "damaged"), (b'{"format_version": 1}', "damaged")],
)
def test_a_bundle_that_we_cannot_read_says_so(tmp_path, manifest, cause):
    with tarfile.open(tmp_path / "b.tgz", "w:gz") as tar:
        info = tarfile.TarInfo("condortui-bundle.json")
        info.size = len(manifest)
        tar.addfile(info, io.BytesIO(manifest))
    result = run("snapshot", tmp_path / "b.tgz")
    assert result.exit_code == 2 and cause in result.stderr


def test_a_bundle_is_harmless_to_unpack():
    engine = engine_of({"../StartLog": changes(0, 1)}, raw_cap=1e9)
    bundle = export.render(report(engine.pool, "", "saved", engine.now), "bundle")
    with tarfile.open(fileobj=io.BytesIO(bundle)) as tar:
        assert tar.getnames() == ["condortui-bundle.json", "logs/_./StartLog"]
