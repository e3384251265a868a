"""The Problems pane: silences, the filter, and the row for what is resolved."""

import time

import pytest

from condortui.silences.file import SilenceFile
from condortui.silences.pool_silences import PoolSilences
from tests.diagnose.detect.expectations.cases import unhealthy
from tests.helpers import engine_of, run
from tests.samples import DENIAL
from tests.ui.screen import console
from tests.views.logs import say


class Clock:
    def __init__(self):
        self.ahead = 0

    def __call__(self):
        return time.time() + self.ahead


def denied(clock=time.time):
    return engine_of({"ep1/StartLog": f"10:00:00 {DENIAL}x"}, silences=PoolSilences("", clock))


async def until_it_shows(ui, words):
    """The limit only stops a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not ui.shows(words):
        assert time.monotonic() < deadline
        await ui.press()


async def test_one_key_silences_a_problem_and_lifts_the_silence():
    async with console(denied(), (80, 24)) as ui:
        await ui.press("z", *"q [b]7", "enter")
        assert ui.shows("0 problems", "Problems · 1 silenced", "Silenced until", ": q [b]7")
        assert "⊖" in ui.cursor_line() and not ui.in_role("error")
    async with console(denied(), (80, 24)) as ui:
        await ui.press("enter")
        assert ui.shows("Silenced until", "Fix", f"id {ui.app.state.problems[0].root.id}")
        await ui.press("z")
        assert ui.shows("✖ 1 problem") and not ui.shows("Silenced until") and not ui.shows("1 new")
    assert SilenceFile().load(time.time()) == []


async def test_the_dialog_explains_a_mistake_and_keeps_what_was_typed():
    async with console(denied(), (80, 24)) as ui:
        await ui.press("z", "enter")
        assert ui.shows("give a reason")
        await ui.press(*"mine", "tab", "3", "enter")
        assert ui.shows("'3' is not a length of time", "mine")
        await ui.press("d", "enter")
    (silence,) = SilenceFile().load(time.time() + 2 * 86400)
    assert (silence.reason, silence.hosts) == ("mine", ("ep1", "192.0.2.11"))


async def test_escape_or_the_wrong_pane_silences_nothing():
    async with console(denied()) as ui:
        await ui.press("z", "x", "escape", "tab", "z")
        assert ui.shows("1 error", "Put the cursor on a problem")
    assert not SilenceFile().path.exists()


async def test_after_a_silence_the_cursor_stays_on_the_silenced_problem(incident):
    incident.silences = PoolSilences("")
    async with console(incident) as ui:
        await ui.press("z", "x", "enter")
        assert "⊖ ep2 refuses claims" in ui.cursor_line()
        assert ui.shows("✖ 2 problems · 1 silenced", "⊖ ep2 refuses claims")


async def test_a_silence_from_the_command_line_is_seen_and_so_is_its_end():
    clock = Clock()
    async with console(denied(clock)) as ui:
        run("silence", ui.app.state.problems[0].root.id, "--for", "1h", "--reason", "from outside")
        await until_it_shows(ui, "from outside")
        clock.ahead = 3601
        await until_it_shows(ui, "1 new")
        assert ui.shows("1 error") and not ui.shows("from outside")


async def test_a_problem_that_spreads_comes_back_as_new():
    engine = denied()
    async with console(engine) as ui:
        await ui.press("z", "x", "enter")
        say(engine, f"10:00:05 {DENIAL}x")
        await ui.press()
        assert ui.shows("1 silenced")
        say(engine, f"10:00:09 {DENIAL}x", host="ep2")
        await ui.press()
        assert ui.shows("1 error", "1 new", "it has spread to ep2")


async def test_a_damaged_file_is_reported_and_left_alone():
    path = SilenceFile().path
    path.parent.mkdir(parents=True)
    path.write_text("{")
    async with console(denied()) as ui:
        assert ui.shows("cannot use the silences")
        assert ["damaged" in notice.message for notice in ui.app._notifications] == [True]
        await ui.press("z", "x", "enter")
        assert ui.shows("Reason", "cannot read")
    assert path.read_text() == "{"


@pytest.mark.parametrize(
    ("expression", "kinds"),
    [
        ("scope:job", ["shadow-exception", "transfer-failed"]),
        ("!scope:job", ["permission-denied"]),
        ("host:ep3", ["shadow-exception"]),
        ("user:bob", ["shadow-exception"]),
        ("job:ap1#4", ["transfer-failed"]),
        ("kind:restart-loop", ["shadow-exception"]),
        ("severity:warning", []),
        ("result.dat", ["transfer-failed"]),
    ],
)
async def test_the_filter_narrows_problems(incident, expression, kinds):
    async with console(incident) as ui:
        await ui.press("/", *expression, "enter")
        roots = [row.root for row in ui.app.screen.problems.rows if hasattr(row, "root")]
        assert [root.kind for root in roots] == kinds
        assert ui.shows("the filter hides", "✖ 3 problems") and not ui.shows("none now")


async def test_a_filter_that_hides_every_problem_does_not_read_as_nothing_wrong():
    async with console(denied(), (80, 24)) as ui:
        await ui.press("/", *"scope:job", "enter")
        assert ui.shows("The filter hides 1 problem. Esc clears it.") and not ui.shows("Nothing wrong")
        assert ui.app.screen.events.rows
        await ui.press("escape", "/", *"scope:x")
        assert ui.shows("no scope 'x'; try pool, job")


async def test_resolved_problems_are_one_row_until_enter_unfolds_them(incident):
    async with console(incident, (80, 24)) as ui:
        assert not ui.shows("could not start job")
        await ui.press("G")
        assert "✔ 3 resolved · last: A starter on ep1 died" in ui.cursor_line()
        await ui.press("enter", "j", "j")
        assert "could not start job" in ui.cursor_line()
        await ui.press("k", "k", "enter")
        assert "enter unfolds" in ui.cursor_line() and not ui.shows("could not start job")


@pytest.mark.parametrize(("size", "cursor_is_on"), [((60, 16), "✖"), ((160, 45), "1.0")])
async def test_a_problems_page_opens_with_its_headline_in_view(size, cursor_is_on):
    async with console(engine_of({"answers": unhealthy(False)}), size) as ui:
        await ui.press("enter")
        assert ui.shows("Pool › start-refuses", "2 cores on ep1 take no jobs")
        assert cursor_is_on in next(line for line in ui.text().splitlines() if "▶" in line)
