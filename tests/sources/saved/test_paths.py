"""Logs as people really have them give the same result as the tidy folder."""

import re
import textwrap

import pytest

from tests.helpers import finding, run, snapshot
from tests.sources.helpers import HOSTS, essence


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


def test_it_says_how_many_lines_it_did_not_understand():
    result = run(
        "snapshot",
        "-",
        input="Dear list,\nWidgetError: stuck\nwidgets = 0\n\n12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n",
    )
    assert "2 lines not understood" in result.stderr


def test_masked_addresses_and_a_clipped_code():
    told = snapshot(
        "-",
        input="7 (003.000.000) 08/02 23:13:39 Shadow exception!\n  Can no longer talk to condor_starter <xxx.xxx:yyy>\n",
    )
    assert finding(told, "shadow-exception")["jobs"] == ["3.0"]


def test_a_sites_time_format(tidy, tmp_path):
    before = essence(snapshot(tidy))
    for log in tidy.glob("*/*"):
        log.write_text(re.sub(r"(?m)^12/25/26 (\S+)", r"[25.Dec.2026 \1]", log.read_text()))
    assert "time_format" in run("snapshot", tidy).stderr
    (tmp_path / "config.toml").write_text('time_format = "[%d.%b.%Y %H:%M:%S] "')
    assert essence(snapshot(tidy, "--config", tmp_path / "config.toml")) == before


def test_other_sources_go_on(tidy, tmp_path):
    (tmp_path / "empty").mkdir()
    result = run("snapshot", tidy, tmp_path / "missing", tmp_path / "empty")
    assert result.exit_code == 0 and "DENY_DAEMON" in result.stdout
    assert [line.split(": ")[-1] for line in result.stderr.splitlines()] == [
        "no HTCondor logs in this folder",
        "No such file or directory",
    ]
