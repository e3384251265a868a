"""Puts what the collector or a startd says of slots onto their hosts."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from condortui.model.answer import Answer
from condortui.model.condor.ads import PoolAds, SlotAd
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.slot import Sighting


def sight_slots(answer: Answer[PoolAds], hosts: Mapping[str, Host], resolve: Callable[[str], str]) -> None:
    by_host: defaultdict[str, list[SlotAd]] = defaultdict(list)
    for ad in answer.value.slots if answer.value else ():
        by_host[resolve(ad.machine)].append(ad)
    teller = hosts[answer.host]
    for name, host in hosts.items():
        if name in by_host or host.sighted_by == answer.host:
            sightings = {ad.name: _sighting(ad, answer.at, teller, host, resolve) for ad in by_host.get(name, ())}
            host.take_sightings(sightings, answer.host)


def _sighting(ad: SlotAd, asked_at: float, teller: Host, host: Host, resolve: Callable[[str], str]) -> Sighting:
    """The collector may keep an ad for a quarter of an hour, so the ad is only as new as its last update."""
    at = min(asked_at, ad.last_heard - teller.clock.skew) if ad.last_heard else asked_at
    return Sighting(ad, at, since=ad.since - host.clock.skew if ad.since else at, job_id=job_id_in(ad, resolve))


def job_id_in(ad: SlotAd, resolve: Callable[[str], str]) -> str | None:
    schedd, _, rest = (ad.global_job_id or "").partition("#")
    number = rest.partition("#")[0]
    return f"{resolve(schedd)}#{number}" if number else None
