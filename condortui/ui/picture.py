"""The console's first screen as SVG, made without a terminal."""

import asyncio
import re

from condortui.engine import Engine
from condortui.ui.app import Console
from condortui.ui.themes import Themes
from condortui.views.events.filters import Filter

_SIZE = (140, 38)
_FRAMES_TO_SETTLE = 3  # The panes reach their final sizes only after they have been laid out and filled.


def first_screen(engine: Engine, filter_expression: str) -> str:
    async def shoot() -> str:
        app = Console(engine, Themes())
        app.state.filter = Filter(filter_expression)
        async with app.run_test(size=_SIZE) as pilot:
            for _ in range(_FRAMES_TO_SETTLE):
                await pilot.pause()
                app.repaint()
                app.finish_building()
            await pilot.pause()
            return self_contained(app.export_screenshot(title="condortui"))

    return asyncio.run(shoot())


def self_contained(svg: str) -> str:
    """Replaces the web font that Rich links to with local ones, so that viewing the picture fetches nothing."""
    svg = re.sub(r"@font-face \{[^}]*\}\s*|<!-- Generated[^>]*-->", "", svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return svg.replace("font-family: Fira Code, monospace", "font-family: DejaVu Sans Mono, Menlo, Consolas, monospace")
