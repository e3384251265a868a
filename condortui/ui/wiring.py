"""What widgets and screens may ask of the app. They depend on this, and never import the app itself."""

from typing import Protocol, cast

from textual.dom import DOMNode

from condortui.ui.keys import Keymap
from condortui.ui.places import Place
from condortui.ui.state import ConsoleState
from condortui.ui.themes import Roles


class ConsoleServices(Protocol):
    state: ConsoleState
    keymap: Keymap
    roles: Roles
    wrap: bool

    def go(self, place: Place) -> None:
        """Opens the screen for that place."""

    def travel(self, at: float | None) -> None:
        """Shows the board as it was then. None returns to the present."""

    def action_do(self, name: str) -> None:
        """Does what the key with that id does."""


def console_of(node: DOMNode) -> ConsoleServices:
    return cast(ConsoleServices, node.app)
