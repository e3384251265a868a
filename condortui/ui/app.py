"""The app: runs the engine in slices, repaints ten times a second, and routes keys."""

import asyncio
import gc
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, ClassVar

from rich.traceback import Traceback
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.notifications import Notify, SeverityLevel
from textual.screen import Screen

from condortui import export
from condortui.atomic import write_atomically
from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.model.finding import Finding
from condortui.model.intake import InputError
from condortui.model.past import NO_PAST
from condortui.silences.pool_silences import PoolSilences
from condortui.ui import screens
from condortui.ui.alerts import Alerts
from condortui.ui.builder import Builder
from condortui.ui.keys import KEYS, Keymap
from condortui.ui.notices import Notices
from condortui.ui.pacer import Pacer
from condortui.ui.places import AtJobs, Place
from condortui.ui.screens.base.login import LoginDialog
from condortui.ui.screens.base.silence import SilenceDialog
from condortui.ui.screens.base.view import View
from condortui.ui.state import ConsoleState
from condortui.ui.terminal import Terminal
from condortui.ui.themes import Themes
from condortui.ui.toast import SafeNotification
from condortui.ui.wiring import ConsoleServices
from condortui.views.report import report
from condortui.views.times import Window

# All in seconds.
_SLICE = 0.004  # The engine works for this long at a time.
_SHORT_REST = 0.001  # Between slices, while there is more to do.
_IDLE_REST = 0.05
_FRAME = 0.1
_SLOWEST_FRAME = 0.4
_ANSWER = 0.04  # After a key, everything else waits this long, so that the key is answered first.
_FIRST_PAINT_POLL = 0.005
_ALERT_EVERY = 0.5
_FAILURE_SHOWN = 60
_COLLECT_EVERY = 600
_IDLE_BEFORE_COLLECTING = 120

_FIRST_PAINT_TRIES = 100
_PAINTING_SHARE = 1 / 25  # Of the processor's time.
_KEYS_IN_PALETTE = 3


