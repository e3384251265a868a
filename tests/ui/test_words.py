"""Names, commands and log text on the screen."""

import pytest

from condortui.ui.widgets.lines import COMMAND as COMMAND_ROLE
from tests.helpers import engine_of
from tests.samples import DENIAL, activated
from tests.ui.screen import console
from tests.views.logs import BAD_FILE_NAME, COMMAND, advice_about_a_bad_file, pasted_mail, with_finding, with_long_names


async def test_log_text_and_names_stay_text():
    engine = engine_of({"[b]ep/StartLog": activated("1.0", "10:00:00") + f"10:00:01 {DENIAL}[/x] [slot1] \x1b[2J"})
    async with console(engine) as ui:
        await ui.press("enter")
        assert ui.shows("[/x]", "[slot1]", "␛[2J")
        await ui.press("escape", "tab")
        assert ui.shows("Main events · slot1@[b]ep")


@pytest.mark.parametrize("width", [80, 100, 140])
async def test_only_commands_are_styled_as_commands_and_each_is_on_one_row(width):
    engine = with_finding(advice=advice_about_a_bad_file(), cause=f"{BAD_FILE_NAME} is missing.")
    async with console(engine, (width, 30)) as ui:
        assert ui.in_role(COMMAND_ROLE) == [COMMAND.line]
        await ui.press("enter")
        assert ui.in_role(COMMAND_ROLE) == [COMMAND.line]
        assert ui.shows(f"{BAD_FILE_NAME} is missing.")


async def test_backticks_in_plain_advice_make_no_command():
    async with console(with_finding(advice=f"Look at {BAD_FILE_NAME}.")) as ui:
        for _ in ("the first screen", "the problem"):
            assert ui.shows(BAD_FILE_NAME)
            assert ui.in_role(COMMAND_ROLE) == []
            await ui.press("enter")


async def test_hosts_go_by_short_names_unless_two_share_one():
    async with console(with_long_names(), (160, 30)) as ui:
        assert ui.shows("slot1@ep1 ", "slot1@ep2.east.test", "slot1@ep2.west.test", "ap1#1.0")
        await ui.press("H")
        assert ui.shows("ep1 ", "ep2.east.test") and not ui.shows("pool.test")
        await ui.press(":", *"ep1", "enter")
        assert ui.shows("Hosts › ep1 ", "Name     ep1.pool.test")


async def test_a_pasted_mail_is_not_called_a_host():
    async with console(pasted_mail()) as ui:
        assert ui.shows("1/1 source ", "slot1 in mail.txt")
        assert not ui.shows("@mail")
