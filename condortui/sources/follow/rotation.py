"""Keeps our place in one log while HTCondor rotates its files. Nothing here reads a file; the follower does that.

A log is a chain of files, such as `StartLog.old` and then `StartLog`. It is always in one of two states:

    SEARCHING --- `place` found a file with something to read ---> READING
    READING ----- the name now leads to another file, or --------> SEARCHING
                  a rotated file was read to its end

`place` is given a probe of every file in the chain, and takes one of three steps:

1. Resume. A file holds the cursor. Go on in it or, if it is rotated and fully read, in the next newer file.
2. Start. There is no cursor yet. Begin in the oldest file that is neither finished nor history to leave out.
3. Start again after a gap. No file holds the cursor, so lines may be lost. Say why, and then start.
"""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from condortui.model.logs.event_log_header import header_length
from condortui.sources.follow.cursor import HEAD_SIZE, Cursor, is_same_file
from condortui.sources.follow.folder import Stat
from condortui.sources.secrets.secrets import clean

_FINISHED_FILES_REMEMBERED = 1000


class Phase(Enum):
    SEARCHING = auto()
    READING = auto()


class Gap(StrEnum):
    """Why lines may be missing."""

    ROTATED_TWICE = "it rotated more than once between two reads"
    TRUNCATED = "it was truncated or replaced"


class LogFile(NamedTuple):
    name: str
    stat: Stat


class Position(NamedTuple):
    head: bytes  # The first bytes of the file.
    offset: int


class Probe(NamedTuple):
    """Two small reads from one file, which are enough to tell which file it is."""

    name: str
    size: int
    head: bytes
    at_cursor: bytes  # What this file has at the place of the cursor's tail, and one byte more.

    @property
    def is_recognisable(self) -> bool:
        """A file with less than one line, apart from a header, cannot be told from others yet."""
        return b"\n" in self.head[header_length(self.head) :] or len(self.head) == HEAD_SIZE

    def holds(self, cursor: Cursor) -> bool:
        in_header = max(0, header_length(cursor.head) - (cursor.offset - len(cursor.tail)))  # Bytes of the tail.
        return is_same_file(self.head, cursor.head) and self.at_cursor[in_header:].startswith(cursor.tail[in_header:])

    def has_more_after(self, cursor: Cursor) -> bool:
        return len(self.at_cursor) > len(cursor.tail)


@dataclass(slots=True)
class FollowedLog:
    base: str  # The name of the file that the daemon writes to.
    history_to_skip: int = 0  # In bytes, from the start of the oldest file.
    files: list[LogFile] = field(default_factory=list)  # Oldest first.
    state: Phase = Phase.SEARCHING
    cursor: Cursor | None = None
    oldest_given: Position | None = None  # Where the oldest line that was given out starts.
    is_partial: bool = False  # Some history was left out.
    check_again: bool = False  # Read it in the next poll, even if the listing has not changed.
    finished_heads: deque[bytes] = field(default_factory=lambda: deque(maxlen=_FINISHED_FILES_REMEMBERED))

    def is_rotated(self, name: str) -> bool:
        return name != self.base

    def has_lost_its_place(self, probes: list[Probe]) -> bool:
        return self.cursor is not None and not any(probe.holds(self.cursor) for probe in probes)

    def place(self, probes: list[Probe]) -> Gap | None:
        """Chooses the file to read next, from probes in the order of `files`. With none to read, it stays SEARCHING."""
        if not probes:
            return None
        if self.cursor is None:
            self._start(probes)
            return None
        for index, probe in enumerate(probes):
            if probe.holds(self.cursor):
                self._resume(self.cursor, probe, newer=probes[index + 1 :])
                return None
        gap = self._why_the_cursor_is_gone(probes)
        self.cursor = None
        self._start(probes)
        return gap

    def take_lines(self, cursor: Cursor, data: bytes, at_end: bool) -> str:
        """Returns the whole lines in `data`, which starts at the cursor, and moves the cursor past them."""
        # Nobody will complete the last line of a rotated file, so it counts as whole.
        file_is_finished = at_end and self.is_rotated(cursor.name)
        end = len(data) if file_is_finished else data.rfind(b"\n") + 1
        if end == 0 and not at_end:
            return cursor.handle_long_line(data)
        start = 0
        if cursor.mid_line and end > 0:
            start = self._skip_rest_of_line(cursor, data)
        lines = data[start:end]
        if lines and not lines.endswith(b"\n"):
            lines += b"\n"
        text = clean(lines)
        cursor.move(data, end)  # This comes last, so that a retry after a bug loses no line.
        if end > 0:
            cursor.mid_line = False
        return text

    def _resume(self, cursor: Cursor, file: Probe, newer: list[Probe]) -> None:
        cursor.name, cursor.tail = file.name, file.at_cursor[: len(cursor.tail)]
        if file.has_more_after(cursor) or not self.is_rotated(file.name):
            self.state = Phase.READING
            return
        # Stay in the old file until a newer one has a line, because the daemon may still add to the old one.
        # A file that was renamed between two probes is seen under both names.
        unread = (probe for probe in newer if probe.is_recognisable and not is_same_file(file.head, probe.head))
        next_file = next(unread, None)
        if next_file is not None:
            self.finished_heads.append(file.head)
            self.cursor = Cursor(next_file.name, next_file.head)
            self.state = Phase.READING

    def _why_the_cursor_is_gone(self, probes: list[Probe]) -> Gap:
        """A rotated file that we never read has taken the place of the one that we were reading."""
        older_files = probes[:-1]
        if any(probe.is_recognisable and probe.head not in self.finished_heads for probe in older_files):
            return Gap.ROTATED_TWICE
        return Gap.TRUNCATED

    def _start(self, probes: list[Probe]) -> None:
        for probe in self._after_finished_files(probes):
            if not probe.is_recognisable:
                continue
            if self.is_rotated(probe.name) and self.history_to_skip >= probe.size:
                self._skip_whole_file(probe)
            else:
                self._start_in(probe)
                return

    def _after_finished_files(self, probes: list[Probe]) -> list[Probe]:
        first_unread = 0
        for index, probe in enumerate(probes):
            if self.is_rotated(probe.name) and probe.is_recognisable and probe.head in self.finished_heads:
                first_unread = index + 1
        return probes[first_unread:]

    def _skip_whole_file(self, file: Probe) -> None:
        self.history_to_skip -= file.size
        self.finished_heads.append(file.head)
        self.is_partial = True

    def _start_in(self, file: Probe) -> None:
        start = min(self.history_to_skip, file.size)
        if start == 0:
            self.cursor = Cursor(file.name, file.head)
        else:
            # Begin one byte early. If that byte ends a line, skipping the rest of the line loses nothing.
            self.cursor = Cursor(file.name, file.head, offset=start - 1, mid_line=True)
            self.is_partial = True
        if self.oldest_given is None:
            self.oldest_given = Position(file.head, start)
        self.history_to_skip = 0
        self.state = Phase.READING

    def _skip_rest_of_line(self, cursor: Cursor, data: bytes) -> int:
        """Returns where the next line starts in `data`."""
        line_end = data.find(b"\n")
        next_line = len(data) if line_end < 0 else line_end + 1
        oldest = self.oldest_given
        if oldest is not None and oldest.offset == cursor.offset + 1:
            # This is the line that `_start_in` cut, so the oldest line given out is the next one.
            self.oldest_given = Position(oldest.head, cursor.offset + next_line)
        return next_line
