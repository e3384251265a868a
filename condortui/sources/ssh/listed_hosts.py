"""The execute hosts of a big pool. They are known through the collector, and connected to only for a while."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from condortui.model.intake import HostReport, Link, Listed
from condortui.sources.hub import Hub
from condortui.sources.ssh.watcher import Watcher
from condortui.sources.targets import Target

MOST_LISTED = 50_000  # The slots of any further hosts count only in the totals.


class ListedHosts:
    """A watcher outlives its visit, because it knows how far each log has been read."""

    def __init__(self, hub: Hub, watcher_for: Callable[[Target], Watcher], follow: bool) -> None:
        self._hub, self._watcher_for, self._follow = hub, watcher_for, follow
        self._lock = threading.Lock()
        self._targets: dict[str, Target] = {}  # Every host that was ever listed.
        self._listed: dict[str, set[str]] = {}  # By central manager, the hosts that may be connected to now.
        self._watchers: dict[str, Watcher] = {}
        self._asked_for: frozenset[str] = frozenset()
        self._kept: set[str] = set()
        self._visited: set[str] = set()  # Those that have a thread now.

    def __contains__(self, host: str) -> bool:
        return host in self._targets

    def take_listing(self, hosts: Iterable[str], manager: Target) -> None:
        """`hosts` are safe names. One that is no longer among them has been forgotten, or is offline on purpose."""
        with self._lock:
            before = self._all_listed()
            listed = self._listed[manager.name] = set()
            for host in hosts:
                if host not in self._targets and len(self._targets) < MOST_LISTED:
                    self._targets[host] = Target(host, host, manager.user, discovered=True)
                if host in self._targets:
                    listed.add(host)
            changed = sorted((before ^ self._all_listed()) - self._visited - self._kept)
            reports = tuple(self._report(host, is_dropped=host in before) for host in changed)
        if reports:
            self._hub.put(Listed(reports))

    def keep(self, host: str) -> None:
        """Follows the host from now on, as when it has become an access point."""
        with self._lock:
            self._kept.add(host)
            self._visit(host)

    def attach_only(self, hosts: frozenset[str]) -> None:
        """Lets go of the others. It never waits, and it ignores a name that no collector has listed."""
        with self._lock:
            self._asked_for = frozenset(host for host in hosts if host in self._visited or self._is_listed(host))
            for host in self._asked_for:
                self._visit(host)
            for host in self._visited - self._asked_for - self._kept:
                self._watchers[host].wake()

    def retry(self, host: str) -> None:
        with self._lock:
            if host in self._visited:
                self._watchers[host].wake()

    def wake_all(self) -> None:
        for watcher in list(self._watchers.values()):
            watcher.wake()

    def _all_listed(self) -> set[str]:
        return set().union(*self._listed.values())

    def _is_listed(self, host: str) -> bool:
        return any(host in hosts for hosts in list(self._listed.values()))

    def _is_wanted(self, host: str) -> bool:
        return host in self._asked_for or host in self._kept

    def _report(self, host: str, is_dropped: bool) -> HostReport:
        report = HostReport(host, Link.LISTED, discovered=True, transient=is_dropped)
        if host not in self._watchers:
            return report
        # The lines that were read on a visit still need the host's clock.
        last = self._watchers[host].report
        notes = (f"not read when it was last attached: {last.error}",) if last.error else ()
        return replace(report, zone=last.zone, skew=last.skew, time_format=last.time_format, notes=notes)

    def _visit(self, host: str) -> None:
        if host in self._visited:
            return
        self._visited.add(host)
        if host not in self._watchers:
            self._watchers[host] = self._watcher_for(self._targets[host])
        self._hub.start(host, partial(self._stay, host))

    def _stay(self, host: str) -> None:
        """The host's thread. It may be asked for again while it is being let go."""
        watcher = self._watchers[host]
        while True:
            self._hub.fetchers[host] = watcher.request
            watcher.visit(partial(self._is_wanted, host))
            if not self._follow:
                return  # A snapshot reads each host once.
            del self._hub.fetchers[host]
            self._hub.put(self._report(host, is_dropped=not self._is_listed(host)))
            with self._lock:
                if not self._is_wanted(host):
                    self._visited.discard(host)
                    return
