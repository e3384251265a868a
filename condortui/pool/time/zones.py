"""Sets every host's clock: from the user, from the host, from an epoch, or from its neighbours."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from datetime import timedelta, timezone, tzinfo
from fnmatch import fnmatchcase
from statistics import median_low
from typing import NamedTuple

from condortui.model.lengths import DAY, HOUR, MINUTE
from condortui.model.logs.address import short_name
from condortui.model.logs.event import EVENT_LOG, Event
from condortui.model.logs.zones import parse_zone
from condortui.pool.hosts.host import Host
from condortui.pool.time.clock import Clock, ZoneSource
from condortui.pool.time.handshakes import Handshakes, Offset

Links = defaultdict[str, dict[str, Offset]]
"""From each host, the gap to each host that it has a handshake with."""

_Group = dict[Host, Offset | None]
"""Hosts that handshakes connect, each with its gap from the first of them, the root. The root's own is None."""

_LARGEST_OFFSET = DAY - MINUTE  # `datetime.timezone` refuses a whole day.
_FEWEST_FOR_A_MAJORITY = 3


class StatedZone(NamedTuple):
    zone: tzinfo
    source: ZoneSource


def stated_zone(host: Host, given: Mapping[str, str]) -> StatedZone | None:
    """The zone, and how it is known, where that needs no other host."""
    names = host.name, short_name(host.name)
    for pattern, zone in reversed(list(given.items())):
        if any(name == pattern or fnmatchcase(name, pattern) for name in names):
            return StatedZone(parse_zone(zone), ZoneSource.GIVEN)
    if host.report.zone:
        return StatedZone(parse_zone(host.report.zone), ZoneSource.HOST)
    if not host.epochs:
        return None
    newest = max(host.epochs.values(), key=lambda hint: (hint.event.stamp, hint.offset))
    offset = newest.offset
    if host.clock.has_fallen_back(newest.event):
        offset += HOUR  # A clock is given the offset from before the step back, and takes the hour off by itself.
    return StatedZone(_fixed(offset), ZoneSource.EPOCH)


def set_clocks(hosts: Mapping[str, Host], handshakes: Handshakes, given: Mapping[str, str]) -> Iterator[None]:
    """Yields between small steps, so that the caller can keep to a time budget."""
    everyone = sorted(hosts.values(), key=_submit_hosts_first)
    stated = {host.name: zone for host in everyone if (zone := stated_zone(host, given))}
    with_events = [host for host in everyone if host.last]
    unmeasured = [host for host in with_events if host.report.skew is None]

    tight: Links = defaultdict(dict)
    loose: Links = defaultdict(dict)
    if unmeasured:
        for host in everyone:
            _link(tight, handshakes.tight(host))
            yield
        if len(_reach(everyone[0].name, tight, loose)) < len(with_events):
            _link(loose, handshakes.loose([host for host in unmeasured if host.name not in tight]))
            yield

    placed: set[str] = set()
    fallback: tzinfo | None = None
    for root in everyone:
        if root.name in placed:
            continue
        reached = _reach(root.name, tight, loose)
        yield from _set_group(root, {hosts[name]: gap for name, gap in reached.items()}, stated, fallback)
        if not placed and root.clock.source is not ZoneSource.HOST:
            fallback = root.clock.zone  # A host that nothing else places is taken to be in the first host's zone.
        placed.update(reached)


def _submit_hosts_first(host: Host) -> tuple[bool, str]:
    return not host.writes("schedd", "shadow", EVENT_LOG), host.name


def _link(links: Links, gaps: Iterator[tuple[str, str, Offset]]) -> None:
    for one, other, gap in gaps:
        links[one].setdefault(other, gap)
        links[other].setdefault(one, gap.reversed())


def _reach(root: str, tight: Links, loose: Links) -> dict[str, Offset | None]:
    """Each host's gap from the root. A loose link is followed only when no tight link leads anywhere new."""
    reached: dict[str, Offset | None] = {root: None}
    try_tight = deque([root])
    try_loose = deque([root])

    def unreached(links: Links, here: str) -> list[str]:
        return sorted(name for name in links.get(here, ()) if name not in reached)

    def follow(links: Links, here: str, there: str) -> None:
        so_far, step = reached[here], links[here][there]
        reached[there] = Offset(so_far.zone + step.zone, so_far.skew + step.skew, step.evidence) if so_far else step
        try_tight.append(there)
        try_loose.append(there)

    while try_tight or try_loose:
        if try_tight:
            here = try_tight.popleft()
            for there in unreached(tight, here):
                follow(tight, here, there)
        elif neighbours := unreached(loose, try_loose[0]):
            follow(loose, try_loose[0], neighbours[0])
        else:
            try_loose.popleft()
    return reached


def _set_group(root: Host, group: _Group, stated: dict[str, StatedZone], fallback: tzinfo | None) -> Iterator[None]:
    """Zones are inferred from the anchor: the first host whose zone is stated, or else the root."""
    anchor = next((host for host in group if host.name in stated and host.newest_local), root)
    anchor_zone = stated[anchor.name].zone if anchor.name in stated else fallback
    anchor_line = anchor.newest_local
    anchor_offset = _offset_before_step_back(anchor, anchor_line, anchor_zone) if anchor_line else 0
    zone_gaps = {host: gap.zone if gap else 0 for host, gap in group.items()}
    skews = _skews(group)
    nearest_gap = next((gap for gap in group.values() if gap), None)

    for host, gap in group.items():
        zone: tzinfo | None
        if host.name in stated:
            zone, source = stated[host.name]
        else:
            source = ZoneSource.ASSUMED if host is anchor else ZoneSource.INFERRED
            if not host.newest_local or not anchor_line:
                zone = fallback
            elif zone_gaps[host] == zone_gaps[anchor]:
                zone = anchor_zone
            else:
                zone = _fixed(anchor_offset - zone_gaps[anchor] + zone_gaps[host])
        witness = gap or nearest_gap
        host.clock.source = source
        host.clock.skew_evidence = witness.evidence if witness else ()
        host.clock.set(zone, skews[host] if host.report.skew is None else round(host.report.skew))
        yield


def _offset_before_step_back(host: Host, line: Event, zone: tzinfo | None) -> float:
    """Gaps are measured as if no clock had been put back, so they are added to the offset from before that."""
    if host.clock.has_fallen_back(line):
        line = line._replace(stamp=line.stamp - DAY)
    clock = Clock()
    clock.set(zone, 0)
    return clock.offset(line)


def _skews(group: _Group) -> dict[Host, float]:
    """Gaps only say how the clocks differ. This decides which of them is right."""
    from_root = {host: gap.skew if gap else 0.0 for host, gap in group.items()}
    asked = next((host for host in group if host.report.skew is not None), None)
    if asked:
        true_time = from_root[asked] - (asked.report.skew or 0)
    elif len(group) >= _FEWEST_FOR_A_MAJORITY:
        true_time = median_low(from_root.values())
    else:
        true_time = 0
    return {host: skew - true_time for host, skew in from_root.items()}


def _fixed(offset: float) -> tzinfo:
    return timezone(timedelta(seconds=max(-_LARGEST_OFFSET, min(_LARGEST_OFFSET, offset))))
