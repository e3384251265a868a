"""Small pieces of English that findings, verdicts and screens share."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SINFUL_DETAIL = re.compile(r"(<[^<>?\s]{1,80})\?[^<>\s]*>")


def visible(text: str) -> str:
    """Control characters as their pictures, so that text cannot drive a terminal."""
    return _CONTROL.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else f"\\u{ord(c[0]):04x}", text)


def one_line(text: str) -> str:
    """A name from outside, fit to stand in a label."""
    return visible(text).replace("\n", "␊").replace("\t", "␉")


def without_backticks(text: str) -> str:
    """Backticks mark our own commands, so one that came from a log is spelt out."""
    return text.replace("`", "\\u0060")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    items = list(dict.fromkeys(names))
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration(seconds: float) -> str:
    seconds = max(0, round(seconds))
    for size, unit, least in ((86400, "d", 2), (3600, "h", 2), (60, "m", 2)):
        if seconds >= size * least:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def brief(text: str, most: int = 300) -> str:
    """Log text fit for a sentence: one line, addresses without their details, and not too long."""
    text = _SINFUL_DETAIL.sub(r"\1>", " ".join(text[:4000].split()))
    return text if len(text) <= most else text[: most - 1] + "…"


def natural(name: str) -> tuple[str, ...]:
    """Sorts ep2 before ep10."""
    return tuple(part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name))
