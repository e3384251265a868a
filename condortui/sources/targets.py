"""SSH hosts as the command line and the config file name them."""

import re
from dataclasses import dataclass
from itertools import product
from math import prod

from condortui.model.intake import InputError
from condortui.model.words import one_line

MOST_HOSTS = 10_000

# A safe name does not start with a dash, and has no character that a shell or ssh's config treats specially.
_SAFE_HOST = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,252}")
_SAFE_USER = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,99}")
_TARGET = re.compile(
    r"(?:(?P<user>[^/:\s]+)@)?"
    r"(?:\[(?P<ipv6>[0-9a-fA-F]*:[0-9a-fA-F:]+)\]|(?P<host>[^:/]+))"
    r"(?::(?P<path>.*))?"
)
_BRACKETS = re.compile(r"\[(?P<ranges>\d[\d,-]*)\]")
_RANGE = re.compile(r"(?P<low>\d{1,9})(?:-(?P<high>\d{1,9}))?")


@dataclass(frozen=True, slots=True)
class Target:
    name: str  # The name that the user sees.
    host: str
    user: str | None = None
    log_dir: str | None = None
    discover: bool = False  # Ask this host for the pool's other hosts.
    discovered: bool = False  # A collector named it; the user did not.


def is_safe_host(name: str) -> bool:
    return _SAFE_HOST.fullmatch(name) is not None


def is_safe_user(name: str) -> bool:
    return _SAFE_USER.fullmatch(name) is not None


def parse_targets(text: str) -> list[Target]:
    """Reads `[USER@]HOST[:PATH]`, in which HOST may have ranges."""
    if found := _TARGET.fullmatch(text):
        hosts = _expand(found["ipv6"] or found["host"])
        user = found["user"]
        if all(map(is_safe_host, hosts)) and (user is None or is_safe_user(user)):
            return [Target(host, host, user, log_dir=found["path"] or None) for host in hosts]
    raise InputError(f"{one_line(text)}: there is no such file or folder, and it is not a host name")


def _expand(pattern: str) -> list[str]:
    """ep[01-03,7] is ep01, ep02, ep03 and ep7."""
    choices: list[list[str]] = []  # For each part of the name, the texts that it can be.
    position = 0
    for brackets in _BRACKETS.finditer(pattern):
        choices.append([pattern[position : brackets.start()]])
        choices.append(_numbers(brackets["ranges"], pattern))
        position = brackets.end()
    choices.append([pattern[position:]])
    if prod(map(len, choices)) > MOST_HOSTS:
        raise InputError(f"{one_line(pattern)}: this names more than {MOST_HOSTS:,} hosts, which is the limit")
    return ["".join(parts) for parts in product(*choices)]


def _numbers(ranges: str, pattern: str) -> list[str]:
    bad_range = InputError(f"{one_line(pattern)}: write a range from low to high, as in ep[01-40]")
    numbers: list[str] = []
    for part in ranges.split(","):
        found = _RANGE.fullmatch(part)
        if found is None:
            raise bad_range
        low = int(found["low"])
        high = int(found["high"] or low)
        if high < low:
            raise bad_range
        high = min(high, low + MOST_HOSTS)  # This is enough to be refused, without building a huge list.
        numbers += [str(number).zfill(len(found["low"])) for number in range(low, high + 1)]
    return numbers
