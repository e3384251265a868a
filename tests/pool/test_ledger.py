import pytest

from tests.helpers import diagnose
from tests.samples import AP, EP, MATCH, shadowed

IDLE = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n09:00:01 slot2: Changing state: Owner -> Unclaimed\n"
OFFER = f"10:00:00 Matched 1.0 alice@pool.test {AP} preempting none {EP} slot1@ep1.pool.test\n"


@pytest.mark.parametrize(
    ("more", "mark"),
    [
        ({}, "matched, awaiting claim"),
        ({"ap1/SchedLog": f"10:00:01 Request was NOT accepted for claim {MATCH}"}, "matched, claim failed"),
        ({"ap1/SchedLog": shadowed("1.0", "10:00:01")}, None),
        ({"ap1/SchedLog": "10:05:00 Got SIGHUP."}, None),
    ],
)
def test_a_slot_that_skips_matched_is_marked_from_other_logs(more, mark):
    slots = diagnose({"cm/NegotiatorLog": OFFER, "ep1/StartLog": IDLE, **more})["slots"]
    assert [(slot["state"], slot["match"]) for slot in slots] == [("Unclaimed", mark), ("Unclaimed", None)]
