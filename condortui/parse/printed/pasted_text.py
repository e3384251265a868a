"""A pasted text, and what its readers have found in it so far."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from condortui.model.jobs.job import STAND_IN_CLUSTER
from condortui.model.logs.event import job_number
from condortui.parse.event_log import EVENT_HEADER
from condortui.parse.paste.paste_headings import Origin, is_heading
from condortui.parse.paste.paste_shapes import daemon_header
from condortui.parse.paste.paste_unstamped import is_personal
from condortui.parse.stamps import Stamps

Ad = dict[str, str]
"""By the attribute's name in lower case. Each value is as `-long` prints it."""

PROMPT = re.compile(
    r"(?:[^$#%]{0,100}[$#%>] ?(?:sudo )?(?:\S*/)?|(?=\w+(?: +-| +\S+$|$)))(?P<program>condor_[a-z_]+)(?: .*)?"
)
"""A line on which someone typed a command."""

_EVENT = re.compile(EVENT_HEADER)
_JOB_NUMBER = re.compile(r"(?P<cluster>\d{1,9})\.(?P<proc>\d{1,9})")
_MOST_WRAPPED_LINES = 40


@dataclass
class MatchCounts:
    """What `condor_q -better-analyze` counted for one job."""

    steps: dict[int, tuple[int, str]] = field(default_factory=dict)  # The slots that meet each clause, and its text.
    slots: int | None = None
    willing: int | None = None  # Whether or not they are in use.
    refusing: int = 0


@dataclass
class Paste:
    time_format: str | None = None
    lines: list[str] = field(default_factory=list)  # Without a mail's quote marks, or space at either end.
    left_until: int = 0  # The lines up to this index are an ad of some other sort.
    schedd: str = ""  # The one that the last heading of `condor_q` named.
    program: str = ""  # The one at the last prompt, until something is read.
    columns: list[str] = field(default_factory=list)  # Of the last table of batches.
    at: float = 0.0  # When the tools ran, if the text says.
    stamps: Stamps = field(default_factory=Stamps)
    has_a_queue: bool = False  # Even an empty one.
    jobs: dict[tuple[str, str], Ad] = field(default_factory=dict)  # By schedd and number.
    counts: dict[tuple[str, str], MatchCounts] = field(default_factory=dict)
    slots: list[Ad] = field(default_factory=list)
    logs: defaultdict[Origin, list[str]] = field(default_factory=lambda: defaultdict(list))
    _unnumbered: Iterator[int] = field(default_factory=count)

    def number(self, text: str = "") -> str:
        """A job's number, or a new stand-in if it was blanked out or is not given."""
        if found := _JOB_NUMBER.fullmatch(text):
            return job_number(found["cluster"], found["proc"])
        return job_number(STAND_IN_CLUSTER, next(self._unnumbered))

    def job(self, number: str) -> Ad:
        """All that the text has said of the job so far, for a reader to add to."""
        self.has_a_queue = True
        cluster, _, proc = number.partition(".")
        return self.jobs.setdefault((self.schedd, number), {"clusterid": cluster, "procid": proc})

    def instant(self, text: str) -> str:
        """A time as an ad has it. Tables leave out the year and the seconds."""
        stamp = self.stamps.peek(text if text.count(":") > 1 else f"{text}:00")
        return f"{stamp.seconds:.0f}" if stamp else "undefined"

    def line(self, index: int) -> str:
        return self.lines[index] if 0 <= index < len(self.lines) else ""

    def next_with_text(self, index: int) -> int:
        return next((at for at in range(index, len(self.lines)) if self.lines[at]), len(self.lines))

    def starts_a_record(self, line: str) -> bool:
        return bool(daemon_header(self.time_format).match(line) or _EVENT.match(line))

    def unwrapped(self, index: int, starts_anew: re.Pattern[str]) -> tuple[str, int]:
        """A line with those that a mail or a terminal wrapped from it, and the index after them."""
        end = index + 1
        while end - index < _MOST_WRAPPED_LINES and (line := self.line(end)):
            is_prose = is_personal(line) or is_heading(line)
            if is_prose or starts_anew.match(line) or self.starts_a_record(line) or PROMPT.fullmatch(line):
                break
            end += 1
        return " ".join(self.lines[index:end]), end
