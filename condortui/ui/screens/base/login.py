"""A question from a login: a passphrase, a code, or a new host's fingerprint."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from condortui.model.intake import Prompt


class LoginDialog(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "decline")]

    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self._prompt = prompt

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Label(self._prompt.text, markup=False)
            yield Input(password=self._prompt.secret, placeholder="Enter answers, Esc declines")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.dismiss(submitted.value)

    def action_decline(self) -> None:
        self.dismiss(None)
