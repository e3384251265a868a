"""All the SSH hosts: those named, those discovered, and those attached later."""

import resource
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Protocol

from condortui.model.answer import Answer
from condortui.model.condor.ce import ce_on, is_ce_folder
from condortui.model.intake import HostReport, Link
from condortui.model.logs.address import short_name
from condortui.model.settings import HostSettings, Settings
from condortui.model.words import one_line
from condortui.sources.follow.backfill import backfill_bytes
from condortui.sources.hub import Hub
from condortui.sources.ssh.asking.analyst import Analyst
from condortui.sources.ssh.asking.asker import Asker
from condortui.sources.ssh.discovery import Discovery
from condortui.sources.ssh.listed_hosts import ListedHosts
from condortui.sources.ssh.namesakes import new_hosts
from condortui.sources.ssh.session import Session, Sessions
from condortui.sources.ssh.transport.prompts import Prompter
from condortui.sources.ssh.watcher import Duty, Watcher
from condortui.sources.targets import MOST_HOSTS, Target, is_safe_host

# Hosts share a number of polls each second, so that a bigger pool does not cost more. Pauses are in seconds.
_BUSY_POLLS_PER_SECOND = 300
_IDLE_POLLS_PER_SECOND = 40
_SHORTEST_BUSY_PAUSE = 0.2
_SHORTEST_IDLE_PAUSE = 0.5
_LONGEST_IDLE_PAUSE = 5.0

_MACOS_OPEN_FILES = 10_240  # macOS reports no hard limit, but may refuse a soft limit above this.


class HostPlan(Protocol):
    """The part of a `Plan` that is about SSH hosts."""

    @property
    def targets(self) -> Sequence[Target]: ...

    @property
    def hosts(self) -> Mapping[str, HostSettings]: ...

    @property
    def include(self) -> Sequence[str]: ...

    @property
    def exclude(self) -> Sequence[str]: ...


