import stat
import sys

import pytest

from condortui import __version__
from tests.forked import run_forked
from tests.helpers import CONDORTUI, run
from tests.terminal import on_terminal


@pytest.fixture
def log(tmp_path):
    return tmp_path / "debug.log"


@pytest.mark.parametrize("command", ["snapshot --demo", "events --demo", "doctor --demo", "silence --list", "watch -"])
def test_every_command_takes_it_before_or_after_its_name(log, command):
    for arguments in ([*command.split(), "--debug-log", log], ["--debug-log", log, *command.split()]):
        run_forked(*CONDORTUI, *arguments)
    assert log.read_text().count(f"condortui {__version__}") == 2
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_an_existing_file_keeps_its_text_and_becomes_private(log):
    log.write_text("earlier\n")
    log.chmod(0o644)
    run("silence", "--list", "--debug-log", log)
    assert log.read_text().startswith("earlier\n") and stat.S_IMODE(log.stat().st_mode) == 0o600


def test_a_file_that_cannot_be_opened_is_refused(tmp_path):
    result = run("snapshot", "--demo", "--debug-log", tmp_path / "missing/log")
    assert result.exit_code == 2 and "No such file or directory" in result.stderr
    result = run("snapshot", "--demo", "--check", "--debug-log", tmp_path)
    assert result.exit_code == 3 and "Is a directory" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_told_once_and_stops_nothing():
    result = run("snapshot", "--demo", "--debug-log", "/dev/full")
    assert (result.exit_code, result.stdout) == (0, run("snapshot", "--demo").stdout)
    assert result.stderr.count("cannot write /dev/full: No space left on device") == 1
    assert "Traceback" not in result.stderr


def test_the_command_line_is_masked(log):
    run_forked(*CONDORTUI, "events", "--demo", "--filter", "token=hunter2", "--debug-log", log)
    assert "events --demo --filter token=***" in log.read_text()


@pytest.mark.parametrize(("command", "broken"), [("console", "advance"), ("snapshot", "read_all")])
def test_a_crash_is_logged(log, command, broken):
    code = f"import condortui.cli, condortui.engine as e; e.Engine.{broken} = lambda *_: 1 / 0; condortui.cli.main()"
    with on_terminal(sys.executable, "-c", code, command, "--demo", "--debug-log", log) as terminal:
        assert terminal.status() == 1 and terminal.is_as_it_was
    assert "Traceback" in log.read_text() and "ZeroDivisionError" in log.read_text()
