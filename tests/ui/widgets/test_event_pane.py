from tests.helpers import engine_of, read
from tests.samples import DENIAL
from tests.ui.screen import console
from tests.views.logs import changes, say


async def test_errors_and_matches_can_be_stepped_through(incident):
    async with console(incident) as ui:
        await ui.press("e")
        latest = ui.app.screen.events.selected
        await ui.press("E", "E")
        assert "✖" in ui.cursor_line() and ui.app.screen.events.selected != latest
        await ui.press("e", "e")
        assert ui.app.screen.events.selected == latest
        await ui.press("/", *"kind:starter-crash", "enter", "escape", "N", "r")
        assert "died on signal 11" in ui.cursor_line()


async def test_an_error_far_back_is_found():
    async with console(engine_of({"ep1/StartLog": f"09:00:00 {DENIAL}x\n" + changes(0, 2000)})) as ui:
        await ui.press("v", "E")
        assert "DENIED" in ui.cursor_line()
        await ui.press("G")
        assert "slot2000" in ui.cursor_line()


async def test_scrolling_up_holds_the_view_and_counts_what_is_new():
    engine = engine_of({"ep1/StartLog": changes(0, 100)})
    async with console(engine) as ui:
        await ui.press("v", "shift+tab", "shift+tab", "k", "k")
        held = ui.cursor_line().split("││")[1]
        say(engine, changes(100, 107))
        await ui.press()
        assert ui.cursor_line().split("││")[1] == held and ui.shows("7 new")
        await ui.press("G")
        assert "slot107" in ui.cursor_line()


async def test_repeats_fold_and_a_new_root_error_raises_one_notice(monkeypatch):
    monkeypatch.setattr("condortui.ui.notices._SETTLE", 0)
    engine = engine_of({"ep1/StartLog": changes(0, 1)})
    async with console(engine) as ui:
        for _ in range(2):
            say(engine, f"11:00:00 {DENIAL}x\n" * 120)
            await ui.press()
        assert ui.app.screen.events.rows[-1].repeats == 240 and len(ui.app._notifications) == 1
        ui.app.clear_notifications()
        await ui.press()
        assert ui.shows("×240")


async def test_an_error_from_before_the_console_opened_raises_no_notice(monkeypatch):
    monkeypatch.setattr("condortui.ui.notices._SETTLE", 0)
    async with console(engine_of({"ep1/StartLog": f"11:00:00 {DENIAL}x"})) as ui:
        assert ui.shows("1 error")
        assert len(ui.app._notifications) == 0


def kinds(ui):
    return {row.event.kind for row in ui.app.screen.events.rows}


async def test_one_key_shows_all_events_and_a_paused_pane_keeps_its_place(incident):
    async with console(incident) as ui:
        assert ui.shows("Main events", "v shows all") and not kinds(ui) & {"slot-changed", "denied-by-peer"}
        await ui.press("shift+tab", "shift+tab", *"k" * 30)
        pane = ui.app.screen.events
        event = pane.selected.event
        await ui.press("v")
        assert ui.shows("All events", "paused") and {"slot-changed", "denied-by-peer"} <= kinds(ui)
        assert pane.selected.event is event
        await ui.press("v")
        assert ui.shows("Main events", "paused") and pane.selected.event is event


async def test_a_filter_and_a_search_find_a_hidden_kind(incident):
    async with console(incident) as ui:
        await ui.press("/", *"host:ep3", "enter")
        assert ui.shows("Main events · /host:ep3")
        await ui.press("escape", "/", *"kind:claimed", "enter")
        assert ui.shows("All events · /kind:claimed") and kinds(ui) == {"claimed"}
        await ui.press("escape")
        assert ui.shows("Main events")
        await ui.press("N")
        assert ui.shows("All events") and "claimed by" in ui.cursor_line()


async def test_the_main_events_of_a_slot_have_its_states(incident):
    async with console(incident) as ui:
        await ui.press("tab", "g", "j")
        assert "slot-changed" in kinds(ui) and "input-transfer" not in kinds(ui)
        await ui.press("v")
        assert ui.shows("All events · slot1_1@ep1") and "input-transfer" in kinds(ui)


async def test_the_main_events_of_a_problem_have_its_routine_evidence(recorded):
    async with console(read(recorded("no-match"))) as ui:
        assert "rejected" not in kinds(ui)
        await ui.press("g")
        assert "rejected" in kinds(ui)


async def test_a_pane_with_only_routine_steps_says_how_to_see_them():
    async with console(engine_of({"ep1/StartLog": changes(0, 3)})) as ui:
        assert ui.shows("No main events. v shows all events.")


async def test_a_jobs_screen_says_its_hold_once(recorded):
    async with console(read(recorded("job-held")), (160, 60)) as ui:
        await ui.press(":", *"2.0", "enter")
        assert ui.text().count("✖ put on hold") == 1 and ui.shows("✖ put on hold: the lab is closed")


async def test_a_narrow_pane_has_room_for_what_a_job_did(recorded):
    async with console(read(recorded("busy")), (80, 24)) as ui:
        assert ui.shows("slot4 ap1#2.3 running", "ap2#1.199 exited")


async def test_main_events_fill_a_tall_pane(recorded):
    async with console(read(recorded("busy")), (160, 110)) as ui:
        pane = ui.app.screen.events
        assert len(pane.rows) >= pane.row_height > 90