class Fleet:
    def __init__(self, hub: Hub, plan: HostPlan, settings: Settings, follow: bool, interactive: bool) -> None:
        self._hub = hub
        self._plan = plan
        self._settings = settings
        self._ssh = settings.ssh
        self._watchers: dict[str, Watcher] = {}
        self._discoveries: list[Discovery] = []
        self._busy_hosts: set[str] = set()
        self._lock = threading.Lock()
        self.sessions = Sessions(settings.ssh, Prompter(hub if interactive else None))
        self._analyst = Analyst(hub.put, settings.ssh.timeout, follow)
        self._duty = Duty(
            hub=hub,
            follow=follow,
            backfill=backfill_bytes(settings.caps),
            ask_daemons=settings.ssh.ask_daemons,
            pause=self._pause_between_polls,
            close=self.sessions.close,
            found=self._watch_discovered,
            timeout=settings.ssh.timeout,
            keeps_arguments=settings.keeps_arguments,
            is_followed=self._is_named,
            is_wanted=self.may_discover,
            stopped=self._note_stops,
            ssh_config=settings.ssh.config,
            analyst=self._analyst,
        )
        self._listed_hosts = ListedHosts(hub, self._watcher_for, follow)
        hub.on_close(self._close)
        _allow_many_open_files()

    def start(self) -> None:
        self._hub.attach = self._attach
        self._hub.attach_only = self._listed_hosts.attach_only
        targets = self.targets()
        for target in targets:
            self._analyst.expect(target.name)
        for target in targets:
            self._watch(target)

    def targets(self) -> list[Target]:
        """The named hosts, each once. A host that is named with two folders counts twice, as `host:folder`."""
        unique: dict[tuple[str, str | None], Target] = {}
        for target in self._plan.targets:
            if target.discover or self.admits(target.host):
                unique.setdefault((target.host, target.log_dir), target)
        folder_counts = Counter(target.host for target in unique.values() if not self._is_ce(target))
        targets = []
        for target in unique.values():
            if self._is_ce(target):
                target = replace(target, name=ce_on(target.host))
            elif target.log_dir and folder_counts[target.host] > 1:
                target = replace(target, name=one_line(f"{target.host}:{target.log_dir}"))
            targets.append(target)
        return targets

    def _is_ce(self, target: Target) -> bool:
        return is_ce_folder(target.log_dir or self._settings_of(target.host).log_dir or "")

    def admits(self, host: str) -> bool:
        """Whether --include and --exclude allow this host."""
        is_included = not self._plan.include or _matches(host, self._plan.include)
        return is_included and not _matches(host, self._plan.exclude)

    def may_discover(self, host: str) -> bool:
        return is_safe_host(host) and self.admits(host) and not self._settings.is_transient(host)

    def is_big(self, hosts: Sized) -> bool:
        """Whether a pool of these hosts is too big to connect to them all."""
        return len(hosts) > self._ssh.big_pool_hosts

    def connect(self, target: Target) -> Session:
        own = self._settings_of(target.host)
        target = replace(target, user=target.user or own.user, log_dir=target.log_dir or own.log_dir)
        sudo = self._ssh.sudo if own.sudo is None else own.sudo
        return self.sessions.open(target, own.transport or self._ssh.transport, sudo)

    def asker(self, target: Target, deliver: Callable[[Answer[Any]], None]) -> Asker:
        """One that asks the host what its watcher would."""
        return self._duty.asker(target, deliver)

    def is_new(self, host: str, known: Iterable[str]) -> bool:
        """Short names count too, because the collector says cm.example.org where the user wrote cm."""
        names = (host, short_name(host))
        return not any(name in names for name in known)

    def _is_named(self, host: str) -> bool:
        """With --discover, the collector is followed whatever the hosts call it."""
        return any(target.discover or not self.is_new(host, [target.host]) for target in self._plan.targets)

    def _settings_of(self, host: str) -> HostSettings:
        """Combines every section of the config that matches the host. A later one wins."""
        combined = HostSettings()
        for pattern, section in self._plan.hosts.items():
            if _matches(host, [pattern]):
                given = {name: value for name, value in asdict(section).items() if value is not None}
                combined = replace(combined, **given)
        return combined

    def _watcher_for(self, target: Target) -> Watcher:
        return Watcher(target, partial(self.connect, target), self._duty)

    def _watch(self, target: Target) -> None:
        with self._lock:
            if target.name in self._watchers:
                return
            if len(self._watchers) >= MOST_HOSTS:
                self._analyst.expect_no_more(target.name)
                return
            self._analyst.expect(target.name)
            watcher = self._watcher_for(target)
            self._watchers[target.name] = watcher
            if watcher.discovery:
                self._discoveries.append(watcher.discovery)
        self._hub.fetchers[target.name] = watcher.request
        self._hub.start(target.name, watcher.run)

    def _watch_discovered(self, hosts: list[str], manager: Target) -> None:
        full_names = {name: watcher.full_name for name, watcher in list(self._watchers.items())}
        followed = set(hosts)
        if self.is_big(hosts):
            followed = {host for discovery in self._discoveries for host in discovery.central_hosts()}
        listed = []
        for host in new_hosts(hosts, full_names):
            if host not in followed:
                listed.append(host)
            elif host in self._listed_hosts:
                self._listed_hosts.keep(host)
            else:
                self._watch(Target(host, host, manager.user, discovered=True))
        self._listed_hosts.take_listing(listed, manager)

    def _note_stops(self, stops: Mapping[str, bool]) -> None:
        for discovery in self._discoveries:
            discovery.take_stops(stops)

    def _attach(self, host: str) -> None:
        """Follows one more host, or tries a known one again at once. The hub calls this in a new thread."""
        watcher = self._watchers.get(host)
        if watcher:
            watcher.retry()
        elif host in self._listed_hosts:
            self._listed_hosts.retry(host)
        elif is_safe_host(host):
            if self.is_new(host, list(self._watchers)):
                self._watch(Target(host, host, self._plan.targets[0].user))
        else:
            self._hub.put(HostReport(one_line(host), Link.FAILED, "not a valid host name"))

    def _pause_between_polls(self, host: str, busy: bool) -> float:
        if busy:
            self._busy_hosts.add(host)
            return max(_SHORTEST_BUSY_PAUSE, len(self._busy_hosts) / _BUSY_POLLS_PER_SECOND)
        self._busy_hosts.discard(host)
        return min(_LONGEST_IDLE_PAUSE, max(_SHORTEST_IDLE_PAUSE, len(self._watchers) / _IDLE_POLLS_PER_SECOND))

    def _close(self) -> None:
        for watcher in list(self._watchers.values()):
            watcher.wake()
        self._listed_hosts.wake_all()
        self.sessions.close_all()


def _matches(host: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(host, pattern) or fnmatchcase(short_name(host), pattern) for pattern in patterns)


def _allow_many_open_files() -> None:
    """Every host needs a few file descriptors, and the usual soft limit is 1,024."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft_limit = _MACOS_OPEN_FILES if hard_limit == resource.RLIM_INFINITY else hard_limit
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft_limit, hard_limit))
