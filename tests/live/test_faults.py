"""The faults of `faults.py`, each on its own pool."""

import pytest

import tests.live.faults  # noqa: F401  Importing it fills FAULTS.
from tests.live import trial

pytestmark = pytest.mark.pool


@pytest.mark.parametrize("name", trial.FAULTS)
def test_fault(name):
    trial.run(trial.FAULTS[name], "paramiko")


@pytest.mark.parametrize("version", ["23"])
@pytest.mark.parametrize(
    ("name", "transport"), [("config-syntax", "ssh"), ("idle-host-dies", "paramiko"), ("held-then-removed", "ssh")]
)
def test_fault_on_the_older_htcondor(name, transport):
    trial.run(trial.FAULTS[name], transport)
