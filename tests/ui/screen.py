"""Presses keys in the console, and reads its screen as text."""

import asyncio
from contextlib import asynccontextmanager
from unittest.mock import patch

from condortui.ui.app import Console
from condortui.ui.screens import Overview
from condortui.ui.themes import Themes


async def _until_idle(*_):
    """Waits until no task has anything to do. Textual guesses that from the CPU time, which a busy machine misleads."""
    await asyncio.sleep(0)
    while asyncio.get_running_loop()._ready:
        await asyncio.sleep(0)


@asynccontextmanager
async def console(engine, size=(120, 36), themes=None, journal=None):
    app = Console(engine, themes or Themes(), journal=journal)
    with (
        patch("textual.app.wait_for_idle", _until_idle),
        patch("textual.pilot.wait_for_idle", _until_idle),
        patch("textual._compositor.Compositor.render_update", lambda *_, **__: None),  # `press` draws the last frame.
    ):
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(app, pilot)
            await driver.press()
            yield driver


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        """With no keys, it only waits for the screen to catch up."""
        for key in keys:
            await self.pilot.press(key)
            if not getattr(self.app.screen, "is_typing", False):
                await self._paint()
        if not keys:
            await self._paint()
        while isinstance(self.app.screen, Overview) and self.app.screen.events.feed.is_searching:
            if self.app.state.engine.awaits_zones:
                break
            self.app.repaint()
        await self._paint()
        await self._lay_out()
        self.text()

    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def shows(self, *words):
        return all(word in self.text() for word in words)

    def line_with(self, words):
        return next(line for line in self.text().splitlines() if words in line)

    def cursor_line(self):
        return self.line_with("│▶")

    def in_role(self, role):
        """The pieces of text that the focused list draws in that role."""
        return [span.text for row in self.app.focused.painted for span in row.spans if span.role == role]

    async def _lay_out(self):
        """A layout sends resize events, which can call for another."""
        while True:
            await _until_idle()
            screen = self.app.screen
            if not (screen._layout_required or screen._scroll_required or screen._callbacks):
                return
            screen._on_timer_update()

    async def _paint(self):
        await self._lay_out()
        for builder in (self.app.state.builder, getattr(self.app.screen, "builder", None)):
            if builder and not builder.is_building:
                builder.start_over()  # It would otherwise rest for longer on a slower machine.
        self.app.repaint()
        if self.app._builders_at_work():
            self.app.finish_building()
            self.app.repaint()
