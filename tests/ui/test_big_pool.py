"""Hosts that are known only through the collector."""

import pytest

from condortui.model.intake import Chunk, HostReport, Link
from condortui.ui.places import AtHost, AtJob, AtSlot
from tests.big_pool import big_pool
from tests.helpers import NOW, dated
from tests.ui.screen import console


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_the_header_counts_them_apart_and_turns_red_without_the_collector(size):
    engine, _ = big_pool()
    async with console(engine, size) as ui:
        assert ui.shows("● 2/2 live + 30 collector only", "no log was read on 30 hosts", "slot1@ep1")
        engine.accept(HostReport("ep1", Link.FAILED, "timed out"))
        await ui.press()
        assert ui.shows("✖ 2/3 live, 1 not seen + 29 collector only")
        engine.accept(HostReport("cm", Link.LOST, "timed out", seen=NOW))
        engine.settle()
        await ui.press()
        assert ui.shows("✖ 1/3 live, 31 not seen") and not ui.shows("collector only")


async def test_the_hosts_screen_marks_them_and_attaches_one_only_when_asked():
    engine, asked = big_pool()
    async with console(engine) as ui:
        await ui.press("H", "down", "down")
        assert "○ listed" in ui.cursor_line() and "known only through the collector" in ui.cursor_line()
        assert asked[-1] == set()
        await ui.press("a")
        assert asked[-1] == {"ep1"}


@pytest.mark.parametrize("place", [AtHost("ep4"), AtSlot("ep4", "slot1"), AtJob("ap1#7.0"), AtJob("ap1#7.0", 0)])
async def test_opening_a_host_a_slot_or_a_run_attaches_the_host(place):
    engine, asked = big_pool()
    line = "10:00:00 (7.0) (50): Request to run on slot1@ep4 <192.0.2.24:9618> was ACCEPTED"
    engine.accept(Chunk("ap1", "ShadowLog", dated(line), NOW))
    engine.settle()
    async with console(engine) as ui:
        assert asked[-1] == set()
        ui.app.go(place)
        await ui.press()
        assert asked[-1] == {"ep4"}
