"""One log record that was understood."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, NamedTuple

from condortui.model.kinds import Kind, Severity

# What a stamp counts from. Plain numbers, because every event's time is read many times.
LOCAL: Final = 0
REPEATED: Final = 1  # Local, in the second pass of the hour that ends daylight saving.
UTC: Final = 2
UNDATED: Final = 3  # The line has no time of day; the stamp is when its file was written.

EVENT_LOG: Final = "eventlog"
KERNEL: Final = "kernel"
CENSUS: Final = "census"

_HEADER = re.compile(r"^\(?\d[\d/.-]+\)?(?:[ T]\d+:[\d:.]+)? *(?:\([^)\s]*\):? ?)*\s*")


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
    pattern: str
    says: str
    example: str
    severity: Severity = Severity.INFO


class Event(NamedTuple):
    stamp: float  # Seconds on the host's own clock face; `Clock.utc` gives the instant.
    seq: int  # Position in the log's text, so it does not depend on where chunks were cut.
    basis: int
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
        return _HEADER.sub("", self.text[:4000].partition("\n")[0], 1)

    @property
    def reason(self) -> str:
        """The daemon's own words for why, on one line."""
        return " ".join(self.fields.get("reason", "").split())


def job_number(cluster: str | int, proc: str | int) -> str:
    return f"{int(cluster)}.{int(proc)}"
