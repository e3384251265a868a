"""Follows every log in a folder through growth, rotation and truncation, by polling.

A cursor is an offset plus the bytes before it, because inodes repeat. It moves only past whole lines and only on
a complete reply, so a poll that fails halfway loses and repeats nothing.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import inf

from condortui.model.files import daemon_of, is_off_limits, log_of
from condortui.model.intake import GAP_MARK, Chunk
from condortui.model.words import one_line
from condortui.sources import limits
from condortui.sources.backfill import allowances
from condortui.sources.folder import Folder, Span, Stat
from condortui.sources.secrets import clean

PACKED = (".gz", ".bz2", ".xz")
CANNOT_LOG = "dprintf() had a fatal error, and left this empty file\n"

_MARK = 256
_BLOCK = 256 * 1024
_ROUND = 16 * _BLOCK

Chain = list[tuple[str, Stat]]
"""A log's files, oldest first."""


@dataclass(slots=True)
class _Cursor:
    name: str
    head: bytes  # The file's first bytes, which follow it through renames.
    offset: int = 0
    tail: bytes = b""
    mid_line: bool = False
    block: int = _BLOCK


@dataclass(slots=True)
class _Log:
    base: str
    chain: Chain = field(default_factory=list)
    cursor: _Cursor | None = None
    lost: bool = True  # The cursor must be looked for, or moved on to the next file.
    skip: int = 0  # Bytes of history to leave unread.
    left: deque[bytes] = field(default_factory=lambda: deque(maxlen=1000))  # Heads of the files behind the cursor.
    oldest: tuple[bytes, int] | None = None
    recheck: bool = False


def is_log_name(name: str) -> bool:
    base = log_of(name)[0]
    return not is_off_limits(name) and (daemon_of(base) is not None or base.endswith(".log"))


