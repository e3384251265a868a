"""All the SSH hosts: those named, those discovered, and those attached later."""

import resource
import threading
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from condortui.model.address import short_name
from condortui.model.intake import HostReport, Link
from condortui.model.settings import MIB, HostSettings, Settings
from condortui.model.words import one_line
from condortui.sources.hub import Hub
from condortui.sources.ssh.prompts import Prompter
from condortui.sources.ssh.session import Session, Sessions
from condortui.sources.ssh.watcher import Duty, Watcher
from condortui.sources.targets import MOST_HOSTS, Target, is_safe_host

if TYPE_CHECKING:
    from condortui.sources.plan import Plan


class Fleet:
    def __init__(self, hub: Hub, plan: "Plan", settings: Settings, follow: bool, interactive: bool) -> None:
        self._hub, self._plan, self._ssh = hub, plan, settings.ssh
        self._watchers: dict[str, Watcher] = {}
        self._busy: set[str] = set()
        self._lock = threading.Lock()
        self.sessions = Sessions(settings.ssh, Prompter(hub if interactive else None))
        backfill = settings.caps.backfill_mib * MIB or inf
        self._duty = Duty(
            hub, follow, backfill, settings.ssh.ask_daemons, self._pause, self.sessions.close, self._found
        )
        hub.on_close(self._close)
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (10_240 if most == resource.RLIM_INFINITY else most, most))

    def start(self) -> None:
        self._hub.attach = self._attach
        for target in self.targets():
            self._watch(target)

    def targets(self) -> list[Target]:
        """One host named with two folders counts as two."""
        unique: dict[tuple[str, str | None], Target] = {}
        for target in self._plan.targets:
            if target.discover or self.admits(target.host):
                unique.setdefault((target.host, target.log_dir), target)
        hosts = [host for host, _ in unique]
        return [
            replace(target, name=one_line(f"{host}:{folder}")) if folder and hosts.count(host) > 1 else target
            for (host, folder), target in unique.items()
        ]

    def admits(self, host: str) -> bool:
        plan = self._plan
        return (not plan.include or _matches(host, plan.include)) and not _matches(host, plan.exclude)

    def connect(self, target: Target) -> Session:
        own = HostSettings()
        for pattern, settings in self._plan.hosts.items():
            if _matches(target.host, [pattern]):
                own = replace(
                    own, **{name: value for name in own.__slots__ if (value := getattr(settings, name)) is not None}
                )
        target = replace(target, user=target.user or own.user, log_dir=target.log_dir or own.log_dir)
        return self.sessions.open(
            target, own.transport or self._ssh.transport, self._ssh.sudo if own.sudo is None else own.sudo
        )

    def is_new(self, host: str, known: Iterable[str]) -> bool:
        """The collector says cm.example.org where the user said cm."""
        return not any(name in (host, short_name(host)) for name in known)

    def _watch(self, target: Target) -> None:
        with self._lock:
            if not self.is_new(target.name, self._watchers) or len(self._watchers) >= MOST_HOSTS:
                return
            watcher = self._watchers[target.name] = Watcher(target, partial(self.connect, target), self._duty)
        self._hub.fetchers[target.name] = watcher.request
        self._hub.start(target.name, watcher.run)

    def _found(self, hosts: list[str], asked: Target) -> None:
        for host in filter(self.admits, hosts):
            self._watch(Target(host, host, asked.user))

    def _attach(self, host: str) -> None:
        if watcher := self._watchers.get(host):
            watcher.run() if watcher.gave_up else watcher.request()
        elif is_safe_host(host):
            self._watch(Target(host, host, self._plan.targets[0].user))
        else:
            self._hub.put(HostReport(one_line(host), Link.FAILED, "not a valid host name"))

    def _pause(self, host: str, busy: bool) -> float:
        """Busy hosts share 300 polls a second and idle ones 40, so that the cost does not follow the pool's size."""
        self._busy.add(host) if busy else self._busy.discard(host)
        return max(0.2, len(self._busy) / 300) if busy else min(5.0, max(0.5, len(self._watchers) / 40))

    def _close(self) -> None:
        for watcher in list(self._watchers.values()):
            watcher.request()
        self.sessions.close_all()


def _matches(host: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in (host, short_name(host)))
