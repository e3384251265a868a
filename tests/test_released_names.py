"""A program written against a release keeps working: its names import, and take the same arguments."""

import importlib
from pathlib import Path

from tests.released import parameters

RELEASED = (Path(__file__).with_name("fixtures") / "released-names.txt").read_text().splitlines()


def breakage(line):
    name, *released = line.split()
    module, path = name.split(":")
    value = importlib.import_module(module)
    for part in path.split("."):
        if not hasattr(value, part):
            return f"{name} is gone"
        value = getattr(value, part)
    if not released:
        return None
    now = parameters(value)
    if [parameter.name for parameter in now[: len(released)]] != released:
        return f"{name} no longer takes {released}"
    if any(parameter.default is parameter.empty for parameter in now[len(released) :]):
        return f"{name} needs a new argument"
    return None


def test_every_released_name_still_works():
    assert [broken for line in RELEASED if (broken := breakage(line))] == []


def test_a_break_is_noticed():
    assert "is gone" in breakage("condortui.model.words:shouted text")
    assert "no longer takes" in breakage("condortui.model.words:counted noun count")
    assert "needs a new argument" in breakage("condortui.model.words:counted count")