class Follower:
    def __init__(
        self, host: str, folder: Folder, backfill: float = inf, wanted: Callable[[str], bool] = is_log_name
    ) -> None:
        self.host, self.folder = host, folder
        self.unreadable: dict[str, str] = {}
        self.partial: set[str] = set()
        self._backfill, self._wanted = backfill, wanted
        self._logs: dict[str, _Log] = {}
        self._listing: dict[str, Stat] = {}
        self._active: dict[str, _Log] = {}

    @property
    def logs(self) -> list[str]:
        return [base for base, log in self._logs.items() if log.chain]

    def poll(self) -> Iterator[Chunk]:
        """Everything that is new. The caller may stop early; the rest comes with the next poll."""
        yield from self._look()
        for _ in range(10_000):
            if lost := [log for log in self._active.values() if log.lost]:
                yield from self._find(lost)
            if not (ready := [log for log in self._active.values() if not log.lost]):
                return
            yield from self._read(ready)

    def older(self, base: str) -> str:
        """The lines before the oldest that were given out; empty if there are none."""
        log = self._logs.get(base)
        if log is None or log.oldest is None:
            return ""
        head, end = log.oldest
        chain = self._chains(self.folder.listing()).get(base, [])
        heads = [_bytes(reply) for reply in self.folder.read([Span(name, 0, _MARK) for name, _ in chain])]
        index = next((i for i, other in enumerate(heads) if other.startswith(head)), None)
        if index and end == 0:
            index, end = index - 1, chain[index - 1][1].size
        if index is None or end == 0:
            return ""
        start = max(0, end - _BLOCK)
        data = _bytes(self.folder.read([Span(chain[index][0], start, end - start)])[0])
        cut = data.find(b"\n") + 1 if start else 0
        log.oldest = heads[index], start + cut
        return clean(data[cut : data.rfind(b"\n") + 1])

    def _chains(self, listing: dict[str, Stat]) -> dict[str, Chain]:
        chains: dict[str, Chain] = {}
        for name in sorted(filter(self._wanted, listing), key=log_of):
            if not name.endswith(PACKED):
                chains.setdefault(log_of(name)[0], []).append((name, listing[name]))
        if "NegotiatorLog" in chains:
            chains.pop("MatchLog", None)  # It repeats NegotiatorLog's lines.
        return chains

    def _look(self) -> Iterator[Chunk]:
        # Times have whole seconds, so a file that changed is read once more even if it looks the same.
        self._active |= {base: log for base, log in self._logs.items() if log.recheck}
        for log in self._active.values():
            log.recheck = False
        listing = self.folder.listing()
        if listing == self._listing:
            return
        first, self._listing = not self._logs, listing
        chains = self._chains(listing)
        sizes = {base: sum(stat.size for _, stat in chain) for base, chain in chains.items()}
        shares = allowances(sizes, self._backfill) if first else sizes
        empty_failures = []
        for base in chains.keys() | self._logs.keys():
            if base not in self._logs:
                self._logs[base] = _Log(base, skip=sizes[base] - shares[base])
                empty_failures += [base] * (base.startswith("dprintf_failure.") and not sizes[base])
            log, chain = self._logs[base], chains.get(base, [])
            if chain != log.chain:
                log.chain, log.recheck = chain, True
                self._active[base] = log
        self._active = dict(sorted(self._active.items()))
        self.unreadable = {name: why for name, why in self.unreadable.items() if name in listing}
        for base in empty_failures:
            yield self._chunk(self._logs[base], CANNOT_LOG)

    def _find(self, logs: list[_Log]) -> Iterator[Chunk]:
        """Newest file first, so that a rotation during the reads moves a file towards us, never past us."""
        spans = []
        for log in logs:
            cursor = log.cursor
            for name, _ in reversed(log.chain):
                spans.append(Span(name, 0, _MARK))
                spans.append(
                    Span(name, cursor.offset - len(cursor.tail), len(cursor.tail) + 1) if cursor else Span(name, 0, 0)
                )
        replies = iter(zip(spans, self.folder.read(spans), strict=True))
        chains = self._chains(self.folder.listing())
        gaps = []
        for log in logs:
            found = [(self._checked(*next(replies)), _bytes(next(replies)[1])) for _ in log.chain][::-1]
            chain = chains.get(log.base, [])
            if [name for name, _ in chain] != [name for name, _ in log.chain]:
                log.chain = chain
                continue
            log.recheck |= chain != log.chain
            log.chain = chain
            if any(name in self.unreadable for name, _ in chain[-1:]):
                log.recheck = True  # Permissions can be mended without the file changing.
            elif reason := self._place(log, found):
                gaps.append(self._chunk(log, f"{GAP_MARK}{reason}\n"))
            if log.lost:
                del self._active[log.base]
        yield from gaps

    def _place(self, log: _Log, found: list[tuple[bytes, bytes]]) -> str | None:
        """Sets the cursor. Returns why lines may be missing, if they may."""
        heads = [head if b"\n" in head or len(head) == _MARK else b"" for head, _ in found]
        names = [name for name, _ in log.chain]
        cursor, gap = log.cursor, None
        if cursor and names:
            here = next(
                (i for i, (h, at) in enumerate(found) if h.startswith(cursor.head) and at.startswith(cursor.tail)), None
            )
            if here is not None:
                cursor.name = names[here]
                newer = next((i for i in range(here + 1, len(names)) if heads[i]), None)
                if len(found[here][1]) > len(cursor.tail) or names[here] == log.base:
                    log.lost = False
                elif newer is not None:
                    log.left.append(found[here][0])
                    log.cursor, log.lost = _Cursor(names[newer], heads[newer]), False
                return None
            rotated = any(head and head not in log.left for head in heads[:-1])
            gap = "it rotated more than once between two reads" if rotated else "it was truncated or replaced"
            log.cursor = None
        after = max((i + 1 for i, head in enumerate(heads) if head in log.left and names[i] != log.base), default=0)
        for (name, stat), head in list(zip(log.chain, heads, strict=True))[after:]:
            if head and (log.skip < stat.size or name == log.base):
                start = min(log.skip, stat.size)
                log.cursor, log.lost, log.skip = _Cursor(name, head, max(0, start - 1), mid_line=start > 0), False, 0
                log.oldest = log.oldest or (head, start)
                if start:
                    self.partial.add(log.base)
                break
            if head:
                log.skip -= stat.size
                log.left.append(head)
                self.partial.add(log.base)
        return gap

    def _read(self, logs: list[_Log]) -> Iterator[Chunk]:
        batch: list[tuple[_Log, _Cursor, Span]] = []
        total = 0
        for log in logs:
            cursor = log.cursor
            assert cursor is not None
            grown = self._listing.get(cursor.name, Stat(0, 0)).size - cursor.offset
            length = (
                min(cursor.block, max(grown, 0) + 8192) if cursor.block == _BLOCK and grown > -8192 else cursor.block
            )
            batch.append((log, cursor, Span(cursor.name, cursor.offset - len(cursor.tail), len(cursor.tail) + length)))
            if (total := total + length) >= _ROUND:
                break
        replies = self.folder.read([span for _, _, span in batch])
        for (log, cursor, span), reply in zip(batch, replies, strict=True):
            data = self._checked(span, reply)
            if isinstance(reply, OSError) or not data.startswith(cursor.tail if cursor.offset else cursor.head):
                log.lost = True
                continue
            at_end = len(data) < span.length
            text = self._advance(log, cursor, data[len(cursor.tail) :], at_end)
            if at_end and cursor.name != log.base:
                log.lost = True
            elif at_end:
                del self._active[log.base]
            if text or at_end:
                yield self._chunk(log, text, at_end)

    def _advance(self, log: _Log, cursor: _Cursor, data: bytes, at_end: bool) -> str:
        finished = at_end and cursor.name != log.base  # Nobody will complete a rotated file's last line.
        whole = len(data) if finished else data.rfind(b"\n") + 1
        start, text = 0, ""
        if not whole and not at_end:
            if len(data) < limits.LINE:
                cursor.block = limits.LINE
                return ""
            whole = start = len(data)
            text = "" if cursor.mid_line else f"{GAP_MARK}a line was longer than {limits.LINE:,} bytes\n"
            cursor.mid_line = True
        elif cursor.mid_line and whole:
            start, cursor.mid_line = data.find(b"\n") + 1 or whole, False
            if log.oldest and log.oldest[1] == cursor.offset + 1:
                log.oldest = log.oldest[0], cursor.offset + start
        if cursor.offset < _MARK and len(cursor.tail) == cursor.offset:
            cursor.head = max(cursor.head, (cursor.tail + data[:whole])[:_MARK], key=len)
        cursor.offset += whole
        cursor.tail = (cursor.tail + data[max(0, whole - _MARK) : whole])[-_MARK:]
        cursor.block = _BLOCK
        lines = data[start:whole]
        return text + clean(lines + b"\n" * (bool(lines) and not lines.endswith(b"\n")))

    def _checked(self, span: Span, reply: bytes | OSError) -> bytes:
        if isinstance(reply, OSError) and not isinstance(reply, FileNotFoundError):
            self.unreadable[span.name] = reply.strerror or str(reply)
        else:
            self.unreadable.pop(span.name, None)
        return _bytes(reply)

    def _chunk(self, log: _Log, text: str, caught_up: bool = True) -> Chunk:
        written = max((stat.mtime for _, stat in log.chain), default=0.0)
        return Chunk(self.host, one_line(log.base), text, written, caught_up)


def _bytes(reply: bytes | OSError) -> bytes:
    return b"" if isinstance(reply, OSError) else reply
