"""Follows every log in a folder through growth, rotation and truncation, by polling.

A poll has three steps, each done for all logs together, because every request to a remote folder is a round trip:

1. List the folder, to see which logs have changed.
2. Search: for logs that do not know which file to read, probe their files. `rotation.py` decides from the probes.
3. Read one block from each of the others.

Steps 2 and 3 repeat until nothing is left. A cursor moves only past whole lines and only on a complete reply, so a
poll that fails halfway loses nothing and repeats nothing.
"""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from condortui.model.intake import GAP_MARK, Chunk
from condortui.model.logs.files import FILES, MATCH_LOG, daemon_of, is_off_limits, log_of
from condortui.model.words import one_line
from condortui.sources.follow.backfill import allowances
from condortui.sources.follow.cursor import BLOCK_SIZE, HEAD_SIZE, Cursor, is_same_file
from condortui.sources.follow.folder import Folder, Span, Stat
from condortui.sources.follow.rotation import FollowedLog, LogFile, Phase, Position, Probe
from condortui.sources.saved.text_forms import why_not_lines
from condortui.sources.secrets.secrets import clean

_PACKED = (".gz", ".bz2", ".xz")
CANNOT_LOG = "dprintf() had a fatal error, and left this empty file\n"

_MOST_BYTES_PER_ROUND = 16 * BLOCK_SIZE
_DELETED_LOGS_KEPT = 100
_MOST_ROUNDS_PER_POLL = 10_000  # A poll must end even if the files never stop changing.

Chain = list[LogFile]
"""A log's files, oldest first."""


class _Read(NamedTuple):
    log: FollowedLog
    cursor: Cursor
    span: Span


def is_log_name(name: str) -> bool:
    base = log_of(name).log
    return not is_off_limits(name) and (daemon_of(base) is not None or base.endswith(".log"))


def is_empty_failure_file(log: str, size: int) -> bool:
    """A daemon that cannot write its log leaves such a file. On a full disk the file stays empty."""
    return log.startswith("dprintf_failure.") and size == 0


