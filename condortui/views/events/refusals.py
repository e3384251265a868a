"""A refused request is logged at both ends. Only the daemon that refused it says why."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.jobs.job import Entry
from condortui.model.logs.address import peer_name
from condortui.model.logs.kinds import Kind
from condortui.pool.pool import Pool
from condortui.pool.time.order import Timed

_SECONDS_APART = range(-3, 4)  # A busy schedd logs a failed claim a moment after the startd refused it.
_KINDS = frozenset((Kind.PERMISSION_DENIED, Kind.DENIED_BY_PEER, Kind.CLAIM_FAILED, Kind.CLAIM_REFUSED))


class _Refusal(NamedTuple):
    """What a line of this kind says about who refused whom. None where that does not matter, or is not said."""

    kind: Kind
    server: str | None = None
    client: str | None = None


def without_echoes_of_refusals(pool: Pool, lines: list[Timed]) -> list[Timed]:
    seconds: defaultdict[_Refusal, set[int]] = defaultdict(set)
    for time, entry in lines:
        event, _ = entry
        if event.kind in _KINDS:
            for refusal in _tells(pool, entry):
                seconds[refusal].add(int(time))
    if not seconds:
        return lines

    def is_echo(time: float, entry: Entry) -> bool:
        told_at = seconds.get(original) if (original := _echoes(pool, entry)) else None
        return told_at is not None and any(int(time) + apart in told_at for apart in _SECONDS_APART)

    return [line for line in lines if not is_echo(*line)]


def _tells(pool: Pool, entry: Entry) -> Iterator[_Refusal]:
    event, _ = entry
    host = event.log.host
    if event.kind is Kind.PERMISSION_DENIED and (peer := peer_name(event.fields.get("peer", ""))):
        client = pool.resolve(peer)
        yield _Refusal(Kind.DENIED_BY_PEER, client=client)
        if event.log.daemon == "startd":
            yield _Refusal(Kind.PERMISSION_DENIED, host, client)
    elif event.kind is Kind.CLAIM_REFUSED:
        yield _Refusal(Kind.CLAIM_REFUSED, server=host)
    elif _is_denied_claim(entry):
        yield _Refusal(Kind.DENIED_BY_PEER, client=host)  # Unlike the bare denial, it names the job and the slot.


def _echoes(pool: Pool, entry: Entry) -> _Refusal | None:
    """What another line must tell, for this one to add nothing."""
    event, account = entry
    if event.kind is Kind.DENIED_BY_PEER:
        return _Refusal(Kind.DENIED_BY_PEER, client=event.log.host)
    if event.kind is not Kind.CLAIM_FAILED or account is None:
        return None
    if "declined" in event.fields:
        return _Refusal(Kind.CLAIM_REFUSED, server=pool.jobs.host_of(account))
    if _is_denied_claim(entry):
        return _Refusal(Kind.PERMISSION_DENIED, pool.jobs.host_of(account), event.log.host)
    return None


def _is_denied_claim(entry: Entry) -> bool:
    event, _ = entry
    return event.kind is Kind.CLAIM_FAILED and '"DENIED"' in event.reason
