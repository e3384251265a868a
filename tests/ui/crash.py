"""Runs the console until it crashes with $PASSPHRASE in a local variable: python -m tests.ui.crash WHERE [REPORT]."""

import os
import sys

from textual.app import App

from condortui.model.intake import Prompt
from condortui.ui.app import Console
from condortui.ui.themes import Themes
from tests.helpers import engine_of

SIZE = (80, 24)


def fail(*_):
    passphrase = os.environ["PASSPHRASE"]
    raise RuntimeError(f"crashed with a secret of {len(passphrase)} characters")


async def answer_the_prompt(pilot):
    pilot.app.repaint()
    await pilot.pause()
    await pilot.press("enter")


def main(where, report="ours"):
    if report == "textual":
        Console._fatal_error = App._fatal_error
    engine = engine_of({})
    if where == "engine":
        engine.advance = fail
        Console(engine, Themes()).run(headless=True, size=SIZE)
    else:
        engine.accept(Prompt("Passphrase:", True, fail))
        Console(engine, Themes()).run(headless=True, size=SIZE, auto_pilot=answer_the_prompt)


if __name__ == "__main__":
    main(*sys.argv[1:])
