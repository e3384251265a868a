"""Every host: how well we see it, how busy it is, and how its runs end. At first, those with trouble are on top."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.intake import ARRIVING, Attach, Link
from condortui.model.logs.kinds import Severity
from condortui.model.logs.zones import offset_text
from condortui.model.words import counted, duration, natural
from condortui.pool.hosts.host import Host
from condortui.ui.places import AtHost
from condortui.ui.screens.base.page import BLANK, Item
from condortui.ui.screens.base.sorted_page import Order, SortedPage, column_widths, most_first, right_aligned
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.lines import Line, TextSpan, fit, styled
from condortui.views.hosts import HostRow, away_hosts, host_row
from condortui.views.problems.problems import troubled_hosts
from condortui.views.slots.figures import HOST_HEADINGS, HostFigures
from condortui.views.slots.slot_words import drain_words
from condortui.views.steps import Steps, in_order, mapped
from condortui.views.table import UNKNOWN
from condortui.views.unchecked import failure_notes, never_asked_notes
from condortui.views.unfollowed import COLLECTOR_ONLY

_HOSTS_PER_STEP = 100
_WIDEST_NAME = 28
_ROWS_FOR_TROUBLE = 4
_MOST_FAILURES = 6
_WIDTH_FOR_CLOCKS = 110  # On a narrower screen the figures take their place. A host's own page has both.
_CLOCK_HEADINGS = f"{'Zone':<6} {'Skew':>5}  "


class _Entry(NamedTuple):
    host: HostRow
    label: str
    figures: HostFigures
    has_problem: bool  # An active problem of the pool names it, and is not silenced.
    is_at_fault: bool  # It is where that problem is, and not only a peer that suffers from it.


class _Layout(NamedTuple):
    figures: list[int]  # The width of each. There are none if no host has any.
    shows_clock: bool


class _Filterable(NamedTuple):
    host: HostRow
    text: str

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        match name:
            case "host":
                return (self.host.name,)
            case "state":
                return self.host.status, self.host.link
            case "severity":
                return (_severity(self.host),)
        return None


def _severity(host: HostRow) -> Severity:
    if not host.is_seen and not host.is_away:
        return Severity.ERROR
    return Severity.WARNING if host.unchecked or not host.all_daemons_run else Severity.INFO


def link_span(host: HostRow, now: float) -> TextSpan:
    if host.link in ARRIVING:
        return TextSpan(f"◌ {host.link}", "warning")
    if not host.is_followed and not host.is_away:
        return TextSpan("○ listed", "muted") if host.is_seen else TextSpan("✖ not listed", "error")
    if host.is_seen and host.old_since:
        return TextSpan(f"○ {duration(now - host.old_since)} old", "warning")
    if host.is_seen:
        return TextSpan(f"● {host.link}", "good")
    if host.is_away:
        return TextSpan("○ away", "muted")
    if host.last_read:
        return TextSpan(f"✖ lost {duration(now - host.last_read)}", "error")
    if host.link is Link.FAILED:
        return TextSpan("✖ failed", "error")
    return TextSpan("✖ partial", "error")


def _trouble_first(entry: _Entry) -> tuple[bool, bool, int, bool]:
    return not entry.is_at_fault, not entry.has_problem, _severity(entry.host).rank, not entry.host.is_followed


_ORDERS: dict[str, Order[_Entry]] = {
    "trouble": _trouble_first,
    "load": lambda entry: most_first(entry.figures.load),
    "failure rate": lambda entry: most_first(entry.figures.failure_rate),
    "wasted time": lambda entry: most_first(entry.figures.wasted),
    "cores in use": lambda entry: most_first(entry.figures.cores.in_use) if entry.figures.cores else None,
    "name": lambda entry: natural(entry.host.name),
}


class HostsView(SortedPage[_Entry]):
    ACTIONS = ("open", "back", "filter", "sort", "reverse", "attach", "copy")

    crumb = "Hosts"

    def __init__(self, state: ConsoleState) -> None:
        super().__init__(state, _ORDERS)

    def items(self, width: int) -> Iterator[Item | None]:
        now = self.state.engine.now
        entries = yield from self._entries(now)
        name_width = min(max([len("Host"), *(len(entry.label) for entry in entries)]), _WIDEST_NAME)
        known = [entry.figures for entry in entries if entry.figures.is_known]
        cells = yield from mapped(lambda figures: figures.cells, known, _HOSTS_PER_STEP)
        widths = column_widths([HOST_HEADINGS, *cells]) if known else []
        layout = _Layout(widths, shows_clock=not known or width >= _WIDTH_FOR_CLOCKS)
        yield from self._unchecked()
        yield Item(Line(styled(_headings(name_width, layout), "muted")))
        entries = yield from self.in_order(entries)
        for count, entry in enumerate(entries, 1):
            name = entry.host.name
            line = _line(entry.host, entry.figures, fit(entry.label, name_width), layout, now)
            yield Item(line, key=name, place=AtHost(name), row=_Filterable(entry.host, f"{name} {line.text}"))
            if count % _HOSTS_PER_STEP == 0:
                yield None

    def _entries(self, now: float) -> Steps[list[_Entry]]:
        """By name."""
        state = self.state
        troubled = troubled_hosts(state.pool.findings)
        named = {host for host, problem in troubled.items() if not problem.silenced}
        at_fault = {troubled[host].hosts[0] for host in named}
        away = away_hosts(state.pool)

        def entry_of(host: Host) -> _Entry:
            name = host.name
            row, figures = host_row(host, now, is_away=name in away), state.capacity.host(name, now)
            return _Entry(row, state.labels.host(name), figures, name in named, name in at_fault)

        shown = [host for host in state.pool.hosts.values() if host.is_shown]
        hosts = yield from in_order(shown, key=lambda host: natural(host.name))
        return (yield from mapped(entry_of, hosts, _HOSTS_PER_STEP))

    def _unchecked(self) -> Iterator[Item]:
        """Each is said once, however many hosts have it. A host's own page has all of its own."""
        pool, labels = self.state.pool, self.state.labels
        failed, unasked = failure_notes(pool, labels), never_asked_notes(pool, labels)
        for note in failed[:_MOST_FAILURES]:
            yield Item(Line(styled(note, "warning"), height=_ROWS_FOR_TROUBLE), key=note)
        if len(failed) > _MOST_FAILURES:
            more = counted(len(failed) - _MOST_FAILURES, "more failed check")
            yield Item(Line(styled(f"… and {more}; each host's page lists its own.", "warning")))
        for note in unasked:
            yield Item(Line(styled(note, "muted"), height=_ROWS_FOR_TROUBLE), key=note)
        if failed or unasked:
            yield BLANK

    def do_attach(self) -> None:
        place, intake = self.selection().place, self.state.engine.intake
        if not (isinstance(place, AtHost) and intake.can_attach):
            return
        name = self.state.labels.host(place.host)
        if self.state.pool.hosts[place.host].is_followed:
            intake.request(Attach(place.host))
            self.notify(f"Trying {name} again", markup=False, timeout=2)
        elif self.state.look_at(place.host):
            self.notify(f"Connecting to {name}", markup=False, timeout=2)


