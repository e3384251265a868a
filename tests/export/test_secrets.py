"""No output has a secret, whether it came in a log or in a bundle that an older release masked less well."""

import io
import tarfile

import pytest

from condortui.export import FORMATS
from tests import replies as said
from tests.export.reading import exported
from tests.export.test_bundled_answers import saved
from tests.helpers import engine_of, run
from tests.replies import HELD, job_ad

SECRETS = "--api-key=hunter1 -password hunter2 PGPASS=hunter3 https://ann:hunter/4@example.org/f?k=hunter5 end"
MASKED = "--api-key=*** -password *** PGPASS=*** https://***@example.org/f?... end"


@pytest.fixture
def old_bundle(tmp_path):
    job = job_ad("1.0", HELD, "09:00:00", Args="HERE", HoldReason="it failed: HERE", HoldReasonCode=13)
    answers = [said.config("ap1", "10:00:00", CRON_ARGS="HERE"), said.queue("ap1", "10:00:00", job)]
    log = '10:00:00 ERROR "cannot run HERE" at line 1 in file x.cpp\n'
    new = saved(engine_of({"ap1/SchedLog": log, "answers": answers}, raw_cap=1e9), tmp_path / "new.tgz")
    with tarfile.open(new) as source, tarfile.open(tmp_path / "old.tgz", "w:gz") as target:
        for member in source:
            data = source.extractfile(member).read().replace(b"HERE", SECRETS.encode())
            member.size = len(data)
            target.addfile(member, io.BytesIO(data))
    return tmp_path / "old.tgz"


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_has_a_secret_of_an_old_bundle(old_bundle, form):
    text = exported(old_bundle, form)
    assert "hunter" not in text
    assert MASKED in text or form not in ("text", "json", "bundle")


def test_no_event_has_a_secret_of_an_old_bundle(old_bundle):
    assert f"cannot run {MASKED}" in run("events", old_bundle, "--all").stdout
