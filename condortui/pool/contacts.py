"""Proof that two hosts talked, which is what ends a finding."""

from collections import deque
from collections.abc import Callable

from condortui.model.event import Event

Contacts = dict[tuple[str, str, str], deque[Event]]
"""By the host that logged it, the peer as that host names it, and what they did."""

_EVERY = 5
_KEPT = 100


def note_contact(contacts: Contacts, peer: str, what: str, event: Event) -> None:
    key = event.log.host, peer, what
    if (events := contacts.get(key)) is None:
        contacts[key] = deque([event], _KEPT)
    elif len(events) > 1 and event.stamp - events[-2].stamp < _EVERY:
        events[-1] = event
    else:
        events.append(event)


def by_pair(contacts: Contacts, resolve: Callable[[str], str]) -> dict[frozenset[str], list[tuple[str, deque[Event]]]]:
    pairs: dict[frozenset[str], list[tuple[str, deque[Event]]]] = {}
    for (host, peer, what), events in contacts.items():
        pairs.setdefault(frozenset((host, resolve(peer))), []).append((what, events))
    return pairs
