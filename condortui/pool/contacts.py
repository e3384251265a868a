"""Proof that two hosts talked, which resolves a finding that says they could not."""

from collections import deque
from collections.abc import Callable
from enum import StrEnum

from condortui.model.logs.event import Event


class Contact(StrEnum):
    """What two hosts did."""

    RUN = "run"  # A shadow and a startd began or resumed a run.
    NEGOTIATION = "negotiation"  # The negotiator considered a schedd's job.
    QUERY = "query"  # The collector answered a query.

    # The collector received an ad from this daemon.
    MASTER = "master"
    SCHEDD = "schedd"
    STARTD = "startd"

    # The same, for an ad that the collector did not have before.
    NEW_MASTER = "new master"
    NEW_SCHEDD = "new schedd"
    NEW_STARTD = "new startd"


UPDATE_FROM = {"master": Contact.MASTER, "schedd": Contact.SCHEDD, "startd": Contact.STARTD}
"""By daemon, the contact that its ads show."""

Contacts = dict[tuple[str, str, str], deque[Event]]
"""By the host that logged it, the peer as that host names it, and the `Contact`."""

_SPACING = 5  # Seconds. Of contacts that are closer together than this, only the latest is kept.
_KEPT = 100


def note_contact(contacts: Contacts, peer: str, what: str, event: Event) -> None:
    key = event.log.host, peer, what
    if (events := contacts.get(key)) is None:
        contacts[key] = deque([event], maxlen=_KEPT)
    elif len(events) > 1 and event.stamp - events[-2].stamp < _SPACING:
        events[-1] = event
    else:
        events.append(event)


def by_pair(contacts: Contacts, resolve: Callable[[str], str]) -> dict[frozenset[str], list[tuple[str, deque[Event]]]]:
    """For each two hosts, what they did and the lines that show it, whichever of them logged it."""
    pairs: dict[frozenset[str], list[tuple[str, deque[Event]]]] = {}
    for (host, peer, what), events in contacts.items():
        pairs.setdefault(frozenset((host, resolve(peer))), []).append((what, events))
    return pairs
