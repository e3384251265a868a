"""What must be plain at 80x24, and without colour."""

from condortui.silences.pool_silences import PoolSilences
from condortui.ui import notices
from tests import replies as said
from tests.helpers import engine_of, read
from tests.samples import DENIAL
from tests.ui.screen import console
from tests.views.answered import TIME, answering
from tests.views.busy import busy_pool
from tests.views.logs import say

SMALL = (80, 24)


async def test_the_footer_has_the_main_screens_and_the_silence_key():
    async with console(busy_pool(), SMALL) as ui:
        assert all(hint in ui.text().splitlines()[-1] for hint in ("enter open", "z silence", "P trends", "q quit"))


async def test_jobs_of_several_schedds_are_told_apart():
    async with console(busy_pool(), SMALL) as ui:
        assert "ap1#1.0" in ui.line_with("slot1_1@ep1") and "ap2#2.0" in ui.line_with("slot1_1@ep2")
        assert " 1234.0" in ui.line_with("slot1_2@ep1")  # With its schedd it would be cut.


async def test_users_says_what_is_free():
    async with console(busy_pool(), SMALL) as ui:
        await ui.press("U")
        assert ui.shows("Free: 15 cores (not counting 4 drained), 63 GB memory, 1 GPU.")


async def test_a_daemon_that_is_down_comes_first_and_apart():
    started = "09:00:00 ** condor_{0} (CONDOR_{1}) STARTING UP"
    logs = {"ep1/StartLog": started.format("startd", "STARTD"), "ep1/MasterLog": started.format("master", "MASTER")}
    engine = answering(said.processes("ep1", TIME, "master"), logs=logs)
    async with console(engine, SMALL) as ui:
        await ui.press("H")
        assert ui.shows("startd DOWN; up: master")


async def test_hosts_that_a_problem_names_come_first():
    engine = engine_of({"ep1/StartLog": "10:00:00 x", "ep2/StartLog": f"10:00:00 {DENIAL}x"})
    async with console(engine, SMALL) as ui:
        await ui.press("H")
        assert "ep2" in ui.cursor_line()


async def test_the_host_that_refuses_comes_before_the_one_that_it_refuses(recorded):
    async with console(read(recorded("claim-denied")), SMALL) as ui:
        await ui.press("H")
        assert "ep2" in ui.cursor_line()


async def test_the_map_names_hosts_and_explains_the_marks_that_it_has():
    async with console(busy_pool(), SMALL) as ui:
        await ui.press("m")
        assert ui.shows("ep1 ●●◆", "ep2 ○●", "ep3 ▽", "Map · ▽ Drained ◆ Preempting ● Claimed ○ Unclaimed")


async def test_each_line_of_a_crowded_map_names_its_first_host():
    log = "10:00:00 slot1: Changing state: Owner -> Unclaimed"
    async with console(engine_of({f"ep{number}/StartLog": log for number in range(10, 70)}), SMALL) as ui:
        await ui.press("m")
        assert ui.shows("ep10 ○ ○ ○") and ui.text().count("○") == 60 + 1


async def test_the_map_does_not_mark_the_hosts_of_a_silenced_problem():
    log = f"09:59:00 slot1: Changing state: Unclaimed -> Matched\n10:00:00 {DENIAL}x"
    async with console(engine_of({"ep1/StartLog": log}, silences=PoolSilences("")), SMALL) as ui:
        await ui.press("m")
        assert ui.shows("✖ ep1")
        await ui.press("m", "z", "x", "enter", "m")
        assert not ui.shows("✖ ep1") and ui.shows("no problem or a silenced one")


async def test_no_notice_covers_help(monkeypatch):
    monkeypatch.setattr(notices, "_SETTLE", 0)
    engine = engine_of({"ep1/StartLog": "10:00:00 x"})
    async with console(engine, SMALL) as ui:
        await ui.press("?")
        say(engine, f"10:10:00 {DENIAL}x")
        await ui.press()
        assert ui.shows("1 new") and not ui.app._notifications
        ui.app.pop_screen()
        await ui.press()
        assert [notice.title for notice in ui.app._notifications] == ["New problem"]
        await ui.press("?")
        assert not ui.app._notifications
