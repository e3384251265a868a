"""A server, and a log folder for it to serve."""

from contextlib import closing

import pytest

from condortui.sources.ssh.asking import asker, questions, script
from condortui.sources.ssh.transport.with_paramiko import ParamikoConnection
from tests.sources.ssh.condor import Condor
from tests.sources.ssh.helpers import LINE
from tests.sources.ssh.stopwatch import Stopwatch, TimedPipe
from tests.sshd import Sshd


@pytest.fixture
def sshd(tmp_path):
    server = Sshd(tmp_path / "sshd")
    yield server
    server.stop()


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/StartLog").write_text(LINE)
    return tmp_path / "logs"


@pytest.fixture
def condor(sshd, logs):
    """Stand-ins for a healthy HTCondor, on a server that has started."""
    return Condor(sshd.start(), logs)


@pytest.fixture
def impatient(monkeypatch):
    """Every question is repeated at once."""
    monkeypatch.setattr(asker, "_EVERY", dict.fromkeys(asker._EVERY, 0.1))
    monkeypatch.setattr(asker, "_REST_FACTOR", 0)


@pytest.fixture
def stopwatch(sshd, monkeypatch):
    """Commands that paramiko runs on the host are timed by it."""
    open_pipe = ParamikoConnection.open

    def open_timed(connection, command):
        pipe = open_pipe(connection, command)
        return TimedPipe(pipe, watch) if command else pipe

    with closing(Stopwatch(sshd.home)) as watch:
        monkeypatch.setattr(ParamikoConnection, "open", open_timed)
        for module in (asker, questions, script):
            monkeypatch.setattr(module, "time", watch)
        yield watch