class Follower:
    def __init__(
        self, host: str, folder: Folder, backfill: float = inf, wanted: Callable[[str], bool] = is_log_name
    ) -> None:
        self.host = host
        self.folder = folder
        self.unreadable: dict[str, str] = {}  # The reason, by file name.
        self.partial: set[str] = set()  # Logs whose beginning was left out.
        self._not_lines: dict[str, str] = {}  # Why a file that can be opened is not lines of text, by its name.
        self._backfill = backfill
        self._wanted = wanted
        self._listing: dict[str, Stat] = {}
        self._logs: dict[str, FollowedLog] = {}
        self._pending: dict[str, FollowedLog] = {}  # The logs that may have something new.

    @property
    def logs(self) -> list[str]:
        return [base for base, log in self._logs.items() if log.files]

    @property
    def not_read(self) -> dict[str, str]:
        """The reason, by file name: the files that cannot be opened, and those that are not lines of text."""
        return self._not_lines | self.unreadable

    def poll(self) -> Iterator[Chunk]:
        """Everything that is new. The caller may stop early; the rest comes with the next poll."""
        yield from self._notice_changes()
        for _ in range(_MOST_ROUNDS_PER_POLL):
            if searching := self._pending_in(Phase.SEARCHING):
                yield from self._search(searching)
            reading = self._pending_in(Phase.READING)
            if not reading:
                return
            if any(log.base == FILES["negotiator"] for log in reading):
                # Of a line that is in both logs the first copy is kept, and NegotiatorLog's says more.
                reading = [log for log in reading if log.base != MATCH_LOG]
            yield from self._read(reading)

    def older(self, base: str) -> str:
        """The lines before the oldest that were given out; empty if there are none."""
        log = self._logs.get(base)
        if log is None or log.oldest_given is None:
            return ""
        oldest = log.oldest_given
        files = self._chains(self.folder.listing()).get(base, [])
        heads = [_data_of(reply) for reply in self.folder.read([_head_of(file) for file in files])]
        index = next((index for index, head in enumerate(heads) if is_same_file(head, oldest.head)), None)
        if index is None:
            return ""
        end = oldest.offset
        if end == 0 and index > 0:  # This file was given out from its start, so go to the one before it.
            index -= 1
            end = files[index].stat.size
        if end == 0:
            return ""
        start = max(0, end - BLOCK_SIZE)
        (reply,) = self.folder.read([Span(files[index].name, start, end - start)])
        data = _data_of(reply)
        first_whole_line = data.find(b"\n") + 1 if start > 0 else 0
        log.oldest_given = Position(heads[index], start + first_whole_line)
        return clean(data[first_whole_line : data.rfind(b"\n") + 1])

    def _pending_in(self, state: Phase) -> list[FollowedLog]:
        return [log for log in self._pending.values() if log.state is state]

    def _chains(self, listing: dict[str, Stat]) -> dict[str, Chain]:
        chains: dict[str, Chain] = {}
        for name in sorted(filter(self._wanted, listing), key=log_of):
            if not name.endswith(_PACKED):
                base = log_of(name).log
                chains.setdefault(base, []).append(LogFile(name, listing[name]))
        return chains

    # Step 1: list the folder.

    def _notice_changes(self) -> Iterator[Chunk]:
        for base, log in self._logs.items():
            if log.check_again:
                log.check_again = False
                self._pending[base] = log
        listing = self.folder.listing()
        if listing == self._listing:
            return
        self._listing = listing
        chains = self._chains(listing)
        empty_failure_files = self._add_new_logs(chains)
        for base, log in self._logs.items():
            files = chains.get(base, [])
            if files != log.files:
                log.files = files
                # File times have whole seconds, so a second change in the same second might not show in a listing.
                log.check_again = True
                self._pending[base] = log
        self._forget_deleted_logs()
        self._pending = dict(sorted(self._pending.items()))
        self.unreadable = {name: reason for name, reason in self.unreadable.items() if name in listing}
        self._not_lines = {name: reason for name, reason in self._not_lines.items() if name in listing}
        for log in empty_failure_files:
            yield self._chunk(log, CANNOT_LOG)

    def _forget_deleted_logs(self) -> None:
        """The latest keep their cursors, so that a file that was away for a moment is not read twice."""
        deleted = [base for base, log in self._logs.items() if not log.files and base not in self._pending]
        for base in deleted[:-_DELETED_LOGS_KEPT]:
            del self._logs[base]
            self.partial.discard(base)

    def _add_new_logs(self, chains: dict[str, Chain]) -> list[FollowedLog]:
        """Returns those that are empty failure files. Only the logs of the first listing lose any history."""
        sizes = {
            base: sum(file.stat.size for file in files) for base, files in chains.items() if base not in self._logs
        }
        to_read = sizes if self._logs else allowances(sizes, self._backfill)
        for base, size in sizes.items():
            self._logs[base] = FollowedLog(base, history_to_skip=size - to_read[base])
        return [self._logs[base] for base, size in sizes.items() if is_empty_failure_file(base, size)]

    # Step 2: search.

    def _search(self, logs: list[FollowedLog]) -> Iterator[Chunk]:
        replies = self._probe(logs)
        chains_now = self._chains(self.folder.listing())
        gap_lines = []
        for log in logs:
            files_now = chains_now.get(log.base, [])
            for file in log.files:
                self._note_if_unreadable(file.name, replies[_head_of(file)])
                self._note_if_not_lines(file.name, _data_of(replies[_head_of(file)]))
            probes = [_probe_of(file, log.cursor, replies) for file in log.files]
            older_files_moved = files_now[:-1] != log.files[:-1]
            if _names(files_now) != _names(log.files) or (older_files_moved and log.has_lost_its_place(probes)):
                # It rotated while we probed, so the replies cannot be trusted. It stays pending, to be probed again.
                log.files = files_now
                continue
            if files_now != log.files:
                log.files = files_now
                log.check_again = True
            if log.files and log.files[-1].name in self.unreadable:
                log.check_again = True  # A change of permissions does not show in a listing.
            elif gap := log.place(probes):
                gap_lines.append(self._chunk(log, f"{GAP_MARK}{gap}\n"))
            if log.is_partial:
                self.partial.add(log.base)
            if log.state is Phase.SEARCHING:  # There is nothing to read until a file changes.
                del self._pending[log.base]
        yield from gap_lines

    def _probe(self, logs: list[FollowedLog]) -> dict[Span, bytes | OSError]:
        """Goes from newest to oldest, as rotation does. A file renamed meanwhile is then seen twice, never missed."""
        spans = []
        for log in logs:
            for file in reversed(log.files):
                spans += [_head_of(file), _place_of(log.cursor, file)]
        return dict(zip(spans, self.folder.read(spans), strict=True))

    # Step 3: read.

    def _read(self, logs: list[FollowedLog]) -> Iterator[Chunk]:
        reads = self._next_reads(logs)
        replies = self.folder.read([read.span for read in reads])
        for (log, cursor, span), reply in zip(reads, replies, strict=True):
            self._note_if_unreadable(span.name, reply)
            if isinstance(reply, OSError) or not cursor.recognises(reply):
                log.state = Phase.SEARCHING
                continue
            if span.offset == 0:
                self._note_if_not_lines(span.name, reply)
            at_end = len(reply) < span.length
            text = log.take_lines(cursor, reply[len(cursor.tail) :], at_end)
            if at_end and log.is_rotated(cursor.name):
                log.state = Phase.SEARCHING
            elif at_end:
                del self._pending[log.base]
            if text or at_end:
                yield self._chunk(log, text, caught_up=at_end)

    def _next_reads(self, logs: list[FollowedLog]) -> list[_Read]:
        reads = []
        total = 0
        for log in logs:
            cursor = log.cursor
            assert cursor is not None  # A log is READING only when it has a cursor.
            listed = self._listing.get(cursor.name)
            span = cursor.next_read(listed.size if listed else 0)
            reads.append(_Read(log, cursor, span))
            total += span.length - len(cursor.tail)
            if total >= _MOST_BYTES_PER_ROUND:
                break
        return reads

    def _note_if_unreadable(self, name: str, reply: bytes | OSError) -> None:
        """A missing file does not count: it was only rotated away."""
        if isinstance(reply, OSError) and not isinstance(reply, FileNotFoundError):
            self.unreadable[name] = reply.strerror or str(reply)
        else:
            self.unreadable.pop(name, None)

    def _note_if_not_lines(self, name: str, head: bytes) -> None:
        if reason := why_not_lines(head):
            self._not_lines[name] = reason
        else:
            self._not_lines.pop(name, None)

    def _chunk(self, log: FollowedLog, text: str, caught_up: bool = True) -> Chunk:
        written = max((file.stat.mtime for file in log.files), default=0.0)
        return Chunk(self.host, one_line(log.base), text, written, caught_up)


def _names(files: Chain) -> list[str]:
    return [file.name for file in files]


def _head_of(file: LogFile) -> Span:
    return Span(file.name, 0, HEAD_SIZE)


def _place_of(cursor: Cursor | None, file: LogFile) -> Span:
    """The byte after the tail shows whether the file goes on. With no cursor, the span is empty."""
    if cursor is None:
        return Span(file.name, 0, 0)
    return cursor.tail_and(1, file.name)


def _probe_of(file: LogFile, cursor: Cursor | None, replies: dict[Span, bytes | OSError]) -> Probe:
    head = _data_of(replies[_head_of(file)])
    at_cursor = _data_of(replies[_place_of(cursor, file)])
    return Probe(file.name, file.stat.size, head, at_cursor)


def _data_of(reply: bytes | OSError) -> bytes:
    return b"" if isinstance(reply, OSError) else reply
