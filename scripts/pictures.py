"""Makes every picture in docs/ from the real app, on the demo."""

import asyncio
import os
import time
from pathlib import Path
from typing import NamedTuple

from condortui.engine import Engine
from condortui.model.settings import MIB, Settings
from condortui.sources.plan import Plan, start
from condortui.ui.app import Console
from condortui.ui.picture import self_contained
from condortui.ui.themes import Themes

FOLDER = Path(__file__).parent.parent / "docs/pictures"


class Recipe(NamedTuple):
    columns: int
    rows: int
    keys: str = ""
    theme: str = "dark"


PICTURES = {
    "console": Recipe(132, 32),
    "problem": Recipe(110, 26, keys="enter"),
    "job": Recipe(132, 34, keys="j enter enter"),
    "raw": Recipe(110, 18, keys="j enter enter enter enter"),
    "dag": Recipe(110, 20, keys="j j j enter enter"),
    "map": Recipe(110, 10, keys="m", theme="light"),
}


async def picture(recipe: Recipe) -> str:
    engine = Engine(start(Plan(demo=True), Settings(), follow=False), Settings(), raw_cap=64 * MIB)
    engine.read_all()
    app = Console(engine, Themes(configured=recipe.theme))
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
    for name, recipe in PICTURES.items():
        (FOLDER / f"{name}.svg").write_text(asyncio.run(picture(recipe)))
