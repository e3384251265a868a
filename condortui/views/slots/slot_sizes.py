"""The size of each slot, and what is free in a partitionable one. Of its ad and its log, the newer is believed."""

from collections.abc import Mapping

from condortui.model.condor.ads import SlotAd
from condortui.model.size import Size, total_size
from condortui.pool.hosts.host import Host
from condortui.pool.hosts.slot import Sighting, Slot, Transition


def size_in(ad: SlotAd) -> Size | None:
    """For a partitionable slot, what was free. A startd that has no GPUs to give may not mention them."""
    if ad.cpus is None or ad.memory_mb is None:
        return None
    return Size(ad.cpus, ad.memory_mb, ad.gpus or 0)


def whole_size(host: Host, slot: Slot, step: Transition | Sighting) -> Size | None:
    """Of a partitionable slot, with all that its children have taken. Only its ad shows that a GPU went offline."""
    logged = step.size if isinstance(step, Transition) else None
    ad = host.ad_since(slot, slot.made if logged else None)
    if ad is None or ad.total_cpus is None or ad.total_memory_mb is None:
        return logged
    return Size(ad.total_cpus, ad.total_memory_mb, ad.total_gpus or 0)


def own_size(host: Host, slot: Slot, step: Transition | Sighting, is_past: bool) -> Size | None:
    """A dynamic slot's name is used again, so an ad from before it was made tells of another slot."""
    if not is_past and (advertised := _advertised(host, slot)):
        return advertised
    return step.size if isinstance(step, Transition) else size_in(step.ad)


def free_size(host: Host, slot: Slot, whole: Size | None, children: list[Size | None], is_past: bool) -> Size | None:
    """Its ad is out of date as soon as a child comes or goes. Then the children tell what is left.

    The children's ads may be older than its own. Even so, it and they never add up to more than the whole.
    """
    advertised = None if is_past else _advertised(host, slot)
    known = [size for size in children if size]
    if whole is None or len(known) < len(children):
        return advertised
    left = whole.without(total_size(known))
    return Size(*map(min, advertised, left)) if advertised else left


def outlived(host: Host, slot: Slot, whole: Size | None, children: Mapping[Slot, Size | None]) -> list[Slot]:
    """The children whose end we have not read: they have no ad, and their parent's newer ad has their cores free."""
    advertised = _advertised(host, slot)
    taken = sum(size.cpus for size in children.values() if size)
    if advertised is None or whole is None or advertised.cpus + taken <= whole.cpus:
        return []
    return [child for child in children if child.sighting is None]


def _advertised(host: Host, slot: Slot) -> Size | None:
    ad = host.ad_since(slot, slot.resized)
    return size_in(ad) if ad else None
