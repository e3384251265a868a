"""HTCondor's ways of naming a peer: sinful strings, slot names and free descriptions."""

import re
from functools import lru_cache
from typing import NamedTuple

from condortui.model.logs.blanks import is_blanked

_SINFUL = re.compile(r"<(?:\[(?P<six>[^\]]*)\]|(?P<four>[^:?<>\s]+)):[^?<>]*(?:\?(?P<query>[^<>]*))?>")
_NUMERIC = re.compile(r"[\d.]+|.*:.*")
_DESCRIBED = re.compile(
    r"(?:(?:daemon|collector|startd|schedd|negotiator|master|starter|shadow|at|host) )*(?P<name>\S+)"
)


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
    query = {}
    for item in (found["query"] or "").split("&"):
        key, _, value = item.partition("=")
        query[key] = value
    ip = found["six"] or found["four"] or ""
    alias = query.get("alias")
    if not alias or is_blanked(alias):
        alias = None
    return Address(ip, alias, _listed_ips(query.get("addrs", "")), brokered="CCBID" in query)


def _listed_ips(addrs: str) -> tuple[str, ...]:
    """From `192.0.2.1-9618+[2001-db8--1]-9618`, where a dash stands for each colon."""
    ips = []
    for item in addrs.split("+"):
        ip, _, _port = item.rpartition("-")
        if ip := ip.strip("[]"):
            ips.append(ip.replace("-", ":"))
    return tuple(ips)


@lru_cache(8192)
def peer_name(text: str) -> str | None:
    """The host name or IP in a description such as `collector cm.example.org:9618` or `startd at <...>`."""
    name = _peer_name(text)
    return None if name is None or is_blanked(name.strip("<>")) else name


def _peer_name(text: str) -> str | None:
    if address := parse_address(text):
        description, _, _ = text.partition("<")
        named = machine_name(description).strip() if "@" in description else None
        if named and is_blanked(named):
            named = None
        return address.alias or named or address.ip
    if not (found := _DESCRIBED.match(text.strip())):
        return None
    name, _, _query = machine_name(found["name"]).partition("?")
    name = name.strip("<>()'\",.")
    if name.startswith("["):
        ipv6, _, _port = name.removeprefix("[").partition("]")
        return ipv6
    if name.count(":") == 1:  # More than one is an IPv6 address, which has no port unless it is in brackets.
        name, _, _port = name.partition(":")
    return name or None


def slot_name(name: str | None) -> str | None:
    """`slot1_3` of `slot1_3@host`, and `slot1_3@second` of `slot1_3@second@host`."""
    slot, at, _ = (name or "").rpartition("@")
    return slot if at else None


def machine_name(name: str) -> str:
    """`host` of `slot1_3@host`, or of `host`."""
    _, _, machine = name.rpartition("@")
    return machine


def is_ip(name: str) -> bool:
    return _NUMERIC.fullmatch(name) is not None


def is_loopback(name: str) -> bool:
    return name.startswith("127.") or name in ("::1", "localhost")


def short_name(name: str) -> str:
    if is_ip(name):
        return name
    short, _, _domain = name.partition(".")
    return short
