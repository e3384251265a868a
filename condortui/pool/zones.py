"""Sets every host's clock: from the user, from the host, from an epoch, or from its neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta, timezone, tzinfo
from fnmatch import fnmatchcase

from condortui.model.address import short_name
from condortui.model.zones import parse_zone
from condortui.pool.clock import Clock
from condortui.pool.handshakes import Gap, Handshakes, middle
from condortui.pool.host import Host

Links = defaultdict[str, dict[str, Gap]]


def stated_zone(host: Host, given: Mapping[str, str]) -> tuple[tzinfo, str] | None:
    """The zone, and how it is known, where that needs no other host."""
    names = host.name, short_name(host.name)
    for pattern, zone in reversed(list(given.items())):
        if any(name == pattern or fnmatchcase(name, pattern) for name in names):
            return parse_zone(zone), "given"
    if host.report.zone:
        return parse_zone(host.report.zone), "host"
    if not host.epochs:
        return None
    event, offset = max(host.epochs.values(), key=lambda hint: (hint.event.stamp, hint.offset))
    return _fixed(offset + 3600 * host.clock.has_fallen_back(event)), "epoch"


def set_clocks(hosts: Mapping[str, Host], handshakes: Handshakes, given: Mapping[str, str]) -> Iterator[None]:
    everyone = sorted(hosts.values(), key=lambda host: (not host.writes("schedd", "shadow", "eventlog"), host.name))
    stated = {host.name: zone for host in everyone if (zone := stated_zone(host, given))}
    links: Links = defaultdict(dict)
    unmeasured = [host for host in everyone if host.last and host.report.skew is None]
    for host in everyone if unmeasured else ():
        _link(links, handshakes.tight(host))
        yield
    loose: Links = defaultdict(dict)
    if unmeasured and sum(1 for host in everyone if host.last) > len(_reach(everyone[0].name, links)):
        _link(loose, handshakes.loose([host for host in unmeasured if host.name not in links]))
        yield
    placed: set[str] = set()
    fallback: tzinfo | None = None
    for root in everyone:
        if root.name not in placed:
            group = _reach(root.name, links, loose)
            yield from _set_group(root, {hosts[name]: gap for name, gap in group.items()}, stated, fallback)
            fallback = fallback if placed else root.clock.zone if root.clock.source != "host" else None
            placed |= group.keys()


def _link(links: Links, gaps: Iterator[tuple[str, str, Gap]]) -> None:
    for one, other, gap in gaps:
        links[one].setdefault(other, gap)
        links[other].setdefault(one, gap.reversed())


def _reach(root: str, *sorts: Links) -> dict[str, Gap | None]:
    """Each host's gap from the root, through the best sort of link that reaches it."""
    reached: dict[str, Gap | None] = {root: None}
    frontiers = [[root] for _ in sorts]
    while any(frontiers):
        frontier, links = next((f, links) for f, links in zip(frontiers, sorts, strict=True) if f)
        here = frontier[0]
        fresh = sorted(name for name in links.get(here, ()) if name not in reached)
        if links is sorts[0] or not fresh:
            frontier.pop(0)
        for name in fresh if links is sorts[0] else fresh[:1]:
            step, base = links[here][name], reached[here]
            reached[name] = Gap(step.zone + base.zone, step.skew + base.skew, step.evidence) if base else step
            for waiting in frontiers:
                waiting.append(name)
    return reached


def _set_group(
    root: Host, gaps: dict[Host, Gap | None], stated: dict[str, tuple[tzinfo, str]], fallback: tzinfo | None
) -> Iterator[None]:
    anchor = next((host for host in gaps if host.name in stated and host.newest_local), root)
    anchor_zone, _ = stated.get(anchor.name, (fallback, ""))
    reading, sample = Clock(), anchor.newest_local
    reading.set(anchor_zone, 0)
    apart = {host: gap.zone if gap else 0 for host, gap in gaps.items()}
    # Gaps are between clock faces as they were before any step back.
    before = sample._replace(stamp=sample.stamp - 86400 * anchor.clock.has_fallen_back(sample)) if sample else None
    root_offset = (reading.offset(before) if before else 0) - apart[anchor]
    skews = {host: gap.skew if gap else 0.0 for host, gap in gaps.items()}
    # Of three or more, the majority is right; but a host that we asked is right about itself.
    asked = next((host for host in gaps if host.report.skew is not None), None)
    truth = skews[asked] - (asked.report.skew or 0) if asked else middle(skews.values()) if len(skews) > 2 else 0
    for host, gap in gaps.items():
        zone, source = stated.get(host.name, (anchor_zone, "inferred" if len(gaps) > 1 else "assumed"))
        if host.name not in stated:
            if not host.newest_local or not sample:
                zone = fallback
            elif apart[host] != apart[anchor]:
                zone = _fixed(root_offset + apart[host])
            if host is anchor:
                source = "assumed"
        measured = host.report.skew
        witness = gap or next(filter(None, gaps.values()), None)
        host.clock.source = source
        host.clock.skew_evidence = witness.evidence if witness else ()
        host.clock.set(zone, round(measured) if measured is not None else skews[host] - truth)
        yield


def _fixed(offset: float) -> tzinfo:
    return timezone(timedelta(seconds=max(-86340, min(86340, offset))))
