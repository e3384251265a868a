"""Asks why a problem is to be silenced, and for how long."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from condortui.model.finding import Finding
from condortui.model.intake import InputError
from condortui.silences.pool_silences import PoolSilences
from condortui.views.problems.silences import parse_length, parse_reason

_USUAL_LENGTH = "2h"
_REMARK = "It comes back when the time ends, it worsens, or it reaches a new host."


class SilenceDialog(ModalScreen[bool]):
    """Its result is whether a silence was made. After a mistake it stays open, with what was typed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "cancel"),
        ("down", "app.focus_next"),
        ("up", "app.focus_previous"),
    ]

    def __init__(self, silences: PoolSilences, root: Finding) -> None:
        super().__init__()
        self._silences, self._root = silences, root
        self._reason = Input(placeholder="such as a ticket, or who is working on it", compact=True)
        self._length = Input(_USUAL_LENGTH, placeholder="30m, 2h or 2d", compact=True)
        self._remark = Label(_REMARK, id="remark", markup=False)

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = f"Silence {self._root.id}"
            box.border_subtitle = "enter silences · tab next field · esc cancels"
            yield Label(self._root.summary, id="summary", markup=False)
            yield Horizontal(Label("Reason"), self._reason)
            yield Horizontal(Label("For"), self._length)
            yield self._remark

    def on_input_submitted(self) -> None:
        try:
            self._silences.add(self._root, parse_length(self._length.value), parse_reason(self._reason.value))
        except InputError as error:
            self._remark.update(str(error))
            self._remark.add_class("complaint")
        else:
            self.dismiss(True)

    def action_cancel(self) -> None:
        self.dismiss(False)
