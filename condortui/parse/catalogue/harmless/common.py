"""Harmless lines of any daemon."""

from condortui.model.event import Message

LINES: tuple[Message, ...] = ()
