"""What widgets and screens need from the app."""

from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from condortui.ui.app import Console


def console_of(node: DOMNode) -> "Console":
    return cast("Console", node.app)
