"""One host: what we know of it, its slots, its logs and its config."""

from collections.abc import Iterator

from condortui.model.condor.expressions import with_operators
from condortui.model.condor.vitals import Vital
from condortui.model.lengths import HOUR
from condortui.model.logs.zones import offset_text
from condortui.model.past import Sample, vital_name
from condortui.model.words import length_of_time, natural
from condortui.pool.time.clock import ZoneSource
from condortui.ui.places import AtHost, AtLine, AtSlot
from condortui.ui.screens.base.page import BLANK, Item, Page, heading, paragraph
from condortui.ui.screens.host_config import difference_items, fault_items, outdated_items, setting_items
from condortui.ui.screens.hosts import link_span
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.drawing import slot_line
from condortui.ui.widgets.lines import Line, TextSpan, styled
from condortui.views.hosts import AWAY, HostRow, away_hosts, host_row
from condortui.views.slots.figures import HostFigures, word_for_free
from condortui.views.slots.slot_row import SlotRow
from condortui.views.times import full_time
from condortui.views.trends.plots import sparkline
from condortui.views.trends.trend import columns_of
from condortui.views.unfollowed import COLLECTOR_ONLY
from condortui.views.vitals import vitals_by_host, vitals_in_words

_WIDEST_SLOT_LINE = 90
_ROWS_FOR_A_FAILURE = 4
_TREND_SECONDS = 6 * HOUR
_TREND_COLUMNS = 48
_PLOTTED = {  # A label, and the top of the scale if it has one.
    Vital.DUTY_CYCLE: ("Busy", 1),
    Vital.CYCLE_SECONDS: ("Cycle", None),
    Vital.SHADOWS: ("Running", None),
    Vital.TRANSFERS_WAITING: ("Queued", None),
}
_ZONE_SOURCES: dict[str, str] = {
    ZoneSource.GIVEN: "as you gave it",
    ZoneSource.HOST: "as the host, or its bundle, says",
    ZoneSource.EPOCH: "from a Unix time in its logs",
    ZoneSource.INFERRED: "from moments that another host also logged",
    ZoneSource.ASSUMED: "assumed; --timezone sets it",
}


class HostView(Page):
    def __init__(self, state: ConsoleState, place: AtHost) -> None:
        super().__init__(state)
        self._host = place.host
        self._past_vitals: list[Sample] = []
        self._vitals_read_for = -1
        self.crumb = state.labels.host(place.host)

    def update(self) -> None:
        self.state.look_at(self._host)
        super().update()

    def items(self, width: int) -> Iterator[Item]:
        now = self.state.engine.now
        known = self.state.pool.hosts[self._host]
        host = host_row(known, now, is_away=self._host in away_hosts(self.state.pool))
        link = link_span(host, now)
        yield paragraph("Name" if self.state.labels.is_host(host.name) else "Source", host.name)
        yield paragraph("State", link.text, link.role)
        if not host.is_followed:
            yield paragraph("Logs", f"not followed: the host is {COLLECTOR_ONLY}", "muted")
        if host.daemons:
            yield paragraph("Daemons", host.daemon_states, "" if host.all_daemons_run else "error")
        figures = self.state.capacity.host(host.name, now)
        work = _work(figures, is_past=self.state.at is not None)
        for label, text in (work | _closure(self.state.board.of(host.name)) | _facts(host)).items():
            if text:
                yield paragraph(label, text)
        yield from self._vitals(now)
        yield from _unchecked(host)
        yield from fault_items(known)
        yield from outdated_items(known, self.state)
        yield from difference_items(known, self.state)
        yield from self._slots(host, min(width, _WIDEST_SLOT_LINE))
        yield from heading("Logs")
        files = [file for name, file in self.state.pool.raw.logs if name == host.name]
        for file in sorted(files, key=natural):
            yield Item(Line(styled(file)), key=("log", file), place=AtLine(host.name, file))
        yield from setting_items(known, now)

    def _vitals(self, now: float) -> Iterator[Item]:
        daemons, memory = vitals_by_host(self.state.pool).get(self._host, ()), self.state.memory
        if daemons and self._vitals_read_for != memory.version:
            self._vitals_read_for = memory.version
            self._past_vitals = memory.read(lambda journal: journal.vitals(now - _TREND_SECONDS), [])
        past = self._past_vitals
        columns = columns_of(past, past[0].time, now, _TREND_COLUMNS) if len(past) > 1 and now > past[0].time else []
        for one in daemons:
            yield from heading(one.daemon.capitalize())
            yield Item(Line(styled(vitals_in_words(one, now)), height=_ROWS_FOR_A_FAILURE), key=one.name + one.daemon)
            for vital, (label, top) in _PLOTTED.items():
                values = [column.get(vital_name(one.daemon, one.name, vital)) for column in columns]
                if any(value is not None for value in values):
                    span = TextSpan(f" over {length_of_time(now - past[0].time)}", "muted")
                    yield Item(
                        Line((TextSpan(sparkline(values, top), "accent"), span), lead=styled(f"{label:<9}", "muted"))
                    )

    def _slots(self, host: HostRow, width: int) -> Iterator[Item]:
        state = self.state
        slots = state.board.of(host.name)
        if slots:
            yield from heading("Slots")
        unseen_for = state.engine.now - host.last_read if host.last_read else None
        for slot in slots:
            line = slot_line(slot, width, state.columns, state.moment, unseen_for, state.labels)
            yield Item(line, key=("slot", slot.name), place=AtSlot(host.name, slot.name), row=slot)


