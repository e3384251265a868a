from functools import partial

import pytest

from condortui.views.jobs import brief_timeline, timeline
from tests.helpers import engine_of
from tests.samples import AP, EP, shadowed


def matched(*slots):
    lines = (f"10:00:00 Matched 1.0 alice@pool.test {AP} preempting none {EP} slot{n}@ep1.pool.test\n" for n in slots)
    return "".join(lines)


def ran(job, slot):
    return shadowed(job, "10:00:01", pid=50 + slot, match=f"slot{slot}@ep1.pool.test {EP} for alice")


@pytest.mark.parametrize("view", [timeline, partial(brief_timeline, most=20)])
@pytest.mark.parametrize(
    ("slots", "runs", "own", "is_sure"),
    [
        ((1, 2, 3), ran("1.1", 1) + ran("1.0", 2) + ran("1.2", 3), ["slot2"], True),
        ((1, 2), ran("1.0", 2), ["slot2"], True),
        ((1,), ran("1.1", 1), [], True),
        ((1,), "", ["slot1"], True),
        ((1, 2), "", ["slot1", "slot2"], False),
    ],
)
def test_a_timeline_has_no_match_of_another_job(view, slots, runs, own, is_sure):
    pool = engine_of({"cm/NegotiatorLog": matched(*slots), "ap1/SchedLog": runs or "10:00:00 Got SIGHUP."}).pool
    rows = [row for row in view(pool, pool.jobs.by_id["ap1#1.0"]) if row.event.kind == "matched"]
    assert [row.slot for row in rows] == own
    assert all(row.summary.endswith("(this job, or one like it)") != is_sure for row in rows)
