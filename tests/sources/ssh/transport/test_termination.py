"""However a command ends, no ssh that it started runs on."""

import signal
import subprocess

import pytest

from condortui.model.settings import Settings, Ssh
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan
from condortui.sources.ssh.fleet import Fleet
from condortui.sources.ssh.transport.connection import SshError
from condortui.sources.targets import Target
from tests.forked import Forked, become
from tests.helpers import CONDORTUI, until
from tests.processes import end, running
from tests.sources.ssh.helpers import both_transports
from tests.sshd import keygen
from tests.terminal import on_terminal

COMMANDS = ["console", "snapshot", "events", "events --follow", "watch", "doctor"]


@pytest.fixture
def clients(sshd):
    """Lists the ssh processes that talk to this test's server."""

    def listed():
        return running(f"ssh -F {sshd.config}")

    yield listed
    end(listed())


def connecting(sshd, command, transport="ssh"):
    """The server is frozen, so each login waits for its greeting."""
    sshd.start().signal(signal.SIGSTOP)
    options = ["-F", sshd.config, "--transport", transport, "--timeout", 3600]
    return on_terminal(*CONDORTUI, *command.split(), *options, "ep[1-3]")


def wait_for_logins(terminal, sshd):
    terminal.until(lambda: len(running(f"ssh -F {sshd.config} -oBatchMode")) == 3)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_while_connecting(sshd, clients, command, name, tmp_path, monkeypatch):
    (temporary := tmp_path / "t").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with connecting(sshd, command) as terminal:
        wait_for_logins(terminal, sshd)
        terminal.process.send_signal(signal.Signals[name])
        assert terminal.status() == (0 if (command, name) == ("watch", "SIGTERM") else -signal.Signals[name])
        assert clients() == [] and list(temporary.iterdir()) == []
        assert terminal.is_as_it_was and "Traceback" not in terminal.output


def test_a_signal_that_comes_many_times_does_not_cut_the_tidying_short(sshd, clients):
    with connecting(sshd, "snapshot") as terminal:
        wait_for_logins(terminal, sshd)
        for _ in range(1000):
            terminal.process.send_signal(signal.SIGTERM)
        terminal.status()
        assert clients() == []


@pytest.mark.parametrize("command", ["snapshot", "doctor"])
def test_a_proxy_command_is_ended(sshd, clients, command):
    sshd.configure(f"Host ep*\n ProxyCommand ssh -F {sshd.config} -oBatchMode=yes -W %h:%p jump")
    with connecting(sshd, command, "paramiko") as terminal:
        wait_for_logins(terminal, sshd)
        terminal.process.terminate()
        assert (terminal.status(), clients()) == (-signal.SIGTERM, [])


@pytest.mark.parametrize("command", ["snapshot", "doctor"])
def test_an_ssh_that_is_still_reading_its_config_is_ended(sshd, clients, command, tmp_path):
    """There is no terminal here, because one that closes would end that ssh by itself."""
    (hold := tmp_path / "hold").touch()
    sshd.configure(f'Match exec "while [ -e {hold} ]; do sleep 0.1; done"')
    process = Forked((0, 1, 2), become, [*CONDORTUI, command, "-F", sshd.config, "--timeout", 3600, "ep1"])
    try:
        until(clients)
        process.terminate()
        assert until(process.poll) == -signal.SIGTERM
        until(lambda: not clients())
    finally:
        hold.unlink()
        process.send_signal(signal.SIGKILL)


@both_transports
def test_a_thread_that_is_late_starts_nothing_after_the_end(sshd, logs, clients, transport):
    hub = Hub("", "live")
    fleet = Fleet(hub, Plan(), Settings(ssh=Ssh(transport, str(sshd.start().config))), follow=True, interactive=False)
    hub.close()
    with pytest.raises(SshError):
        fleet.connect(Target("ep1", "ep1", log_dir=str(logs)))
    assert clients() == [] and "Accepted" not in sshd.log


def test_sigterm_at_a_passphrase_prompt_turns_the_echo_back_on(sshd, logs):
    keygen(sshd.home / "locked", "-t", "ed25519", "-N", "OpenSesame42")
    (sshd.home / "authorized_keys").write_text((sshd.home / "locked.pub").read_text())
    sshd.configure(identity="locked")
    with on_terminal(*CONDORTUI, "snapshot", "-F", sshd.start().config, f"ep1:{logs}") as terminal:
        terminal.until(lambda: terminal.settings != terminal.first_settings)
        terminal.process.terminate()
        assert terminal.status() == -signal.SIGTERM and terminal.is_as_it_was


def test_under_nohup_sighup_is_still_ignored(sshd, logs):
    command = ["nohup", *CONDORTUI, "events", "--follow", "-F", sshd.start().config, f"ep1:{logs}"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
