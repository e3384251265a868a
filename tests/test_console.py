import random
from contextlib import asynccontextmanager, closing

import pytest
from textual.events import Key

from condortui.engine import Engine
from condortui.model.intake import Chunk, HostReport, InputError, Link, Prompt
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.replay import recording, replay
from condortui.ui.app import Console
from condortui.ui.keys import KEYS
from condortui.ui.themes import Themes
from tests.helpers import NOW, dated, engine_of, read
from tests.samples import DENIAL, activated, shadowed
from tests.screen import Driver


@asynccontextmanager
async def console(engine, size=(120, 36), themes=None):
    app = Console(engine, themes or Themes())
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await driver.press()
        yield driver


@pytest.fixture
def incident(recorded):
    return read(recorded("incident"))


def changes(first, last, slot=None):
    return "".join(
        f"10:{n // 60:02}:{n % 60:02} slot{slot or n + 1}: Changing state: Owner -> Unclaimed\n"
        for n in range(first, last)
    )


def say(engine, text, host="ep1", file="StartLog"):
    engine.accept(Chunk(host, file, dated(text), NOW))
    engine.settle()


async def test_at_80x24_the_first_screen_names_the_cause_and_enter_shows_the_fix(recorded):
    async with console(read(recorded("claim-denied")), (80, 24)) as ui:
        assert ui.shows(
            "DENY_DAEMON lists 192.0.2.11", "PERMISSION DENIED", "condor_reconfig", "6/6 hosts", "◐ Matched"
        )
        await ui.press("enter")
        assert ui.shows("Pool › permission-denied", "condor_config_val -subsystem STARTD -v DENY_DAEMON")


async def test_problem_job_run_raw_log_and_back_to_the_same_rows(incident):
    async with console(incident) as ui:
        await ui.press("j", "enter", "enter", "j", "j")
        run = ui.cursor_line()
        assert ui.shows("Pool › shadow-exception › job ap2#2.0", "Idle after 6 runs", "Runs", "Timeline")
        await ui.press("enter", "enter")
        assert ui.shows("job ap2#2.0 › run 3 › ep3 StartLog") and "claim lease expired" in ui.cursor_line()
        await ui.press("escape", "escape")
        assert ui.cursor_line() == run
        await ui.press("escape", "escape")
        assert "Shadow exception" in ui.cursor_line()


async def test_the_cursor_on_a_slot_narrows_the_events_and_leads_to_its_job(incident):
    async with console(incident) as ui:
        await ui.press("tab", "g", "j")
        pane = ui.app.screen.events
        assert ui.shows("Events · slot1_1@ep1")
        assert {incident.pool.job_id(row.entry) for row in pane.rows} == {"ap1#1.0", None}
        assert {row.entry[0].log.host for row in pane.rows} == {"cm", "ap1", "ep1"}
        await ui.press("enter")
        assert ui.shows("Pool › slot1_1@ep1", "History", "the job is running")
        await ui.press("enter")
        assert ui.shows("slot1_1@ep1 › job ap1#1.0", "SIGSEGV")
        await ui.press("escape", "escape", "escape")
        assert not ui.shows("Events ·")


async def test_the_filter_narrows_board_and_events_and_explains_a_mistake(incident):
    async with console(incident) as ui:
        await ui.press("/", *"host:ep3")
        assert {slot.host for slot in ui.app.screen.slots.rows} == {"ep3"} and not ui.shows("ep2 startd")
        await ui.press(" ", *"/(/")
        assert ui.shows("bad regex")
        await ui.press("escape", "/", *"zzz", "enter")
        assert ui.text().count("Nothing matches") == 2
        await ui.press("escape")
        assert ui.shows("slot1@ep1")


async def test_keys_that_arrive_in_one_burst_act_in_order(incident):
    async with console(incident) as ui:
        for key in ("slash", *"quiet", "escape", "colon", "4", "full_stop", "0", "enter", "enter"):
            ui.app.post_message(Key(key, {"full_stop": "."}.get(key, key if len(key) == 1 else None)))
        await ui.pilot.pause(0.5)
        await ui.press()
        assert ui.shows("Pool › job ap1#4.0 › run 1")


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


async def test_jobs_sort_and_go_to(incident):
    async with console(incident) as ui:
        await ui.press("J")
        assert "ap1#4.0" in ui.cursor_line() and "held" in ui.cursor_line()
        await ui.press("o", "O")
        assert "ap2#2.0" in ui.cursor_line() and ui.shows("by job, reversed")
        for name, shown in (
            ("4.0", "job ap1#4.0"),
            ("1.0", "2 jobs"),
            ("slot2@ep2", "› slot2@ep2"),
            ("ep3", "-06:00"),
            ("nope", "no job, slot or host"),
        ):
            await ui.press(":", *name, "enter")
            assert ui.shows(shown)


async def test_the_map_puts_trouble_first_and_folds_the_rest():
    logs = {f"ep{n}/StartLog": changes(0, 40) for n in range(60)}
    logs["ep59/StartLog"] += "10:01:00 slot2: Changing state: Unclaimed -> Matched"
    async with console(engine_of(logs)) as ui:
        await ui.press("m")
        assert "ep59 ○!○" in ui.cursor_line() and ui.text().count("○") > 2390
        await ui.press("l", "enter")
        assert ui.shows("Map › slot2@ep59")


