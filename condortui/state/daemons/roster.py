"""Who is in the pool, by what the collectors last answered."""

from collections import defaultdict
from typing import NamedTuple

from condortui.model.answer import Answer
from condortui.model.condor.ads import DAEMON_OF_AD, DaemonAd, PoolAds, SlotAd
from condortui.pool.contacts import UPDATE_FROM
from condortui.pool.pool import Pool


class Heard(NamedTuple):
    at: float  # By our clock.
    collector: str


class Roster:
    def __init__(self, pool: Pool) -> None:
        self.answers: list[Answer[PoolAds]] = []
        self.transient: set[str] = set()  # Glideins, and hosts that are offline on purpose.
        self.with_unused_slots: set[str] = set()
        self._heard: defaultdict[str, dict[str, Heard]] = defaultdict(dict)  # By host, then daemon.
        self._pool = pool
        self._built_from = _inputs(pool)
        for host in pool.hosts.values():
            if (answer := host.answers.collector) and answer.value:
                self.answers.append(answer)
                for ad in answer.value.daemons:
                    self._note(ad, DAEMON_OF_AD[ad.type], answer)
                for slot in answer.value.slots:
                    self._note(slot, "startd", answer)
                    if is_unused(slot):
                        self.with_unused_slots.add(pool.resolve(slot.machine))

    @property
    def is_current(self) -> bool:
        """Whether a new one would be the same. Making one goes through every slot's ad."""
        return _inputs(self._pool) == self._built_from

    def heard(self, host: str, daemon: str) -> Heard | None:
        """The latest update that any collector has from that daemon."""
        return self._heard.get(host, {}).get(daemon)

    def hosts_with(self, daemon: str) -> list[str]:
        return [host for host, daemons in self._heard.items() if daemon in daemons]

    def last_heard(self, host: str) -> float:
        return max((heard.at for heard in self._heard.get(host, {}).values()), default=0.0)

    def updates(self, collector: str | None, host: str | None, what: str) -> list[float]:
        """When that collector last heard from the host: by one sort of `Contact`, or any."""
        return [
            heard.at
            for daemon, heard in self._heard.get(host or "", {}).items()
            if heard.collector == collector and what in ("", UPDATE_FROM.get(daemon))
        ]

    def _note(self, ad: DaemonAd | SlotAd, daemon: str, answer: Answer[PoolAds]) -> None:
        host = self._pool.resolve(ad.machine)
        if ad.is_transient:
            self.transient.add(host)
        at = ad.last_heard - self._pool.hosts[answer.host].clock.skew if ad.last_heard else answer.at
        known = self._heard[host].get(daemon)
        if known is None or at > known.at:
            self._heard[host][daemon] = Heard(at, answer.host)


def is_unused(slot: SlotAd) -> bool:
    """A partitionable slot stays Unclaimed however much of it is in use."""
    return slot.state == "Unclaimed" and (slot.slot_type != "Partitionable" or slot.cpus == slot.total_cpus)


def _inputs(pool: Pool) -> object:
    """A roster keeps its answers, so their ids stay their own."""
    collectors = [(id(answer), host.clock.skew) for host in pool.visited.values() if (answer := host.answers.collector)]
    return collectors, pool.reading_version
