"""Logs as people really have them give the same result as the tidy folder."""

import gzip
import io
import os
import re
import shutil
import tarfile
import textwrap
import zipfile

import pytest

from condortui.sources import limits
from tests.helpers import finding, run, snapshot

HOSTS = {"cm": "NegotiatorLog", "ap1": "SchedLog", "ep2": "StartLog"}


def essence(told):
    findings = [(f["kind"], f["severity"], f["count"], f["summary"], f["jobs"]) for f in told["findings"]]
    return findings, told["slots"], told["jobs"]


def wrapped(text, indent=""):
    wrap = textwrap.TextWrapper(72, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(part for line in text.splitlines() for part in wrap.wrap(line))


MANGLES = {
    "as is": lambda text: text,
    "wrapped": wrapped,
    "wrapped and indented": lambda text: wrapped(text, "      "),
    "quoted twice": lambda text: textwrap.indent(wrapped(text), "> > "),
    "run together": lambda text: " ".join(text.split("\n")),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "tabs to spaces": lambda text: text.expandtabs(),
    "hard spaces": lambda text: text.replace("  ", " \xa0"),
    "indented": lambda text: textwrap.indent(text, "    "),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no terminators": lambda text: text.replace("...\n", ""),
    "numbered": lambda text: "".join(
        f"{n:6}\t{line}\n" if line[:1].isdigit() else f"{line}\n" for n, line in enumerate(text.splitlines())
    ),
}


@pytest.fixture
def tidy(recorded, tmp_path):
    for host, file in HOSTS.items():
        (tmp_path / "tidy" / host).mkdir(parents=True)
        shutil.copy(recorded("claim-denied") / host / file, tmp_path / "tidy" / host)
    return tmp_path / "tidy"


@pytest.mark.parametrize("mangle", MANGLES)
def test_a_mail_with_headings(tidy, mangle):
    sections = (
        f"{file} on {host}:\n\n{MANGLES[mangle]((tidy / host / file).read_text())}\n\n" for host, file in HOSTS.items()
    )
    told = snapshot("-", input=f"\ufeffHi all,\nmy jobs do not start.\n\n{''.join(sections)}Thanks!\n".encode())
    assert essence(told) == essence(snapshot(tidy))
    assert [host["name"] for host in told["hosts"]] == sorted(HOSTS)


@pytest.mark.parametrize("mangle", MANGLES)
def test_a_pasted_job_log(recorded, mangle):
    text = (recorded("exec-failed") / "ap1/job.log").read_text()
    assert essence(snapshot("-", input=f"Here is the log:\n{MANGLES[mangle](text)}\n\nAny ideas?")) == essence(
        snapshot("-", input=text)
    )


def test_greps_output(tidy):
    lines = (
        f"{host}/{file}:{n}:{line}\n"
        for host, file in HOSTS.items()
        for n, line in enumerate((tidy / host / file).read_text().splitlines())
    )
    assert essence(snapshot("-", input="".join(lines))) == essence(snapshot(tidy))


@pytest.mark.parametrize("log", ["ep2/StartLog", "ap1/SchedLog", "ap1/ShadowLog", "cm/NegotiatorLog", "ep2/MasterLog"])
def test_one_file_under_any_name(recorded, tmp_path, log):
    shutil.copy(recorded("incident") / log, tmp_path / "attachment-1.bin")
    assert essence(snapshot(tmp_path / "attachment-1.bin")) == essence(snapshot(recorded("incident") / log))


def test_it_says_how_many_lines_it_did_not_understand():
    result = run(
        "snapshot", "-", input="Dear list,\nsee below\n\n12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"
    )
    assert "2 lines not understood" in result.stderr


def test_masked_addresses_and_a_clipped_code():
    told = snapshot(
        "-",
        input="7 (003.000.000) 08/02 23:13:39 Shadow exception!\n  Can no longer talk to condor_starter <xxx.xxx:yyy>\n",
    )
    assert finding(told, "shadow-exception")["jobs"] == ["3.0"]


def test_a_log_with_no_year_borrows_its_neighbours(tmp_path):
    (tmp_path / "SchedLog").write_text("03/04/15 10:00:00 Got SIGHUP.\n")
    (tmp_path / "EventLog").write_text("001 (001.000.000) 03/04 10:00:01 Job executing on host: <192.0.2.1:1>\n...\n")
    assert snapshot(tmp_path)["jobs"][0]["runs"][0]["start"].startswith("2015-03-04")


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


def test_a_sites_time_format(tidy, tmp_path):
    before = essence(snapshot(tidy))
    for log in tidy.glob("*/*"):
        log.write_text(re.sub(r"(?m)^12/25/26 (\S+)", r"[25.Dec.2026 \1]", log.read_text()))
    assert "time_format" in run("snapshot", tidy).stderr
    (tmp_path / "config.toml").write_text('time_format = "[%d.%b.%Y %H:%M:%S] "')
    assert essence(snapshot(tidy, "--config", tmp_path / "config.toml")) == before


def test_any_other_daemons_log(tmp_path):
    (tmp_path / "CredLog").write_text('12/25/26 10:00:00 ERROR "no directory" at line 1 in file x\n')
    assert "no directory" in finding(snapshot(tmp_path), "daemon-crash")["summary"]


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
        (zip_of("notes.txt", "hello"), "no HTCondor logs in this archive"),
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


def test_other_sources_go_on(tidy, tmp_path):
    (tmp_path / "empty").mkdir()
    result = run("snapshot", tidy, tmp_path / "missing", tmp_path / "empty")
    assert result.exit_code == 0 and "DENY_DAEMON" in result.stdout
    assert [line.split(": ")[-1] for line in result.stderr.splitlines()] == [
        "no HTCondor logs in this folder",
        "No such file or directory",
    ]
