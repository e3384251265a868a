import pytest
from textual.events import Key

from condortui.model.intake import InputError
from condortui.model.settings import Settings
from condortui.ui.app import Console
from condortui.ui.keys import KEYS, Keymap
from condortui.ui.themes import Themes
from tests.helpers import engine_of
from tests.samples import shadowed
from tests.ui.screen import console


async def test_keys_that_arrive_in_one_burst_act_in_order(incident):
    async with console(incident) as ui:
        for key in ("slash", *"quiet", "escape", "colon", "4", "full_stop", "0", "enter", "enter"):
            ui.app.post_message(Key(key, {"full_stop": "."}.get(key, key if len(key) == 1 else None)))
        await ui.press()
        assert ui.shows("Pool › job ap1#4.0 › run 1")


async def test_keys_can_be_rebound_and_the_palette_lists_them():
    async with console(engine_of({"ap1/SchedLog": shadowed("1.0", "10:00:00")}, Settings(keys={"jobs": "m"}))) as ui:
        await ui.press("J")
        assert ui.shows("m jobs") and not ui.shows("› Batches")
        await ui.press("m")
        assert ui.shows("› Batches")
        assert {key.help for key in KEYS} <= {command.title for command in ui.app.get_system_commands(ui.app.screen)}
    with pytest.raises(InputError, match=r"keys\.jbos"):
        Console(engine_of({}, Settings(keys={"jbos": "x"})), Themes())


def test_a_key_can_be_given_as_its_character():
    """This fails if Textual's private `_character_to_key` goes, or changes its meaning."""
    keymap = Keymap({"jobs": "/, f2", "map": "["})
    assert keymap.keys["jobs"] == ["slash", "f2"]
    assert keymap.actions["left_square_bracket"] == "map"
    assert keymap.keys["filter"] == []


def test_an_action_needs_a_key():
    with pytest.raises(InputError, match="give it a key"):
        Keymap({"jobs": " , "})
