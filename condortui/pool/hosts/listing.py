"""Which hosts a collector lists now. For a host that is not followed, nothing else shows that it is there."""

from collections.abc import Callable, Iterable

from condortui.model.answer import Answer, Question
from condortui.model.condor.ads import AdType, PoolAds
from condortui.model.intake import Link
from condortui.pool.hosts.host import Host


class CollectorListing:
    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self._answers: list[Answer[PoolAds]] = []  # Kept so that their ids stay their own.
        self._host_count = 0
        self.absent: list[Host] = []  # Those that no collector lists.
        self.lacking_slots: list[str] = []  # Hosts with a broken slot, or whose master is listed and no slot.

    @property
    def is_known(self) -> bool:
        """Whether any collector answers."""
        return bool(self._answers)

    def update(self, hosts: dict[str, Host], visited: Iterable[Host]) -> bool:
        """Sets `is_listed` on every host. Returns whether that changed on any."""
        answers = [answer for host in visited if (answer := _standing_answer(host))]
        if list(map(id, answers)) == list(map(id, self._answers)) and len(hosts) == self._host_count:
            return False
        self._answers, self._host_count = answers, len(hosts)
        all_ads = [answer.value for answer in answers if answer.value]
        listed = {self._resolve(machine) for ads in all_ads for machine in ads.machines()}
        self.lacking_slots = sorted({self._resolve(machine) for ads in all_ads for machine in _lacking_slots(ads)})
        changed = [host for name, host in hosts.items() if host.is_listed != (name in listed)]
        for host in changed:
            host.is_listed = not host.is_listed
            host.board_version += 1
        self.absent = [host for host in hosts.values() if not host.is_listed]
        return bool(changed)


def _lacking_slots(ads: PoolAds) -> set[str]:
    broken = {slot.machine for slot in ads.slots if slot.broken_reason}
    return broken | (ads.machines_with(AdType.MASTER) - {slot.machine for slot in ads.slots})


def _standing_answer(host: Host) -> Answer[PoolAds] | None:
    """A log that cannot be read on the central manager takes nothing away from its collector's answer."""
    if host.answers.collector is None or host.report.link not in (Link.LIVE, Link.SAVED):
        return None
    if (Question.COLLECTOR, "") in host.answers.failures or host.is_down("collector"):
        return None
    return host.answers.collector
