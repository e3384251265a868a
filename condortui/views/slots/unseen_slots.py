"""What the collector says of the hosts that we do not follow, or cannot see now. They are part of the pool too."""

from collections import defaultdict

from condortui.model.answer import Answer, Question
from condortui.model.condor.ads import AdType, PoolAds, SlotAd
from condortui.model.intake import Link
from condortui.pool.hosts.host import HostStatus
from condortui.pool.hosts.sightings import job_id_in
from condortui.pool.pool import Pool
from condortui.state.cores.rows import Unusable, Usage
from condortui.state.cores.silent import silent_hosts
from condortui.state.cores.stranded import SmallestJob, smallest_job
from condortui.views.slots.slot_sizes import size_in
from condortui.views.steps import Steps, filtered

_COUNTED_PER_STEP = 300
_GROUPED_PER_STEP = 5000


class UnseenSlots:
    """It goes through the slots again only when a collector answers, or a host comes or goes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._answers: list[Answer[PoolAds]] = []  # Kept so that their ids stay their own.
        self._built_for: object = None
        self.usage = Usage()
        self.schedds: set[str] = set()  # Every schedd in the collector, followed or not.

    @property
    def is_known(self) -> bool:
        return bool(self._answers)

    def updating(self) -> Steps[None]:
        pool = self._pool
        answers = [
            answer
            for host in pool.visited.values()
            if (answer := host.answers.collector) and host.answers_now(Question.COLLECTOR)
        ]
        seen = {name for name, host in pool.hosts.items() if host.status is HostStatus.OK}
        lost = {name for name, host in pool.visited.items() if host.report.link is Link.LOST}
        silent, smallest = set(silent_hosts(pool)), smallest_job(pool)
        inputs = (list(map(id, answers)), seen, lost, silent, smallest, pool.reading_version)
        if inputs == self._built_for:
            return
        # Two collectors may list the same host. The later answer wins.
        all_ads = [answer.value for answer in sorted(answers, key=lambda answer: answer.at) if answer.value]
        self.usage = yield from self._usage_in(all_ads, seen, lost, silent, smallest)
        self.schedds = {pool.resolve(machine) for ads in all_ads for machine in ads.machines_with(AdType.SCHEDD)}
        self._answers, self._built_for = answers, inputs

    def _usage_in(
        self, all_ads: list[PoolAds], seen: set[str], lost: set[str], silent: set[str], smallest: SmallestJob
    ) -> Steps[Usage]:
        resolve = self._pool.resolve
        by_machine: dict[str, list[SlotAd]] = {}
        for ads in all_ads:
            by_machine |= yield from _by_machine(ads)
        unseen = yield from filtered(lambda machine: resolve(machine) not in seen, list(by_machine), _COUNTED_PER_STEP)
        usage, of_the_silent = Usage(), Usage()
        for count, ad in enumerate((ad for machine in unseen for ad in by_machine[machine]), 1):
            host = resolve(ad.machine)
            why = Unusable.UNSEEN if host in lost else Unusable.STRANDED if smallest.strands(ad) else None
            (of_the_silent if host in silent else usage).count(ad, size_in(ad), ad.user, job_id_in(ad, resolve), why)
            if count % _COUNTED_PER_STEP == 0:
                yield
        usage.add(of_the_silent.all_unusable(Unusable.SILENT))
        return usage


def _by_machine(ads: PoolAds) -> Steps[dict[str, list[SlotAd]]]:
    slots = defaultdict(list)
    for count, ad in enumerate(ads.slots, 1):
        slots[ad.machine].append(ad)
        if count % _GROUPED_PER_STEP == 0:
            yield
    return slots
