"""What all the commands share: options, errors, imports and completion."""

import os
import subprocess
import sys

import pytest

from tests.forked import run_forked
from tests.helpers import CONDORTUI, run


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["events", "--demo", "--filter", "hots:ep2"], "no field 'hots:'"),
        (["events", "--demo", "--filter", "/(/"], "bad regex"),
        (["events", "--demo", "--filter", "severity:bad"], "try error"),
        (["snapshot", "--demo", "--job", "x"], "is not a job"),
        (["snapshot", "--demo", "--job", "99.0"], "not in the logs"),
        (["snapshot", "--demo", "--timezone", "Mars/Olympus"], "unknown time zone"),
        (["snapshot", "--demo", "-o", "/no/such/folder/x"], "cannot write"),
        (["snapshot", "--pool", "lab"], "no pool 'lab'"),
        (["snapshot", "--", "-oProxyCommand=x"], "not a host name"),
        (["snapshot", "ep[9-1]"], "low to high"),
        (["snapshot", "ep[1-999999999]"], "more than 10,000"),
        (["snapshot", "-F", "./missing", "ep1"], "no such SSH config"),
        (["--demo"], "needs a terminal"),
    ],
)
def test_bad_usage_gets_one_line(args, cause):
    result = run(*args)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and cause in result.stderr


def test_with_nothing_to_read_it_offers_the_demo(monkeypatch):
    monkeypatch.setattr(os.path, "isdir", lambda _: False)
    assert "--demo" in run().stderr


def test_headless_commands_import_neither_textual_nor_paramiko():
    code = "import sys; from condortui.cli import main; main(['snapshot', '--demo'], standalone_mode=False); assert not {'textual', 'paramiko'} & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("words", "offered"),
    [("condortui sn", "snapshot"), ("condortui --dis", "--discover"), ("condortui snapshot --format ht", "html")],
)
def test_shell_completion(words, offered, monkeypatch):
    monkeypatch.setenv("_CONDORTUI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
    assert offered in run_forked(*CONDORTUI).stdout


def test_the_help_lists_version_and_it_works_after_other_options():
    assert "--version" in run("--help").stdout
    assert run("--demo", "--version").stdout == run("--version").stdout
