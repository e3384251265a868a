"""The header and the footer."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from textual import events

from condortui.model.intake import ARRIVING
from condortui.model.logs.kinds import Severity
from condortui.model.words import counted, duration
from condortui.pool.hosts.host import HostStatus
from condortui.ui.keys import KEYS
from condortui.ui.state import ConsoleState
from condortui.ui.widgets.canvas import Canvas, Painted
from condortui.ui.widgets.drawing import SEVERITY_ROLES
from condortui.ui.widgets.lines import Line, Spans, TextSpan, one_row, styled, width_of
from condortui.ui.widgets.summary import summary
from condortui.ui.wiring import console_of
from condortui.views.freshness import all_old_since, old_hosts
from condortui.views.hosts import away_hosts, history_from
from condortui.views.problems.problems import is_wrong_now, mark_of
from condortui.views.times import time_of_day
from condortui.views.unchecked import has_answers
from condortui.views.unfollowed import unfollowed

_LABELS = {key.id: key.label for key in KEYS}
_SEPARATOR = " › "
_CRUMB_MARGIN = 4
_FOOTER_MARGINS = 2  # A space at each end. They give way before a key does.
_WIDTH_FOR_HISTORY = 80  # Narrower screens say where history starts only if there is room.
_MOST_CUT_HOSTS = 20  # Looking at every host of a big pool would slow each frame.
_NEEDS_A_DATE = 12 * 3600  # Seconds of age.


class Header(Canvas):
    def show(self, state: ConsoleState, crumbs: list[str]) -> None:
        width = self.size.width
        clock = _clock(state, return_key=console_of(self).keymap.shown("bottom"))
        tail = (*clock, TextSpan(" "))
        top = Line(_status(state, room=width - width_of(tail) - 1), tail=tail)
        second = _breadcrumbs(crumbs, width) if len(crumbs) > 1 else _summary(state, width)
        self.paint([Painted(one_row(top, width)), Painted(one_row(second, width))])


def _status(state: ConsoleState, room: int) -> Spans:
    """If there is too little room, our own name gives way first, then the words, and then the pool's name."""
    label, coverage = state.engine.intake.label, _coverage(state)
    title = (TextSpan(" condortui", "heading"), TextSpan(f" · {label}   " if label else "   "))
    short_title = styled(f" {label}  " if label else " ")
    in_words, in_numbers = _problem_counts(state, in_words=True), _problem_counts(state, in_words=False)
    for before, after in ((title, in_words), (short_title, in_words), (short_title, in_numbers)):
        spans = (*before, *coverage, *after)
        if width_of(spans) <= room:
            return spans
    return TextSpan(" "), *coverage, *in_numbers


def _past_problems(state: ConsoleState) -> int:
    """Only of saved logs, whose reader asks what happened."""
    if state.engine.intake.mode == "live" or has_answers(state.pool):
        return 0
    return sum(not one.root.active and one.root.severity is not Severity.INFO for one in state.problems)


def _problem_counts(state: ConsoleState, in_words: bool) -> Spans:
    """A count of 0 is never green: it says nothing of the hosts that we cannot see."""
    roots = [problem.root for problem in state.problems if is_wrong_now(problem.root)]
    pressing = [root for root in roots if not root.silenced]
    if not roots and state.is_loading:
        return ()
    count = counted(len(pressing), "problem") if in_words else f"{len(pressing):,}"
    spans = [TextSpan("  ")]
    if pressing:
        worst = min(pressing, key=lambda root: root.severity.rank)
        spans.append(TextSpan(f"{mark_of(worst)} {count}", SEVERITY_ROLES[worst.severity]))
    elif past := _past_problems(state):
        spans.append(TextSpan(counted(past, "past problem") if in_words else f"{past:,} past", "warning"))
    elif in_words:
        spans.append(TextSpan(count, "muted"))
    if new := len([root for root in pressing if root.id in state.news.unseen]):
        spans += [TextSpan(" "), TextSpan(f" {new:,} new ", "badge")]
    if in_words and len(roots) > len(pressing):
        spans.append(TextSpan(f" · {len(roots) - len(pressing):,} silenced", "muted"))
    return tuple(spans)


def _coverage(state: ConsoleState) -> Spans:
    """Hosts that are known only through the collector are counted apart, and never in green."""
    away = away_hosts(state.pool)
    others = unfollowed(state.pool, away)
    followed = _followed(state, away, unlisted=len(others.unseen))
    return (followed, TextSpan(f" + {others.listed:,} collector only", "muted")) if others.listed else (followed,)


