"""Presses keys in the console, and reads its screen as text."""


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        for key in keys or [None]:
            if key:
                await self.pilot.press(key)
            for _ in range(2):
                await self.pilot.pause(0)
                self.app.repaint()
        while getattr(self.app.screen, "events", None) and self.app.screen.events.feed.is_searching:
            self.app.repaint()
        await self.pilot.pause()
        self.app.repaint()
        await self.pilot.pause(0)

    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def shows(self, *words):
        return all(word in self.text() for word in words)

    def cursor_line(self):
        return next(line for line in self.text().splitlines() if "│▶" in line)
