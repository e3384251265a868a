"""HTCondor's ways of naming a peer: sinful strings, slot names and free descriptions."""

import re
from functools import lru_cache
from typing import NamedTuple

_SINFUL = re.compile(r"<(?:\[(?P<six>[^\]]*)\]|(?P<four>[^:?<>\s]+)):[^?<>]*(?:\?(?P<query>[^<>]*))?>")
_NUMERIC = re.compile(r"[\d.]+|.*:.*")
_DESCRIBED = re.compile(r"(?:(?:daemon|collector|startd|schedd|negotiator|master|starter|shadow|at|host) )*(\S+)")


class Address(NamedTuple):
    ip: str
    alias: str | None
    others: tuple[str, ...]  # A host with several interfaces lists them all.
    brokered: bool  # Behind CCB, so the IP may be private and not unique.


@lru_cache(8192)
def parse_address(text: str) -> Address | None:
    """The first sinful string in `text`."""
    if not (found := _SINFUL.search(text)):
        return None
    query = dict(item.partition("=")[::2] for item in (found["query"] or "").split("&"))
    others = (item.rpartition("-")[0].strip("[]").replace("-", ":") for item in query.get("addrs", "").split("+"))
    ip = found["six"] or found["four"] or ""
    return Address(ip, query.get("alias") or None, tuple(filter(None, others)), "CCBID" in query)


@lru_cache(8192)
def peer_name(text: str) -> str | None:
    """The host name or IP in a description such as `collector cm.example.org:9618` or `startd at <...>`."""
    if address := parse_address(text):
        named = text.partition("<")[0].rpartition("@")
        return address.alias or (named[2].strip() if named[1] else "") or address.ip
    if not (found := _DESCRIBED.match(text.strip())):
        return None
    name = found[1].rpartition("@")[2].partition("?")[0].strip("<>()'\",.")
    if name.startswith("["):
        return name[1:].partition("]")[0]
    return (name.partition(":")[0] if name.count(":") == 1 else name) or None


def slot_name(name: str | None) -> str | None:
    """`slot1_3` of `slot1_3@host`."""
    return name.partition("@")[0] if name and "@" in name else None


def is_ip(name: str) -> bool:
    return _NUMERIC.fullmatch(name) is not None


def is_loopback(name: str) -> bool:
    return name.startswith("127.") or name in ("::1", "localhost")


def short_name(name: str) -> str:
    return name if is_ip(name) else name.partition(".")[0]
