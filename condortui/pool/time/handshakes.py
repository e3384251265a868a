"""How far two hosts' clocks are apart, from moments that both of them logged.

A handshake is a cause on one host and its effect on another. It is tight if both are logged in the same instant, and
loose if the effect takes some seconds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

from condortui.model.condor.slot_name import parent_slot
from condortui.model.jobs.job import Account
from condortui.model.lengths import HALF_HOUR, HOUR, QUARTER_HOUR
from condortui.model.logs.address import is_ip
from condortui.model.logs.event import EVENT_LOG, UNDATED, Event
from condortui.model.logs.kinds import Kind
from condortui.pool.contacts import Contact
from condortui.pool.hosts.host import SAMPLES, Host
from condortui.pool.jobs.jobs import Jobs
from condortui.pool.jobs.runs import EXECUTE_SIDE
from condortui.pool.ledger import Ledger

Pair = tuple[Event, Event]
"""A cause on one host, and what may be its effect on another."""

# Seconds.
_FARTHEST = 26 * HOUR  # Between the zones UTC-12 and UTC+14.
_NEAR_A_QUARTER = 90
_TIGHT_SPREAD = 2  # Handshakes that differ by no more than this agree with each other.
_LOOSE_SPREAD = 25
_USUAL_DELAY = 60  # A loose handshake may take this long between hosts whose clocks agree.
_ROUNDING = 0.5

# Limits that keep the work small in a big pool.
_LATEST = 5
_STARTER_LOGS = 5
_SIBLINGS = 4 * SAMPLES
_VOTERS = 200

_SENDER_OF_NEW_AD: dict[str, str] = {
    Contact.NEW_MASTER: "master",
    Contact.NEW_SCHEDD: "schedd",
    Contact.NEW_STARTD: "startd",
}


class Offset(NamedTuple):
    """The effect's host reads `zone + skew` seconds later than the cause's."""

    zone: int
    skew: float
    evidence: Pair

    def reversed(self) -> "Offset":
        return Offset(-self.zone, -self.skew, self.evidence)


@dataclass(slots=True)
class _Sample:
    apart: float  # The effect's stamp, less the cause's.
    cause: Event
    effect: Event


def split(seconds: float) -> tuple[int, float]:
    """Into zone and skew. Zones differ by whole hours, or rarely by quarters. What is left over is skew."""
    zone = round(seconds / QUARTER_HOUR) * QUARTER_HOUR
    if abs(seconds - zone) > _NEAR_A_QUARTER or abs(zone) < HALF_HOUR:
        zone = round(seconds / HOUR) * HOUR
    return zone, seconds - zone


class Handshakes:
    """`tight` and `loose` yield the cause's host, the effect's host, and the gap between their clocks."""

    def __init__(self, hosts: Mapping[str, Host], ledger: Ledger, jobs: Jobs) -> None:
        self._hosts, self._ledger, self._jobs = hosts, ledger, jobs

    def tight(self, host: Host) -> Iterator[tuple[str, str, Offset]]:
        """A shadow and a startd log an activation in the same instant."""
        pairs = [(cause, effect) for cause, effect in self._run_starts(host) if cause.kind is Kind.ACTIVATED]
        for (one, other), samples in self._samples(pairs):
            yield one, other, _tight_gap(samples)

    def loose(self, hosts: list[Host]) -> Iterator[tuple[str, str, Offset]]:
        """These give the zone. They give skew only if it is large, or puts an effect before its cause."""
        pairs = [pair for host in hosts for pair in self._run_starts(host)]
        pairs += self._matches()
        pairs += self._first_ads()
        for (one, other), samples in self._samples(pairs):
            if gap := _loose_gap(samples):
                yield one, other, gap

    def _run_starts(self, host: Host) -> Iterator[Pair]:
        """The first line of each recent run on this host, with the first line of that job's runs on the submit side."""
        for account in _recent_runs(host):
            here = account.events[0]
            for other in self._jobs.siblings(account)[-_SIBLINGS:]:
                if not self._may_have_sent(other, host):
                    continue
                there = other.events[0]
                if other.log.daemon == EVENT_LOG:
                    yield here, there  # An event log hears of a run only once it has begun.
                else:
                    yield there, here

    def _may_have_sent(self, account: Account, host: Host) -> bool:
        """Whether the account is the submit side's, and shows the start of a run that may have been on this host."""
        if not account.is_run or account.log.host == host.name or account.log.daemon in EXECUTE_SIDE:
            return False
        if account.events[0].kind is Kind.SHADOW_EXITED:
            return False
        place = self._jobs.host_of(account)
        return place is None or place == host.name or is_ip(place)

    def _matches(self) -> Iterator[Pair]:
        """The negotiator's matches of each slot, with what the schedd and the startd did about that slot."""
        for target, slots in list(self._ledger.offers.items()):
            host = self._hosts.get(self._ledger.directory.resolve(target))
            for slot, entries in slots.items():
                offers = [event for event, _ in entries]
                matches = [event for event in offers if event.kind is Kind.MATCHED][-_LATEST:]
                effects = [event for event in offers if event.kind in (Kind.SHADOW_STARTED, Kind.CLAIM_FAILED)]
                if host and matches:
                    known_as = host.slot_called(slot)
                    effects += [one for one in host.recent_claims if parent_slot(one.slot or known_as) == known_as]
                yield from ((match, effect) for match in matches for effect in effects)

    def _first_ads(self) -> Iterator[Pair]:
        """Each daemon's starts, with the collector's first sight of its ads."""
        for (_, name, what), ads in self._ledger.contacts.items():
            daemon = _SENDER_OF_NEW_AD.get(what)
            if daemon and (host := self._hosts.get(self._ledger.directory.resolve(name))):
                starts = [mark for mark in host.life(daemon) if mark.kind is Kind.DAEMON_STARTED]
                yield from ((start, ad) for start in starts[-_LATEST:] for ad in list(ads)[-_LATEST:])

    def _samples(self, pairs: list[Pair]) -> list[tuple[tuple[str, str], list[_Sample]]]:
        """The pairs that can be measured, grouped by the cause's host and the effect's."""
        by_hosts: defaultdict[tuple[str, str], list[_Sample]] = defaultdict(list)
        for cause, effect in pairs:
            one, other = cause.log.host, effect.log.host
            if one == other or UNDATED in (cause.basis, effect.basis):
                continue
            cause_face, effect_face = self._hosts[one].face(cause), self._hosts[other].face(effect)
            if cause_face is None or effect_face is None:
                continue
            apart = effect_face - cause_face
            if abs(apart) <= _FARTHEST:
                by_hosts[one, other].append(_Sample(apart, cause, effect))
        return sorted(by_hosts.items())


