"""Stories that stay whole sentences, and tell of one thing once."""

import pytest

from tests.helpers import diagnose, finding


@pytest.mark.parametrize(
    ("address", "summary"),
    [
        ("<192.0.2.22:9618?alias=ep2>", "2 jobs started again on ep2, with no recorded end of their run on ep2"),
        ("", "2 jobs started again, with no recorded end of their first run"),
    ],
)
def test_a_second_run_is_told_whether_or_not_its_hosts_are_known(address, summary):
    log = "".join(
        f"001 (00{cluster}.000.000) 2026-12-25 {time} Job executing on host: {address}\n...\n"
        for time in ("10:00:00", "10:05:00")
        for cluster in (1, 2)
    )
    assert finding(diagnose({"ap1/EventLog": log}), "duplicate-execution")["summary"] == summary


def test_the_crash_of_a_daemon_with_a_local_name_is_told_once():
    own = """
        09:00:00 ** condor_schedd (CONDOR_SCHEDD) STARTING UP
        Caught signal 11: si_code=1, si_pid=0, si_uid=0, si_addr=0x0
        Stack dump for process 616 at timestamp 1798192800 (10 frames)
    """
    master = "10:00:00 The SCHEDD2 (pid 616) died due to signal 11 (Segmentation fault)"
    crash = finding(diagnose({"ap1/Schedd2Log": own, "ap1/MasterLog": master}), "daemon-crash")
    assert {line["file"] for line in crash["evidence"]} == {"Schedd2Log", "MasterLog"}
