"""Makes every picture in docs/ from the real app, on the demo."""

import asyncio
import os
import time
from pathlib import Path
from typing import NamedTuple

from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.journal.recorder import Recorder
from condortui.model.settings import MIB, Settings
from condortui.sources.plan import Plan, start
from condortui.ui.app import Console
from condortui.ui.picture import self_contained
from condortui.ui.themes import Themes
from condortui.views.report import report
from condortui.views.steps import finish

FOLDER = Path(__file__).parent.parent / "docs/pictures"


class Recipe(NamedTuple):
    columns: int
    rows: int
    keys: str = ""
    theme: str = "dark"


PICTURES = {
    "console": Recipe(132, 32),
    "problem": Recipe(110, 26, keys="enter"),
    "job": Recipe(132, 34, keys="j j enter enter"),
    "batches": Recipe(110, 22, keys="J"),
    "users": Recipe(90, 30, keys="U"),
    "waste": Recipe(110, 24, keys="W"),
    "trends": Recipe(110, 31, keys="P"),
    "history": Recipe(110, 20, keys="Y"),
    "map": Recipe(110, 10, keys="m", theme="light"),
}


def watched_demo() -> tuple[Engine, Journal]:
    """It is replayed, and not read at once, so that its journal has what a console would have seen."""
    engine, journal = (
        Engine(start(Plan(demo=True), Settings(), follow=True), Settings(), raw_cap=64 * MIB),
        Journal(None),
    )
    recorder = Recorder(engine, journal)
    while not (engine.intake.finished() and engine.is_settled):
        engine.advance(0.05, wait=0.05)
        if recorder.is_due:
            finish(recorder.recording(report(engine.pool, "", "", engine.now).capacity))
    return engine, journal


async def picture(recipe: Recipe, engine: Engine, journal: Journal) -> str:
    app = Console(engine, Themes(configured=recipe.theme), journal=journal)
    async with app.run_test(size=(recipe.columns, recipe.rows)) as pilot:
        await pilot.pause(0.5)
        for key in recipe.keys.split():
            await pilot.press(key)
            await pilot.pause(0.3)
        return self_contained(app.export_screenshot(title="condortui"))


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    time.tzset()
    FOLDER.mkdir(exist_ok=True)
    demo = watched_demo()
    for name, recipe in PICTURES.items():
        (FOLDER / f"{name}.svg").write_text(asyncio.run(picture(recipe, *demo)))
