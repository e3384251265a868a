"""One host: what we know of it, its slots and its logs."""

from collections.abc import Iterator

from condortui.model.words import natural
from condortui.model.zones import offset_text
from condortui.pool.clock import ZoneSource
from condortui.ui.drawing import slot_line
from condortui.ui.lines import Line, styled
from condortui.ui.places import AtHost, AtLine, AtSlot
from condortui.ui.screens.hosts import link_span
from condortui.ui.screens.page import Item, Page, heading, paragraph
from condortui.ui.state import State
from condortui.views.hosts import HostRow, host_row
from condortui.views.times import full_time

_WIDEST_SLOT_LINE = 80
_ZONE_SOURCES: dict[str, str] = {
    ZoneSource.GIVEN: "as you gave it",
    ZoneSource.HOST: "as the host, or its bundle, says",
    ZoneSource.EPOCH: "from a Unix time in its logs",
    ZoneSource.INFERRED: "from moments that another host also logged",
    ZoneSource.ASSUMED: "assumed; --timezone sets it",
}


class HostView(Page):
    def __init__(self, state: State, place: AtHost) -> None:
        super().__init__(state)
        self._host = place.host
        self.crumb = state.labels.host(place.host)

    def items(self, width: int) -> Iterator[Item]:
        now = self.state.engine.now
        host = host_row(self.state.pool.hosts[self._host], now)
        link = link_span(host, now)
        yield paragraph("Name" if self.state.labels.is_host(host.name) else "Source", host.name)
        yield paragraph("State", link.text, link.role)
        for label, text in _facts(host).items():
            if text:
                yield paragraph(label, text)
        yield from self._slots(host, min(width, _WIDEST_SLOT_LINE))
        yield from heading("Logs")
        files = [file for name, file in self.state.pool.raw.logs if name == host.name]
        for file in sorted(files, key=natural):
            yield Item(Line(styled(file)), key=("log", file), place=AtLine(host.name, file))

    def _slots(self, host: HostRow, width: int) -> Iterator[Item]:
        state = self.state
        slots = state.board.of(host.name)
        if slots:
            yield from heading("Slots")
        unseen_for = state.engine.now - host.last_read if host.last_read else None
        for slot in slots:
            line = slot_line(slot, width, state.columns, state.moment, unseen_for, state.labels)
            yield Item(line, key=("slot", slot.name), place=AtSlot(host.name, slot.name), row=slot)


def _facts(host: HostRow) -> dict[str, str | None]:
    history = None
    if host.history_from:
        history = f"from {full_time(host.history_from)}; scroll to the top of a log to fetch older lines"
    return {
        "Reason": host.error,
        "Version": host.version,
        "Daemons": host.daemon_states,
        "Zone": f"{offset_text(host.utc_offset)}, {_ZONE_SOURCES[host.zone_source]}",
        "Skew": f"{host.skew:+.0f} s",
        "History": history,
        "Not read": "; ".join(f"{file}: {why}" for file, why in host.unreadable.items()),
        "Notes": "; ".join(host.notes),
    }
