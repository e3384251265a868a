"""A reading position in one log file, which can be found again after the file is renamed.

Names change with rotation, and file systems reuse inodes. So a cursor knows its file by content: by the file's first
bytes, and by the bytes just before the position.
"""

from dataclasses import dataclass

from condortui.model.intake import GAP_MARK
from condortui.model.logs.event_log_header import header_length
from condortui.sources.follow.folder import Span
from condortui.sources.saved import limits

HEAD_SIZE = 2048  # The number of bytes that are compared to recognise a file: an event log's header, and much more.
MARK_SIZE = 256  # And to recognise a place in it.
BLOCK_SIZE = 256 * 1024  # The usual limit of one read.

_GROWTH_ALLOWANCE = 8192  # A file may have grown since it was listed, so a read asks for this much more.


def is_same_file(head_now: bytes, head_before: bytes) -> bool:
    """A log only grows, except that the global event log's header is written again."""
    header = header_length(head_before)
    return head_now[header:].startswith(head_before[header:])


@dataclass(slots=True)
class Cursor:
    name: str  # The file's name when it was last found.
    head: bytes  # The file's first bytes.
    offset: int = 0
    tail: bytes = b""  # The bytes just before `offset`.
    mid_line: bool = False  # The start of the current line was skipped, so its rest must be skipped too.
    in_long_line: bool = False  # The last read held no line end, so the next must be larger.

    def next_read(self, listed_size: int) -> Span:
        """Starts with the tail, so that the reply shows whether this is still the same file."""
        unread = listed_size - self.offset
        listing_is_out_of_date = unread <= -_GROWTH_ALLOWANCE
        if self.in_long_line:
            length = limits.LINE
        elif listing_is_out_of_date:
            length = BLOCK_SIZE
        else:
            length = min(BLOCK_SIZE, max(unread, 0) + _GROWTH_ALLOWANCE)
        return self.tail_and(length, self.name)

    def tail_and(self, length: int, name: str) -> Span:
        """The place of the tail in the file `name`, and `length` bytes after it."""
        return Span(name, self.offset - len(self.tail), len(self.tail) + length)

    def recognises(self, reply: bytes) -> bool:
        """Whether the reply to `next_read` came from the cursor's own file."""
        return reply.startswith(self.tail) if self.offset else is_same_file(reply, self.head)

    def move(self, data: bytes, length: int) -> None:
        """Moves past the first `length` bytes of `data`, which starts at the cursor."""
        if self.offset <= len(self.head) < HEAD_SIZE:
            # The file was short when it was found. A longer head tells it apart from other files more surely.
            start_of_file = (self.head[: self.offset] + data[:length])[:HEAD_SIZE]
            if len(start_of_file) > len(self.head):
                self.head = start_of_file
        self.offset += length
        self.tail = (self.tail + data[max(0, length - MARK_SIZE) : length])[-MARK_SIZE:]
        self.in_long_line = False

    def handle_long_line(self, data: bytes) -> str:
        """For a full read with no line end. Returns a gap line when it starts to skip a line that is over the limit."""
        if len(data) < limits.LINE:
            self.in_long_line = True
            return ""
        already_skipping = self.mid_line
        self.mid_line = True
        self.move(data, len(data))
        if already_skipping:
            return ""
        return f"{GAP_MARK}a line was longer than {limits.LINE:,} bytes\n"
