"""Harmless lines of the startd and the starter."""

from condortui.model.event import Message

LINES: tuple[Message, ...] = ()
