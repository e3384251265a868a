"""Harmless lines of the master, the collector, the negotiator and the shared port."""

from condortui.model.event import Message

LINES: tuple[Message, ...] = ()
