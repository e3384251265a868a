"""What every screen has: a header with breadcrumbs, a line to type in, a footer, and the common keys."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.events import Key
from textual.screen import Screen
from textual.widgets import Input, Label

from condortui.model.event import Event
from condortui.model.intake import InputError
from condortui.model.kinds import Severity
from condortui.ui.chrome import Footer, Header
from condortui.ui.go_to import find_place
from condortui.ui.places import Place, line_of
from condortui.ui.state import State
from condortui.ui.wiring import console_of
from condortui.views.filters import Filter, Row

_FILTER_HINT = "words  /regex/  !not  host: job: slot: user: daemon: kind: state: severity:"


class Selection(NamedTuple):
    """What the cursor is on."""

    text: str = ""
    place: Place | None = None
    event: Event | None = None


class View(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "RowList"
    ACTIONS: ClassVar[tuple[str, ...]] = ("open", "back")

    crumb = ""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.header, self.footer = Header(), Footer()
        self._sign, self._input = Label(), Input(compact=True, select_on_focus=False, disabled=True)
        self._entry = Horizontal(self._sign, self._input, id="entry")
        self._typing: str | None = None
        self._complaint = self._typed = ""
        self.is_painted = False
        self._pane = self.focused

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def update(self) -> None:
        raise NotImplementedError

    def selection(self) -> Selection:
        return Selection()

    def seek(self, test: Callable[[Row], bool], forward: bool) -> bool:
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
            self.is_painted = self.focused is not None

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
            self.notify("Copied", timeout=1.5)

    def do_back(self) -> None:
        if self._typing == "/":
            self.apply(Filter())
        if self._typing:
            self._stop_typing()
        else:
            self.leave()
        self.repaint()

    def leave(self) -> None:
        self.app.pop_screen()

    def do_bottom(self) -> None:
        console_of(self).travel(None)

    def do_next_pane(self) -> None:
        self.focus_next()

    def do_previous_pane(self) -> None:
        self.focus_previous()

    def do_next_error(self) -> None:
        self._seek(_is_error, True, "error")

    def do_previous_error(self) -> None:
        self._seek(_is_error, False, "error")

    def do_next_match(self) -> None:
        self._seek(self.state.search.admits, True, "match")

    def do_previous_match(self) -> None:
        self._seek(self.state.search.admits, False, "match")

    def do_filter(self) -> None:
        self._start_typing("/", self.filter.expression, _FILTER_HINT)

    def do_go_to(self) -> None:
        self._start_typing(":", "", "a job, a slot or a host: 35.2  slot1@ep2  ep2")

    def type(self, key: Key) -> bool:
        """Returns false for the editing keys that the input handles itself."""
        entry = self._input
        keys = {
            "enter": self._submit,
            "escape": self.do_back,
            "tab": self._submit,
            "backspace": entry.action_delete_left,
        }
        if key.is_printable:
            entry.insert_text_at_cursor(key.character or "")
        elif key.key in keys:
            keys[key.key]()
        return key.is_printable or key.key in keys

    def on_input_changed(self) -> None:
        if self._typing and self._input.value != self._typed:
            self._judge()
            self.repaint()

    def _judge(self) -> None:
        self._typed, self._complaint = self._input.value, ""
        if self._typing == "/" and self._typed.strip() != self.filter.expression:
            try:
                self.apply(Filter(self._typed))
            except InputError as error:
                self._complaint = str(error)

    def _submit(self) -> None:
        self._judge()
        try:
            place = find_place(self.state.pool, self._typed) if self._typing == ":" and self._typed else None
            if self._typing == "/":
                self.state.search = Filter(self._typed) or self.state.search
        except InputError as error:
            self._complaint = str(error)
        else:
            self._stop_typing()
            if place:
                console_of(self).go(place)
        self.repaint()

    def _seek(self, test: Callable[[Row], bool], forward: bool, noun: str) -> None:
        if noun == "match" and not self.state.search:
            self.do_filter()
        elif not self.seek(test, forward):
            self.notify(f"No {'later' if forward else 'earlier'} {noun}", timeout=1.5)
        self.repaint()

    def _start_typing(self, sign: str, value: str, hint: str) -> None:
        if not self._typing:
            self._typing, self._pane, self._typed = sign, self.focused, value
            self._sign.update(sign)
            self._entry.display, self._input.disabled = True, False
            self._input.value, self._input.placeholder, self._input.cursor_position = value, hint, len(value)
            self.set_focus(self._input)

    def _stop_typing(self) -> None:
        if self._typing:
            self._typing, self._complaint = None, ""
            self.set_focus(self._pane)
            self._entry.display, self._input.disabled = False, True


def _is_error(row: Row) -> bool:
    return Severity.ERROR in (row.facet("severity") or ())
