"""A slot's name without its host: `slot1`, the dynamic `slot1_3`, or `slot1_3@second` if its startd has a name."""

import re
from functools import lru_cache

ONLY_SLOT = "slot1"
"""A host with one CPU may not name its slot."""

OWN_STARTD = ""
"""The startd that writes a host's StartLog."""

_NUMBERED = re.compile(r"(?P<prefix>.*?)(?P<id>\d{1,9})(?:_(?P<child>\d{1,9}))?", re.DOTALL)


def slot_of(startd: str, name: str) -> str:
    """The name for the slot that this startd calls `name`."""
    return f"{name}@{startd}" if startd else name


def startd_of(slot: str) -> str:
    return slot.partition("@")[2]


def without_startd(slot: str) -> str:
    """What its own startd and its starters call it."""
    return slot.partition("@")[0]


def startd_called(setting: str) -> str:
    """The startd whose STARTD_NAME is this: `second` for `second` or `second@host`."""
    name, at, _host = setting.rpartition("@")
    return name if at else setting


def parent_slot(slot: str) -> str:
    """`slot1` for the dynamic slot `slot1_3`. Any other slot is its own parent."""
    name, at, startd = slot.partition("@")
    head, _, tail = name.rpartition("_")
    return head + at + startd if tail.isdigit() and head[-1:].isdigit() else slot


def may_be_one_slot(one: str, other: str) -> bool:
    """A StarterLog never names the startd, and nor does the host's own StartLog."""
    return one == other or one == without_startd(other) or without_startd(one) == other


@lru_cache(100_000)
def family_of(slot: str) -> tuple[str, int]:
    """The startd and SlotID, which a slot shares with its children whatever they are called: `slot1` and `data1_4`."""
    found = _NUMBERED.fullmatch(without_startd(slot))
    return startd_of(slot), int(found["id"]) if found else 0


@lru_cache(100_000)
def slot_order(slot: str) -> tuple[tuple[str, int], int, str]:
    """A key that puts each slot's children after it."""
    found = _NUMBERED.fullmatch(without_startd(slot))
    return family_of(slot), int(found["child"] or -1) if found else -1, slot
