"""The hosts of one pool: those that its collector lists now, and those that it listed before and no longer does."""

import threading
from collections.abc import Callable, Iterable, Mapping
from math import inf
from pathlib import Path
from typing import Any

from condortui.answers.pool_ads import KNOWN_HOST_COLUMNS
from condortui.answers.reading import answer_to
from condortui.model.answer import Answer, Question, Reply
from condortui.model.condor.ads import AdType, DaemonAd, PoolAds, SlotAd
from condortui.model.lengths import DAY, WEEK
from condortui.model.logs.address import short_name
from condortui.model.words import one_line
from condortui.sources.ssh import memory
from condortui.sources.ssh.memory import DamagedMemory, Remembered
from condortui.sources.targets import is_safe_host

# All times are in seconds.
_USUAL_AD_LIFETIME = 900
_WELL_BEFORE = 0.8  # Of an ad's lifetime.
_FORGET_WITHDRAWN_AFTER = DAY
_FORGET_VANISHED_AFTER = WEEK
_SAVE_EVERY = 60  # While only the times change.

MANAGER_ADS = (AdType.COLLECTOR, AdType.NEGOTIATOR)
_MOST_CENTRAL_HOSTS = 200  # In a pool of desktops, every host may run a schedd.


def central_hosts(managers: Iterable[str], access_points: Iterable[str]) -> list[str]:
    """Those that are followed however big the pool is."""
    return list(dict.fromkeys([*sorted(managers), *sorted(access_points)]))[:_MOST_CENTRAL_HOSTS]


class Discovery:
    """The manager's threads tell it of answers, and every host's thread tells it of orderly stops."""

    def __init__(
        self,
        manager: str,
        file: Path,
        is_wanted: Callable[[str], bool],
        deliver: Callable[[Answer[Any]], None],
        note: Callable[[str], None],
    ) -> None:
        self._manager, self._file = manager, file
        self._is_wanted, self._deliver, self._note = is_wanted, deliver, note
        self._lock = threading.Lock()
        self._hosts: dict[str, Remembered] | None = None  # None until the file has been read.
        self._listed: set[str] = set()
        self._answered_at: float | None = None
        self._stopped: set[str] = set()  # Hosts whose logs, or whose collector's, last told of an orderly stop.
        self._saved_at = -inf
        self._saved: dict[str, bool] = {}  # Whether each host withdrew, as the file has it.

    def hosts(self) -> list[str]:
        """The hosts to connect to. One that has gone is among them, because its logs may say why."""
        with self._lock:
            return sorted(filter(self._is_wanted, self._remembered()))

    def central_hosts(self) -> list[str]:
        """The central managers, and then the access points."""
        with self._lock:
            hosts = self._remembered()
            managers = [name for name, host in hosts.items() if host.is_manager]
            access_points = [name for name, host in hosts.items() if host.is_access_point]
        return central_hosts(filter(self._is_wanted, managers), filter(self._is_wanted, access_points))

    def last_access_points(self) -> list[str]:
        """Those in the collector's last answer, which may have come in an earlier run."""
        with self._lock:
            hosts = self._remembered()
            last = max((host.last_listed for host in hosts.values()), default=0)
            names = [
                name
                for name, host in hosts.items()
                if host.is_access_point and not host.is_manager and host.last_listed == last
            ]
        return central_hosts((), filter(self._is_wanted, names))

    def take_ads(self, ads: PoolAds, at: float, skew: float, lifetime: float | None) -> None:
        """`skew` is that of the collector's clock, and `lifetime` is its CLASSAD_LIFETIME if that is set."""
        every_ad: tuple[DaemonAd | SlotAd, ...] = (*ads.daemons, *ads.slots)
        heard: dict[str, float] = {}
        for ad in every_ad:
            heard[ad.machine] = max(heard.get(ad.machine, 0), ad.last_heard - skew if ad.last_heard else at)
        oldest_ad = min((ad.last_heard - skew for ad in every_ad if ad.last_heard and not ad.is_transient), default=inf)
        managers, access_points = ads.machines_with(*MANAGER_ADS), ads.machines_with(AdType.SCHEDD)
        with self._lock:
            hosts = self._remembered()
            self._listed, self._answered_at = set(filter(is_safe_host, ads.machines())), at
            for name in heard.keys() - self._listed:  # It is offline on purpose, or a glidein.
                hosts.pop(name, None)
            for name in self._listed:
                # A host keeps its role while that daemon is down, which is when its logs matter most.
                before = hosts.get(name)
                hosts[name] = Remembered(
                    last_listed=at,
                    last_heard=max(0, heard[name]),
                    is_manager=name in managers or bool(before and before.is_manager),
                    is_access_point=name in access_points or bool(before and before.is_access_point),
                )
            for name, host in self._absent().items():
                # A collector loses every ad when it restarts, so one from before shows that it has stayed up.
                has_stayed_up = oldest_ad < host.last_listed
                ad_lifetime = lifetime or _USUAL_AD_LIFETIME
                is_too_soon_to_expire = at - host.last_heard < _WELL_BEFORE * ad_lifetime
                if has_stayed_up and is_too_soon_to_expire:
                    hosts[name] = host._replace(withdrew=True)
            self._publish(at)

    def take_stops(self, stops: Mapping[str, bool]) -> None:
        with self._lock:
            self._stopped -= {*stops, *map(short_name, stops)}
            self._stopped.update(name for name, has_left in stops.items() if has_left)
            if self._answered_at is not None and self._newly_withdrawn():
                self._publish(self._answered_at)

    def _remembered(self) -> dict[str, Remembered]:
        if self._hosts is None:
            self._hosts = {}
            try:
                self._hosts = memory.load(self._file)
            except DamagedMemory as error:
                self._note(one_line(f"ignored the hosts remembered in {self._file}: {error}"))
        return self._hosts

    def _absent(self) -> dict[str, Remembered]:
        return {name: host for name, host in self._remembered().items() if name not in self._listed}

    def _newly_withdrawn(self) -> list[str]:
        """A host that the user named may be followed under its short name."""
        absent = (name for name, host in self._absent().items() if not host.withdrew)
        return [name for name in absent if name in self._stopped or short_name(name) in self._stopped]

    def _publish(self, at: float) -> None:
        hosts = self._remembered()
        for name in self._newly_withdrawn():
            hosts[name] = hosts[name]._replace(withdrew=True)
        for name, host in self._absent().items():
            if at - host.last_listed > (_FORGET_WITHDRAWN_AFTER if host.withdrew else _FORGET_VANISHED_AFTER):
                del hosts[name]
        self._save(at)
        rows = "".join(_row(name, host) for name, host in sorted(self._absent().items()) if self._is_wanted(name))
        reply = Reply(self._manager, Question.KNOWN_HOSTS, "remembered hosts", at, rows, columns=KNOWN_HOST_COLUMNS)
        self._deliver(answer_to(reply))

    def _save(self, at: float) -> None:
        hosts = self._remembered()
        withdrew = {name: host.withdrew for name, host in hosts.items()}
        if withdrew == self._saved and at - self._saved_at < _SAVE_EVERY:
            return
        self._saved, self._saved_at = withdrew, at
        try:
            memory.save(self._file, hosts)
        except OSError as error:
            self._note(one_line(f"cannot remember the pool's hosts in {self._file.parent}: {error.strerror}"))


def _row(name: str, host: Remembered) -> str:
    """A safe host name has no character that would need escaping."""
    withdrew = "true" if host.withdrew else "false"
    return f'"{name}"\t{host.last_listed:.0f}\t{withdrew}\n'
