import re

import pytest

from condortui.export import FORMATS
from tests.export.reading import exported
from tests.helpers import POOLS, run, snapshot


@pytest.mark.parametrize("form", FORMATS)
def test_anonymize_leaves_no_name_or_address(recorded, form):
    text = exported(recorded("incident"), form, "--anonymize")
    assert re.search(r"host-[a-z]", text)
    assert re.findall(r"alice|bob|pool\.test|192\.0\.2\.|\b(?:ap[12]|ep[123]|cm)\b", text) == []


@pytest.mark.parametrize("pool", POOLS)
def test_an_anonymized_bundle_diagnoses_the_same(recorded, tmp_path, pool):
    def shape(told):
        findings = sorted(
            (f["kind"], f["severity"], f["count"], f["active"], len(f["jobs"]), len(f["hosts"]), f["caused_by"] is None)
            for f in told["findings"]
        )
        return (
            findings,
            sorted(slot["state"] for slot in told["slots"]),
            sorted((job["status"], len(job["runs"])) for job in told["jobs"]),
        )

    run("snapshot", recorded(pool), "--anonymize", "-o", tmp_path / "public.tar.gz")
    assert shape(snapshot(tmp_path / "public.tar.gz")) == shape(snapshot(recorded(pool)))


def test_anonymize_finds_names_in_odd_places(tmp_path):
    (tmp_path / "SchedLog").write_text(
        '12/25/26 10:00:00 ERROR "/home/carol/thesis/run.sh for carol@lab.example.org at <[2001:db8::7]:9618?addrs=[2001-db8--7]-9618'
        '&CCBID=198.51.100.4:9618%3faddrs%3d198.51.100.4-9618%26alias%3dbroker.example.org> /DC=org/CN=Carol Jones" at line 1 in file x\n'
    )
    text = exported(tmp_path, "bundle", "--anonymize")
    assert re.findall(r"(?i)carol|thesis|example\.org|broker|db8.{1,2}7|198\.51", text) == [] and "run.sh" in text
