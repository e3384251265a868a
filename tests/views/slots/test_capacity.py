from collections import Counter

import pytest

from condortui.answers.job_ads import queue_query
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.jobs.job import Status
from condortui.pool.jobs.tally import Tallies
from condortui.views.report import report
from condortui.views.slots.board import Board
from condortui.views.slots.figures import HostFigures
from condortui.views.steps import finish
from tests import replies as said
from tests.helpers import NOW, POOLS, as_json, dated, engine_of, read
from tests.views.answered import TIME, answering
from tests.views.busy import SHADOW_LOG, busy_pool, claimed, partitionable, queues

STARTED = """
    09:00:00 slot1: New pSlot allocated
    09:00:00 slot1: \tCpus: 4.000000, Memory: 4096, Swap: 100.00%, Disk: 100.00%, GPUs: 2
    09:00:00 slot1: Changing state: Owner -> Unclaimed
"""


def child(time, name, cpus):
    return f"""
    {time} {name}: New dSlot allocated
    {time} {name}: \tCpus: {cpus}.00, Memory: 512, Swap: 0, Disk: 1048576, GPUs: 1
    {time} {name}: Remote owner is alice@pool
    {time} {name}: Changing state: Owner -> Claimed
"""


def append(engine, text):
    engine.accept(Chunk("ep1", "StartLog", dated(text), NOW, final=True))
    engine.settle()


def figures(rows, *fields):
    return {row["name"]: tuple(row[field] for field in fields) for row in rows}


def sizes(engine):
    return figures(as_json(engine)["slots"], "cpus", "memory_mb", "gpus")


def shown_states(engine, at=None):
    board = Board(engine.pool)
    finish(board.updating(engine.now, at))
    return [row.shown_state for row in board.rows]


def test_users_and_schedds():
    told = as_json(busy_pool())
    fields = ("idle", "running", "held", "cpus", "wasted_seconds")
    assert figures(told["users"], *fields) == {"alice": (1, 2, 0, 7, 35 * 60), "bob": (2, 1, 1, 2, None)}
    assert figures(told["schedds"], *fields) == {"ap1": (1, 1, 0, 6, 35 * 60), "ap2": (2, 2, 1, 3, None)}
    assert all(row["jobs_exact"] and row["cpus_exact"] for row in [*told["users"], *told["schedds"], told["totals"]])


def test_hosts():
    hosts = figures(as_json(busy_pool())["hosts"], "load", "failure_rate", "wasted_seconds", "drain_reason")
    assert hosts["ep1"] == (7.9, 0, 30 * 60, None)  # To be evicted is a waste, but no failure.
    assert hosts["ep2"] == (12.5, 0.5, 5 * 60, None)
    assert hosts["ep3"] == (0, None, None, "kernel update")
    assert hosts["cm"] == (None, None, None, None)


@pytest.mark.parametrize("followed", [(), ("ep1",), ("ep1", "ep2", "ep3")])
@pytest.mark.parametrize("loses_ep1", [False, True])
def test_the_collector_tells_of_the_hosts_that_we_do_not_see(followed, loses_ep1):
    engine = busy_pool(followed)
    if loses_ep1:
        engine.accept(HostReport("ep1", Link.LOST, "timed out"))
        engine.settle()
    told = as_json(engine)
    assert told["totals"]["cpus"] == {"in_use": 9, "free": 15, "unusable": {"drained": 4}, "total": 28}
    assert told["totals"]["gpus"] == {"in_use": 1, "free": 1, "unusable": {}, "total": 2}
    assert figures(told["users"], "cpus") == {"alice": (7,), "bob": (2,)}
    if loses_ep1:
        assert figures(told["hosts"], "cpus", "load")["ep1"] == (None, None)


def test_with_no_slots_a_users_cores_are_what_the_jobs_request():
    dagman = said.job_ad("9.0", said.RUNNING, TIME, JobUniverse=7, RequestCpus=1)
    told = as_json(answering(*queues(), said.queue("ap3", TIME, dagman)))
    assert figures(told["users"], "running", "cpus") == {"alice": (3, 7), "bob": (1, 2)}
    assert told["totals"]["cpus"] is None


