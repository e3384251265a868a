"""Every host, and how well we see it. Those that we cannot see come first."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.intake import Attach, Link
from condortui.model.words import counted, duration
from condortui.model.zones import offset_text
from condortui.ui.lines import Line, Span, fit
from condortui.ui.places import AtHost
from condortui.ui.screens.page import Item, Page
from condortui.views.hosts import HostRow, host_row, shown_hosts


class _Judged(NamedTuple):
    host: HostRow
    text: str

    def facet(self, name: str) -> tuple[str | None, ...] | None:
        severity = "info" if self.host.status == "ok" else "error"
        return {"host": (self.host.name,), "state": (self.host.status, self.host.link), "severity": (severity,)}.get(
            name
        )


def link_span(host: HostRow, now: float) -> Span:
    if host.link in (Link.CONNECTING, Link.LOADING):
        return f"◌ {host.link}", "warning"
    if host.status == "ok":
        return f"● {host.link}", "good"
    return (
        f"✖ lost {duration(now - host.last_read)}"
        if host.last_read
        else "✖ failed"
        if host.link is Link.FAILED
        else "✖ partial",
        "error",
    )


class HostsView(Page):
    ACTIONS = ("open", "back", "filter", "attach", "copy")

    crumb = "Hosts"

    def items(self, width: int) -> Iterator[Item]:
        now = self.state.engine.now
        hosts = sorted(
            (host_row(host, now) for host in shown_hosts(self.state.pool)), key=lambda host: host.status == "ok"
        )
        name = min(28, max([4, *(len(host.name) for host in hosts)]))
        yield Item(
            Line(((f"{'Host':<{name}} {'State':<12} {'Version':<8} {'Zone':<6} {'Skew':>5}  Daemons", "muted"),))
        )
        for host in hosts:
            link, role = link_span(host, now)
            known = host.last_line is not None
            clock = f"{offset_text(host.utc_offset)} {host.skew:>+4.0f}s" if known else ""
            lead = (
                (fit(host.name, name) + " ", "strong"),
                (f"{link:<12} ", role),
                (f"{host.version or '':<8} {clock:<12}  " * known, ""),
            )
            daemons = tuple(
                (f"{d} " if s == "up" else f"{d} DOWN ", "" if s == "up" else "error") for d, s in host.daemons.items()
            )
            remarks = " ".join(
                filter(None, (host.error, counted(len(host.unreadable), "unreadable file") * bool(host.unreadable)))
            )
            line = Line((*((remarks + " ", "error"),) * bool(remarks), *daemons), lead, height=4 if remarks else 1)
            yield Item(line, host.name, AtHost(host.name), row=_Judged(host, line.text))

    def do_attach(self) -> None:
        if isinstance(place := self.selection().place, AtHost) and self.state.engine.intake.can_attach:
            self.state.engine.intake.request(Attach(place.host))
            self.notify(f"Trying {place.host} again", markup=False, timeout=2)
