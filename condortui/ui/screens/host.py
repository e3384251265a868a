"""One host: what we know of it, its slots and its logs."""

from collections.abc import Iterator

from condortui.model.words import natural
from condortui.model.zones import offset_text
from condortui.ui.drawing import slot_line
from condortui.ui.lines import Line
from condortui.ui.places import AtHost, AtLine, AtSlot
from condortui.ui.screens.hosts import link_span
from condortui.ui.screens.page import Item, Page, heading, paragraph
from condortui.ui.state import State
from condortui.views.hosts import host_row
from condortui.views.times import full_time

_ZONE_SOURCES = {
    "given": "as you gave it",
    "host": "as the host, or its bundle, says",
    "epoch": "from an epoch in its logs",
    "inferred": "from moments that another host also logged",
    "assumed": "assumed; --timezone sets it",
}


class HostView(Page):
    def __init__(self, state: State, place: AtHost) -> None:
        super().__init__(state)
        self.crumb = place.host

    def items(self, width: int) -> Iterator[Item]:
        state, now = self.state, self.state.engine.now
        host = host_row(state.pool.hosts[self.crumb], now)
        yield paragraph("State", *link_span(host, now))
        facts = {
            "Reason": host.error,
            "Version": host.version,
            "Daemons": ", ".join(f"{name} {status}" for name, status in host.daemons.items()),
            "Zone": f"{offset_text(host.utc_offset)}, {_ZONE_SOURCES[host.zone_source]}",
            "Skew": f"{host.skew:+.0f} s",
            "History": host.history_from and f"from {full_time(host.history_from)}; a raw log fetches older lines",
            "Closed": "; ".join(f"{name}: {why}" for name, why in host.unreadable.items()),
            "Notes": "; ".join(host.notes),
        }
        yield from (paragraph(label, text) for label, text in facts.items() if text)
        if slots := state.board.of(host.name):
            yield from heading("Slots")
        for slot in slots:
            line = slot_line(slot, min(width, 80), state.columns, state.moment, host.last_read and now - host.last_read)
            yield Item(line, ("slot", slot.name), AtSlot(host.name, slot.name), row=slot)
        yield from heading("Logs")
        for file in sorted((file for name, file in state.pool.raw.logs if name == host.name), key=natural):
            yield Item(Line(((file, ""),)), ("log", file), AtLine(host.name, file))