def test_logs_alone_never_give_a_count_of_zero():
    told = as_json(engine_of({"ap1/ShadowLog": SHADOW_LOG}))
    assert figures(told["schedds"], "idle", "running", "held", "cpus", "wasted_seconds", "jobs_exact") == {
        "ap1": (None, None, None, None, 35 * 60, False)
    }
    assert [told["totals"][name] for name in ("idle", "running", "held", "cpus")] == [None] * 4


@pytest.mark.parametrize(
    "trouble",
    [
        said.answered("ap2", queue_query(), "10:01:00", status=127),
        said.processes("ap2", "10:01:00", "master"),
        HostReport("ap2", Link.LOST, "timed out"),
    ],
    ids=["condor_q fails", "the schedd is down", "the host is lost"],
)
def test_a_queue_that_can_no_longer_be_listed_is_not_exact(trouble):
    engine = busy_pool()
    engine.accept(trouble)
    engine.settle()
    told = as_json(engine)
    assert figures(told["schedds"], "held", "jobs_exact") == {"ap1": (0, True), "ap2": (1, False)}
    assert figures(told["users"], "held", "jobs_exact") == {"alice": (None, False), "bob": (1, False)}
    assert not told["totals"]["jobs_exact"]


def test_a_schedd_that_only_the_collector_knows_has_no_counts():
    told = as_json(answering(*queues(), *said.central_manager(TIME, said.daemon_ad("Scheduler", "ap9", TIME))))
    assert figures(told["schedds"], "idle")["ap9"] == (None,) and not told["totals"]["jobs_exact"]


def test_an_old_load_is_not_known():
    engine = busy_pool()
    loads = [report(engine.pool, "", "live", engine.now + age).host_figures["ep1"].load for age in (600, 1800)]
    assert loads == [7.9, None]


def test_a_start_log_gives_sizes_and_what_is_free_now_and_in_the_past():
    engine = engine_of({"ep1/StartLog": STARTED + child("09:10:00", "slot1_1", 1)})
    assert sizes(engine) == {"slot1": (3, 3584, 1), "slot1_1": (1, 512, 1)}
    append(engine, child("09:20:00", "slot1_2", 3))
    assert shown_states(engine)[0] == "Full" and sizes(engine)["slot1"] == (0, 3072, 0)
    assert shown_states(engine, at=engine.now - 60) == ["Unclaimed/Idle", "Claimed/Idle"]
    append(engine, "09:30:00 slot1_1: Slot slot1_1 no longer needed, deleting")
    assert sizes(engine) == {"slot1": (1, 3584, 1), "slot1_2": (3, 512, 1)}


def test_a_slot_that_was_made_again_does_not_keep_the_size_in_its_old_ad():
    ads = partitionable("ep1", (3, 3072, 2), (4, 4096, 2)), claimed("ep1", "slot1_1", "bob", "ap1#1.0", 1)
    engine = answering(said.processes("ep1", TIME, "master", "startd"), *said.central_manager(TIME, *ads))
    assert sizes(engine) == {"slot1": (3, 3072, 2), "slot1_1": (1, 1024, 0)}
    append(engine, child("10:00:05", "slot1_1", 4))
    assert sizes(engine) == {"slot1": (0, 3584, 1), "slot1_1": (4, 512, 1)}


def test_a_partitionable_slot_of_unknown_size_is_not_called_unclaimed():
    engine = engine_of({"ep1/StartLog": child("09:10:00", "slot1_1", 2)})
    assert shown_states(engine)[0] == "Split" and sizes(engine)["slot1"] == (None, None, None)
    assert not as_json(engine)["totals"]["cpus_exact"]


