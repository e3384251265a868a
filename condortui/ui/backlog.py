"""Tells a problem that has just happened from one that we have only just learned of.

A host tells its past in stages: its logs, then its answers, then the answers to follow-up questions. Each host does so
in its own time, so no single moment marks the end of the start.
"""

from condortui.engine import Engine
from condortui.model.finding import Finding
from condortui.model.intake import ARRIVING, Link
from condortui.model.moments import ONE_MOMENT
from condortui.pool.hosts.host import Host

_CATCHING_UP = 120  # Seconds. After its logs have been read, a host's first answers come within this time.


class Backlog:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pool = engine.pool
        self._opened_at = engine.now
        self._read_at: dict[str, float] = {}  # By host, when the findings first took in its logs.

    def note_hosts_read(self) -> None:
        """Call it after the findings have been judged, because they may hold the past of these very hosts."""
        engine = self._engine
        is_still_reading = engine.intake.mode == "saved" and not (engine.intake.finished() and engine.is_settled)
        if is_still_reading or not engine.has_reviewed_all_hosts:
            return
        for host in self._pool.visited.values():
            if host.name not in self._read_at and host.report.link not in ARRIVING and _has_told_anything(host):
                self._read_at[host.name] = engine.now

    def holds(self, root: Finding, is_back: bool) -> bool:
        """Whether the problem was there before the console opened. One that `is_back` is judged by its last time."""
        hosts = self._hosts_that_tell_of(root)
        if any(host.name not in self._read_at for host in hosts):
            return True
        if self._engine.intake.mode != "live":
            return False
        catching_up = [host for host in hosts if self._engine.now - self._read_at[host.name] < _CATCHING_UP]
        if not catching_up:
            return False
        began = (root.last_seen if is_back else root.first_seen) or 0
        if began < self._opened_at:
            return True
        if any(self._pool.time(event) >= self._opened_at for event in root.evidence):
            return False
        # An answer says how things are, not since when. What the first one shows was there already.
        return began <= max(map(self._caught_up_at, catching_up)) + ONE_MOMENT

    def _hosts_that_tell_of(self, root: Finding) -> list[Host]:
        witnesses = [event.log.host for event in root.evidence] + [excerpt.host for excerpt in root.answers]
        hosts = (self._pool.hosts.get(name) for name in {*root.hosts, *witnesses})
        return [host for host in hosts if host and _has_told_anything(host)]

    def _caught_up_at(self, host: Host) -> float:
        return max([self._read_at[host.name], *host.answers.first_at.values()])


def _has_told_anything(host: Host) -> bool:
    return host.has_lines or bool(host.answers) or host.report.link is Link.LIVE
