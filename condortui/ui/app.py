"""The app: runs the engine in slices, repaints ten times a second, and routes keys."""

import asyncio
import gc
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.traceback import Traceback
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from condortui import export
from condortui.engine import Engine
from condortui.ui import screens
from condortui.ui.keys import KEYS, Keymap
from condortui.ui.notices import Notices
from condortui.ui.places import AtJobs, Place
from condortui.ui.screens.login import LoginDialog
from condortui.ui.screens.view import View
from condortui.ui.state import State
from condortui.ui.themes import Themes
from condortui.views.report import report
from condortui.views.times import Window

_SLICE = 0.004
_FRAME = 0.1
_ANSWER = 0.04
_IDLE_BEFORE_COLLECTING = 120


class Console(App[None], inherit_bindings=False):
    TITLE = "condortui"
    CSS_PATH = "console.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, engine: Engine, themes: Themes, limits: Callable[[], Window] = Window) -> None:
        super().__init__()
        self.state = State(engine, limits)
        self.keymap = Keymap(engine.pool.settings.keys)
        self.themes = themes
        self.wrap = False
        self._notices = Notices(self.state)
        self._last_key = self._quiet_until = self._next_frame = time.monotonic()
        self._painted: object = None
        for theme in themes.themes.values():
            self.register_theme(theme)
        self.theme = self._first_theme = themes.first()
        self.roles = themes.roles(self.current_theme)

    def get_default_screen(self) -> Screen[Any]:
        return screens.Overview(self.state)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._restyle())
        for warning in self.themes.warnings:
            self.notify(warning, severity="warning", markup=False)
        self.call_after_refresh(lambda: self.run_worker(self._pump()))
        self.set_interval(_FRAME, self._tick)
        self.set_interval(600, self._collect_garbage)

    async def _pump(self) -> None:
        """The real sleep between slices is what lets keys and the SSH threads in."""
        while True:
            await asyncio.sleep(0.001 if self._is_answering() or self.state.engine.advance(_SLICE) else 0.03)

    def _is_answering(self) -> bool:
        """Just after a key, its answer has the processor to itself; but a key held down starves nothing."""
        return time.monotonic() < self._quiet_until

    def _tick(self) -> None:
        engine = self.state.engine
        is_due = time.monotonic() >= self._next_frame and not self._is_answering()
        moment = engine.version, engine.now // 1, self._last_key
        searching = any(isinstance(view, View) and view.is_working for view in self.screen_stack[-1:])
        if (moment != self._painted or searching or self._notices.is_waiting) and is_due:
            self._painted, began = moment, time.monotonic()
            engine.intake.give_way(_ANSWER)
            self.repaint()
            self._next_frame = began + min(0.4, 25 * (time.monotonic() - began))  # Dear frames come less often.

    def repaint(self) -> None:
        if not self.screen_stack:
            return
        if isinstance(self.screen, View):
            self.screen.repaint()
        if self.state.engine.prompts and not isinstance(self.screen, LoginDialog):
            prompt = self.state.engine.prompts.popleft()
            self.push_screen(LoginDialog(prompt), prompt.answer)
        if notice := self._notices.next():
            self.notify(notice, title="New problem", severity="error", markup=False)

    def go(self, place: Place) -> None:
        self.push_screen(screens.screen_for(place, self.state))

    def travel(self, at: float | None) -> None:
        self.state.at = at
        overview = self.screen_stack[0]
        if at is None and isinstance(overview, screens.Overview):
            overview.events.feed.resume()
        self.repaint()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self._last_key = time.monotonic()
            if self._last_key > self._quiet_until + _ANSWER / 2:
                self._quiet_until = self._last_key + _ANSWER
                self.state.engine.intake.give_way(_ANSWER)
        if not (isinstance(event, events.Key) and not event.is_forwarded and await self._take(event)):
            await super().on_event(event)

    async def _take(self, key: events.Key) -> bool:
        """Each key is done with before the next. Bindings act later, so `/q` typed fast would quit."""
        if not self.screen_stack or not isinstance(view := self.screen, View):
            return False
        for _ in range(100):  # A screen that was just opened has no rows yet.
            if view.is_painted:
                break
            await asyncio.sleep(0.005)
            view.repaint()
        if view.is_typing:
            return view.type(key)
        if name := self.keymap.actions.get(key.key):
            self.action_do(name)
        return name is not None

    def action_do(self, name: str) -> None:
        if isinstance(self.screen, View):
            handlers = (getattr(owner, f"do_{name}", None) for owner in (self.focused, self.screen, self))
            if handler := next(filter(None, handlers), None):
                handler()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Choose a theme", "From every theme, Textual's own included", self.action_change_theme)
        for key in KEYS:
            yield SystemCommand(key.help, self.keymap.shown(key.id, 3), partial(self.action_do, key.id))

    def do_jobs(self) -> None:
        self._switch_to(screens.JobsView, lambda: screens.JobsView(self.state, AtJobs()))

    def do_hosts(self) -> None:
        self._switch_to(screens.HostsView, lambda: screens.HostsView(self.state))

    def do_map(self) -> None:
        self._switch_to(screens.MapView, lambda: screens.MapView(self.state))

    def do_help(self) -> None:
        self._switch_to(screens.HelpView, lambda: screens.HelpView(self.state))

    def do_wrap(self) -> None:
        self.wrap = not self.wrap
        self.repaint()

    def do_theme(self) -> None:
        names = list(self.themes.themes)
        self.theme = names[(names.index(self.theme) + 1) % len(names) if self.theme in names else 0]

    def do_snapshot(self) -> None:
        engine, path = self.state.engine, Path(f"condortui-{time.strftime('%Y%m%d-%H%M%S')}.html").absolute()
        told = report(engine.pool, engine.intake.label, engine.intake.mode, engine.now, self.state.limits())
        try:
            export.write_atomically(path, export.render(told, "html"))
        except OSError as error:
            self.notify(f"Cannot write {path}: {error.strerror}", severity="error", markup=False)
        else:
            self.notify(f"Saved {path}", markup=False)

    def do_quit(self) -> None:
        self.exit()

    def _switch_to(self, kind: type[View], make: Callable[[], View]) -> None:
        """The same key closes it again."""
        if isinstance(self.screen, kind):
            self.pop_screen()
        else:
            self.push_screen(make())

    def _fatal_error(self) -> None:
        """Textual's own report of a crash prints every local, and one of them could be a passphrase."""
        self.panic(Traceback(suppress=[asyncio]))

    def _restyle(self) -> None:
        self.roles = self.themes.roles(self.current_theme)
        if self.theme != self._first_theme:
            self._first_theme = ""
            self.themes.remember(self.theme)
        for widget in self.screen.query("*"):
            widget.refresh()

    def _collect_garbage(self) -> None:
        """A full collection takes a visible moment, so it waits until nobody is typing."""
        if time.monotonic() - self._last_key > _IDLE_BEFORE_COLLECTING:
            gc.collect()
