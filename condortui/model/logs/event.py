"""One log record that was understood."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NamedTuple

from condortui.model.logs.kinds import Kind, Severity

# A stamp's basis says what it counts from. These are plain numbers and not an enum, because they are read very often.
LOCAL: Final = 0
REPEATED: Final = 1  # Local, in the second pass of the hour that ends daylight saving.
UTC: Final = 2
UNDATED: Final = 3  # The line has no time of day; the stamp is when its file was written.

# These stand in for a daemon's name in the logs that no daemon writes.
EVENT_LOG: Final = "eventlog"
KERNEL: Final = "kernel"
CENSUS: Final = "census"
SYSTEMD: Final = "systemd"
COMMAND: Final = "command"  # One of HTCondor's tools, whose error someone pasted.

NO_STAMP: Final = "--/--/-- --:--:--"
"""Stands in for the time of a pasted line that has none."""

_DATE_OR_EPOCH = r"\(?\d[\d/.-]+\)?"
_TIME_OF_DAY = r"[ T]\d+:[\d:.]+(?:Z|[+-][\d:]{4,5})?(?: ?\.\d{3,6}(?= ))?"
_TAG = r"\([^)\s]*\):? ?"  # Such as (pid:81) or (D_ALWAYS).
_HEADER = re.compile(rf"^(?:{NO_STAMP}|{_DATE_OR_EPOCH}(?:{_TIME_OF_DAY})?) *(?:{_TAG})*\s*")
_LONGEST_BODY = 4000


@dataclass(frozen=True, slots=True, eq=False)
class Log:
    """A file and its rotated predecessors. There is one object for each, so identity is equality."""

    host: str
    file: str
    daemon: str


@dataclass(frozen=True, slots=True, eq=False)
class Message:
    """A catalogue entry: what a line looks like, what it means, and how we word it."""

    kind: Kind
    pattern: str  # It is matched just after the line's header. Its named groups become the event's fields.
    says: str  # A short wording with {field} blanks. {body} is the whole line, and {ended} is how a job exited.
    example: str  # A line without its header. The tests run it through the whole engine.
    severity: Severity = Severity.INFO
    first_only: bool = False  # It repeats for every job, so only the first in each log is read.

    def __post_init__(self) -> None:
        EVERY_MESSAGE.append(self)


EVERY_MESSAGE: list[Message] = []
"""In the order in which they were made."""


class Event(NamedTuple):
    stamp: float  # Seconds on the host's own clock face; `Clock.utc` gives the instant.
    seq: int  # Position in the log's text, so it does not depend on where chunks were cut.
    basis: int  # LOCAL, REPEATED, UTC or UNDATED.
    log: Log
    kind: Kind
    message: Message
    fields: Mapping[str, str]
    text: str
    job: str | None  # cluster.proc, as the line gives it
    slot: str | None
    pid: str | None

    @property
    def body(self) -> str:
        """The first line, without its header."""
        first_line, _, _ = self.text[:_LONGEST_BODY].partition("\n")
        return _HEADER.sub("", first_line, count=1)

    @property
    def reason(self) -> str:
        """The daemon's own words for why, on one line."""
        return _on_one_line(self.fields.get("reason", ""))


@lru_cache(1024)
def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def job_number(cluster: str | int, proc: str | int) -> str:
    """A job's id without the zeros that event logs pad it with."""
    return f"{int(cluster)}.{int(proc)}"