def test_a_start_log_gives_the_reason_for_a_drain_until_it_ends():
    drain = """
    09:10:00 Processing drain request from <192.0.2.10:39079>
    DrainReason = "new disk"
    HowFast = 0
    09:10:00 slot1: Changing state and activity: Unclaimed/Idle -> Drained/Retiring
    """
    engine = engine_of({"ep1/StartLog": STARTED + drain})
    assert as_json(engine)["slots"][0]["drain_reason"] == "new disk"
    append(engine, "09:20:00 slot1: Changing state and activity: Drained/Retiring -> Owner/Idle")
    assert as_json(engine)["slots"][0]["drain_reason"] is None


def test_the_boards_sums_follow_its_changes():
    engine = engine_of({"ep1/StartLog": STARTED + child("09:10:00", "slot1_1", 3)})
    board = Board(engine.pool)
    board.update(engine.now)
    assert (board.usage.cores.in_use, board.usage.cores_by_user) == (3, {"alice": 3})
    append(engine, "09:30:00 slot1_1: Slot slot1_1 no longer needed, deleting")
    board.update(engine.now)
    assert (board.usage.cores.in_use, board.usage.cores.total, dict(board.usage.cores_by_user)) == (0, 4, {})


@pytest.mark.parametrize("pool", POOLS[::4])
def test_tallies_that_were_kept_through_rebuilding_and_trimming_equal_a_fresh_count(recorded, pool):
    engine = read(recorded(pool))
    jobs = engine.pool.jobs
    jobs.touch_all()
    engine.settle()
    list(jobs.trim(finished_jobs=2))
    fresh = Tallies()
    for job in jobs.by_id.values():
        fresh.add(job)
    assert jobs.tallies.by_submitter == fresh.by_submitter
    assert {host: tally for host, tally in jobs.tallies.by_host.items() if tally.runs} == fresh.by_host
    statuses = Counter(job.status for job in jobs.by_id.values())
    assert sum(tally.running for tally in jobs.tallies.by_submitter.values()) == statuses[Status.RUNNING]


@pytest.mark.parametrize(
    ("state", "memory", "unusable"),
    [
        ("Unclaimed", 512, {}),
        ("Backfill", 512, {}),
        ("Unclaimed", 0, {"full": 8}),
        ("Drained", 512, {"drained": 8}),
        ("Owner", 512, {"owner": 8}),
        ("Matched", 512, {"matched": 8}),
    ],
)
def test_only_what_a_job_could_be_given_is_free(state, memory, unusable):
    ad = said.slot_ad("ep1", TIME, Cpus=8, Memory=memory) | {"State": state}
    cpus = as_json(answering(*said.central_manager(TIME, ad)))["totals"]["cpus"]
    assert cpus == {"in_use": 0, "free": 0 if unusable else 8, "unusable": unusable, "total": 8}


@pytest.mark.parametrize(
    ("trouble", "unusable", "down"),
    [
        (HostReport("ep2", Link.LOST, "timed out"), {"drained": 4, "unseen": 15}, []),
        (said.processes("ep2", "10:01:00", "master"), {"drained": 4}, ["ep2"]),
    ],
)
def test_nothing_is_free_on_a_host_that_is_lost_or_down(trouble, unusable, down):
    engine = busy_pool()
    engine.accept(trouble)
    engine.settle()
    totals = as_json(engine)["totals"]
    assert (totals["cpus"]["free"], totals["cpus"]["unusable"], totals["hosts_down"]) == (0, unusable, down)


@pytest.mark.parametrize(("pool", "is_the_hosts"), [("transfer-failed", False), ("starter-crash", True)])
def test_a_jobs_own_fault_is_no_failure_of_the_host(recorded, pool, is_the_hosts):
    hosts = as_json(read(recorded(pool)))["hosts"]
    assert any(host["failed_runs"] for host in hosts) == is_the_hosts
    assert any(host["job_fault_runs"] for host in hosts) != is_the_hosts


def test_one_run_is_no_rate():
    assert HostFigures(ended_runs=1, failed_runs=1).failure_rate is None
    assert HostFigures(ended_runs=5, failed_runs=1, job_fault_runs=4).failure_rate is None
    assert HostFigures(ended_runs=5, failed_runs=1, job_fault_runs=1).failure_rate == 0.25
