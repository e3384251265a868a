"""Clues have a place of their own wherever a cause is shown."""

from dataclasses import replace

import pytest

from condortui.alerts.change import ProblemChange, What, as_input, as_json
from tests import helpers
from tests.export.reading import rendered
from tests.export.test_json import VALIDATOR
from tests.samples import DENIAL
from tests.ui.screen import console

CLUES = ("The startd restarted 9 s before.", "It logged: <b>[x](y)")


def denied(clues):
    engine = helpers.engine_of({"ep1/StartLog": f"10:00:00 {DENIAL}x"})
    engine.pool.findings = [replace(finding, clues=clues) for finding in engine.pool.findings]
    return engine


def assert_in_order(text, *pieces):
    places = [text.index(piece) for piece in pieces]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("form", "quoted"),
    [("text", "- It logged: <b>[x](y)"), ("markdown", r"&lt;b&gt;\[x\](y)"), ("html", "&lt;b&gt;[x](y)</li>")],
)
def test_a_report_has_them_under_the_cause_as_text(form, quoted):
    assert_in_order(rendered(denied(CLUES), form), "Cause", "Clues", "may be unrelated", CLUES[0], quoted, "Fix")
    assert "Clues" not in rendered(denied(()), form)


def test_every_json_has_them():
    engine = denied(CLUES)
    told, change = helpers.as_json(engine), ProblemChange(What.OPENED, engine.pool.findings[0], engine.now)
    VALIDATOR.validate(told)
    assert told["findings"][0]["clues"] == list(CLUES)
    assert as_json(change, engine.pool)["finding"]["clues"] == as_input([change], engine.pool)["clues"] == CLUES


async def test_the_problem_page_has_them_under_the_cause():
    async with console(denied(CLUES), (80, 24)) as ui:
        await ui.press("enter")
        assert_in_order(ui.text(), "Cause", "Clues", "may be unrelated", *CLUES, "Fix")
