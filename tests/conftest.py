import os
import signal
import sys
import tarfile
import time
from pathlib import Path

import pytest

RECORDINGS = Path(__file__).with_name("recorded")

# Without cached bytecode, every program that a test starts would compile condortui again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """Fixtures that tests share are made before `own_world`, and a report reads and writes the state folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def own_world(monkeypatch, tmp_path_factory):
    """No test sees the developer's zone, config or agent, or what another test typed at a prompt."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home / name))
    for name in ("SSH_AUTH_SOCK", "CONDORTUI_CONFIG", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("condortui.sources.unexpected._typed", set())
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The logs of a recorded pool, by name. Its truth.json is beside them."""
    root = tmp_path_factory.mktemp("recorded")

    def unpack(name):
        if not (root / name).exists():
            with tarfile.open(RECORDINGS / f"{name}.tar.xz") as archive:
                for member in archive:
                    if member.isfile():
                        (root / name / member.name).parent.mkdir(parents=True, exist_ok=True)
                        (root / name / member.name).write_bytes(archive.extractfile(member).read())
        return root / name / "logs"

    return unpack


@pytest.fixture(autouse=True, scope="session")
def interrupts_are_heard():
    """A shell starts a background job with SIGINT ignored, and the programs that we start would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
