"""How many cores a host's fault keeps from work, even once the host has left the collector."""

from condortui.model.condor.slot_name import OWN_STARTD
from condortui.model.size import Size
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.state.cores.census import Census


def cores_without_work(name: str, pool: Pool, census: Census) -> int | None:
    """None for an execute host whose size we never saw."""
    host = pool.hosts.get(name)
    if not census.cores.get(name):
        return _last_known_cores(host) if host else 0
    if host and host.is_down("startd"):
        return census.cores[name]
    return sum(ad.cpus or 0 for ad in census.by_host[name] if (ad.state, ad.activity) != ("Claimed", "Busy"))


def last_known_slots(host: Host) -> list[Size]:
    """As its log last gave them. Dynamic slots are part of their parents."""
    own = (slot for slot in host.slots.values() if slot.parent == slot.name and slot.startd == OWN_STARTD)
    sizes = (next((step.size for step in reversed(slot.history) if step.size), None) for slot in own)
    return [size for size in sizes if size]


def _last_known_cores(host: Host) -> int | None:
    if cores := sum(size.cpus for size in last_known_slots(host)):
        return cores
    if "startd" not in host.expected_daemons():
        return 0
    return host.answers.config.number("NUM_CPUS", "startd") if host.answers.config else None
