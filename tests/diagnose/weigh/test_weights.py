from pathlib import Path

import pytest

from tests import replies as said
from tests.helpers import diagnose, finding, kinds, problems, run, snapshot
from tests.replies import HELD, IDLE, RUNNING, epoch, job_ad, slot_ad

TESTS = Path(__file__).parents[2]
CAMPUS_DAY = TESTS / "fixtures/campus-day.tar.gz"
TIME = "10:00:00"
OVER_ITS_TIME = {"HoldReasonCode": 26, "HoldReason": "Job ran longer than its MaxRuntime"}
LACKS_A_FILE = {
    "HoldReasonCode": 13,
    "HoldReasonSubCode": 2,
    "HoldReason": "Transfer input files failure at access point ap1 while sending files to execution point "
    "slot1@ep1. Details: reading from file /opt/env.sh: (errno 2) No such file or directory",
}


def weight(found):
    return found["severity"], found["scope"], tuple(found["harm"].values())


def held_among(running, hold, *owners):
    ads = [job_ad(f"{n}.0", HELD, "09:59:00", Owner=owner, **hold) for n, owner in enumerate(owners, 1)]
    ads += [job_ad(f"99.{n}", RUNNING, "09:59:30") for n in range(running)]
    starts = "\n".join(
        f"09:59:30 (99.{n}) ({n + 50}): Request to run on slot{n}@ep1 <192.0.2.21:9618> was ACCEPTED"
        for n in range(running)
    )
    (found,) = problems(diagnose({"ap1/ShadowLog": starts, "answers": [said.queue("ap1", TIME, *ads)]}))
    return weight(found)[:2]


def test_a_policy_is_the_admins_only_when_it_stops_most_jobs():
    assert held_among(20, OVER_ITS_TIME, *["alice"] * 4) == ("warning", "job")
    assert held_among(2, OVER_ITS_TIME, *["alice"] * 4) == ("error", "pool")


def test_a_failure_is_the_admins_when_it_strikes_several_users_and_a_good_part_of_the_work():
    assert held_among(0, LACKS_A_FILE, *["alice"] * 4) == ("warning", "job")
    assert held_among(0, LACKS_A_FILE, "alice", "bob", "carol") == ("error", "pool")
    assert held_among(50, LACKS_A_FILE, "alice", "bob", "carol") == ("warning", "job")


@pytest.mark.parametrize(("other_cores", "severity"), [(0, "error"), (100, "warning")])
def test_cores_that_are_out_are_an_error_if_they_are_much_of_the_pool(other_cores, severity):
    drained = {"State": "Drained", "DrainReason": "new disk", "EnteredCurrentActivity": epoch("08:00:00"), "Cpus": 2}
    busy = {"State": "Claimed", "Activity": "Busy", "Cpus": other_cores}
    told = diagnose({"answers": said.waiting_beside(slot_ad("ep1", TIME) | drained, slot_ad("ep3", TIME) | busy)})
    assert weight(finding(told, "cores-unusable")) == (severity, "pool", (2, 1, 1))


def test_a_draining_slot_is_not_also_one_whose_start_is_false():
    draining = {"State": "Drained", "Activity": "Retiring", "FalseStart": "false", "DrainReason": "Defrag", "Cpus": 1}
    slot = slot_ad("ep1", TIME, EnteredCurrentActivity=epoch("09:00:00")) | draining
    assert "start-refuses" not in kinds(diagnose({"answers": said.waiting_beside(slot)}))


def test_of_two_users_problems_the_more_harmful_comes_first():
    ads = [job_ad("1.0", HELD, "09:00:00", **OVER_ITS_TIME)]
    ads += [job_ad(f"2.{n}", HELD, "09:59:00", Owner="bob", **LACKS_A_FILE) for n in range(5)]
    told = diagnose({"answers": [said.queue("ap1", TIME, *ads)]})
    assert [found["harm"]["jobs"] for found in problems(told)] == [5, 1]


def test_an_unfamiliar_line_is_information_only_where_harm_can_be_measured():
    logs = {"ap1/SchedLog": "09:59:00 (pid:1) ERROR: the flux capacitor failed"}
    assert weight(finding(diagnose(logs), "unfamiliar-error")) == ("warning", "pool", (None, None, None))
    logs["answers"] = [said.queue("ap1", TIME, job_ad("1.0", IDLE, "09:59:50"))]
    assert finding(diagnose(logs), "unfamiliar-error")["severity"] == "info"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("starter-lost-execute-bit", ("error", "pool", (8, 0, 0))),
        ("reserved-disk-in-kilobytes", ("error", "pool", (8, 0, 0))),
        ("quota-leaves-the-pool-free", ("error", "pool", (12, 28, 1))),
        ("exit-code-trips-own-hold", ("warning", "job", (0, 4, 1))),
    ],
)
def test_the_harm_of_real_faults(name, expected):
    assert weight(problems(snapshot(TESTS / f"faults/bundles/{name}.tar.gz"))[0]) == expected


def test_an_ordinary_day_on_the_campus_site_pages_nobody():
    """It has users' mistakes, a site's policy at work, preemption, a glidein that has ended and unfamiliar lines."""
    assert run("snapshot", "--check", "--only", "pool", CAMPUS_DAY).exit_code == 0
    told = snapshot(CAMPUS_DAY)
    assert {weight(found)[:2] for found in problems(told)} == {("warning", "job")}
    assert {"unfamiliar-error", "connect-failed", "preemption"} < {found["kind"] for found in told["findings"]}


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_trifles_are_out_of_the_way_of_a_reports_problems(form):
    main, _, rest = run("snapshot", "--format", form, CAMPUS_DAY).stdout.partition("Also seen")
    assert "harms 1 job" in main and "unfamiliar-error" not in main and "Resolved" not in main
    assert "Resolved: 6 jobs lost their slots" in rest
