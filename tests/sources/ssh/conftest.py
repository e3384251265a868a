"""A server, and a log folder for it to serve."""

import pytest

from tests.sources.ssh.helpers import LINE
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
