"""Jobs that stay idle although a slot would take them, or although they need none."""

import pytest

from tests import replies
from tests.helpers import diagnose, problems
from tests.replies import beside_an_unused_slot

MATLAB = {"ConcurrencyLimits": "matlab", "LastRejMatchReason": "concurrency limit matlab reached"}
QUOTAS = {"GROUP_NAMES": "physics chem", "GROUP_QUOTA_physics": "0"}
PHYSICS = {"AcctGroup": "physics", "LastRejMatchReason": "group quota exceeded"}


def running(**more):
    return replies.job_ad("2.0", replies.RUNNING, "09:00:00", Owner="bob", **more)


@pytest.mark.parametrize(
    ("pool", "host", "why"),
    [
        (beside_an_unused_slot(manager={"MATLAB_LIMIT": "0"}, **MATLAB), "cm", "MATLAB_LIMIT on cm is 0"),
        (
            beside_an_unused_slot(manager={"MATLAB_LIMIT": "2"}, **MATLAB | {"ConcurrencyLimits": "matlab:4"}),
            "cm",
            "MATLAB_LIMIT on cm is 2",
        ),
        (beside_an_unused_slot(manager=QUOTAS, **PHYSICS), "cm", "GROUP_QUOTA_physics on cm is 0"),
        (
            beside_an_unused_slot(access_point={"START_LOCAL_UNIVERSE": "False"}, JobUniverse=12),
            "ap1",
            "START_LOCAL_UNIVERSE on ap1 is False",
        ),
        (
            beside_an_unused_slot(manager={"NEGOTIATOR_CYCLE_DELAY": "86400"}),
            "cm",
            "NEGOTIATOR_CYCLE_DELAY on cm is 86400",
        ),
        (
            beside_an_unused_slot(manager={"NEGOTIATOR_SLOT_CONSTRAINT": "Cpus > 99"}),
            "cm",
            "probably because NEGOTIATOR_SLOT_CONSTRAINT on cm is Cpus > 99",
        ),
    ],
)
def test_the_knob_that_holds_a_job_back_is_named_with_its_place(pool, host, why):
    (found,) = problems(diagnose(pool))
    assert (found["summary"], found["hosts"][0]) == (f"Job ap1#1.0 of alice does not start: {why}", host)
    assert replies.SITE_FILE in found["advice"]


def test_with_no_knob_to_name_it_says_that_it_does_not_know():
    (found,) = problems(diagnose(beside_an_unused_slot()))
    assert found["summary"] == "Job ap1#1.0 of alice does not start, although slots that would take it are unused"
    assert "No line says why." in found["cause"]


@pytest.mark.parametrize(
    "pool",
    [
        beside_an_unused_slot(running(ConcurrencyLimits="matlab"), manager={"MATLAB_LIMIT": "1"}, **MATLAB),
        beside_an_unused_slot(running(AcctGroup="physics"), manager=QUOTAS | {"GROUP_QUOTA_physics": "1"}, **PHYSICS),
        beside_an_unused_slot(running(JobUniverse=12), JobUniverse=12),
        beside_an_unused_slot(DeferralTime=replies.epoch("12:00:00")),
    ],
)
def test_a_limit_that_running_jobs_have_used_up_or_a_later_start_time_is_no_problem(pool):
    assert problems(diagnose(pool)) == []


def test_a_limit_that_is_used_up_is_the_jobs_verdict():
    told = diagnose(beside_an_unused_slot(running(ConcurrencyLimits="matlab"), manager={"MATLAB_LIMIT": "1"}, **MATLAB))
    assert told["jobs"][0]["verdict"] == "Idle: running jobs have used up the concurrency limit matlab, which is 1."


def test_a_knob_of_the_schedd_is_read_as_the_schedds_on_a_central_manager_too():
    (found,) = problems(diagnose(beside_an_unused_slot(schedd="cm", manager={"SCHEDD.MAX_JOBS_RUNNING": "0"})))
    assert found["summary"].endswith("probably because MAX_JOBS_RUNNING on cm is 0")
    assert replies.SITE_FILE in found["advice"]


def beside_a_slot(state, idle_since, now):
    """The collector was asked at 10:00. The negotiator has a cycle every 5 s."""
    owner = {"RemoteOwner": "carol@pool"} if state == "Claimed" else {}
    slot = replies.slot_ad("ep3", "10:00:00", State=state, Cpus=1, EnteredCurrentActivity=replies.epoch(idle_since))
    quick = replies.config("cm", now, "MASTER COLLECTOR NEGOTIATOR", NEGOTIATOR_INTERVAL="5")
    told = diagnose({"answers": [*replies.waiting_beside(slot | owner), quick]})
    return [found["summary"].partition(", although ")[2] for found in problems(told)]


def test_a_claim_that_has_long_run_nothing_is_blamed():
    assert beside_a_slot("Claimed", "09:59:10", "10:00:00") == ["the slots that carol has claimed run nothing"]


def test_the_claim_that_dagman_keeps_for_its_next_node_is_not():
    assert beside_a_slot("Claimed", "09:59:35", "10:00:00") == []


def test_a_slot_that_has_long_been_unused_is_a_problem():
    assert beside_a_slot("Unclaimed", "09:59:40", "10:00:00") == ["slots that would take it are unused"]


@pytest.mark.parametrize("state", ["Claimed", "Unclaimed"])
def test_a_slot_is_idle_only_for_as_long_as_the_collector_has_said_so(state):
    assert beside_a_slot(state, "09:59:58", "10:01:00") == []
