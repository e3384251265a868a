"""An archive is checked to its end before any of it is believed."""

import bz2
import gzip
import io
import tarfile

import pytest

from condortui.sources.saved import limits
from condortui.sources.saved.members import of_stream
from tests.export.reading import ROOT
from tests.helpers import finding, run, snapshot
from tests.sources.saved.packing import COMPRESSORS, FORMS, files_in, flipped, packed

LINE = b"12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"
TWO_HOSTS = {"ep1/StartLog": LINE, "ep2/StartLog": LINE}
SECOND_HEADER = packed(TWO_HOSTS, "tar").rindex(b"ep2/StartLog")


def refusal(data, *command):
    result = run(*(command or ["snapshot"]), "-", input=data)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_bundle_with_a_wrong_checksum_is_refused(tmp_path, version):
    data = (ROOT / f"tests/fixtures/bundle-{version}.tar.gz").read_bytes()
    (bundle := tmp_path / "b.tgz").write_bytes(flipped(data, (len(data) - 8) * 8))
    assert "damaged" in refusal(bundle.read_bytes())
    assert run("snapshot", "--check", bundle).exit_code == 3
    assert "damaged" in run("snapshot", "--demo", "--compare", bundle).stderr


@pytest.mark.parametrize("form", ["tar.gz", "tar.bz2", "tar.xz"])
def test_the_last_bytes_of_an_archive_are_checked(form):
    data = packed({**TWO_HOSTS, "padding": bytes(100_000)}, form)
    assert "damaged" in refusal(data[:-2])
    assert "damaged" in refusal(flipped(data, (len(data) - 3) * 8))


@pytest.mark.parametrize(
    "damage",
    [
        lambda tar: tar[:SECOND_HEADER],
        lambda tar: tar[: SECOND_HEADER + 9],
        lambda tar: flipped(tar, SECOND_HEADER * 8),
    ],
    ids=["cut between files", "cut in a header", "a wrong header"],
)
def test_a_tar_file_does_not_end_quietly_at_its_damage(damage):
    assert "damaged" in refusal(damage(packed(TWO_HOSTS, "tar")))


def test_a_log_does_not_vanish_from_a_zip_file_with_a_damaged_index():
    data = packed(TWO_HOSTS, "zip")
    assert "damaged" in refusal(flipped(data, (data.rindex(b"StartLog") + 7) * 8))
    length_of_first_comment = data.index(b"PK\x01\x02") + 32
    assert "damaged" in refusal(flipped(data, length_of_first_comment * 8 + 7))


def test_a_zip_name_that_is_not_utf8():
    data = packed({"é/StartLog": LINE}, "zip").replace("é".encode(), b"\xff\xfe")
    assert "name is not UTF-8" in refusal(data)


@pytest.mark.parametrize("form", ["tar", "zip"])
@pytest.mark.parametrize("name", ["", "."])
def test_a_member_with_no_name_is_read(tidy, form, name):
    told = snapshot("-", input=packed({name: (tidy / "ep2/StartLog").read_bytes()}, form))
    assert finding(told, "permission-denied")


@pytest.mark.parametrize("mtime", [1e18, -1e18, float("1e300")])
def test_a_file_time_that_is_no_date(mtime):
    told = snapshot("-", input=packed({"StartLog": LINE.replace(b"/26", b"")}, "tar", mtime))
    assert len(told["slots"]) == 1


@pytest.mark.parametrize("line", [b"\n", b"x\n"])
@pytest.mark.parametrize("form", [*COMPRESSORS, *FORMS[1:], "gz in a tar", "gz in a zip"])
def test_too_many_lines_are_refused(form, line):
    text = line * 200_000
    if form in COMPRESSORS:
        data = COMPRESSORS[form](text)
    elif form in FORMS:
        data = packed({"StartLog": text}, form)
    else:
        data = packed({"StartLog.gz": gzip.compress(text)}, form.split()[-1].replace("tar", "tar.gz"))
    assert "lines, which is the limit" in refusal(data)


def test_a_daemon_that_repeats_one_line_is_not_taken_for_a_bomb():
    assert of_stream("StartLog.xz", io.BytesIO(COMPRESSORS["xz"](LINE * 200_000))).members[0].error is None


def test_240_mb_of_newlines_are_refused():
    assert "lines, which is the limit" in refusal(bz2.compress(b"\n" * 1_000_000) * 240)


def test_a_huge_tar_header_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 1 << 20)
    entry = tarfile.TarInfo("StartLog")
    entry.pax_headers = {"comment": "x" * (4 << 20)}
    assert "unpacks to more than" in refusal(gzip.compress(entry.tobuf() + bytes(1024)))


def test_an_archive_of_compressed_logs_is_not_unpacked_again_for_each(tidy, monkeypatch):
    log = gzip.compress(files_in(tidy)["ep2/StartLog"] * 3, compresslevel=0)
    data = packed({f"ep{n}/StartLog.gz": log for n in range(20)})
    read_sizes = []

    class Counted(io.BytesIO):
        def readinto(self, buffer):
            return self.counted(super().readinto(buffer))

        def read(self, size=-1):
            block = super().read(size)
            self.counted(len(block))
            return block

        def counted(self, size):
            if len(self.getbuffer()) == len(data):
                read_sizes.append(size)
            return size

    stream = io.BytesIO(data)
    monkeypatch.setattr(io, "BytesIO", Counted)
    for member in of_stream("logs", stream).members:
        assert b"".join(member.blocks()) == gzip.decompress(log)
    assert 2 * len(data) <= sum(read_sizes) < 6 * len(data)