def _followed(state: ConsoleState, away: set[str], unlisted: int) -> TextSpan:
    """How many of the hosts we can see."""
    visited = state.pool.visited.values()
    hosts = [host for host in visited if host.is_shown and host.is_followed and host.name not in away]
    seen = len([host for host in hosts if host.status is HostStatus.OK])
    arriving = Counter(host.report.link for host in hosts if host.report.link in ARRIVING)
    unseen = len(hosts) - seen - arriving.total() + unlisted
    now = state.engine.now
    old = {} if state.engine.awaits_zones else old_hosts(state.pool, now)
    live = len([host for host in hosts if host.status is HostStatus.OK and host.name not in old])
    if state.engine.intake.mode == "live" and (live or not old):
        parts = [f"{live:,}/{len(hosts):,} live"]
    else:
        noun = state.labels.noun_for(host.name for host in hosts)
        parts = [f"{seen:,}/{counted(len(hosts), noun)}"]
    if old:
        age = duration(now - max(old.values()))
        parts.append(f"{len(old):,} quiet for {age}" if live else f"{age} old")
    parts += [f"{count:,} {link}" for link, count in arriving.items()]
    if away:
        parts.append(f"{len(away):,} away")
    words = ", ".join(parts)
    if unseen:
        return TextSpan(f"✖ {words}, {unseen:,} not seen", "error")
    if arriving or not hosts:
        return TextSpan(f"◌ {words}", "warning")
    if old:
        return TextSpan(f"○ {words}", "warning")
    return TextSpan(f"● {words}", "good")


def _clock(state: ConsoleState, return_key: str) -> Spans:
    moment = datetime.fromtimestamp(state.moment).astimezone()
    mode = state.engine.intake.mode
    if state.at is not None:
        return styled(f" PAST {moment:%m-%d %H:%M:%S %Z} · {return_key} returns ", "badge")
    if state.engine.awaits_zones:
        return ()
    if since := all_old_since(state.pool, state.moment):
        last_line = datetime.fromtimestamp(since).astimezone()
        return TextSpan(f" {duration(state.moment - since)} OLD ", "badge"), TextSpan(f" {last_line:%m-%d %H:%M:%S %Z}")
    if mode == "live":
        time = TextSpan(f"{moment:%H:%M:%S %Z}")
        sees_any_host = any(host.status is HostStatus.OK for host in state.pool.visited.values())
        return (TextSpan("LIVE ", "good"), time) if sees_any_host else (time,)
    if mode == "recording":
        return TextSpan(" REPLAY ", "badge"), TextSpan(f" {moment:%H:%M:%S %Z}")
    return TextSpan("SAVED ", "accent"), TextSpan(f"{moment:%Y-%m-%d %H:%M:%S %Z}")


def _breadcrumbs(crumbs: list[str], width: int) -> Line:
    """The earliest give way to `…` until they fit."""
    *trail, here = crumbs
    while len(trail) > 1 and len(_SEPARATOR.join([*trail, here])) > width - _CRUMB_MARGIN:
        trail = ["…", *trail[2:]]
    return Line((TextSpan(f" {_SEPARATOR.join(trail)}{_SEPARATOR}", "muted"), TextSpan(here, "strong")))


def _summary(state: ConsoleState, width: int) -> Line:
    history = _history(state)
    totals = summary(state.capacity.totals, state.board.totals, width - width_of(history))
    if width >= _WIDTH_FOR_HISTORY or width_of(totals + history) <= width:
        return Line(totals, tail=history)
    return Line(totals)


def _history(state: ConsoleState) -> Spans:
    """When history starts, if older lines were left unread or were evicted."""
    cut_hosts = [host for host in state.pool.visited.values() if host.report.partial]
    starts = [history_from(host) for host in cut_hosts[:_MOST_CUT_HOSTS]]
    starts.append(state.pool.store.horizon)
    since = max(filter(None, starts), default=None)
    if since is None or state.engine.awaits_zones:
        return ()
    when = time_of_day(since)
    if state.engine.now - since > _NEEDS_A_DATE:
        when = f"{datetime.fromtimestamp(since):%m-%d} {when}"
    return styled(f" history from {when} ", "muted")


class _Button(NamedTuple):
    action: str
    end: int  # The column just after it.


class Footer(Canvas):
    _buttons: tuple[_Button, ...] = ()

    def show(self, actions: tuple[str, ...], complaint: str) -> None:
        """Drops keys from the end of the list until it fits, but never help and quit."""
        self._buttons = ()
        width = self.size.width
        if complaint:
            self.paint([Painted(one_row(Line(styled(f" {complaint}", "warning")), width))])
            return
        hints = {action: self._hint(action) for action in (*actions, "help", "quit")}
        for action in reversed(actions):
            if sum(map(width_of, hints.values())) - _FOOTER_MARGINS > width:
                del hints[action]
        has_margins = sum(map(width_of, hints.values())) <= width
        spans: Spans = ()
        for action, (key, label) in hints.items():
            spans += (key if spans or has_margins else key._replace(text=key.text.lstrip()), label)
            self._buttons += (_Button(action, end=width_of(spans)),)
        self.paint([Painted(spans)])

    def on_click(self, click: events.Click) -> None:
        for button in self._buttons:
            if click.x < button.end:
                console_of(self).action_do(button.action)
                return

    def _hint(self, action: str) -> Spans:
        key = console_of(self).keymap.shown(action)
        return TextSpan(f" {key}", "heading"), TextSpan(f" {_LABELS[action]} ")
