"""Judging a few of a job's alike runs must give what judging them all gives."""

import random
import time

import pytest

from condortui.diagnose.detect import streaks
from tests.helpers import diagnose, engine_of, finding

LOST = 'ERROR "Can no longer talk to condor_starter <192.0.2.21:9618>" at line 1 in file x'
OTHER = 'ERROR "Failed to frob" at line 2 in file x'
DENIAL = (
    "PERMISSION DENIED to condor@pool from host 127.0.0.1 for command 1112 (QMGMT_WRITE_CMD), access level WRITE: "
    "reason: cached result for WRITE"
)


def at(second):
    return time.strftime("12/25/26 %H:%M:%S", time.gmtime(36000 + second))


def loop(errors, gap=20):
    return "".join(f"{at(n * gap)} (1.0) ({100 + n}): {error}\n" for n, error in enumerate(errors))


def without_evidence(told):
    return [{**one, "evidence": None} for one in told["findings"]], told["jobs"], told["hosts"]


def test_a_long_streak_is_judged_by_three_runs_and_counted_whole():
    logs = {"ap1/ShadowLog": loop([LOST] * 30)}
    [job] = engine_of(logs).pool.jobs.by_id.values()
    assert streaks.thinned(job).job.runs == [job.runs[0], job.runs[1], job.runs[-1]]
    assert finding(diagnose(logs), "shadow-exception")["count"] == 30


def test_a_cause_that_covers_part_of_a_streak_takes_only_that_part():
    told = diagnose({"ap1/ShadowLog": loop([LOST] * 30, gap=100), "ap1/SchedLog": f"{at(1500)} {DENIAL}\n"})
    counts = {bool(one["caused_by"]): one["count"] for one in told["findings"] if one["kind"] == "shadow-exception"}
    assert counts == {True: 1, False: 29}


@pytest.mark.parametrize("seed", range(20))
def test_streaks_change_no_finding(seed, monkeypatch):
    rng = random.Random(seed)
    gap = rng.choice([5, 20, 400])
    errors = [error for _ in range(3) for error in [rng.choice([LOST, OTHER])] * rng.randint(1, 15)]
    seconds = sorted(rng.randrange(len(errors) * gap) for _ in range(rng.randint(1, 4)))
    others = "".join(f"{at(second)} {rng.choice([DENIAL, 'ERROR: cannot twiddle the knob'])}\n" for second in seconds)
    logs = {"ap1/ShadowLog": loop(errors, gap), "ap1/SchedLog": others}
    thinned = diagnose(logs)
    monkeypatch.setattr(streaks, "_SHORTEST", 1000)
    assert without_evidence(thinned) == without_evidence(diagnose(logs))
