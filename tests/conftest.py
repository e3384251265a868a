import fcntl
import gc
import json
import multiprocessing.util
import os
import signal
import sys
import tarfile
import time
from itertools import count
from pathlib import Path

import pytest

RECORDINGS = Path(__file__).with_name("recorded")
_HOMES = count()

# Without cached bytecode, every program that a test starts would compile condortui again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

multiprocessing.util.get_temp_dir()  # The fork server's socket goes here, and not where some test points TMPDIR.


def pytest_collection():
    """The garbage collector would visit every module and every test again and again, though they all stay."""
    gc.disable()


def pytest_collection_finish():
    gc.freeze()
    gc.unfreeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """Fixtures that tests share are made before `own_world`, and a report reads and writes the state folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def own_world(monkeypatch, tmp_path_factory):
    """No test sees the developer's zone, config or agent, or what another test typed at a prompt."""
    home = tmp_path_factory.getbasetemp() / f"home{next(_HOMES)}"  # Few tests write there, so it is not made.
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home / name))
    for name in ("SSH_AUTH_SOCK", "CONDORTUI_CONFIG", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("condortui.sources.unexpected._typed", set())
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """A path, by name, that all workers share. The first to ask for it has `make` make it."""
    own = tmp_path_factory.getbasetemp()
    root = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "shared"
    root.mkdir(exist_ok=True)

    def path_of(name, make):
        with (root / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (root / name).exists():
                make(root / name)
        return root / name

    return path_of


@pytest.fixture(scope="session")
def recorded(made_once):
    """The logs of a recorded pool, by name. Its truth.json is beside them."""

    def unpack(folder):
        with tarfile.open(RECORDINGS / f"{folder.name}.tar.xz") as archive:
            for member in archive:
                if member.isfile():
                    (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / member.name).write_bytes(archive.extractfile(member).read())

    return lambda name: made_once(name, unpack) / "logs"


@pytest.fixture(scope="session")
def told_of(made_once, recorded):
    """The JSON snapshot of a recorded pool, by name. Not for a test that changes the config or patches condortui."""
    from tests.helpers import snapshot

    def told(name):
        saved = made_once(f"{name}.json", lambda path: path.write_text(json.dumps(snapshot(recorded(name)))))
        return json.loads(saved.read_text())

    return told


@pytest.fixture(autouse=True, scope="session")
def interrupts_are_heard():
    """A shell starts a background job with SIGINT ignored, and the programs that we start would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
