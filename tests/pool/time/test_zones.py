import time

import pytest

from condortui.model.intake import Chunk, HostReport, Link
from condortui.views.jobs import timeline
from tests.helpers import NOW, as_json, diagnose, engine_of, finding, snapshot
from tests.samples import AP, accepted, activated, banner, shadowed


def pair(startd_time):
    return {
        "ap1/SchedLog": banner("schedd", AP) + shadowed("1.0", "10:00:00"),
        "ap1/ShadowLog": accepted("1.0", "10:00:00"),
        "ep1/StartLog": activated("1.0", startd_time),
    }


@pytest.mark.parametrize(
    ("time", "offset", "skew"),
    [("15:30:00", 19800, 0), ("15:45:01", 20700, 1), ("04:10:00", -21600, 600), ("09:59:53", 0, -7)],
)
def test_zone_and_skew_come_from_a_moment_that_both_hosts_logged(time, offset, skew):
    engine = engine_of(pair(time))
    ep1 = as_json(engine)["hosts"][1]
    assert (ep1["utc_offset_seconds"], ep1["clock_skew_seconds"]) == (offset, skew)
    assert [row.event.kind for row in timeline(engine.pool, engine.pool.jobs.by_id["ap1#1.0"])][:2] == [
        "shadow-started",
        "activation-requested",
    ]


def test_the_submit_host_is_read_in_this_machines_zone(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    assert [host["utc_offset_seconds"] for host in diagnose(pair("09:00:00"))["hosts"]] == [9 * 3600, 8 * 3600]


def test_an_epoch_in_the_logs_fixes_the_zone_wherever_we_are(recorded, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    assert {host["utc_offset_seconds"] for host in snapshot(recorded("incident"))["hosts"]} == {0, -21600}


def test_timezone_overrides(recorded):
    hosts = snapshot(recorded("healthy"), "--timezone", "ep3=Europe/Berlin", "--timezone", "+02:00")["hosts"]
    assert {host["name"]: host["utc_offset_seconds"] for host in hosts if host["name"] in ("ap1", "ep3")} == {
        "ap1": 7200,
        "ep3": 3600,
    }


def test_if_the_whole_pool_disagrees_with_this_machine_no_host_is_blamed():
    engine = engine_of({})
    for host, skew in (("a", 300), ("b", 301), ("c", 300), ("d", 500)):
        engine.accept(HostReport(host, Link.LIVE, zone="UTC", skew=skew))
        engine.accept(Chunk(host, "condor_status", f"1798192800 Clock is +{skew} s\n", NOW))
    engine.settle()
    assert finding(as_json(engine), "clock-skew")["hosts"] == ["d"]
