"""Every host, and how well we see it. Those that we cannot see come first."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.intake import Attach, Link
from condortui.model.kinds import Severity
from condortui.model.words import counted, duration
from condortui.model.zones import offset_text
from condortui.pool.host import DaemonState
from condortui.ui.lines import Line, Span, fit, styled
from condortui.ui.places import AtHost
from condortui.ui.screens.page import Item, Page
from condortui.views.hosts import ARRIVING, HostRow, host_row, shown_hosts

_WIDEST_NAME = 28
_ROWS_FOR_TROUBLE = 4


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
                return (Severity.INFO if self.host.is_seen else Severity.ERROR,)
        return None


def link_span(host: HostRow, now: float) -> Span:
    if host.link in ARRIVING:
        return Span(f"◌ {host.link}", "warning")
    if host.is_seen:
        return Span(f"● {host.link}", "good")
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
        hosts = [host_row(host, now) for host in shown_hosts(self.state.pool)]
        hosts.sort(key=lambda host: host.is_seen)
        longest = max([len("Host"), *(len(labels.host(host.name)) for host in hosts)])
        name_width = min(longest, _WIDEST_NAME)
        headings = f"{'Host':<{name_width}} {'State':<12} {'Version':<8} {'Zone':<6} {'Skew':>5}  Daemons"
        yield Item(Line(styled(headings, "muted")))
        for host in hosts:
            line = _line(host, fit(labels.host(host.name), name_width), now)
            row = _Filterable(host, f"{host.name} {line.text}")
            yield Item(line, key=host.name, place=AtHost(host.name), row=row)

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
        trouble.append(Span(f"{host.error} ", "error"))
    if host.unreadable:
        trouble.append(Span(f"{counted(len(host.unreadable), 'unreadable file')} ", "error"))
    daemons = [
        Span(f"{daemon} ") if state == DaemonState.UP else Span(f"{daemon} DOWN ", "error")
        for daemon, state in host.daemons.items()
    ]
    return Line((*trouble, *daemons), tuple(lead), height=_ROWS_FOR_TROUBLE if trouble else 1)