def _unchecked(host: HostRow) -> Iterator[Item]:
    if host.unchecked or host.not_asked:
        yield BLANK
    for failure in host.unchecked:
        yield Item(Line(styled(failure.words, "warning"), height=_ROWS_FOR_A_FAILURE), key=failure)
    if host.not_asked:
        yield Item(Line(styled(host.not_asked.words, "muted"), height=_ROWS_FOR_A_FAILURE), key=host.not_asked)


def _work(figures: HostFigures, is_past: bool) -> dict[str, str | None]:
    facts = {"Drain": figures.drain_reason}
    if figures.cores:
        in_use = f"{figures.cores.in_use:,} of {figures.cores.total:,} in use"
        free = f"{figures.cores.free:,} {word_for_free(is_past)}"
        facts["Cores"] = ", ".join([in_use, free, *figures.cores.unusable_words])
    if figures.load is not None:
        facts["Load"] = f"{figures.load:.2f}"
    if figures.ended_runs:
        wasted = length_of_time(figures.wasted or 0)
        own = f", {figures.job_fault_runs:,} lost by the job's own fault" if figures.job_fault_runs else ""
        facts["Runs"] = f"{figures.ended_runs:,} ended, {figures.failed_runs:,} failed{own}, {wasted} of badput"
    return facts


def _closure(slots: list[SlotRow]) -> dict[str, str | None]:
    closure = next((slot.closure for slot in slots if slot.closure), None)
    if closure is None:
        return {}
    why = f"false: it needs {with_operators(closure.clause)}" if closure.values else "false"
    return {"START": "; ".join(filter(None, (why, closure.beside)))}


def _facts(host: HostRow) -> dict[str, str | None]:
    history = None
    if host.history_from:
        history = f"from {full_time(host.history_from)}; scroll to the top of a log to fetch older lines"
    has_clock = host.is_followed or host.last_line is not None
    return {
        "Reason": host.error,
        "Away": AWAY if host.is_away else None,
        "Version": host.version,
        "Zone": f"{offset_text(host.utc_offset)}, {_ZONE_SOURCES[host.zone_source]}" if has_clock else None,
        "Skew": f"{host.skew:+.0f} s" if has_clock else None,
        "History": history,
        "Not read": "; ".join(f"{file}: {why}" for file, why in host.unreadable.items()),
        "Notes": "; ".join(host.notes),
    }
