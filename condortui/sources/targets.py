"""SSH hosts as the command line and the config file name them."""

import re
from dataclasses import dataclass
from itertools import product
from math import prod

from condortui.model.intake import InputError
from condortui.model.words import one_line

MOST_HOSTS = 10_000

# No leading dash and nothing that a shell or ssh's config treats specially.
_HOST = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,252}")
_USER = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,99}")
_RANGE = re.compile(r"\[(\d[\d,-]*)\]")
_TARGET = re.compile(
    r"(?:(?P<user>[^/:\s]+)@)?(?:\[(?P<six>[0-9a-fA-F]*:[0-9a-fA-F:]+)\]|(?P<host>[^:/]+))(?::(?P<path>.*))?"
)


@dataclass(frozen=True, slots=True)
class Target:
    name: str  # As shown.
    host: str
    user: str | None = None
    log_dir: str | None = None
    discover: bool = False


def is_safe_host(name: str) -> bool:
    return _HOST.fullmatch(name) is not None


def is_safe_user(name: str) -> bool:
    return _USER.fullmatch(name) is not None


def parse_targets(text: str) -> list[Target]:
    found = _TARGET.fullmatch(text)
    hosts = _expand(found["six"] or found["host"]) if found else [""]
    if not found or not all(map(is_safe_host, hosts)) or (found["user"] and not is_safe_user(found["user"])):
        raise InputError(f"{one_line(text)}: no such file or folder, and not a host name")
    return [Target(host, host, found["user"], found["path"] or None) for host in hosts]


def _expand(pattern: str) -> list[str]:
    """ep[01-03,7] is ep01, ep02, ep03 and ep7."""
    pieces = _RANGE.split(pattern)
    choices = [_numbers(piece, pattern) if index % 2 else [piece] for index, piece in enumerate(pieces)]
    if prod(map(len, choices)) > MOST_HOSTS:
        raise InputError(f"{one_line(pattern)}: more than {MOST_HOSTS:,} hosts")
    return ["".join(parts) for parts in product(*choices)]


def _numbers(ranges: str, pattern: str) -> list[str]:
    numbers: list[str] = []
    for part in ranges.split(","):
        if not (found := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)) or int(found[2] or found[1]) < int(found[1]):
            raise InputError(f"{one_line(pattern)}: write a range from low to high, as in ep[01-40]")
        low, high = int(found[1]), int(found[2] or found[1])
        numbers += [str(n).zfill(len(found[1])) for n in range(low, min(high, low + MOST_HOSTS) + 1)]
    return numbers