def _headings(name_width: int, layout: _Layout) -> str:
    figures = "".join(right_aligned(HOST_HEADINGS, layout.figures)) if layout.figures else ""
    clock = _CLOCK_HEADINGS if layout.shows_clock else ""
    return f"{'Host':<{name_width}} {'State':<12} {figures}{'Version':<8} {clock}Daemons"


def _figure_spans(figures: HostFigures, widths: list[int]) -> list[TextSpan]:
    if not widths:
        return []
    return [TextSpan(cell, "muted" if cell.strip() == UNKNOWN else "") for cell in right_aligned(figures.cells, widths)]


def _line(host: HostRow, figures: HostFigures, name: str, layout: _Layout, now: float) -> Line:
    link = link_span(host, now)
    lead = [TextSpan(f"{name} ", "strong"), TextSpan(f"{link.text:<12} ", link.role)]
    if host.is_seen or host.last_line is not None or figures.is_known:  # Otherwise the reason gets all the room.
        lead += [*_figure_spans(figures, layout.figures), TextSpan(f"{host.version or '':<8} ")]
        if layout.shows_clock:
            clock = (
                ""
                if host.last_line is None or not host.is_followed
                else f"{offset_text(host.utc_offset)} {host.skew:>+4.0f}s"
            )
            lead.append(TextSpan(clock.ljust(len(_CLOCK_HEADINGS))))
    trouble = []
    if not host.is_followed:
        trouble += [TextSpan(f"{note} ", "warning") for note in host.notes]
    if host.error:
        trouble.append(TextSpan(f"{host.error} ", "muted" if host.is_away else "error"))
    if host.unreadable:
        trouble.append(TextSpan(f"{counted(len(host.unreadable), 'unreadable file')} ", "error"))
    if host.unchecked:
        trouble.append(TextSpan(f"{counted(len(host.unchecked), 'failed check')} ", "warning"))
    if figures.drain_reason:
        trouble.append(TextSpan(drain_words(figures.drain_reason) + ("; " if host.daemons else ""), "drained"))
    if not host.is_followed and not trouble:
        return Line(styled(COLLECTOR_ONLY, "muted"), tuple(lead))
    is_troubled = trouble or not host.all_daemons_run
    return Line((*trouble, *_daemon_spans(host)), tuple(lead), height=_ROWS_FOR_TROUBLE if is_troubled else 1)


def _daemon_spans(host: HostRow) -> list[TextSpan]:
    """`startd DOWN; up: master shared_port`. Each state is beside its own daemon, so colour is not needed."""
    stopped = host.stopped_daemons
    running = " ".join(daemon for daemon in host.daemons if daemon not in stopped)
    if not stopped:
        return [TextSpan(running)]
    spans = [TextSpan(", ".join(f"{daemon} {state.upper()}" for daemon, state in stopped.items()), "error")]
    return [*spans, TextSpan(f"; up: {running}")] if running else spans
