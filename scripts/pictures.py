"""Makes every picture in docs/ from the real app, on the demo."""

import asyncio
import os
import time
from pathlib import Path

from condortui.engine import Engine
from condortui.model.settings import MIB, Settings
from condortui.sources.plan import Plan, start
from condortui.ui.app import Console
from condortui.ui.picture import self_contained
from condortui.ui.themes import Themes

FOLDER = Path(__file__).parent.parent / "docs/pictures"
PICTURES = {
    "console": ((132, 32), "dark", ""),
    "problem": ((110, 26), "dark", "enter"),
    "job": ((132, 34), "dark", "j enter enter"),
    "raw": ((110, 18), "dark", "j enter enter enter enter"),
    "map": ((110, 10), "light", "m"),
}


async def picture(size: tuple[int, int], theme: str, keys: str) -> str:
    engine = Engine(start(Plan(demo=True), Settings(), follow=False), Settings(), raw_cap=64 * MIB)
    engine.read_all()
    app = Console(engine, Themes(configured=theme))
    async with app.run_test(size=size) as pilot:
        await pilot.pause(0.5)
        for key in keys.split():
            await pilot.press(key)
            await pilot.pause(0.3)
        return self_contained(app.export_screenshot(title="condortui"))


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    time.tzset()
    FOLDER.mkdir(exist_ok=True)
    for name, recipe in PICTURES.items():
        (FOLDER / f"{name}.svg").write_text(asyncio.run(picture(*recipe)))
