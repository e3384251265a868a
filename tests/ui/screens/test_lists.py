"""What every list screen does: Esc, and column headings."""

import pytest

from tests.ui.screen import console


@pytest.mark.parametrize(
    ("keys", "crumb"),
    [("A", "Jobs"), ("H", "Hosts"), ("m", "Map"), ([*":4.0", "enter"], "job ap1#4.0"), ("er", "Log")],
    ids=["jobs", "hosts", "map", "job", "raw log"],
)
async def test_esc_clears_the_filter_before_it_leaves(incident, keys, crumb):
    async with console(incident) as ui:
        await ui.press(*keys)
        screen = ui.app.screen
        assert crumb in screen.crumb
        await ui.press("/", *"zzz", "enter")
        assert screen.filter
        await ui.press("escape")
        assert ui.app.screen is screen and not screen.filter
        await ui.press("escape")
        assert ui.app.screen.crumb == "Pool"


async def test_esc_keeps_the_filter_that_a_screen_opened_with(incident):
    async with console(incident) as ui:
        await ui.press(":", *"1.0", "enter", "/", *" user:bob", "enter")
        assert ui.shows("1 job ·")
        await ui.press("escape")
        assert ui.shows("2 jobs", "/job:1.0 ")
        await ui.press("/", "x", "escape")
        assert ui.shows("2 jobs", "/job:1.0 ")
        await ui.press("escape")
        assert ui.app.screen.crumb == "Pool"


async def test_the_headings_of_jobs_stay_inside_the_box_while_it_scrolls(incident):
    async with console(incident, (80, 14)) as ui:
        for key in ("A", "G", "pageup", "g"):
            await ui.press(key)
            _, _, border, headings, *_ = ui.text().splitlines()
            assert border.startswith("╭") and headings.startswith("│ Job ")
            assert headings.index("Owner") in (ui.cursor_line().find("alice"), ui.cursor_line().find("bob"))


async def test_a_click_finds_its_row_beneath_the_headings(incident):
    async with console(incident) as ui:
        await ui.press("A")
        jobs = ui.app.screen.list
        await ui.pilot.click(jobs, offset=(5, 4))
        assert jobs.cursor == 2
        await ui.pilot.click(jobs, offset=(5, 1))
        assert jobs.cursor == 2


async def test_a_list_has_its_titles_in_its_border(incident):
    """This fails if Textual's private `_border_title` or `_border_subtitle` goes."""
    async with console(incident) as ui:
        await ui.press("A")
        jobs = ui.app.screen.list
        jobs.titled("above", "beneath")
        assert (jobs.border_title, jobs.border_subtitle) == ("above", "beneath")
