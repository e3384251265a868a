"""What happened between two snapshots that neither has as an open problem."""

from typing import NamedTuple

from condortui.model.finding import Finding
from condortui.model.words import natural
from condortui.pool.hosts.slot import State
from condortui.pool.pool import Pool
from condortui.views.slots.board import Board


class Passed(NamedTuple):
    """A problem that came and went."""

    finding: Finding
    began: float | None  # None if it also has lines from before, so that its first line is not its start.
    ended: float
    downtime: float | None = None  # In seconds, where the logs tell both of the stop and of the start.


class Drain(NamedTuple):
    host: str
    reason: str | None
    is_over: bool


def passed(root: Finding, since: float) -> Passed | None:
    """The part of a resolved problem that came after `since`."""
    if downtimes := [downtime for downtime in root.downtimes if downtime.ended > since]:
        seconds = max(sum(one.seconds for one in downtimes if one.host == host) for host in root.hosts)
        return Passed(root, min(one.began for one in downtimes), max(one.ended for one in downtimes), seconds)
    if root.first_seen is None or root.last_seen is None or root.last_seen <= since:
        return None
    return Passed(root, root.first_seen if root.first_seen > since else None, root.last_seen)


def drained_hosts(pool: Pool, now: float) -> dict[str, str | None]:
    """Those that are drained or draining, each with the reason if one was given."""
    board = Board(pool)
    board.update(now)
    hosts = {slot.host for slot in board.rows if slot.drain_reason or slot.state == State.DRAINED}
    return {host: board.drain_reason_of(host) for host in hosts}


def new_drains(pool: Pool, since: float | None, before: frozenset[str], now: dict[str, str | None]) -> list[Drain]:
    drains = {host: Drain(host, reason, is_over=False) for host, reason in now.items() if host not in before}
    for host in pool.hosts.values():
        if (request := host.drain_request) and since is not None and pool.time(request) > since:
            drains.setdefault(host.name, Drain(host.name, request.fields.get("why"), is_over=host.name not in now))
    return [drains[host] for host in sorted(drains, key=natural)]
