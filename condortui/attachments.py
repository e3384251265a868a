"""Decides which execute hosts of a big pool are attached: those that trouble points to, and those last opened."""

from collections.abc import Iterable
from itertools import zip_longest

from condortui.diagnose.hosts_to_attach import hosts_to_attach
from condortui.model.intake import AttachOnly, Intake, Link
from condortui.pool.pool import Pool

MOST_OPENED = 5
LET_GO_AFTER = 600  # Seconds since anything pointed to the host.


class Attachments:
    """While trouble points to a host that is read, it keeps its place: once let go, its problems would seem over."""

    def __init__(self, pool: Pool, intake: Intake) -> None:
        self._pool, self._intake = pool, intake
        self._most = pool.settings.ssh.most_attached
        self._opened: dict[str, float] = {}  # When the user last looked at each. The latest comes last.
        self._attached_at: dict[str, float] = {}  # Those that are attached because of trouble.
        self._last_pointed_to: dict[str, float] = {}  # Of the same hosts.
        self._first_pointed_to: dict[str, float] = {}  # Of every host that trouble points to now.
        self.hosts: frozenset[str] = frozenset()

    def open(self, host: str, now: float) -> bool:
        """The user is looking at the host, or at a slot or a run of it. Returns whether it can be attached."""
        if not self._may_attach(host):
            return False
        self.open_all([host], now)
        return True

    def open_all(self, hosts: Iterable[str], now: float) -> None:
        """Only the last few are attached."""
        for host in filter(self._may_attach, hosts):
            self._opened.pop(host, None)
            self._opened[host] = now
        for oldest in list(self._opened)[:-MOST_OPENED]:
            del self._opened[oldest]
        self._send()

    def review(self, now: float) -> None:
        """Call it when the findings are new."""
        if not (self._pool.is_big and self._intake.can_attach):
            return
        by_kind = {kind: list(filter(self._may_attach, hosts)) for kind, hosts in hosts_to_attach(self._pool).items()}
        first = self._first_pointed_to
        self._first_pointed_to = {host: first.get(host, now) for hosts in by_kind.values() for host in hosts}
        for host in list(self._attached_at):
            if host in self._first_pointed_to:
                self._last_pointed_to[host] = now
            elif now - self._last_pointed_to[host] >= LET_GO_AFTER:
                self._let_go(host)
        for host, at in list(self._opened.items()):
            if now - at >= LET_GO_AFTER and host not in self._first_pointed_to:
                del self._opened[host]
        self._attach_more(by_kind, now)
        self._send()

    def awaits(self, hosts: Iterable[str]) -> bool:
        """Whether any of these is being attached, and has yet to be read."""
        links = (self._pool.hosts[host].report.link for host in self.hosts.intersection(hosts))
        return any(link in (Link.LISTED, Link.CONNECTING, Link.LOADING) for link in links)

    def _may_attach(self, name: str) -> bool:
        if name in self.hosts:
            return True
        host = self._pool.hosts.get(name)
        return self._intake.can_attach and host is not None and not host.is_followed and not host.report.transient

    def _attach_more(self, by_kind: dict[str, list[str]], now: float) -> None:
        """The kinds take turns, and each gets at most half of the places, so that one storm cannot hide the rest."""
        share = max(1, self._most // 2)
        hosts_of = {kind: set(hosts) for kind, hosts in by_kind.items()}
        newest_first = [self._waiting(hosts)[:share] for hosts in by_kind.values()]
        for turn in zip_longest(*newest_first):
            for kind, host in zip(by_kind, turn, strict=True):
                if host is None or host in self._attached_at:
                    continue
                of_its_kind = [other for other in self._attached_at if other in hosts_of[kind]]
                if len(of_its_kind) >= share:
                    has_room = self._make_room(host, of_its_kind)
                else:
                    has_room = len(self._attached_at) < self._most or self._make_room(host, list(self._attached_at))
                if has_room:
                    self._attached_at[host] = self._last_pointed_to[host] = now

    def _waiting(self, hosts: list[str]) -> list[str]:
        waiting = [host for host in hosts if host not in self._attached_at]
        return sorted(waiting, key=lambda host: -self._first_pointed_to[host])

    def _make_room(self, newcomer: str, rivals: list[str]) -> bool:
        """A host gives way if its trouble is over. One that cannot be reached gives way to trouble that is newer."""
        if self._intake.finished():
            return False  # This is a snapshot, which reports on every host that it has tried.
        over = [host for host in rivals if host not in self._first_pointed_to]
        unreached = [
            host
            for host in rivals
            if self._pool.hosts[host].report.link in (Link.FAILED, Link.LOST)
            and self._attached_at[host] < self._first_pointed_to[newcomer]
        ]
        if spare := over or unreached:
            self._let_go(spare[0])
        return bool(spare)

    def _let_go(self, host: str) -> None:
        del self._attached_at[host], self._last_pointed_to[host]

    def _send(self) -> None:
        hosts = frozenset([*self._attached_at, *self._opened])
        if hosts != self.hosts:
            self.hosts = hosts
            self._intake.request(AttachOnly(hosts))
