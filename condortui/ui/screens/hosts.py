"""Every host, and how well we see it. Those that we cannot see come first, then those with other trouble."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.intake import Attach, Link
from condortui.model.kinds import Severity
from condortui.model.words import counted, duration
from condortui.model.zones import offset_text
from condortui.pool.host import DaemonState
from condortui.ui.lines import Line, Span, fit, styled
from condortui.ui.places import AtHost
from condortui.ui.screens.page import BLANK, Item, Page
from condortui.views.hosts import ARRIVING, HostRow, host_rows
from condortui.views.unchecked import failure_notes, never_asked_notes

_WIDEST_NAME = 28
_ROWS_FOR_TROUBLE = 4
_MOST_FAILURES = 6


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


def link_span(host: HostRow, now: float) -> Span:
    if host.link in ARRIVING:
        return Span(f"◌ {host.link}", "warning")
    if host.is_seen and host.old_since:
        return Span(f"○ {duration(now - host.old_since)} old", "warning")
    if host.is_seen:
        return Span(f"● {host.link}", "good")
    if host.is_away:
        return Span("○ away", "muted")
    if host.last_read:
        return Span(f"✖ lost {duration(now - host.last_read)}", "error")
    if host.link is Link.FAILED:
        return Span("✖ failed", "error")
    return Span("✖ partial", "error")


class HostsView(Page):
    ACTIONS = ("open", "back", "filter", "attach", "copy")

    crumb = "Hosts"

    def items(self, width: int) -> Iterator[Item]:
        now, labels = self.state.engine.now, self.state.labels
        hosts = sorted(host_rows(self.state.pool, now), key=lambda host: _severity(host).rank)
        longest = max([len("Host"), *(len(labels.host(host.name)) for host in hosts)])
        name_width = min(longest, _WIDEST_NAME)
        headings = f"{'Host':<{name_width}} {'State':<12} {'Version':<8} {'Zone':<6} {'Skew':>5}  Daemons"
        yield from self._unchecked()
        yield Item(Line(styled(headings, "muted")))
        for host in hosts:
            line = _line(host, fit(labels.host(host.name), name_width), now)
            row = _Filterable(host, f"{host.name} {line.text}")
            yield Item(line, key=host.name, place=AtHost(host.name), row=row)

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
        if isinstance(place, AtHost) and intake.can_attach:
            intake.request(Attach(place.host))
            self.notify(f"Trying {self.state.labels.host(place.host)} again", markup=False, timeout=2)


def _line(host: HostRow, name: str, now: float) -> Line:
    link = link_span(host, now)
    lead = [Span(f"{name} ", "strong"), Span(f"{link.text:<12} ", link.role)]
    if host.last_line is not None:
        clock = f"{offset_text(host.utc_offset)} {host.skew:>+4.0f}s"
        lead.append(Span(f"{host.version or '':<8} {clock:<12}  "))
    trouble = []
    if host.error:
        trouble.append(Span(f"{host.error} ", "muted" if host.is_away else "error"))
    if host.unreadable:
        trouble.append(Span(f"{counted(len(host.unreadable), 'unreadable file')} ", "error"))
    if host.unchecked:
        trouble.append(Span(f"{counted(len(host.unchecked), 'failed check')} ", "warning"))
    daemons = [_daemon_span(host, daemon) for daemon in host.daemons]
    is_troubled = trouble or not host.all_daemons_run
    return Line((*trouble, *daemons), tuple(lead), height=_ROWS_FOR_TROUBLE if is_troubled else 1)


def _daemon_span(host: HostRow, daemon: str) -> Span:
    if daemon in host.suspended:
        return Span(f"{daemon} SUSPENDED ", "error")
    if host.daemons[daemon] == DaemonState.DOWN:
        return Span(f"{daemon} DOWN ", "error")
    return Span(f"{daemon} ")
