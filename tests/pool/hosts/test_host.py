from condortui.views.slots.board import Board
from condortui.views.steps import finish
from tests.helpers import diagnose, engine_of
from tests.samples import activated

IDLE = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n09:00:01 slot2: Changing state: Owner -> Unclaimed\n"


def board(told):
    return {slot["name"]: (slot["state"], slot["activity"], slot["job"]) for slot in told["slots"]}


def test_a_dead_startds_slots_leave_the_board():
    told = diagnose(
        {"ep1/StartLog": IDLE, "ep1/MasterLog": "10:00:00 The STARTD (pid 3) died due to signal 9 (Killed)"}
    )
    assert (told["slots"], told["hosts"][0]["daemons"]) == ([], {"master": "up", "startd": "down"})


def test_the_board_as_it_was():
    claimed = "09:59:00 slot1: Changing state: Unclaimed -> Claimed\n"
    pool = engine_of({"ep1/StartLog": IDLE + claimed + activated("1.0", "10:00:00", "10:10:00")}).pool
    view = Board(pool)
    finish(view.updating(pool.latest, at=pool.latest - 300))
    assert [(row.activity, row.job) for row in view.rows] == [("Busy", "192.0.2.11#1.0"), ("Idle", None)]


def test_the_startds_own_answer_adds_quiet_slots_but_newer_lines_win():
    census = "".join(
        f"1798192800 Slot slot{n}@ep1.pool.test Claimed Busy 1798190000 Static ap1.pool.test#{n}.0#1 bob@pool.test\n"
        for n in (1, 2)
    )
    told = diagnose({"ep1/condor_status": census, "ep1/StartLog": "10:00:30 slot1: Changing activity: Busy -> Idle"})
    assert board(told) == {"slot1": ("Claimed", "Idle", None), "slot2": ("Claimed", "Busy", "ap1.pool.test#2.0")}
