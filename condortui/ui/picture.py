"""The console's first screen as SVG, made without a terminal."""

import asyncio
import re

from condortui.engine import Engine
from condortui.ui.app import Console
from condortui.ui.themes import Themes

_SIZE = (140, 38)


def first_screen(engine: Engine) -> str:
    async def shoot() -> str:
        app = Console(engine, Themes())
        async with app.run_test(size=_SIZE) as pilot:
            for _ in range(3):  # Layout, then the panes at their final sizes.
                await pilot.pause()
                app.repaint()
            await pilot.pause()
            return self_contained(app.export_screenshot(title="condortui"))

    return asyncio.run(shoot())


def self_contained(svg: str) -> str:
    """Rich links to a font on the web."""
    svg = re.sub(r"@font-face \{[^}]*\}\s*|<!-- Generated[^>]*-->", "", svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return svg.replace("font-family: Fira Code, monospace", "font-family: DejaVu Sans Mono, Menlo, Consolas, monospace")
