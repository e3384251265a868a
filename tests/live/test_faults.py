"""The faults of `faults.py`, each on its own pool."""

import pytest

from tests.live import faults, trial

pytestmark = pytest.mark.pool
FAULTS = trial.faults_in(faults)


@pytest.mark.parametrize("name", FAULTS)
def test_fault(name):
    trial.run(FAULTS[name], "paramiko")


@pytest.mark.parametrize("version", ["23"])
@pytest.mark.parametrize(
    ("name", "transport"), [("config-syntax", "ssh"), ("idle-host-dies", "paramiko"), ("held-then-removed", "ssh")]
)
def test_fault_on_the_older_htcondor(name, transport):
    trial.run(FAULTS[name], transport)
