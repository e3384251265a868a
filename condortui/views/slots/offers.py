"""Matches that the negotiator or a schedd logged and that no claim has followed.

A modern startd goes from Unclaimed straight to Claimed, so its own log never shows that a slot is waiting.
"""

from typing import NamedTuple

from condortui.model.condor.slot_name import ONLY_SLOT, OWN_STARTD, parent_slot, startd_of
from condortui.model.jobs.job import Entry
from condortui.model.logs.kinds import Kind
from condortui.model.moments import ONE_MOMENT
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool

AWAITING = "matched, awaiting claim"
CLAIM_FAILED = "matched, claim failed"

_MATCH_TIMEOUT = 120  # HTCondor's default MATCH_TIMEOUT.
_WORDS = {Kind.MATCHED: AWAITING, Kind.CLAIM_FAILED: CLAIM_FAILED}


class Offer(NamedTuple):
    words: str
    time: float
    job: str | None


class _Step(NamedTuple):
    """One line about a match: that it was made, or what came of it."""

    time: float
    kind: Kind
    entry: Entry


def open_offer(pool: Pool, host: Host, slot_name: str, entries: list[Entry], now: float) -> Offer | None:
    """The slot's latest match, unless it has timed out or led to a claim."""
    if all(event.kind is Kind.SHADOW_STARTED for event, _ in entries):
        return None
    steps = [_Step(pool.time(event), event.kind, (event, account)) for event, account in entries]
    steps = [step for step in steps if now - _MATCH_TIMEOUT <= step.time <= now + ONE_MOMENT]
    if not steps:
        return None
    # Within one second, a match comes before its outcome.
    steps.sort(key=lambda step: (step.time, step.kind is not Kind.MATCHED))
    latest = steps[-1]
    if latest.kind not in _WORDS or _was_claimed(pool, host, slot_name, latest.time - ONE_MOMENT, now):
        return None
    if latest.kind is Kind.MATCHED and not (host.is_followed and _is_logged(host, slot_name)):
        return None  # Only its StartLog would show that the claim has come.
    return Offer(_WORDS[latest.kind], latest.time, pool.job_id(latest.entry))


def _is_logged(host: Host, slot_name: str) -> bool:
    """A glidein keeps its logs to itself."""
    return startd_of(slot_name) in (OWN_STARTD, *host.startds)


def _was_claimed(pool: Pool, host: Host, slot_name: str, since: float, until: float) -> bool:
    for claim in host.recent_claims:
        parent = parent_slot(claim.slot or ONLY_SLOT)
        if claim.kind is Kind.CLAIMED and parent == slot_name and since <= pool.time(claim) <= until:
            return True
    return False
