from condortui.model.settings import Settings
from tests.helpers import engine_of
from tests.samples import accepted, shadowed


def told_order(logs):
    pool = engine_of(logs, Settings(zones={"*": "UTC"})).pool
    entries = [entry for host in pool.hosts.values() for entry in host.entries]
    return [(event.kind, time % 60) for time, (event, _) in pool.ordered(entries)]


def test_an_effect_stamped_just_before_its_cause_waits_for_it():
    logs = {"ap1/SchedLog": shadowed("1.0", "10:00:11"), "ap1/ShadowLog": accepted("1.0", "10:00:10")}
    assert told_order(logs) == [("shadow-started", 11), ("activated", 11)]


def test_stamps_that_are_well_apart_are_believed():
    logs = {"ap1/SchedLog": shadowed("1.0", "10:00:13"), "ap1/ShadowLog": accepted("1.0", "10:00:10")}
    assert told_order(logs) == [("activated", 10), ("shadow-started", 13)]


def test_a_log_keeps_its_own_order_within_a_second():
    log = shadowed("1.0", "10:00:00", "10:00:10") + shadowed("2.0", "10:00:10")
    assert told_order({"ap1/SchedLog": log}) == [("shadow-started", 0), ("shadow-exited", 10), ("shadow-started", 10)]
