"""Harmless lines of the schedd, the shadow, the credd and the job router."""

from condortui.model.event import Message

LINES: tuple[Message, ...] = ()
