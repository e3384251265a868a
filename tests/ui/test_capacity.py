"""The header's figures, the board, Users and Hosts."""

import re
from pathlib import Path

import pytest

from tests import replies as said
from tests.diagnose.detect.expectations.cases import unhealthy
from tests.helpers import engine_of, read
from tests.samples import EP, banner
from tests.ui.screen import console
from tests.views.answered import TIME, answering
from tests.views.busy import SHADOW_LOG, busy_pool

SMALL, MIDDLING, BIG = (80, 24), (120, 36), (160, 45)


def words(line):
    return " ".join(line.strip("│▶› ").split())


def board_rows(ui):
    return [line.split("│")[1] for line in ui.text().splitlines() if re.match(r"│.(└ ?)?slot", line)]


def order_of(ui, *names):
    firsts = [words(line).partition(" ")[0] for line in ui.text().splitlines()]
    return [first for first in firsts if first in names]


async def test_cores_of_a_past_moment_are_not_called_free():
    async with console(read(Path(__file__).parents[1] / "fixtures/campus-day.tar.gz"), BIG) as ui:
        assert "cores free" in ui.text().splitlines()[1]
        await ui.press("[")
        header = ui.text().splitlines()[1]
        assert ui.shows("PAST") and "cores unclaimed" in header and "free" not in header
        assert ui.shows("slot1@ep1") and not ui.shows("○ Free") and not ui.shows("free of")


@pytest.mark.parametrize("size", [SMALL, BIG])
async def test_the_header_has_cores_and_jobs_and_no_zero(size):
    engine = busy_pool()
    async with console(engine, size) as ui:
        in_use = "9 in use, " if size == BIG else ""
        wanted = f"15/28 cores free, {in_use}4 drained · 1/2 GPUs free · jobs 3 idle, 3 running, 1 held"
        assert wanted in ui.text().splitlines()[1] and not ui.shows("Unclaimed")
        engine.accept(said.queue("ap2", "10:01:00"))
        engine.settle()
        await ui.press()
        header = ui.text().splitlines()[1]
        assert "jobs 1 idle, 1 running" in header and "held" not in header and " 0 " not in header


async def test_the_header_claims_nothing_that_logs_do_not_tell():
    async with console(engine_of({"ap1/ShadowLog": SHADOW_LOG}), BIG) as ui:
        assert ui.text().splitlines()[1].strip() == ""
        await ui.press("U")
        assert words(ui.line_with("35m")) == "ap1 - - - - 35m" and ui.shows("A - means not known")


@pytest.mark.parametrize("size", [SMALL, (100, 30), MIDDLING, (140, 40), BIG])
async def test_the_board_stays_in_line_and_shows_what_is_free(size):
    async with console(busy_pool(), size) as ui:
        full, first, second, free, third, drained = rows = board_rows(ui)
        assert "● Full" in full and "0c 512M" in full and "○ Free" in free and re.search("15c +63G 1gpu", free)
        assert all(row[1] == "└" for row in (first, second, third)) and "Preempting" in second and "kernel" in drained
        assert len({re.search("[○●◆▽]", row).start() for row in rows}) == 1
        assert len({re.search(r"(ap\d#)?\d+\.0", row).start() for row in (first, second, third)}) == 1


async def test_a_wide_board_has_every_size_and_owner():
    async with console(busy_pool(), BIG) as ui:
        rows = board_rows(ui)
        assert len({re.search(r"\dc ", row).start() for row in rows}) == 1
        assert rows[1].index("alice") == rows[2].index("bob") and "1c 1G 1gpu" in words(rows[4])


async def test_a_narrow_board_tells_more_of_the_slot_under_the_cursor():
    async with console(busy_pool(), SMALL) as ui:
        await ui.press("tab", "j")
        assert ui.shows("6 CPUs, 6 GB")
        await ui.press("G")
        assert ui.shows("drain: kernel update")
        await ui.press("enter")
        assert ui.shows("Drained/Idle", "kernel update")
        await ui.press("escape", "/", *"state:full", "enter", "enter")
        assert ui.shows("● Full", "Free: 0 CPUs, 512 MB memory", "In all: 8 CPUs, 8.5 GB memory")


@pytest.mark.parametrize("size", [SMALL, BIG])
async def test_users_lead_to_their_jobs(size):
    async with console(busy_pool(), size) as ui:
        await ui.press("U")
        assert words(ui.cursor_line()) == "alice 1 2 0 7 35m"
        await ui.press("j", "enter")
        assert ui.shows("Users › Jobs", "4 jobs", "user:bob") and not ui.shows("alice")
        await ui.press("escape", "j", "j")
        assert words(ui.cursor_line()) == "ap2 2 2 1 3 -"
        await ui.press("enter")
        assert ui.shows("5 jobs", "ap2#2.0") and not ui.shows("ap1#")
        await ui.press("escape", "U")
        assert ui.shows("Problems")


@pytest.mark.parametrize("name", ["a*", 'a "b",alice', "x/y\\"])
async def test_a_strange_name_lists_only_its_own_jobs(name):
    async with console(busy_pool(bob=name), BIG) as ui:
        await ui.press("U", "o", "enter")
        assert ui.shows("Users › Jobs", "4 jobs")


async def test_users_are_sorted_and_filtered():
    async with console(busy_pool(), SMALL) as ui:
        await ui.press("U", "o")
        assert ui.shows("by idle") and order_of(ui, "alice", "bob", "ap1", "ap2") == ["bob", "alice", "ap2", "ap1"]
        await ui.press("O")
        assert ui.shows("by idle, reversed") and "alice" in ui.cursor_line()
        await ui.press("/", *"bob", "enter")
        assert order_of(ui, "alice", "bob", "ap1", "ap2") == ["bob"]


async def test_no_users():
    async with console(answering(*said.central_manager(TIME)), SMALL) as ui:
        await ui.press("U", "o", "enter")
        assert ui.shows("No users")


@pytest.mark.parametrize("size", [SMALL, BIG])
async def test_hosts_are_sorted_by_their_figures_with_the_unknown_last(size):
    hosts = ("cm", "ep1", "ep2", "ep3")
    async with console(busy_pool(), size) as ui:
        await ui.press("H")
        assert "1/16 12.5 50% 5m" in words(ui.line_with("ep2")) and "drain: kernel update" in ui.line_with("ep3")
        await ui.press("o")
        assert ui.shows("by load") and order_of(ui, *hosts) == ["ep2", "ep1", "ep3", "cm"]
        await ui.press("o")
        assert ui.shows("by failure rate") and order_of(ui, *hosts) == ["ep2", "ep1", "cm", "ep3"]
        await ui.press("o")
        assert ui.shows("by wasted time") and "ep1" in ui.cursor_line()
        await ui.press("O")
        assert order_of(ui, *hosts) == ["ep2", "ep1", "cm", "ep3"]
        await ui.press("enter")
        assert ui.shows("1 of 16 in use", "12.50", "2 ended, 1 failed, 5 min of badput")


async def test_a_hosts_page_says_what_its_start_needs():
    async with console(engine_of({"answers": unhealthy(False), "ep1/StartLog": banner("startd", EP)}), BIG) as ui:
        await ui.press("H", "enter")
        assert ui.shows("false: it needs NODE_IS_HEALTHY =?= true")
