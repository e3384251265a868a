"""Logs whose names or headers are not the usual ones."""

from calendar import timegm

import pytest

from condortui.model.logs.files import log_of
from condortui.sources.follow.follower import is_log_name
from tests.helpers import dated, diagnose, engine_of, kinds, snapshot
from tests.parse.reading import CHANGE, face, parse

HOLD = "10:00:03 (pid:10) Putting job 7.0 on hold"
TEN_UTC = timegm((2026, 12, 25, 10, 0, 0))


@pytest.mark.parametrize(
    "first_line",
    [
        "10:00:00 (pid:10) ** condor_schedd (CONDOR_SCHEDD) STARTING UP",
        "10:00:00 (pid:10) ** SCHEDD2 (CONDOR_SCHEDD) STARTING UP",
        "10:00:00 (pid:10) Now in new log file /var/log/condor/Schedd2Log",
    ],
)
def test_a_daemon_with_a_local_name_is_known_by_its_lines(first_line):
    told = diagnose({"ap1/Schedd2Log": f"{first_line}\n{HOLD}"})
    assert "job-held" in kinds(told)
    assert told["hosts"][0]["daemons"] == {"schedd": "up"}


def test_a_banner_outweighs_lines_that_look_like_another_daemons():
    told = diagnose({"ap1/GridmanagerLog": f"10:00:00 ** condor_gridmanager (CONDOR_GRIDMANAGER) STARTING UP\n{HOLD}"})
    assert told["jobs"] == []


def test_the_reconnect_table_is_no_log(tmp_path):
    (tmp_path / "SchedLog").write_text(dated(HOLD))
    (tmp_path / "ShadowReconnectLog").write_text("1.0,1798216375,1798216376,false,1798216376,0,default,false\n")
    assert snapshot(tmp_path)["hosts"][0]["lines_not_understood"] == 0
    assert not is_log_name("ShadowReconnectLog")


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("StarterLog.12345678", "StarterLog.12345678"),
        ("StarterLog.12345678.gz", "StarterLog.12345678"),
        ("StarterLog.12345678.old", "StarterLog.12345678"),
        ("StarterLog.12345678.20261225T010000", "StarterLog.12345678"),
        ("StarterLog.20261225T010000", "StarterLog"),
        ("StarterLog-20261225", "StarterLog"),
        ("StartLog.20261225", "StartLog"),
    ],
)
def test_a_cluster_is_no_date(name, log):
    assert log_of(name).log == log


@pytest.mark.parametrize("slot", ["a100slot2", "a100slot2_13", "gpu_a100_2"])
def test_a_slot_prefix_may_hold_digits(slot):
    (change,) = parse(dated(f"10:00:00 {slot}: Changing state: Owner -> Unclaimed"))
    (exited,) = parse(dated("10:00:00 Process exited, pid=7, status=0"), f"StarterLog.{slot}")
    assert change.slot == exited.slot == slot


def test_a_numbered_slot_with_an_underscore_in_its_prefix_is_its_own_parent():
    told = diagnose({"ep1/StartLog": "10:00:00 gpu_a100slot2: New machine resource allocated"})
    assert [slot["name"] for slot in told["slots"]] == ["gpu_a100slot2"]


@pytest.mark.parametrize(
    ("stamp", "time_format"),
    [
        ("12/25/26 10:00:00 .250", None),
        ("2026-12-25 10:00:00 .250", None),
        ("2026-12-25T11:00:00+0100.250", None),
        ("2026-12-25T11:00:00+0100 .250", None),
        ("25.12.2026 10:00:00 .250", "%d.%m.%Y %H:%M:%S "),
        ("25.12.2026 11:00:00 +0100.250", "%d.%m.%Y %H:%M:%S %z"),
    ],
)
def test_milliseconds_after_the_whole_format(stamp, time_format):
    (event,) = parse(f"{stamp} {CHANGE}\n", time_format=time_format)
    assert (event.stamp, event.slot) == (face(2026, 12, 25, 10) + 0.25, "slot1")


@pytest.mark.parametrize("line", ["New dSlot allocated", "Slot slot1_3 no longer needed, deleting"])
def test_a_dynamic_slot_shows_a_partitionable_one_whose_own_lines_are_gone(line):
    told = diagnose({"ep1/StartLog": f"10:00:00 slot1_3: Changing state: Owner -> Unclaimed\n10:00:00 slot1_3: {line}"})
    assert {slot["name"]: slot["state"] for slot in told["slots"]}["slot1"] == "Unclaimed"


@pytest.mark.parametrize("hours", [-6, 0, 9])
@pytest.mark.parametrize("to_epochs", [True, False])
def test_a_reconfig_that_switches_the_stamps_keeps_zone_and_slots(hours, to_epochs):
    def local(minute):
        return f"12/25/26 {10 + hours:02}:{minute:02}:00"

    def epoch(minute):
        return TEN_UTC + minute * 60

    before, after = (local, epoch) if to_epochs else (epoch, local)
    engine = engine_of(
        {
            "ep1/StartLog": f"""
                {before(0)} ** condor_startd (CONDOR_STARTD) STARTING UP
                {before(0)} {CHANGE}
                {before(1)} Got SIGHUP.  Re-reading config files.
                {after(1)} Something that means nothing
                {after(50)} slot1: Changing state: Unclaimed -> Matched
            """
        }
    )
    host = engine.pool.hosts["ep1"]
    assert (host.utc_offset, engine.now) == (hours * 3600, epoch(50))
    assert [(slot.name, step.state) for slot, step in host.board()] == [("slot1", "Matched")]


def test_epochs_do_not_move_the_zone_that_local_lines_show():
    def run(job, shadow_time, startd_time):
        shadow = f"12/25/26 {shadow_time} ({job}) (40): Request to run on slot1@ep1 <192.0.2.21:9618> was ACCEPTED\n"
        startd = f"{startd_time} slot1: Remote job ID is {job}\n"
        return shadow, startd

    runs = [run("1.0", "10:00:00", "12/25/26 04:00:00")]
    runs += [run(f"2.{n}", f"10:1{n}:00", TEN_UTC + 600 + 60 * n) for n in range(3)]
    shadows, startds = zip(*runs, strict=True)
    hosts = engine_of({"ap1/ShadowLog": "".join(shadows), "ep1/StartLog": "".join(startds)}).pool.hosts
    assert hosts["ap1"].utc_offset - hosts["ep1"].utc_offset == 6 * 3600