async def test_time_travel(incident):
    async with console(incident) as ui:
        await ui.press("/", *"kind:starter-crash", "enter", "shift+tab", "shift+tab", "t", "escape")
        assert ui.shows("PAST 12-25 12:47:30", "Slots as they were")
        await ui.press(*"[" * 12)
        assert ui.app.state.at < incident.pool.latest - 60 and not ui.shows("Matched/Idle")
        await ui.press("G")
        assert not ui.shows("PAST") and ui.shows("Matched/Idle")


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


async def test_the_cursor_stays_on_its_slot_as_rows_come():
    engine = engine_of({"ep2/StartLog": changes(0, 3)})
    async with console(engine) as ui:
        await ui.press("tab", "j")
        say(engine, changes(0, 90))
        await ui.press()
        assert "slot2@ep2" in ui.cursor_line()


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


async def test_a_host_that_we_cannot_see_is_never_shown_as_fine():
    engine = engine_of({"ep1/StartLog": changes(0, 1), "ep2/StartLog": changes(0, 1)})
    engine.accept(HostReport("ep2", Link.LOST, "no answer for 10 s", seen=engine.now - 45))
    engine.settle()
    async with console(engine, (160, 30)) as ui:
        assert ui.shows("✖ 1/2", "? Unclaimed", "not seen for 45s", "ep2 cannot be seen") and not ui.shows("✔")
        await ui.press("H")
        assert "no answer for 10 s" in ui.cursor_line()


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (HostReport("cm", Link.CONNECTING), "Connecting"),
        (HostReport("cm", Link.FAILED, "refused"), "No host could be read"),
        (HostReport("cm", Link.LIVE), "Nothing wrong"),
    ],
)
async def test_empty_states(report, words):
    engine = engine_of({})
    engine.accept(report)
    engine.settle()
    async with console(engine, (80, 24)) as ui:
        assert ui.shows(words)


async def test_log_text_and_names_stay_text():
    engine = engine_of({"[b]ep/StartLog": activated("1.0", "10:00:00") + f"10:00:01 {DENIAL}[/x] [slot1] \x1b[2J"})
    async with console(engine) as ui:
        await ui.press("enter")
        assert ui.shows("[/x]", "[slot1]", "␛[2J")
        await ui.press("escape", "tab")
        assert ui.shows("Events · slot1@[b]ep")


async def test_wrap_copy_snapshot_help_mouse_and_quit(incident, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with console(incident, (100, 30)) as ui:
        assert not ui.shows("denies IP address")
        await ui.press("w")
        assert "denies IP address" in " ".join(ui.text().replace("│", " ").split())
        await ui.press("c", "s")
        assert "DENY_DAEMON" in ui.app.clipboard and "DENY_DAEMON" in next(tmp_path.glob("*.html")).read_text()
        await ui.pilot.click("#slots", offset=(4, 1), times=2)
        await ui.press()
        assert ui.shows("Pool › slot")
        await ui.press("?")
        assert ui.shows("Pool › slot", "Help", "Next error")
        await ui.press("q")
    assert ui.app.return_code == 0


async def test_keys_can_be_rebound_and_the_palette_lists_them():
    async with console(engine_of({"ap1/SchedLog": shadowed("1.0", "10:00:00")}, Settings(keys={"jobs": "m"}))) as ui:
        await ui.press("J")
        assert ui.shows("m jobs") and not ui.shows("› Jobs")
        await ui.press("m")
        assert ui.shows("› Jobs")
        assert {key.help for key in KEYS} <= {command.title for command in ui.app.get_system_commands(ui.app.screen)}
    with pytest.raises(InputError, match=r"keys\.jbos"):
        Console(engine_of({}, Settings(keys={"jbos": "x"})), Themes())


async def test_themes(incident, tmp_path):
    (tmp_path / "mine.toml").write_text('[roles]\nerror = "magenta"')
    (tmp_path / "bad.toml").write_text('[roles]\nerror = "no such colour"')
    themes = Themes(tmp_path, tmp_path / "memory")
    assert (
        list(themes.themes) == ["dark", "light", "colour-blind", "high-contrast", "mine"]
        and "bad.toml" in themes.warnings[0]
    )
    async with console(incident, themes=themes) as ui:
        await ui.press("T")
        assert Themes(tmp_path, tmp_path / "memory").first() == "light"
        for name in ui.app.available_themes:
            ui.app.theme = name
            await ui.pilot.pause()
            assert ui.shows("DENY_DAEMON")
    assert Themes(tmp_path, tmp_path / "memory", configured="nord").first() == "nord"


async def test_a_login_question_is_a_dialog_that_hides_the_secret():
    engine, answers = engine_of({}), []
    async with console(engine) as ui:
        engine.accept(Prompt("Passphrase for [/key]:", True, answers.append))
        await ui.press()
        await ui.press(*"quiet")
        assert ui.shows("Passphrase for [/key]:") and not ui.shows("quiet")
        await ui.press("enter")
    assert answers == ["quiet"]


@pytest.mark.parametrize("seed", range(3))
async def test_random_keys_on_a_replaying_pool_crash_nothing(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    keys = (
        [key.keys.split(",")[-1] for key in KEYS if key.id != "quit"]
        + ["enter"] * 8
        + ["escape", "down", "tab"] * 4
        + list("1.@![")
    )
    with closing(Hub("demo", "recording")) as hub:
        hub.start("demo", lambda: replay(hub, recording(), speed=40))
        async with console(Engine(hub, Settings(), 1e9)) as ui:
            for _ in range(120):
                await ui.press(rng.choice(keys))
                if rng.random() < 0.05:
                    await ui.pilot.resize_terminal(*rng.choice([(80, 24), (200, 60), (20, 6), (47, 15)]))
            assert ui.app.is_running and ui.app.state.pool.hosts
