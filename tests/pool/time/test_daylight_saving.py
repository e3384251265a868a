"""Clocks that change, and logs that only look as if they had."""

import time

import pytest

from condortui.engine import Engine
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from tests import replies
from tests.helpers import NOW, dated, diagnose, engine_of, finding, kinds
from tests.samples import shadowed

UNKNOWN = "How long is unknown: the clock may have changed for daylight saving."
CYCLE = "---------- Finished Negotiation Cycle ----------"


def verdict(start, end, zone):
    log = (
        f"001 (001.000.000) {start}:00 Job executing on host: <192.0.2.21:9618?alias=ep1>\n...\n"
        f"005 (001.000.000) {end}:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
    )
    (job,) = diagnose({"ap1/EventLog": log}, Settings(zones={"*": zone} if zone else {}))["jobs"]
    return job["verdict"]


@pytest.mark.parametrize(
    ("start", "end", "zone", "length"),
    [
        ("2026-03-08 01:55", "2026-03-08 03:05", "America/Chicago", "10 min"),
        ("2026-03-08 01:55", "2026-03-08 03:05", "America/Regina", "70 min"),
        ("2026-03-08 01:55", "2026-03-08 03:05", "-06:00", None),
        ("2026-03-08 01:55", "2026-03-08 03:05", "-05:00", None),  # The offset may be from after the change.
        ("2026-03-08 01:55", "2026-03-08 03:05", None, None),
        ("2026-03-08 01:55", "2026-03-08 03:05", "+01:00", "70 min"),  # Europe changes on another day.
        ("2026-03-08 01:55", "2026-03-08 02:05", "-06:00", "10 min"),  # So that hour was not skipped.
        ("2026-03-08 03:05", "2026-03-08 04:15", "-06:00", "70 min"),
        ("2026-03-09 01:55", "2026-03-09 03:05", "-06:00", "70 min"),
        ("2026-03-05 12:00", "2026-03-09 00:00", "-06:00", "3 days"),  # An hour makes no difference.
        ("2026-03-29 00:55", "2026-03-29 02:05", "+00:00", None),
        ("2026-03-29 00:55", "2026-03-29 02:05", "UTC", "70 min"),
        ("2026-11-01 00:55", "2026-11-01 02:05", "-05:00", None),  # The log was silent when the clock went back.
        ("2026-11-01 01:50", "2026-11-01 01:10", "-05:00", "20 min"),
    ],
)
def test_a_runs_length_is_stated_only_if_it_can_be_known(start, end, zone, length):
    known = f"Ran on ep1 for {length} and exited with status 0."
    assert verdict(start, end, zone) == (known if length else f"Ran on ep1 and exited with status 0. {UNKNOWN}")


def test_this_machines_zone_is_trusted_if_it_changes_its_clocks(monkeypatch):
    monkeypatch.setenv("TZ", "America/Chicago")
    time.tzset()
    assert "for 10 min" in verdict("2026-03-08 01:55", "2026-03-08 03:05", None)


def test_a_zone_that_keeps_its_time_is_not_overruled_by_a_log_that_steps_back():
    log = shadowed("1.0", "11/01/26 01:50:00", "11/01/26 01:55:00") + shadowed("2.0", "11/01/26 01:45:00")
    pool = engine_of({"ap1/SchedLog": log}, Settings(zones={"*": "UTC"})).pool
    assert pool.jobs.by_id["ap1#2.0"].runs[0].start - pool.jobs.by_id["ap1#1.0"].runs[0].start == -300


@pytest.mark.parametrize(("last_cycle", "is_stalled"), [("09:59:30", False), ("09:50:00", True)])
def test_another_hosts_clock_does_not_stall_the_negotiator(last_cycle, is_stalled):
    logs = {"cm/NegotiatorLog": f"{last_cycle} {CYCLE}", "ap1/SchedLog": shadowed("1.0", "11:00:00")}
    told = diagnose(logs | {"answers": replies.central_manager("10:00:00")})
    assert ("no-negotiator" in kinds(told)) == is_stalled
    if is_stalled:
        assert finding(told, "no-negotiator")["summary"] == "The negotiator on cm has finished no cycle for 10 min"


def test_a_line_from_the_future_does_not_move_a_live_pools_present():
    now = replies.epoch("10:00:00")
    engine = Engine(Hub("", "live"), Settings(), clock=lambda: now)
    engine.accept(HostReport("ap1", Link.LIVE, zone="UTC", skew=0))
    engine.accept(Chunk("ap1", "SchedLog", dated(shadowed("1.0", "11:00:00")), NOW))
    engine.settle()
    assert engine.pool.now == now
