from tests.helpers import engine_of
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
        await ui.press("E")
        assert "DENIED" in ui.cursor_line()
        await ui.press("G")
        assert "slot2000" in ui.cursor_line()


async def test_scrolling_up_holds_the_view_and_counts_what_is_new():
    engine = engine_of({"ep1/StartLog": changes(0, 100)})
    async with console(engine) as ui:
        await ui.press("shift+tab", "shift+tab", "k", "k")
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
