"""How far two hosts' clocks are apart, from moments that both of them logged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from condortui.model.address import is_ip
from condortui.model.event import UTC, Event
from condortui.model.kinds import Kind
from condortui.pool.host import SAMPLES, Host
from condortui.pool.jobs import Jobs
from condortui.pool.ledger import Ledger
from condortui.pool.slot import parent_slot

Pair = tuple[Event, Event]
"""A cause on one host, and what may be its effect on another."""

_FARTHEST = 26 * 3600
_USUAL_DELAY = 60


class Gap(NamedTuple):
    """The effect's host reads `zone + skew` seconds later than the cause's."""

    zone: int
    skew: float
    evidence: Pair

    def reversed(self) -> "Gap":
        return Gap(-self.zone, -self.skew, self.evidence)


def split(seconds: float) -> tuple[int, float]:
    """Zones differ by whole hours, or rarely by quarters. What is left over is skew."""
    quarter = round(seconds / 900) * 900
    zone = quarter if abs(seconds - quarter) <= 90 and abs(quarter) >= 1800 else round(seconds / 3600) * 3600
    return zone, seconds - zone


def middle(values: Iterable[float]) -> float:
    """The median, and of two the lower, so that it is one of the values."""
    ordered = sorted(values)
    return ordered[(len(ordered) - 1) // 2]


class Handshakes:
    def __init__(self, hosts: Mapping[str, Host], ledger: Ledger, jobs: Jobs) -> None:
        self._hosts, self._ledger, self._jobs = hosts, ledger, jobs

    def tight(self, host: Host) -> Iterator[tuple[str, str, Gap]]:
        """A shadow and a startd log an activation in the same instant."""
        return self._gaps(self._activations(host, "shadow"), 2, tight=True)

    def loose(self, hosts: list[Host]) -> Iterator[tuple[str, str, Gap]]:
        """These take seconds. They give the zone, and skew only where it is gross or reverses them."""
        starts = [pair for host in hosts for pair in self._activations(host, "")]
        return self._gaps([*starts, *self._matches(), *self._first_ads()], 25, tight=False)

    def _activations(self, host: Host, only: str) -> list[Pair]:
        logs = sorted(host.recent_runs, key=lambda log: log.file)
        logs = [log for log in logs if log.daemon == "startd"] or logs[:5]
        pairs = []
        for account in (account for log in logs for account in host.recent_runs[log]):
            for other in self._jobs.siblings(account)[-4 * SAMPLES :]:
                if not other.is_run or other.log.host == host.name or other.log.daemon in ("startd", "starter"):
                    continue
                first, place = other.events[0], self._jobs.host_of(other)
                wanted = first.kind is Kind.ACTIVATED if only else first.kind is not Kind.SHADOW_EXITED
                if wanted and (place in (None, host.name) or (place and is_ip(place))):
                    pairs.append(
                        (first, account.events[0]) if other.log.daemon != "eventlog" else (account.events[0], first)
                    )
        return pairs

    def _matches(self) -> Iterator[Pair]:
        for target, slots in list(self._ledger.offers.items()):
            host = self._hosts.get(self._ledger.directory.resolve(target))
            for slot, entries in slots.items():
                offers = [event for event, _ in entries]
                matches = [event for event in offers if event.kind is Kind.MATCHED][-5:]
                effects = [event for event in offers if event.kind in (Kind.SHADOW_STARTED, Kind.CLAIM_FAILED)]
                if host and matches:
                    effects += [event for event in host.recent_claims if parent_slot(event.slot or slot) == slot]
                yield from ((match, effect) for match in matches for effect in effects)

    def _first_ads(self) -> Iterator[Pair]:
        for (_, name, what), ads in self._ledger.contacts.items():
            if what.startswith("new ") and (host := self._hosts.get(self._ledger.directory.resolve(name))):
                starts = [mark for mark in host.life(what[4:]) if mark.kind is Kind.DAEMON_STARTED]
                yield from ((start, ad) for start in starts[-5:] for ad in list(ads)[-5:])

    def _gaps(self, pairs: list[Pair], width: float, tight: bool) -> Iterator[tuple[str, str, Gap]]:
        by_hosts: defaultdict[tuple[str, str], list[tuple[float, Pair]]] = defaultdict(list)
        for cause, effect in pairs:
            apart = self._face(effect) - self._face(cause)
            if cause.log.host != effect.log.host and abs(apart) <= _FARTHEST and max(cause.basis, effect.basis) <= UTC:
                by_hosts[cause.log.host, effect.log.host].append((apart, (cause, effect)))
        for (one, other), samples in sorted(by_hosts.items()):
            if gap := _vote(samples, width, tight):
                yield one, other, gap

    def _face(self, event: Event) -> float:
        return event.stamp + 3600 * self._hosts[event.log.host].clock.has_fallen_back(event)


def _vote(samples: list[tuple[float, Pair]], width: float, tight: bool) -> Gap | None:
    """Wrong pairings scatter and right ones agree, so the densest cluster wins; of equals, the least skewed."""
    samples.sort(key=lambda sample: (sample[0], *(event.seq for event in sample[1])))
    best, best_score, end = samples[:1], (0, 0.0), 0
    for start, (apart, _) in enumerate(samples):
        while end < len(samples) and samples[end][0] <= apart + width:
            end += 1
        if end - start >= best_score[0]:
            cluster = samples[start:end]
            votes = min(len({(pair[side].log, pair[side].seq) for _, pair in cluster[:200]}) for side in (0, 1))
            if (score := (votes, -abs(split(apart)[1]))) > best_score:
                best, best_score = cluster, score
    agreed = middle(apart for apart, _ in best) if tight else best[0][0]
    zone, skew = split(agreed)
    if (tight and best[0][0] - 0.5 <= zone <= best[-1][0] + 0.5) or (not tight and 0 <= skew <= _USUAL_DELAY):
        skew = 0
    elif not tight and abs(skew) > _USUAL_DELAY and best_score[0] < 2:
        return None
    return Gap(zone, round(skew), next(pair for apart, pair in best if apart == agreed))
