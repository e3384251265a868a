"""The header and the footer."""

from collections import Counter
from datetime import datetime

from textual import events

from condortui.model.intake import Link
from condortui.pool.slot import STATES
from condortui.ui.canvas import Canvas
from condortui.ui.keys import KEYS
from condortui.ui.lines import Line, Span, Spans, lay_out, width_of
from condortui.ui.state import State
from condortui.ui.wiring import console_of
from condortui.views.board import GLYPHS
from condortui.views.hosts import history_from
from condortui.views.times import time_of_day

_LABELS = {key.id: key.label for key in KEYS}


class Header(Canvas):
    def show(self, state: State, crumbs: list[str]) -> None:
        label = state.engine.intake.label
        title: Spans = ((" condortui", "heading"), (f" · {label}" * bool(label) + "   ", ""))
        top = Line(
            (*title, *_coverage(state)), tail=(*_clock(state, console_of(self).keymap.shown("bottom")), (" ", ""))
        )
        width = self.size.width
        if len(crumbs) > 1:
            while len(crumbs) > 2 and len(" › ".join(crumbs)) > width - 4:
                crumbs = ["…", *crumbs[2:]]
            second = Line(((" " + " › ".join(crumbs[:-1]) + " › ", "muted"), (crumbs[-1], "strong")))
        else:
            totals, history = _totals(state, width >= 120), _history(state)
            second = Line(totals, tail=history if width_of(totals + history) <= width or width >= 80 else ())
        self.paint([(lay_out(line, width, False)[0], False) for line in (top, second)])


def _coverage(state: State) -> Spans:
    hosts = [host for host in state.pool.hosts.values() if host.is_shown]
    seen = sum(host.status == "ok" for host in hosts)
    arriving = Counter(host.report.link for host in hosts if host.report.link in (Link.CONNECTING, Link.LOADING))
    unseen = len(hosts) - seen - arriving.total()
    word = "live" if state.engine.intake.mode == "live" else "hosts"
    glyph, role = ("✖", "error") if unseen else ("◌", "warning") if arriving or not hosts else ("●", "good")
    others = [f"{count} {link}" for link, count in arriving.items()] + [f"{unseen} not seen"] * bool(unseen)
    return ((f"{glyph} {seen}/{len(hosts)} {word}" + "".join(f", {other}" for other in others), role),)


def _clock(state: State, resume: str) -> Spans:
    moment = datetime.fromtimestamp(state.moment).astimezone()
    if state.at is not None:
        return ((f" PAST {moment:%m-%d %H:%M:%S %Z} · {resume} returns ", "badge"),)
    if state.engine.intake.mode == "live":
        seeing = any(host.status == "ok" for host in state.pool.hosts.values())
        return ("LIVE " * seeing, "good"), (f"{moment:%H:%M:%S %Z}", "")
    if state.engine.intake.mode == "recording":
        return (" RECORDING ", "badge"), (f" {moment:%H:%M:%S %Z}", "")
    return ("SAVED ", "accent"), (f"{moment:%Y-%m-%d %H:%M:%S %Z}", "")


def _totals(state: State, every_state: bool) -> Spans:
    totals = state.board.totals
    shown = (name for name in STATES if totals[name] or every_state)
    return tuple(
        (f" {GLYPHS[name]} {totals[name]:,} {name} ", name.lower() if totals[name] else "muted") for name in shown
    )


def _history(state: State) -> Spans:
    cuts = [history_from(host) for host in [host for host in state.pool.hosts.values() if host.report.partial][:20]]
    since = max(filter(None, [*cuts, state.pool.store.horizon]), default=None)
    if since is None:
        return ()
    day = f"{datetime.fromtimestamp(since):%m-%d} " * (state.engine.now - since > 12 * 3600)
    return ((f" history from {day}{time_of_day(since)} ", "muted"),)


class Footer(Canvas):
    _ends: list[tuple[int, str]]

    def show(self, actions: tuple[str, ...], complaint: str = "") -> None:
        """Drops keys from the end of the list until it fits, but never help and quit."""
        keymap, self._ends = console_of(self).keymap, []
        if complaint:
            self.paint([(lay_out(Line(((f" {complaint}", "warning"),)), self.size.width, False)[0], False)])
            return
        parts: dict[str, tuple[Span, Span]] = {
            name: ((f" {keymap.shown(name)}", "heading"), (f" {_LABELS[name]} ", ""))
            for name in (*actions, "help", "quit")
        }
        for name in reversed(actions):
            if sum(map(width_of, parts.values())) > self.size.width:
                del parts[name]
        spans: Spans = ()
        for name, pair in parts.items():
            spans += pair
            self._ends.append((width_of(spans), name))
        self.paint([(spans, False)])

    def on_click(self, click: events.Click) -> None:
        if name := next((name for end, name in self._ends if click.x < end), None):
            console_of(self).action_do(name)