class Console(App[None], inherit_bindings=False):
    TITLE = "condortui"
    CSS_PATH = "console.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(
        self, engine: Engine, themes: Themes, limits: Callable[[], Window] = Window, journal: Journal | None = None
    ) -> None:
        super().__init__(driver_class=Terminal)
        self.state = ConsoleState(engine, limits, journal or Journal(None))
        self.keymap = Keymap(engine.pool.settings.keys)
        self.themes = themes
        self.wrap = False
        self.alerts = Alerts(engine)
        self._notices = Notices(self.state)
        self._last_key = self._answering_until = time.monotonic()
        self._frames = Pacer(_PAINTING_SHARE, longest=_SLOWEST_FRAME)
        self._painted_for: object = None
        self._must_quit = False
        for theme in themes.themes.values():
            self.register_theme(theme)
        self.theme = themes.first()
        self._remembered_theme = self.theme
        self.roles = themes.roles(self.current_theme)

    def get_default_screen(self) -> Screen[Any]:
        return screens.Overview(self.state)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._restyle())
        for warning in self.themes.warnings:
            self.notify(warning, severity="warning", markup=False)
        self.call_after_refresh(lambda: self.run_worker(self._pump()))
        self.set_interval(_FRAME, self._tick)
        self.set_interval(_ALERT_EVERY, self._alert)
        self.set_interval(_COLLECT_EVERY, self._collect_garbage)

    async def _pump(self) -> None:
        """Runs the engine and the builders in turn. It rests between slices, so that keys and threads get a turn."""
        while True:
            has_more = self.state.engine.advance(_SLICE)
            for builder in self._builders_at_work():
                await self._rest(_SHORT_REST)
                builder.advance(_SLICE)
            await self._rest(_SHORT_REST if has_more or self._builders_at_work() else _IDLE_REST)

    async def _rest(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        while self._is_answering():
            await asyncio.sleep(_SHORT_REST)

    def _builders_at_work(self) -> list[Builder]:
        view = self._top_view()
        builders = [self.state.builder, view.builder] if view else [self.state.builder]
        return [builder for builder in builders if builder.is_building]

    def finish_building(self) -> None:
        """For a picture, which cannot wait for later frames."""
        for builder in self._builders_at_work():
            builder.advance(budget=inf)

    def _is_answering(self) -> bool:
        return time.monotonic() < self._answering_until

    def _tick(self) -> None:
        if self._must_quit:
            self.exit()
            return
        if self._is_answering() or not self._frames.is_due:
            return
        engine = self.state.engine
        inputs = (engine.version, int(engine.now), self._last_key)
        view = self._top_view()
        is_working = view is not None and view.is_working
        if inputs != self._painted_for or is_working or self._notices.is_waiting:
            self._painted_for = inputs
            with self._frames.working():
                engine.intake.give_way(_ANSWER)
                self.repaint()

    def _alert(self) -> None:
        for failure in self.alerts.update():
            self.notify(failure, severity="warning", timeout=_FAILURE_SHOWN, markup=False)

    def _top_view(self) -> View | None:
        """None while a dialog is open, and while the app shuts down."""
        if self.screen_stack and isinstance(self.screen, View):
            return self.screen
        return None

    def repaint(self) -> None:
        if not self.screen_stack:
            return
        if isinstance(self.screen, View):
            self.screen.repaint()
            if self.state.builder.is_building:
                self._painted_for = None  # A later frame must show what it builds.
        else:
            self.state.update()  # A problem that opens behind a dialog still gets its notice, and its entry.
        if self.state.engine.prompts and not isinstance(self.screen, LoginDialog):
            prompt = self.state.engine.prompts.popleft()
            self.push_screen(LoginDialog(prompt), prompt.answer)
        # Help fills a small screen, so a notice waits until it is closed. The header counts the problem at once.
        if not isinstance(self.screen, screens.HelpView) and (notice := self._notices.next()):
            self.notify(notice, title="New problem", severity="error", markup=False)
        if fault := self._notices.new_silence_fault():
            self.notify(fault, title="Silences", severity="warning", markup=False)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = True,
    ) -> None:
        seconds = self.NOTIFICATION_TIMEOUT if timeout is None else timeout
        self.post_message(Notify(SafeNotification(message, title, severity, seconds, markup)))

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
            self._make_time_to_answer()
        if isinstance(event, events.Key) and not event.is_forwarded and await self._handle_key(event):
            return
        await super().on_event(event)

    def _make_time_to_answer(self) -> None:
        """Pauses the engine and the readers. There is a gap between pauses, so a key held down cannot stop them."""
        self._last_key = time.monotonic()
        self.state.memory.note_key()
        if self._last_key > self._answering_until + _ANSWER / 2:
            self._answering_until = self._last_key + _ANSWER
            self.state.engine.intake.give_way(_ANSWER)

    async def _handle_key(self, key: events.Key) -> bool:
        """Acts on the key at once, and returns whether it was ours.

        Textual's bindings act only after later keys have been looked up, so with them `/q` typed fast would quit.
        """
        view = self._top_view()
        if view is None:
            return False
        await _wait_for_first_paint(view)
        if view.is_typing:
            return view.type(key)
        if view.problem:  # A key shows that somebody is there to see it.
            self.state.news.see(view.problem.id)
        action = self.keymap.actions.get(key.key)
        if action is None:
            return False
        self.action_do(action)
        return True

    def action_do(self, name: str) -> None:
        """Calls `do_<name>` on the focused widget, the screen or the app: the first that has it."""
        if not isinstance(self.screen, View):
            return
        for owner in (self.focused, self.screen, self):
            if handler := getattr(owner, f"do_{name}", None):
                handler()
                return

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Choose a theme", "From every theme, Textual's own included", self.action_change_theme)
        for key in KEYS:
            yield SystemCommand(key.help, self.keymap.shown(key.id, _KEYS_IN_PALETTE), partial(self.action_do, key.id))

    def do_jobs(self) -> None:
        self._switch_to(screens.BatchesView, lambda: screens.BatchesView(self.state))

    def do_all_jobs(self) -> None:
        self._switch_to(screens.JobsView, lambda: screens.JobsView(self.state, AtJobs()))

    def do_users(self) -> None:
        self._switch_to(screens.UsersView, lambda: screens.UsersView(self.state))

    def do_use(self) -> None:
        self._switch_to(screens.UseView, lambda: screens.UseView(self.state))

    def do_trends(self) -> None:
        self._switch_to(screens.TrendsView, lambda: screens.TrendsView(self.state))

    def do_history(self) -> None:
        self._switch_to(screens.HistoryView, lambda: screens.HistoryView(self.state))

    def do_hosts(self) -> None:
        self._switch_to(screens.HostsView, lambda: screens.HostsView(self.state))

    def do_map(self) -> None:
        self._switch_to(screens.MapView, lambda: screens.MapView(self.state))

    def do_help(self) -> None:
        self.clear_notifications()
        self._switch_to(screens.HelpView, lambda: screens.HelpView(self.state))

    def do_silence(self) -> None:
        view = self._top_view()
        root = view.problem if view else None
        if self.state.engine.silences is None or root is None:
            self.notify("Put the cursor on a problem to silence it")
        elif root.silenced:
            self._lift_silence(self.state.engine.silences, root)
        else:
            self.push_screen(SilenceDialog(self.state.engine.silences, root), self._show_silence)

    def _show_silence(self, was_made: bool | None) -> None:
        overview = self.screen_stack[0]
        if was_made and isinstance(overview, screens.Overview):
            overview.stay_on_this_problem()
            self.state.engine.refresh_silences()

    def _lift_silence(self, silences: PoolSilences, root: Finding) -> None:
        try:
            silences.lift(root)
        except InputError as error:
            self.notify(str(error), severity="error", markup=False)
            return
        self.state.engine.refresh_silences()
        self.state.update()
        self.state.news.see(root.id)  # It is back, but that is no news to whoever lifted its silence.
        self.notify("The silence is lifted")

    def do_wrap(self) -> None:
        self.wrap = not self.wrap
        self.repaint()

    def do_theme(self) -> None:
        names = list(self.themes.themes)
        position = names.index(self.theme) + 1 if self.theme in names else 0
        self.theme = names[position % len(names)]

    def do_snapshot(self) -> None:
        engine = self.state.engine
        path = Path(f"condortui-{time.strftime('%Y%m%d-%H%M%S')}.html").absolute()
        snapshot = report(engine.pool, engine.intake.label, engine.intake.mode, engine.now, self.state.limits())
        start, end = snapshot.trend_span
        snapshot = replace(snapshot, past=self.state.memory.read(lambda one: one.past(2 * start - end, end), NO_PAST))
        try:
            write_atomically(path, export.render(snapshot, "html"))
        except OSError as error:
            self.notify(f"Cannot write {path}: {error.strerror}", severity="error", markup=False)
        else:
            self.notify(f"Saved {path}", markup=False)

    def do_quit(self) -> None:
        self.exit()

    def quit_soon(self) -> None:
        """Unlike `exit`, this is safe in a signal handler."""
        self._must_quit = True

    def action_suspend_process(self) -> None:
        if isinstance(self._driver, Terminal):
            self._driver.suspend_job()

    def _switch_to(self, kind: type[View], make: Callable[[], View]) -> None:
        """Opens that kind of screen, or closes it if it is already open."""
        if isinstance(self.screen, kind):
            self.pop_screen()
        else:
            self.push_screen(make())

    def _fatal_error(self) -> None:
        """Overrides a private method of Textual's, whose crash report would print a passphrase among the locals."""
        logging.getLogger(__name__).exception("the console crashed")
        self.panic(Traceback(suppress=[asyncio]))

    def _restyle(self) -> None:
        self.roles = self.themes.roles(self.current_theme)
        if self.theme != self._remembered_theme:
            self._remembered_theme = self.theme
            self.themes.remember(self.theme)
        for widget in self.screen.query("*"):
            widget.refresh()

    def _collect_garbage(self) -> None:
        """A full collection takes a visible moment, so it waits until nobody is typing."""
        if time.monotonic() - self._last_key > _IDLE_BEFORE_COLLECTING:
            gc.collect()


async def _wait_for_first_paint(view: View) -> None:
    """A screen that was just opened has no rows yet, so a key would have nothing to act on."""
    for _ in range(_FIRST_PAINT_TRIES):
        if view.is_painted:
            return
        await asyncio.sleep(_FIRST_PAINT_POLL)
        view.repaint()


def _as_services(console: Console) -> ConsoleServices:
    """Never called. It makes mypy check that the console offers all that its widgets ask of it."""
    return console
