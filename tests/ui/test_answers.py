"""What hosts answered, on the screens."""

import pytest

from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings
from tests import replies as said
from tests.ui.screen import console
from tests.views.answered import NO_CONDOR_Q, TIME, access_point, answering, dead_host, listed_jobs

SMALL, BIG = (80, 24), (160, 45)


async def test_a_problem_that_has_no_log_line():
    excerpt = "ep1 $ ps -A: no condor_master process"
    async with console(dead_host(), SMALL) as ui:
        await ui.press("r", "t", "c")
        assert ui.shows("HTCondor is not running on ep1", excerpt)
        await ui.press("enter", "G", "enter", "r", "t", "c")
        assert ui.shows("Pool › daemon-down") and excerpt in ui.cursor_line()
        assert ui.app.clipboard == "ep1 $ ps -A\nno condor_master process"


@pytest.mark.parametrize("size", [SMALL, BIG])
async def test_jobs_are_listed_with_what_their_ads_say(size):
    async with console(listed_jobs(), size) as ui:
        await ui.press("A")
        row = ui.line_with("sleep 60")
        assert "12-25 09:00" in row and "2 CPUs, 4 GB, 1 GPU" in row
        assert ui.shows("4 jobs", "⊘ failed", "Idle: no slot with free cores has")
        await ui.press("/", *"dagman", "enter")
        assert ui.shows("1 job ") and "ap1#1.0" in ui.cursor_line()


async def test_a_slot_from_the_collector_leads_to_its_job_and_that_to_its_dag():
    async with console(listed_jobs(), SMALL) as ui:
        await ui.press("tab", "j")
        assert "slot1_1@ep1" in ui.cursor_line() and "2.0" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("1 CPU, 1 GB memory") and "ap1#2.0" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("/bin/sleep", "2026-12-25 09:00:00", "2.0 alice running", "No log line")
        await ui.press("j", "j", "j", "j", "j")
        assert "node B of job ap1#1.0" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("job ap1#2.0 › job ap1#1.0", "scheduler")


async def test_a_slot_follows_its_ad_while_its_state_stays_the_same():
    engine = listed_jobs()
    async with console(engine) as ui:
        await ui.press(":", *"slot1@ep1", "enter")
        assert ui.shows("Free: 7 CPUs, 3 GB memory")
        engine.accept(said.collector("cm", "10:00:30", said.slot_ad("ep1", "10:00:30", Cpus=8, Memory=4096)))
        engine.settle()
        await ui.press("escape", ":", *"slot1@ep1", "enter")
        assert ui.shows("Free: 8 CPUs, 4 GB memory")


async def test_what_could_not_be_checked_is_said_once_on_each_screen():
    async with console(answering(*access_point("ap1"), *access_point("ap2"))) as ui:
        assert ui.shows("Problems · could not check the job queue") and not ui.shows("✔ Nothing wrong")
        await ui.press("H")
        assert ui.shows(f"ap1 and ap2: {NO_CONDOR_Q}") and ui.text().count("could not check") == 1
        await ui.press("enter")
        assert ui.shows("Hosts › ap1", NO_CONDOR_Q) and ui.text().count("could not check") == 1


async def test_a_transient_host_is_away_and_no_alarm():
    gone = HostReport("cloud1", Link.FAILED, "refused")
    engine = answering(*said.central_manager(TIME), reports=[gone], settings=Settings(transient=("cloud*",)))
    async with console(engine) as ui:
        assert ui.shows("1 away", "✔ Nothing wrong") and not ui.shows("not seen")
        await ui.press("H")
        assert "○ away" in ui.line_with("cloud1")


async def test_a_hosts_page_shows_its_daemons_its_differences_and_then_its_config():
    engine = answering(
        said.processes("ep1", TIME, "master", "startd", frozen=["startd"]),
        said.config("ep1", TIME, START="False", NUM_CPUS=8),
        *(said.config(name, TIME, START="True", RANK="Memory") for name in ("ep2", "ep3")),
    )
    async with console(engine, BIG) as ui:
        await ui.press(":", *"ep1", "enter")
        in_order = [
            "startd suspended, master up",
            "Config that differs from ep2 and ep3",
            "RANK is not set",
            "START = False",
            f"in {said.SITE_FILE}, line 2",
            "They have START = True",
            "Config that is not the default",
            "3 NUM_CPUS = 8",
        ]
        places = [ui.text().index(words) for words in in_order]
        assert places == sorted(places) and ui.text().count("NUM_CPUS") == 1
        await ui.press("/", *"num_cpus", "enter")
        assert ui.shows("NUM_CPUS = 8") and not ui.shows("START = ")


async def test_a_hosts_page_says_where_its_config_does_not_parse():
    async with console(answering(said.config("ep1", TIME), said.broken_config("ep1", "10:01:00"))) as ui:
        await ui.press(":", *"ep1", "enter")
        assert ui.shows(f"{said.SITE_FILE}, line 2: endif", "as it last parsed")


async def test_a_host_with_a_dead_daemon_comes_before_healthy_ones():
    engine = answering(*said.central_manager(TIME), said.processes("ep1", TIME, "master"), said.config("ep1", TIME))
    async with console(engine) as ui:
        await ui.press("H")
        assert "ep1" in ui.cursor_line() and "startd DOWN" in ui.cursor_line()


async def test_a_key_pressed_in_an_empty_list_does_not_keep_the_cursor_from_the_worst_problem():
    engine = answering(*said.central_manager(TIME))
    async with console(engine) as ui:
        await ui.press("j")
        by_its_owner = said.job_ad("1.0", said.HELD, "09:30:00", HoldReasonCode=1, HoldReason="via condor_hold")
        for news in ([said.queue("ap1", TIME, by_its_owner)], [said.processes("ep1", TIME), said.config("ep1", TIME)]):
            for item in (HostReport(news[0].host, Link.LIVE), *news):
                engine.accept(item)
            engine.settle()
            await ui.press("H", "escape")
        assert "HTCondor is not running on ep1" in ui.cursor_line()
