import pytest

from condortui.model.intake import HostReport, Link
from tests.helpers import engine_of, read
from tests.samples import AP, activated, banner
from tests.ui.screen import console
from tests.views.logs import changes, say, with_finding


async def test_at_80x24_the_first_screen_names_the_cause_and_enter_shows_the_fix(recorded):
    async with console(read(recorded("claim-denied")), (80, 24)) as ui:
        assert ui.shows(
            "DENY_DAEMON lists 192.0.2.11", "PERMISSION DENIED", "condor_reconfig", "6/6 hosts", "◐ Matched"
        )
        await ui.press("enter")
        assert ui.shows("Pool › permission-denied", "condor_config_val -subsystem STARTD -v DENY_DAEMON")


async def test_the_cursor_on_a_slot_narrows_the_events_and_leads_to_its_job(incident):
    async with console(incident) as ui:
        await ui.press("tab", "g", "j")
        pane = ui.app.screen.events
        assert ui.shows("Main events · slot1_1@ep1")
        assert {incident.pool.job_id(row.entry) for row in pane.rows} == {"ap1#1.0", None}
        assert {row.entry[0].log.host for row in pane.rows} == {"cm", "ap1", "ep1"}
        await ui.press("enter")
        assert ui.shows("Pool › slot1_1@ep1", "History", "the job is running")
        await ui.press("enter")
        assert ui.shows("slot1_1@ep1 › job ap1#1.0", "SIGSEGV")
        await ui.press("escape", "escape", "escape")
        assert not ui.shows("events ·")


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


async def test_time_travel(incident):
    async with console(incident) as ui:
        await ui.press("/", *"kind:starter-crash", "enter", "shift+tab", "shift+tab", "t", "escape")
        assert ui.shows("PAST 12-25 12:47:30", "Slots as they were")
        await ui.press(*"[" * 12)
        assert ui.app.state.at < incident.pool.latest - 60 and not ui.shows("◐ Matched")
        await ui.press("G")
        assert not ui.shows("PAST") and ui.shows("◐ Matched")


async def test_the_cursor_stays_on_its_slot_as_rows_come():
    engine = engine_of({"ep2/StartLog": changes(0, 3)})
    async with console(engine) as ui:
        await ui.press("tab", "j")
        say(engine, changes(0, 90))
        await ui.press()
        assert "slot2@ep2" in ui.cursor_line()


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


@pytest.mark.parametrize("size", [(80, 24), (120, 36), (160, 45)])
async def test_a_long_state_keeps_the_jobs_in_line(size):
    log = activated("7.0", "10:00:00") + activated("8.0", "10:00:00", slot="slot2")
    log += "10:00:01 slot1: Changing state and activity: Unclaimed/Idle -> Claimed/Busy\n"
    log += "10:00:01 slot2: Changing state and activity: Claimed/Busy -> Preempting/Vacating\n"
    async with console(engine_of({"ap1/SchedLog": banner("schedd", AP), "ep1/StartLog": log}), size) as ui:
        short, long = ui.line_with("slot1@ep1"), ui.line_with("slot2@ep1")
        assert "◆ Preempting" in long
        assert short.index("7.0") == long.index("8.0")


async def test_a_problem_that_has_ended_is_called_resolved():
    async with console(with_finding(active=False)) as ui:
        assert "resolved" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("error, resolved")
