"""The screens that tell of the past, and of the work in the pool."""

from pathlib import Path

import pytest

from condortui.journal.journal import Journal
from tests.helpers import read
from tests.journal.stage import Writer
from tests.ui.screen import console

CAMPUS_DAY = Path(__file__).parents[1] / "fixtures/campus-day.tar.gz"


async def test_what_came_and_went_is_on_the_first_screen_until_history_is_opened(tmp_path):
    path = tmp_path / "lab.sqlite"
    evening = Writer(path)
    evening.recorder.last_look = evening.engine.now
    evening.sees("10:00:00").sees("10:01:00", "10:01:10", frozen=True).sees("10:02:00")
    morning = Writer(path)
    morning.hears("10:05:00")
    async with console(morning.engine, (80, 24), journal=Journal(path)) as ui:
        await ui.press("j")
        assert "Since you last looked: 1 problem came and went" in ui.cursor_line() and ui.shows("Slots · in use ")
        await ui.press("enter")
        assert "12-25 10:01  60s  The schedd on ap1 is suspended" in ui.cursor_line()
        await ui.press("enter")
        assert ui.shows("From 2026-12-25 10:01:00 to 10:02:00", "kill -CONT")
        await ui.press("escape", "escape")
        assert not ui.shows("Since you last looked")
        await ui.press("P")
        assert "✖" in ui.line_with("Problems") and ui.shows("100% of the cores claimed")


async def test_a_journal_that_cannot_be_used_is_named_where_it_would_show(tmp_path):
    (path := tmp_path / "lab.sqlite").write_bytes(b"x" * 5000)
    writer = Writer(None)
    writer.hears("10:00:00")
    async with console(writer.engine, journal=Journal(path)) as ui:
        for key in "PY":
            await ui.press(key)
            assert ui.shows("cannot use the journal")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_plots_fill_the_screen_and_no_more(size):
    async with console(read(CAMPUS_DAY), size) as ui:
        await ui.press("P", "left")
        lines = ui.text().splitlines()
        assert "[week]" in lines[2] and size[1] - 6 <= lines.index(ui.line_with("Problems")) <= size[1] - 4


async def test_a_batch_leads_to_its_jobs_and_is_found_by_its_name():
    async with console(read(CAMPUS_DAY), (80, 24)) as ui:
        await ui.press("J", "/", *"flow.dag+17", "enter", "enter")
        assert ui.shows("› Jobs", "ap1#17.0") and not ui.shows("ap2#")
        await ui.press(":", *"flow.dag+17", "enter")
        assert ui.shows("ap1#17.0")
        await ui.press("U")
        assert ui.shows("Fair share", "chemistry")
        await ui.press("W", "enter")
        assert ui.shows("An average job asks for")
