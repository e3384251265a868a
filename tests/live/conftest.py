import os

import pytest

from tests.live import image, pool


@pytest.fixture
def version():
    """Of HTCondor. A test that needs another has a parameter of this name."""
    return image.version()


@pytest.fixture(autouse=True)
def fresh_pool(version, monkeypatch):
    """Each of pytest-xdist's workers has a pool of its own name, and starts it anew for every test."""
    prefix = os.environ.get("POOL_NAME", "test")
    worker = os.environ.get("PYTEST_XDIST_WORKER", "alone")
    monkeypatch.setenv("POOL_NAME", f"{prefix}-{worker}")
    monkeypatch.setenv("POOL_VERSION", version)
    with pool.fresh():
        yield