def _recent_runs(host: Host) -> list[Account]:
    """From the startd's log if it was read, and otherwise from a few starters' logs."""
    logs = sorted(host.recent_runs, key=attrgetter("file"))
    startd_logs = [log for log in logs if log.daemon == "startd"]
    return [account for log in startd_logs or logs[:_STARTER_LOGS] for account in host.recent_runs[log]]


def _tight_gap(samples: list[_Sample]) -> Offset:
    cluster = _best_cluster(samples, _TIGHT_SPREAD)
    agreed = median_low(sample.apart for sample in cluster)
    zone, skew = split(agreed)
    if cluster[0].apart - _ROUNDING <= zone <= cluster[-1].apart + _ROUNDING:
        skew = 0  # Some of the samples show no skew, so the rest differ only because stamps are whole seconds.
    witness = next(sample for sample in cluster if sample.apart == agreed)
    return Offset(zone, round(skew), (witness.cause, witness.effect))


def _loose_gap(samples: list[_Sample]) -> Offset | None:
    cluster = _best_cluster(samples, _LOOSE_SPREAD)
    quickest = cluster[0]
    zone, skew = split(quickest.apart)
    if 0 <= skew <= _USUAL_DELAY:
        skew = 0
    elif abs(skew) > _USUAL_DELAY and _votes(cluster) == 1:
        return None  # One wrong pairing is likelier than so much skew.
    return Offset(zone, round(skew), (quickest.cause, quickest.effect))


def _best_cluster(samples: list[_Sample], spread: float) -> list[_Sample]:
    """Wrong pairings scatter and right ones agree, so the cluster with most votes wins; of equals, the least skewed."""
    samples.sort(key=attrgetter("apart", "cause.seq", "effect.seq"))
    best: list[_Sample] = []
    best_votes, best_skew = 0, 0.0
    end = 0
    for start, first in enumerate(samples):
        while end < len(samples) and samples[end].apart <= first.apart + spread:
            end += 1
        if end - start < best_votes:
            continue
        cluster = samples[start:end]
        votes = _votes(cluster)
        _, skew = split(first.apart)
        if votes > best_votes or (votes == best_votes and abs(skew) < best_skew):
            best, best_votes, best_skew = cluster, votes, abs(skew)
    return best


def _votes(cluster: list[_Sample]) -> int:
    """How many separate handshakes agree. One line that is paired with many others counts once."""
    voters = cluster[:_VOTERS]
    causes = {(sample.cause.log, sample.cause.seq) for sample in voters}
    effects = {(sample.effect.log, sample.effect.seq) for sample in voters}
    return min(len(causes), len(effects))
