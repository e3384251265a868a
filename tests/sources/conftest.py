"""A folder of logs with nothing odd about it."""

import shutil

import pytest

from tests.sources.helpers import HOSTS


@pytest.fixture
def tidy(recorded, tmp_path):
    for host, file in HOSTS.items():
        (tmp_path / "tidy" / host).mkdir(parents=True)
        shutil.copy(recorded("claim-denied") / host / file, tmp_path / "tidy" / host)
    return tmp_path / "tidy"
