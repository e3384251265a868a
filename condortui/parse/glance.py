"""Tells at a glance which lines of a daemon's log may mean something.

A log repeats a few sentences with other numbers. So each line's digits are turned into zeros, and each such shape is
looked at only once. For every later line of that shape, the work is one lookup in native code.
"""

import re
import string
from collections.abc import Iterable
from functools import cache
from itertools import compress
from typing import Final

from condortui.model.jobs.arguments import TELLING_WORDS
from condortui.model.logs.log_type import Lifetime
from condortui.model.logs.registry import log_type_of
from condortui.parse.catalogue import FIRST_ONLY, leads, messages_of
from condortui.parse.catalogue.common import ANYWHERE
from condortui.parse.header import record_start, scanner
from condortui.parse.unfamiliar import has_an_error_word

# What a shape may be. These are plain bits and not flags of an enum, because they are tested very often.
KNOWN: Final = 1  # It starts as some message of the catalogue does.
SUSPECT: Final = 2  # It has an error word.
HAS_A_MESSAGE: Final = 4  # It has the words of a message that counts anywhere in a line.
HAS_A_FIRST: Final = 8  # Or of one that counts only the first time.
TELLS_OF_A_NEIGHBOUR: Final = 16  # The line above or below it means something too.
HAS_ARGUMENTS: Final = 32  # It may be part of an event, and may hold a job's arguments.

RECONFIG = "Got SIGHUP"
BAD_END = re.compile(r" (?:EXITING WITH STATUS (?!0|99)|Warning is fatal)")

_AS_ZEROS = bytes.maketrans(string.digits.encode(), b"0" * len(string.digits))
_SHAPES_KEPT = 20_000
_LONGEST_KEPT = 1000


def shape_of(text: str) -> bytes:
    """It has one byte for each character, so a position in it is a position in the text."""
    return text.encode("ascii", "replace").translate(_AS_ZEROS)


class Glances(dict[bytes, int]):
    """By the shape of a line. It is 0 for most."""

    def __init__(self, daemon: str, time_format: str | None, has_slots: bool) -> None:
        time_format = time_format and shape_of(time_format).decode()
        self._start, self._record = record_start(time_format), scanner(time_format, has_slots)
        self._leads = _shapes_of(lead for message in messages_of(daemon) for lead in leads(message))
        self._anywhere = _shapes_of(lead for message in ANYWHERE for lead in leads(message))
        self._firsts = _shapes_of(lead for message in FIRST_ONLY.get(daemon, ()) for lead in leads(message))
        ends_matter = log_type_of(daemon).lifetime is not Lifetime.PER_JOB
        self._beside_a_telling_line = (
            (RECONFIG, "EXITING WITH STATUS", "Warning is fatal") if ends_matter else (RECONFIG,)
        )

    def __missing__(self, shape: bytes) -> int:
        glance = self._at(shape.decode())
        if len(self) >= _SHAPES_KEPT:
            self.clear()
        if len(shape) <= _LONGEST_KEPT:
            self[shape] = glance
        return glance

    def _at(self, line: str) -> int:
        record = self._record.match(f"\n{line}") if self._start.match(line) else None
        has_arguments = HAS_ARGUMENTS if _ARGUMENTS.search(line) else 0
        if record is None:
            return has_arguments
        holds = {
            KNOWN: record["body"] is None or record["body"].startswith(self._leads),
            SUSPECT: has_an_error_word(line),
            HAS_A_MESSAGE: any(lead in line for lead in self._anywhere),
            HAS_A_FIRST: any(lead in line for lead in self._firsts),
            TELLS_OF_A_NEIGHBOUR: any(words in line for words in self._beside_a_telling_line),
        }
        glance = sum(compress(holds, holds.values()))
        return glance and glance | has_arguments


glances = cache(Glances)


def _shapes_of(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple({shape_of(text).decode() for text in texts})


_ARGUMENTS = re.compile("|".join(map(re.escape, _shapes_of(TELLING_WORDS))))
