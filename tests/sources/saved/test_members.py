"""Archives and compressed files give the same result as plain files, and bad ones are refused."""

import gzip
import io
import os
import shutil
import tarfile
import zipfile

import pytest

from condortui.sources.saved import limits
from tests.helpers import finding, run, snapshot
from tests.sources.helpers import essence


def tar_of(count, size=0):
    out = io.BytesIO()
    for n in range(count):
        info = tarfile.TarInfo(f"h{n}/StartLog")
        info.size = size
        out.write(info.tobuf())
    return out.getvalue()


def zip_of(name, data):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize("form", ["gztar", "xztar", "tar", "zip"])
def test_archives(recorded, tmp_path, form):
    archive = shutil.make_archive(tmp_path / "logs", form, recorded("rotation").parent)
    assert essence(snapshot(archive)) == essence(snapshot(recorded("rotation")))
    assert len(os.listdir(tmp_path)) == 1


def test_rotated_and_compressed_files(tidy):
    before, log = essence(snapshot(tidy)), tidy / "ep2/StartLog"
    lines = log.read_bytes().splitlines(keepends=True)
    log.with_name("StartLog.20261224T010000.gz").write_bytes(gzip.compress(b"".join(lines[:60])))
    log.with_name("StartLog.20261225T010000").write_bytes(b"".join(lines[60:130]))
    log.with_name("StartLog.old").write_bytes(b"".join(lines[130:150]))
    log.write_bytes(b"".join(lines[150:]))
    assert essence(snapshot(tidy)) == before


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no HTCondor log lines"),
        (b"Dear list,\nhelp!\n", "no HTCondor log lines"),
        (bytes(range(256)) * 50, "no HTCondor log lines"),
        ("12/25/26 10:00:00 Got SIGHUP.\n".encode("utf-16"), "UTF-16"),
        (b"x" * (2 * limits.LINE), "longer than 1 MiB"),
        (gzip.compress(b"\n" * 3_000_000), "unpacks to more than"),
        (zip_of("StartLog", b"\n" * 3_000_000), "unpacks to more than"),
        (tar_of(1, 1 << 32), "unpacks to more than"),
        (tar_of(30), "more than 20 files"),
        (zip_of("notes.md", "hello"), "no HTCondor logs in this archive"),
        (zip_of("StartLog", "hello")[:-10], "not a zip file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_that_names_the_cause(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 2 << 20)
    monkeypatch.setattr(limits, "MEMBERS", 20)
    (tmp_path / "input").write_bytes(data)
    result = run("snapshot", tmp_path / "input")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_a_clipped_gzip_keeps_what_came_before_the_cut(tidy):
    log = tidy / "ep2/StartLog"
    log.with_name("StartLog.gz").write_bytes(gzip.compress(log.read_bytes())[:-30])
    log.unlink()
    told = snapshot(tidy)
    assert finding(told, "permission-denied")["hosts"][0] == "ep2"
    assert "StartLog.gz" in told["hosts"][2]["unreadable"]
