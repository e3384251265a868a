import pytest

from condortui.model.logs.files import daemon_of, file_of, is_off_limits, log_of


@pytest.mark.parametrize(
    ("file", "daemon"),
    [
        ("SchedLog", "schedd"),
        ("MatchLog", "negotiator"),
        ("StarterLog.slot1_3", "starter"),
        ("JobRouterLog", "jobrouter"),
        ("CredLog", "cred"),
        ("Schedd2Log", "schedd2"),
        ("dprintf_failure.STARTD", "startd"),
        ("kern.log", "kernel"),
        ("condor_status", "census"),
        ("job.log", None),
    ],
)
def test_a_files_name_tells_its_writer(file, daemon):
    assert daemon_of(file) == daemon


def test_a_daemon_that_is_not_listed_gets_the_usual_name():
    assert file_of("some_thing") == "SomeThingLog"


def test_rotated_files_sort_from_oldest_to_newest():
    suffixes = [".20261224", ".20261224T010000.gz", "-20261225", ".10", ".2.gz", ".1", ".old", ".gz", ""]
    parts = [log_of(f"StartLog{suffix}") for suffix in suffixes]
    assert {part.log for part in parts} == {"StartLog"}
    assert [part.order for part in parts] == sorted({part.order for part in parts})


def test_a_starters_number_is_not_a_rotation():
    assert log_of("StarterLog.1").log == "StarterLog.1"


def test_files_that_may_hold_secrets_are_off_limits():
    assert all(map(is_off_limits, [".startd_claim_id", "job_queue.log", "core.81", "history", "ProcLog"]))
    assert not any(map(is_off_limits, ["StartLog", "job.log"]))
