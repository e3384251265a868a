import pytest

from tests.helpers import diagnose
from tests.samples import EP, banner

IDLE = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n09:00:01 slot2: Changing state: Owner -> Unclaimed\n"


def board(told):
    return {slot["name"]: (slot["state"], slot["activity"], slot["job"]) for slot in told["slots"]}


def test_a_one_cpu_host_gives_its_slot_no_prefix():
    assert board(diagnose({"ep1/StartLog": "10:00:00 Changing state: Unclaimed -> Claimed"})) == {
        "slot1": ("Claimed", "Idle", None)
    }


def test_a_restarted_startd_resets_its_slots():
    log = IDLE + banner("startd", EP, "10:00:00") + "10:00:00 slot1: New machine resource allocated"
    assert board(diagnose({"ep1/StartLog": log})) == {"slot1": ("Owner", "Idle", None)}


def test_a_restart_forgets_the_state_that_a_slot_was_in():
    claimed = "09:30:00 slot1: Changing state: Unclaimed -> Claimed\n"
    log = claimed + banner("startd", EP, "10:00:00") + "10:00:01 slot1: Changing activity: Idle -> Benchmarking"
    assert board(diagnose({"ep1/StartLog": log})) == {"slot1": ("Unclaimed", "Benchmarking", None)}


def test_a_busy_slot_is_claimed_even_if_that_line_is_missing():
    told = diagnose({"ep1/StartLog": IDLE + "10:00:00 slot1: Changing activity: Idle -> Busy"})
    assert board(told)["slot1"] == ("Claimed", "Busy", None)


@pytest.mark.parametrize(("delay", "source"), [(-6, "assumed"), (-5, "epoch"), (119, "epoch"), (120, "assumed")])
def test_a_claim_id_shows_the_zone_if_its_birth_fits_the_banner(delay, source):
    ten_utc = 1798192800
    log = banner("startd", EP, "04:00:00") + f"04:10:00 slot1: Received match {EP}#{ten_utc + delay}#1#..."
    (host,) = diagnose({"ep1/StartLog": log})["hosts"]
    assert (host["zone_source"], host["utc_offset_seconds"]) == (source, -6 * 3600 if source == "epoch" else 0)
