"""The count of problems in the header, the mark on new ones, and which of them raise a notice."""

from dataclasses import replace

import pytest

from condortui.engine import Engine
from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from tests import replies as said
from tests.helpers import engine_of
from tests.samples import DENIAL
from tests.ui.screen import console
from tests.views.logs import changes, say


@pytest.fixture(autouse=True)
def notices_at_once(monkeypatch):
    monkeypatch.setattr("condortui.ui.notices._SETTLE", 0)


class LivePool:
    """The console opens at 11:00:00. Time passes only when a step says so."""

    def __init__(self):
        self.time = "11:00:00"
        self.engine = Engine(Hub("", "live"), Settings(), clock=lambda: said.epoch(self.time))

    def connects(self, time, host, log):
        self.time = time
        self.engine.accept(HostReport(host, Link.LOADING))
        say(self.engine, log, host)
        self.gives(time, HostReport(host, Link.LIVE))

    def gives(self, time, *deliveries):
        self.time = time
        for delivery in deliveries:
            self.engine.accept(delivery)
        self.engine.settle()


def top_row(ui):
    return ui.text().splitlines()[0]


def notices(ui):
    return len(ui.app._notifications)


async def test_a_new_problem_is_counted_on_every_screen_and_marked_until_it_is_seen():
    engine = engine_of({"ep1/StartLog": changes(0, 1)})
    async with console(engine, (80, 24)) as ui:
        assert "0 problems" in top_row(ui)
        await ui.press("tab")
        say(engine, f"11:00:00 {DENIAL}x")
        for key in ("A", "H", "m", "?"):
            await ui.press(key)
            assert "✖ 1 problem  1 new" in top_row(ui)
            await ui.press("escape")
        assert "✖  new " in ui.line_with("│›✖")
        await ui.press("shift+tab", "enter", "escape")
        assert "✖ 1 problem" in top_row(ui) and "new" not in top_row(ui) + ui.cursor_line()


async def test_the_counts_fit_beside_a_host_that_is_not_seen():
    engine = engine_of({"ep1/StartLog": changes(0, 1)})
    engine.accept(HostReport("ep2", Link.FAILED, "refused"))
    engine.settle()
    async with console(engine, (80, 24)) as ui:
        say(engine, f"11:00:00 {DENIAL}x")
        await ui.press()
        assert all(words in top_row(ui) for words in ("1 not seen", "✖ 1", "1 new", "11:00:00"))


async def test_a_problem_that_comes_and_goes_unseen_raises_one_notice_and_is_not_lost():
    engine = engine_of({"ep1/StartLog": changes(0, 1), "answers": [said.processes("ap1", "10:00:00", "master")]})
    async with console(engine) as ui:
        say(engine, f"11:00:00 {DENIAL}x")
        (finding,) = engine.pool.findings
        for active in (True, False, True, False):
            engine.pool.findings = [replace(finding, active=active)]
            await ui.press()
        assert notices(ui) == 1 and "1 resolved  1 new" in ui.cursor_line()
        await ui.press("enter", "j")
        assert not ui.shows("1 new")
        engine.pool.findings = [finding]
        await ui.press()
        assert notices(ui) == 2


@pytest.mark.parametrize("when", ["11:00:01", "11:20:00"])
async def test_what_a_host_tells_of_its_past_is_not_new_however_late_it_connects(when):
    pool = LivePool()
    async with console(pool.engine) as ui:
        pool.connects("11:00:01", "ep1", changes(0, 1))
        await ui.press()
        pool.connects(when, "ep2", f"10:59:00 {DENIAL}x")
        await ui.press()
        assert "1 problem" in top_row(ui) and "new" not in top_row(ui) and notices(ui) == 0


@pytest.mark.parametrize(("first_answer_is_bad", "is_new"), [(True, False), (False, True)])
async def test_a_late_first_answer_is_not_new_but_a_change_in_the_next_one_is(first_answer_is_bad, is_new):
    pool = LivePool()
    async with console(pool.engine) as ui:
        pool.connects("11:00:01", "ep1", changes(0, 1))
        await ui.press()
        first = said.broken_config if first_answer_is_bad else said.config
        pool.gives("11:00:09", first("ep1", "11:00:09"))
        await ui.press()
        pool.gives("11:00:20", said.broken_config("ep1", "11:00:20"))
        await ui.press()
        assert "1 problem" in top_row(ui) and ("1 new" in top_row(ui)) is is_new


async def test_a_job_that_was_held_before_the_start_is_not_new_when_its_schedd_answers():
    pool = LivePool()
    async with console(pool.engine) as ui:
        pool.connects("11:00:01", "ap1", changes(0, 1))
        pool.gives("11:00:02", said.queue("ap1", "11:00:02"))
        await ui.press()
        held = said.job_ad("1.0", said.HELD, "10:30:00", HoldReason="no such file", HoldReasonCode=13)
        pool.gives("11:00:30", said.queue("ap1", "11:00:30", held))
        await ui.press()
        assert "1 problem" in top_row(ui) and "new" not in top_row(ui)


async def test_a_host_that_is_still_connecting_does_not_hide_what_happens_on_another():
    pool = LivePool()
    async with console(pool.engine) as ui:
        pool.gives("11:00:00", HostReport("ep2", Link.CONNECTING))
        pool.connects("11:00:01", "ep1", changes(0, 1))
        await ui.press()
        say(pool.engine, f"11:00:02 {DENIAL}x")
        await ui.press()
        assert "1 new" in top_row(ui) and notices(ui) == 1
