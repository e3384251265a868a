"""What the console says about time: its badge, and zones that are learned while it is open."""

from contextlib import closing

import pytest

from condortui.engine import Engine
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan, start
from tests.helpers import NOW, dated, engine_of, pump
from tests.samples import DENIAL
from tests.ui.screen import console

HOUR = 3600
AMPLE_TIME = 60
# ep3 is six hours west, which only the epoch in its stack dump shows.
WEST = f"04:00:00 {DENIAL}x\n"
EVIDENCE = "04:00:30 Got SIGHUP\nStack dump for process 13 at timestamp 1798192830 (12 frames)\n"
EAST = f"10:00:10 {DENIAL}x\n"


def deliver(engine, *deliveries):
    for delivery in deliveries:
        engine.accept(delivery)
    engine.advance(AMPLE_TIME)


def lines(host, text):
    return Chunk(host, "StartLog", dated(text), NOW)


def loading():
    engine = Engine(Hub("", "live"), Settings(), clock=lambda: NOW)
    deliver(engine, HostReport("ep1", Link.LOADING), HostReport("ep3", Link.LOADING))
    return engine


async def test_nothing_is_placed_by_a_guess_while_its_evidence_is_being_read(monkeypatch):
    monkeypatch.setattr("condortui.pool.time.zone_wait.LONGEST_WAIT", HOUR)
    engine = loading()
    async with console(engine) as ui:
        deliver(engine, lines("ep3", WEST))
        await ui.press()
        assert ui.shows("time zone") and "04:00" not in ui.text() and not engine.pool.findings
        deliver(engine, lines("ep3", EVIDENCE), HostReport("ep3", Link.LIVE), HostReport("ep1", Link.LIVE))
        await ui.press()
        assert ui.shows("10:00:00 ep3", "DENIED") and "04:0" not in ui.text()


async def test_logs_that_load_for_long_are_shown_by_the_best_guess_and_then_corrected(monkeypatch):
    monkeypatch.setattr("condortui.pool.time.zone_wait.LONGEST_WAIT", 0)
    engine = loading()
    async with console(engine) as ui:
        deliver(engine, lines("ep3", WEST))
        await ui.press()
        assert ui.shows("04:00:00 ep3")
        deliver(engine, lines("ep3", EVIDENCE), HostReport("ep3", Link.LIVE), HostReport("ep1", Link.LIVE))
        pump(engine, lambda: engine.is_settled)
        await ui.press()
        assert ui.shows("10:00:00 ep3") and "04:0" not in ui.text()


def test_a_host_that_states_its_zone_is_not_waited_for():
    engine = loading()
    engine.accept(HostReport("ep3", Link.LOADING, zone="-06:00"))
    engine.accept(lines("ep3", WEST))
    assert not engine.awaits_zones


def test_a_zone_found_in_a_hosts_first_review_tells_the_screen_to_read_again():
    without, with_evidence = (engine_of({"ep3/StartLog": text}).pool for text in (WEST, WEST + EVIDENCE))
    assert with_evidence.reading_version > without.reading_version


@pytest.mark.parametrize("keys", [(), ("shift+tab", "shift+tab", "k"), ("[",)], ids=["following", "paused", "past"])
async def test_every_pane_follows_a_zone_that_is_learned_late(keys):
    engine = loading()
    deliver(engine, HostReport("ep1", Link.LIVE, zone="UTC"), HostReport("ep3", Link.LIVE))
    deliver(engine, lines("ep1", EAST), lines("ep3", WEST))
    async with console(engine) as ui:
        await ui.press(*keys)
        assert ui.shows("04:00:00 ep3")
        engine.accept(lines("ep3", EVIDENCE))
        engine.settle()
        await ui.press()
        assert "04:0" not in ui.text() and ui.app.screen.time_bar._bars[0].end > NOW - 4 * HOUR


async def test_the_demo_is_called_a_replay():
    engine = Engine(start(Plan(demo=True), Settings(), follow=False), Settings())
    engine.read_all()
    async with console(engine) as ui:
        assert ui.shows(" REPLAY ") and engine.intake.mode == "recording"


async def test_a_folder_that_has_not_changed_says_how_old_it_is(tmp_path):
    for host in ("ep1", "ep2"):
        (tmp_path / host).mkdir()
        (tmp_path / host / "StartLog").write_text(dated(EAST + "10:05:00 a line that means nothing"))

    def grow(host):
        with (tmp_path / host / "StartLog").open("a") as log:
            log.write(dated("10:06:00 one more"))
        pump(engine, lambda: engine.pool.hosts[host].grew_at)

    with closing(start(Plan(paths=[tmp_path]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings(), clock=lambda: NOW)
        pump(engine, lambda: [host.report.link for host in engine.pool.hosts.values()] == [Link.LIVE] * 2)
        engine.settle()
        async with console(engine, (80, 24)) as ui:
            assert ui.shows("2/2 hosts, 3h old", " 3h OLD  12-25 10:05:00") and "live" not in ui.text().lower()
            assert ui.shows("─ 10:05:00")
            await ui.press("H")
            assert ui.text().count("○ 3h old") == 2
            grow("ep1")
            await ui.press()
            assert ui.shows("1/2 live, 1 quiet for 3h", "LIVE 13:06:40")
            grow("ep2")
            await ui.press()
            assert ui.shows("● 2/2 live")
