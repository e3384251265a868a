"""The slots of the whole pool, host by host, as the collector that answered last has them."""

from collections import defaultdict
from functools import cached_property
from weakref import WeakKeyDictionary

from condortui.model.answer import Answer, Excerpt, Question
from condortui.model.condor.ads import AdType, DaemonAd, PoolAds, SlotAd
from condortui.pool.hosts.sightings import job_id_in
from condortui.pool.pool import Pool


class Census:
    """It is empty while no collector answers. Each part is worked out when it is first needed."""

    def __init__(self, answer: Answer[PoolAds] | None, pool: Pool) -> None:
        self.answer, self.reading_version = answer, pool.reading_version
        self.ads = answer.value if answer and answer.value else PoolAds((), ())
        self.is_pasted = answer is not None and answer.reply.question is Question.PASTED_SLOTS
        self._resolve = pool.resolve
        self._skew = pool.hosts[answer.host].clock.skew if answer else 0

    def excerpt(self, text: str) -> Excerpt:
        assert self.answer, "an empty census has nothing to quote"
        return self.answer.excerpt(text)

    def heard(self, ad: SlotAd | DaemonAd) -> float | None:
        """When the collector got the ad, by our clock."""
        return ad.last_heard - self._skew if ad.last_heard else None

    @cached_property
    def by_host(self) -> dict[str, list[SlotAd]]:
        """Without backfill slots, which offer the same cores again."""
        by_machine = defaultdict(list)
        for ad in self.ads.slots:
            if not ad.is_backfill:
                by_machine[ad.machine].append(ad)
        by_host: defaultdict[str, list[SlotAd]] = defaultdict(list)
        for machine, ads in by_machine.items():
            by_host[self._resolve(machine)] += ads
        return dict(by_host)

    @cached_property
    def cores(self) -> dict[str, int]:
        return {host: sum(ad.cpus or 0 for ad in ads) for host, ads in self.by_host.items()}

    @cached_property
    def has_transient_slots(self) -> bool:
        return any(ad.is_transient for ads in self.by_host.values() for ad in ads)

    @cached_property
    def total_cores(self) -> int:
        return sum(self.cores.values())

    @cached_property
    def without_a_job(self) -> dict[str, list[SlotAd]]:
        """By host, the slots that have cores and run nothing on them."""
        idle = {host: [ad for ad in ads if ad.cpus and ad.state != "Claimed"] for host, ads in self.by_host.items()}
        return {host: ads for host, ads in idle.items() if ads}

    @cached_property
    def free_cores(self) -> int:
        ads = (ad for ads in self.without_a_job.values() for ad in ads if ad.state == "Unclaimed" and ad.memory_mb)
        return sum(ad.cpus or 0 for ad in ads if not ad.closure and not ad.is_stopping)

    @cached_property
    def masters(self) -> dict[str, DaemonAd]:
        """A glidein's master has a name of its own."""
        ads = (ad for ad in self.ads.daemons if ad.type is AdType.MASTER and "@" not in ad.name)
        return {self._resolve(ad.machine): ad for ad in ads}

    @cached_property
    def slot_of_job(self) -> dict[str | None, SlotAd]:
        return {job_id_in(ad, self._resolve): ad for ad in self.ads.slots if ad.global_job_id}


_latest: WeakKeyDictionary[Pool, Census] = WeakKeyDictionary()


def census_of(pool: Pool) -> Census:
    """The same one, until a collector answers again or a name is learned."""
    answers = (host.answers.collector for host in pool.visited.values() if host.answers_now(Question.COLLECTOR))
    answer = max(filter(None, answers), key=lambda answer: answer.at, default=None)
    if answer is None:
        pasted = (one for host in pool.visited.values() for one in host.answers.each_to(Question.PASTED_SLOTS))
        answer = next(pasted, None)
    census = _latest.get(pool)
    if census is None or census.answer is not answer or census.reading_version != pool.reading_version:
        census = _latest[pool] = Census(answer, pool)
    return census
