"""The console on a real pseudo-terminal. These also fail if Textual's private driver changes under ours."""

import os
import signal

import pytest

from tests.helpers import CONDORTUI
from tests.processes import family, is_stopped
from tests.terminal import in_a_shell, on_terminal

FIRST_SCREEN = "Problems"
CTRL_Z = "\x1a"


@pytest.fixture
def console():
    with on_terminal(*CONDORTUI, "--demo") as terminal:
        terminal.wait_for(FIRST_SCREEN)
        assert "alternate screen" in terminal.modes and terminal.settings != terminal.first_settings
        yield terminal


@pytest.fixture
def shell():
    with in_a_shell("--demo") as terminal:
        terminal.wait_for(FIRST_SCREEN)
        yield terminal


def quit_to_the_shell(shell):
    shell.wait_for("ready> ", after_typing="q")
    shell.wait_for("status 0", after_typing="echo status $?\n")
    assert shell.is_as_it_was


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", -15), ("SIGHUP", -1), ("SIGINT", 0)])
def test_a_signal_leaves_the_terminal_as_it_was(console, name, status):
    console.process.send_signal(signal.Signals[name])
    assert console.status() == status
    assert console.is_as_it_was and "Traceback" not in console.output


def test_it_ends_when_its_window_is_closed(console):
    console.hang_up()
    assert console.status() == -signal.SIGHUP


def test_it_ends_with_its_window_even_if_sighup_is_ignored():
    with on_terminal("sh", "-c", 'trap "" HUP; exec "$@"', "sh", *CONDORTUI, "--demo") as console:
        console.wait_for(FIRST_SCREEN)
        console.hang_up()
        console.status()


def test_q_quits_after_sigstop_and_sigcont(console):
    for _ in range(3):
        console.process.send_signal(signal.SIGSTOP)
        console.until(lambda: is_stopped(console.process.pid))
        console.process.send_signal(signal.SIGCONT)
        console.wait_for(FIRST_SCREEN)
    console.type("q")
    assert console.status() == 0
    assert console.is_as_it_was


def test_ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back(shell):
    for _ in range(2):
        shell.wait_for("Stopped", after_typing=CTRL_Z)
        assert shell.is_as_it_was
        shell.wait_for(FIRST_SCREEN, after_typing="fg\n")
    quit_to_the_shell(shell)


def test_ctrl_z_with_no_shell_to_return_to_does_not_freeze_it(console):
    console.wait_for("\x1b[?1049h", after_typing=CTRL_Z)
    console.type("q")
    assert console.status() == 0
    assert console.is_as_it_was


def test_fg_after_sigstop_draws_the_screen_again_at_its_new_size(shell):
    os.kill(shell.foreground, signal.SIGSTOP)
    shell.wait_for("Stopped")
    shell.resize(180, 30)
    shell.wait_for("─" * 120, after_typing="fg\n")
    quit_to_the_shell(shell)


@pytest.mark.parametrize("name", ["SIGTSTP", "SIGSTOP"])
def test_in_the_background_it_leaves_the_terminal_to_the_shell(shell, name):
    os.kill(shell.foreground, signal.Signals[name])
    shell.wait_for("Stopped")
    shell.wait_for("&", after_typing="bg\n")
    shell.until(lambda: shell.is_as_it_was)
    shell.wait_for(FIRST_SCREEN, after_typing="fg\n")
    quit_to_the_shell(shell)


@pytest.mark.parametrize("name", ["SIGTSTP", "SIGSTOP"])
def test_a_stopped_console_can_be_killed(shell, name):
    os.kill(shell.foreground, signal.Signals[name])
    shell.wait_for("Stopped")
    shell.type("kill %1\n")
    shell.until(lambda: family(shell.process.pid) == [shell.process.pid])
    shell.until(lambda: shell.is_as_it_was)


def test_it_draws_on_the_terminal_when_standard_error_is_a_file(tmp_path):
    with in_a_shell("--demo", ending=f"2>{tmp_path}/err") as shell:
        shell.wait_for(FIRST_SCREEN)
        quit_to_the_shell(shell)
    assert (tmp_path / "err").read_text() == ""
