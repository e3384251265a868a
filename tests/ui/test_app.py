import random
from math import ceil
from types import SimpleNamespace

import pytest
from textual.widgets._toast import Toast

from condortui.engine import Engine
from condortui.model.intake import Prompt
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.saved.replay import recording, replay
from condortui.ui.app import Console
from condortui.ui.keys import KEYS
from condortui.ui.themes import Themes
from tests.damage.rubbish import seeds
from tests.helpers import engine_of
from tests.ui.screen import console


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
        assert ui.app.return_code is None
        await ui.press("q")
        assert ui.app.return_code == 0


async def test_a_login_question_is_a_dialog_that_hides_the_secret():
    engine, answers = engine_of({}), []
    async with console(engine) as ui:
        engine.accept(Prompt("Passphrase for [/key]:", True, answers.append))
        await ui.press()
        await ui.press(*"quiet")
        assert ui.shows("Passphrase for [/key]:") and not ui.shows("quiet")
        await ui.press("enter")
    assert answers == ["quiet"]


@pytest.mark.parametrize("seed", seeds(1))
async def test_random_keys_on_a_replaying_pool_crash_nothing(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    keys = [key.keys.split(",")[-1] for key in KEYS if key.id != "quit"]
    keys += ["enter"] * 8 + ["escape", "down", "tab"] * 4  # More often, so that the walk gets deep.
    keys += list("1.@![")
    # The recording is fed between keys. A thread of its own would get no turn on an idle machine.
    deliveries, presses = [], 120
    replay(SimpleNamespace(put_all=deliveries.extend, pause=lambda _: None), recording())
    share = ceil(len(deliveries) / presses)
    engine = Engine(Hub("demo", "recording"), Settings(), 1e9)
    async with console(engine) as ui:
        for press in range(presses):
            await ui.press(rng.choice(keys))
            if rng.random() < 0.05:
                await ui.pilot.resize_terminal(*rng.choice([(80, 24), (200, 60), (20, 6), (47, 15)]))
            for delivery in deliveries[press * share : (press + 1) * share]:
                engine.accept(delivery)
            if press % 10 == 0:
                engine.settle()
        state = ui.app.state
        assert ui.app.is_running and state.problems
        assert state.board.rows or state.at is not None  # The walk may end in the past, before the first slot.


@pytest.mark.parametrize("size", [(1, 1), (2, 24), (80, 1), (20, 5)])
async def test_in_a_tiny_window_a_key_does_not_wait_for_a_screen_that_has_no_room(incident, size):
    app = Console(incident, Themes())
    async with app.run_test(size=size) as pilot:
        for key in ("j", "m", "j", "l", "enter", "H", "j"):
            await pilot.press(key)
            await pilot.pause()
            app.repaint()
            assert app.screen.is_painted


async def test_a_notification_that_has_just_expired_sets_no_negative_timer(incident):
    async with console(incident) as ui:
        ui.app.screen.notify("Copied", timeout=600)
        await ui.press()
        (notification,) = (one for one in ui.app._notifications if one.message == "Copied")
        assert not notification.has_expired
        notification.raised_at -= 601
        assert notification.has_expired and Toast(notification)._timeout > 0
