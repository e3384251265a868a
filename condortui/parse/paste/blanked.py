"""Reads a line whose job ids, pids or addresses were blanked out, by trying stand-ins that the patterns accept."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from condortui.model.logs.blanks import BLANK

_ADDRESS = rf"<{BLANK}(?::\w+)?(?:\?[^<>\s]*)?>|(?:[xX]{{1,3}}\.){{3}}[xX]{{1,3}}"
# Stars at the start of a line are HTCondor's own.
_BLANKED = re.compile(rf"(?<=[\s(=:@#])(?:{_ADDRESS}|{BLANK}(?:\.(?:\d+|[xX*]+))?)(?![\w*]|\.\w)")
_MOST_BLANKS = 4  # Every mix of stand-ins is tried, so the work grows fast.
_NUMBER = "98765432109"  # With one more digit, it is a number that no log has.
_IDS = ("job", "pid")


class Filled(NamedTuple):
    text: str
    blanks: dict[str, str]  # What each stand-in replaced.

    def restored(self, fields: dict[str, str]) -> dict[str, str] | None:
        """The fields as the poster wrote them. None if a blank is a figure that the message needs, such as a status."""
        restored = {}
        for name, value in fields.items():
            if name not in _IDS and value.isdigit() and value in self.blanks:
                return None
            for stand_in, blank in self.blanks.items():
                value = value.replace(stand_in, blank)
            restored[name] = value
        return restored


def fillings(body: str) -> Iterator[Filled]:
    """The line with a number, a job id or an address in each blank, in every mix."""
    blanks = _BLANKED.findall(body)
    if not 0 < len(blanks) <= _MOST_BLANKS:
        return
    first, *between = _BLANKED.split(body)
    for stand_ins in product(*map(_stand_ins, range(len(blanks)))):
        text = first + "".join(stand_in + after for stand_in, after in zip(stand_ins, between, strict=True))
        yield Filled(text, dict(zip(stand_ins, blanks, strict=True)))


def is_stand_in(value: str | None) -> bool:
    return value is not None and value.startswith(_NUMBER)


def _stand_ins(index: int) -> tuple[str, ...]:
    number = f"{_NUMBER}{index}"
    return number, f"{number}.0", f"<{number}:1>"
