"""What the collector says of the hosts that we do not follow, or cannot see now. They are part of the pool too."""

from collections import defaultdict

from condortui.model.ads import AdType, PoolAds, SlotAd
from condortui.model.answer import Answer, Question
from condortui.model.intake import Link
from condortui.pool.host import HostStatus
from condortui.pool.pool import Pool
from condortui.pool.sightings import job_id_in
from condortui.views.slot_sizes import size_in
from condortui.views.usage import Usage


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

    def update(self) -> None:
        seen = [host for host in self._pool.hosts.values() if host.status is HostStatus.OK]
        answers = [
            answer for host in seen if (answer := host.answers.collector) and host.answers_now(Question.COLLECTOR)
        ]
        names = {host.name for host in seen}
        lost = {host.name for host in self._pool.hosts.values() if host.report.link is Link.LOST}
        inputs = (list(map(id, answers)), names, lost, self._pool.reading_version)
        if inputs != self._built_for:
            self._answers, self._built_for = answers, inputs
            self._count(names, lost)

    def _count(self, seen: set[str], lost: set[str]) -> None:
        resolve = self._pool.resolve
        self.usage, self.schedds = Usage(), set()
        by_machine: dict[str, list[SlotAd]] = {}
        for answer in sorted(self._answers, key=lambda answer: answer.at):  # Two collectors may list the same host.
            if ads := answer.value:
                by_machine |= _by_machine(ads)
                self.schedds |= {resolve(ad.machine) for ad in ads.daemons if ad.type is AdType.SCHEDD}
        for machine, slots in by_machine.items():
            if resolve(machine) not in seen:
                for ad in slots:
                    owner, _, _ = (ad.owner or "").partition("@")
                    self.usage.count(size_in(ad), ad.state, owner, job_id_in(ad, resolve), resolve(machine) in lost)


def _by_machine(ads: PoolAds) -> dict[str, list[SlotAd]]:
    slots = defaultdict(list)
    for ad in ads.slots:
        slots[ad.machine].append(ad)
    return slots
