"""Busy GPUs, a second startd, backfill slots and a peaceful stop, as HTCondor itself has them."""

import pytest

from tests.live import desk, stage
from tests.live.hosts import HOSTS
from tests.live.test_capacity import assert_same_slots

pytestmark = pytest.mark.pool

SITE = {
    "ep1": "MACHINE_RESOURCE_INVENTORY_GPUs = $(LIBEXEC)/condor_gpu_discovery -simulate:1,2 -properties",
    "ep2": """
        STARTD2 = $(STARTD)
        STARTD2_ARGS = -f -local-name STARTD2
        STARTD2.STARTD_NAME = second
        STARTD2.STARTD_ADDRESS_FILE = $(LOG)/.startd2_address
        STARTD2.EXECUTE = /var/lib/condor/execute2
        STARTD2.NUM_CPUS = 2
        STARTD2.NUM_SLOTS_TYPE_1 = 2
        DAEMON_LIST = $(DAEMON_LIST) STARTD2
        DC_DAEMON_LIST = + STARTD2
    """,
    "ep3": """
        NUM_SLOTS_TYPE_2 = 1
        SLOT_TYPE_2 = 100%
        SLOT_TYPE_2_PARTITIONABLE = true
        SLOT_TYPE_2_BACKFILL = true
    """,
}


@pytest.mark.parametrize("version", ["25", "23"])
def test_slots_and_cores_are_those_of_condor_status():
    stage.on("ep2", "install -d -o condor /var/lib/condor/execute2")
    for host, config in SITE.items():
        stage.restart(host, config)
    stage.until("cm", "condor_status -constraint 'TotalGPUs > 0 || BackfillSlot' -af Name | sed -n 2p")
    stage.submit(3, arguments=3600, request_gpus=1, require_gpus="GlobalMemoryMb > 1000")
    stage.submit(1, arguments=3600, request_gpus=1, require_gpus="GlobalMemoryMb > 9000")
    stage.submit(6, to="ep2", arguments=3600)
    stage.running(8)

    def assert_cores(free, **unusable):
        told = desk.snapshot(*HOSTS)
        assert_same_slots(told)
        assert told["totals"]["cpus"] == {"in_use": 8, "free": free, "unusable": unusable, "total": 16}
        assert [one["jobs"] for one in told["findings"] if one["kind"] == "no-match"] == [["ap1#2.0"]]

    desk.eventually(lambda: assert_cores(8))
    stage.on("ep1", "condor_off -peaceful -startd")
    stage.logged("ep1", "StartLog", "peaceful shutdown")
    stage.on("ep1", "condor_on -startd")
    desk.eventually(lambda: assert_cores(2, stopping=6))
    assert desk.snapshot("cm")["totals"]["cpus"]["unusable"] == {"stopping": 6}
