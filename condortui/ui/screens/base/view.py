"""What every screen has: a header with breadcrumbs, a line to type in, a footer, and the common keys."""

from collections.abc import Callable
from enum import StrEnum
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.events import Key
from textual.screen import Screen
from textual.widgets import Input, Label

from condortui.engine import FINDING_KINDS
from condortui.model.finding import Finding
from condortui.model.intake import InputError
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.ui.builder import Builder
from condortui.ui.go_to import find_place
from condortui.ui.places import Place, line_of
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.chrome import Footer, Header
from condortui.ui.wiring import console_of
from condortui.views.events.filters import Filter, Filterable

_FILTER_HINT = "words /regex/ !not host: job: batch: slot: user: schedd: daemon: kind: state: severity: scope:"
_GO_TO_HINT = "a job, slot, host, batch or user: 35.2  slot1@ep2  ep2  alice"
_BRIEF_NOTICE = 1.5  # Seconds.
_BUILDING_SHARE = 1 / 20  # Of the processor's time.


class _Typing(StrEnum):
    """What the line at the bottom is being used for. Each value is the sign in front of it."""

    FILTER = "/"
    GO_TO = ":"


class Selection(NamedTuple):
    """What the cursor is on."""

    text: str = ""
    place: Place | None = None
    event: Event | None = None


