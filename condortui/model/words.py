"""Small pieces of English that findings, verdicts and screens share."""

import re
from collections.abc import Iterable

from condortui.model.lengths import DAY, HOUR, MINUTE

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400  # Where Unicode keeps a picture of each ASCII control character.
_SINFUL_DETAIL = re.compile(r"(<[^<>?\s]{1,80})\?[^<>\s]*>")


def visible(text: str) -> str:
    """Control characters as their pictures, so that text cannot drive a terminal."""
    return _CONTROL.sub(_picture, text)


def _picture(control: re.Match[str]) -> str:
    number = ord(control[0])
    return chr(_CONTROL_PICTURES + number) if number < ord(" ") else f"\\u{number:04x}"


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
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def duration(seconds: float) -> str:
    """For a narrow column: "90s", "5m"."""
    count, unit = _in_largest_unit(seconds)
    return f"{count}{unit[0]}"


def length_of_time(seconds: float) -> str:
    """For a sentence: "90 s", "5 min"."""
    count, unit = _in_largest_unit(seconds)
    return f"{count} {unit}"


def _in_largest_unit(seconds: float) -> tuple[int, str]:
    """A unit is used from two of it upwards, because "1 h" could be nearly two."""
    seconds = max(0, round(seconds))
    for size, unit in ((DAY, "days"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * size:
            return seconds // size, unit
    return seconds, "s"


def brief(text: str, most: int = 300) -> str:
    """Log text fit for a sentence: one line, addresses without their details, and not too long.

    It is cut between words where it can be, so that no path or URL is left half quoted.
    """
    text = _SINFUL_DETAIL.sub(r"\1>", " ".join(text[:4000].split()))
    if len(text) <= most:
        return text
    whole_words = text[:most].rpartition(" ")[0]
    return (whole_words or text[: most - 1]) + "…"


def natural(name: str) -> tuple[str, ...]:
    """Sorts ep2 before ep10."""
    return tuple(part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name))


def size_in_words(kilobytes: float) -> str:
    amount, unit = float(kilobytes), "KB"
    for larger in ("MB", "GB", "TB"):
        if amount >= 1024:
            amount, unit = amount / 1024, larger
    number = f"{amount:.1f}".removesuffix(".0")
    return f"{number} {unit}"


def memory_in_words(megabytes: float) -> str:
    return size_in_words(megabytes * 1024) if megabytes else "0 MB"