class View(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "RowList"
    ACTIONS: ClassVar[tuple[str, ...]] = ("open", "back")

    crumb = ""

    def __init__(self, state: ConsoleState) -> None:
        super().__init__()
        self.state = state
        self.header, self.footer = Header(), Footer()
        self.builder = Builder(_BUILDING_SHARE)  # The app advances it while this screen is on top.
        self._sign, self._input = Label(), Input(compact=True, select_on_focus=False, disabled=True)
        self._entry = Horizontal(self._sign, self._input, id="entry")
        self._typing: _Typing | None = None
        self._complaint = self._typed = ""
        self.is_painted = False
        self._pane = self.focused  # Where the focus returns after typing.
        self._opening_filter = Filter()  # The one that the screen was opened with, such as one user's jobs.

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def update(self) -> None:
        """Brings the body up to date with the pool. It is called for every frame."""
        raise NotImplementedError

    def selection(self) -> Selection:
        return Selection()

    @property
    def problem(self) -> Finding | None:
        """The root of the problem that the user is looking at."""
        return None

    def seek(self, test: Callable[[Filterable], bool], forward: bool) -> bool:
        """Moves the cursor to the next row that passes the test. Returns whether there was one."""
        return False

    @property
    def is_working(self) -> bool:
        """Whether it has more to show even if no more arrives."""
        return True

    @property
    def is_typing(self) -> bool:
        return self._typing is not None

    @property
    def filter(self) -> Filter:
        return self.state.filter

    @property
    def has_typed_filter(self) -> bool:
        """Whether the user has narrowed this screen since it was opened."""
        return self.filter.expression not in ("", self._opening_filter.expression)

    def apply(self, wanted: Filter) -> None:
        self.state.filter = wanted

    def compose(self) -> ComposeResult:
        yield self.header
        yield from self.body()
        yield self._entry
        yield self.footer

    def repaint(self) -> None:
        if self.header.size.width:
            self.state.update()
            self.update()
            self.header.show(self.state, [view.crumb for view in self.app.screen_stack if isinstance(view, View)])
            self.footer.show(self.ACTIONS, self._complaint)
        is_laid_out = self.header.size.height > 0  # In a tiny window it has no width, and there is nothing to wait for.
        self.is_painted = is_laid_out and self.focused is not None

    def on_mount(self) -> None:
        self._opening_filter = self.filter

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def on_screen_resume(self) -> None:
        self.repaint()

    def on_row_list_opened(self) -> None:
        self.do_open()

    def do_open(self) -> None:
        if place := self.selection().place:
            console_of(self).go(place)

    def do_raw(self) -> None:
        if event := self.selection().event:
            console_of(self).go(line_of(event))

    def do_travel(self) -> None:
        if event := self.selection().event:
            while len(self.app.screen_stack) > 1:
                self.app.pop_screen()
            console_of(self).travel(self.state.pool.time(event))

    def do_copy(self) -> None:
        if text := self.selection().text:
            self.app.copy_to_clipboard(text)
            self.notify("Copied", timeout=_BRIEF_NOTICE)

    def do_back(self) -> None:
        if self._typing is _Typing.FILTER:
            self.apply(self._opening_filter)
        if self._typing:
            self._stop_typing()
        else:
            self.leave()
        self.repaint()

    def leave(self) -> None:
        """Esc first undoes a filter that was typed here."""
        if self.has_typed_filter:
            self.apply(self._opening_filter)
        else:
            self.app.pop_screen()

    def do_bottom(self) -> None:
        console_of(self).travel(None)

    def do_next_pane(self) -> None:
        self.focus_next()

    def do_previous_pane(self) -> None:
        self.focus_previous()

    def do_next_error(self) -> None:
        self._seek_and_say(_is_error, "error", forward=True)

    def do_previous_error(self) -> None:
        self._seek_and_say(_is_error, "error", forward=False)

    def do_next_match(self) -> None:
        self._seek_match(forward=True)

    def do_previous_match(self) -> None:
        self._seek_match(forward=False)

    def do_filter(self) -> None:
        self._start_typing(_Typing.FILTER, self.filter.expression, _FILTER_HINT)

    def do_go_to(self) -> None:
        self._start_typing(_Typing.GO_TO, "", _GO_TO_HINT)

    def type(self, key: Key) -> bool:
        """Returns false for the editing keys that the input handles itself."""
        if key.is_printable:
            self._input.insert_text_at_cursor(key.character or "")
        elif key.key in ("enter", "tab"):
            self._submit()
        elif key.key == "escape":
            self.do_back()
        elif key.key == "backspace":
            self._input.action_delete_left()
        else:
            return False
        return True

    def on_input_changed(self) -> None:
        if self._typing and self._input.value != self._typed:
            self._read_input()
            self.repaint()

    def _read_input(self) -> None:
        """A filter takes effect as it is typed."""
        self._typed, self._complaint = self._input.value, ""
        if self._typing is _Typing.FILTER and self._typed.strip() != self.filter.expression:
            try:
                self.apply(Filter(self._typed, FINDING_KINDS))
            except InputError as error:
                self._complaint = str(error)

    def _submit(self) -> None:
        self._read_input()
        place = None
        try:
            if self._typing is _Typing.GO_TO and self._typed:
                place = find_place(self.state.pool, self._typed)
            elif self._typing is _Typing.FILTER and (search := Filter(self._typed, FINDING_KINDS)):
                self.state.search = search
        except InputError as error:
            self._complaint = str(error)
        else:
            self._stop_typing()
            if place:
                console_of(self).go(place)
        self.repaint()

    def _seek_match(self, forward: bool) -> None:
        if self.state.search:
            self._seek_and_say(self.state.search.admits, "match", forward)
        else:
            self.do_filter()
            self.repaint()

    def _seek_and_say(self, test: Callable[[Filterable], bool], noun: str, forward: bool) -> None:
        if not self.seek(test, forward):
            self.notify(f"No later {noun}" if forward else f"No earlier {noun}", timeout=_BRIEF_NOTICE)
        self.repaint()

    def _start_typing(self, purpose: _Typing, value: str, hint: str) -> None:
        if self._typing:
            return
        self._typing = purpose
        self._typed = value
        self._pane = self.focused
        self._sign.update(purpose.value)
        self._entry.display = True
        self._input.disabled = False
        self._input.value = value
        self._input.placeholder = hint
        self._input.cursor_position = len(value)
        self.set_focus(self._input)

    def _stop_typing(self) -> None:
        self._typing = None
        self._complaint = ""
        self.set_focus(self._pane)
        self._entry.display = False
        self._input.disabled = True


def _is_error(row: Filterable) -> bool:
    return Severity.ERROR in (row.facet("severity") or ())
