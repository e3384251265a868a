"""The text of the logs as it was read, for showing a line among its neighbours and for bundles."""

from collections import deque
from dataclasses import dataclass, field

_SMALL_BLOCK = 4096  # Text is joined to a block shorter than this, so that each line is not a block.
_FULL_AFTER_EVICTING = 0.9  # Of the cap. The room that is left makes evicting rare.
_SHRINK_STEP = 0.8


@dataclass(slots=True)
class RawLog:
    written: float
    blocks: deque[str] = field(default_factory=deque)  # Each holds whole lines.
    start: int = 0  # The `seq` of the first character kept; negative once older lines are fetched.
    size: int = 0
    evicted: bool = False
    exhausted: bool = False  # The source has no older lines.

    @property
    def text(self) -> str:
        return "".join(self.blocks)

    def lines(self, start: int, end: int) -> list[tuple[int, str]]:
        """The whole lines between two positions, each with its own position."""
        lines: list[tuple[int, str]] = []
        block_start = self.start
        for block in self.blocks:
            if block_start + len(block) > start and block_start < end:
                first = _start_of_line(block, max(0, start - block_start))
                last = _end_of_line(block, end - block_start)
                position = block_start + first
                for line in block[first:last].split("\n")[:-1]:
                    lines.append((position, line))
                    position += len(line) + 1
            block_start += len(block)
        return lines


class RawLogs:
    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.logs: dict[tuple[str, str], RawLog] = {}
        self._size = 0

    def add(self, host: str, file: str, text: str, written: float, start: int = 0) -> None:
        """`start` is the `seq` at which the log begins."""
        if self.cap and text:
            log = self.logs.setdefault((host, file), RawLog(written, start=start))
            if log.blocks and len(log.blocks[-1]) < _SMALL_BLOCK:
                log.blocks[-1] += text
            else:
                log.blocks.append(text)
            self._grew(log, len(text))

    def add_older(self, host: str, file: str, text: str) -> None:
        if (log := self.logs.get((host, file))) and not log.evicted:
            log.exhausted = not text
            log.blocks.appendleft(text)
            log.start -= len(text)
            log.size += len(text)
            self._size += len(text)

    def forget(self, host: str, file: str) -> None:
        if log := self.logs.pop((host, file), None):
            self._size -= log.size

    def _grew(self, log: RawLog, size: int) -> None:
        log.size += size
        self._size += size
        if self._size <= self.cap:
            return
        # The biggest logs are cut first, so that a storm in one log does not push out the few lines of a quiet one.
        share = float(max(other.size for other in self.logs.values()))
        while self._size > self.cap * _FULL_AFTER_EVICTING:
            share *= _SHRINK_STEP
            for other in self.logs.values():
                if other.size > share:
                    self._shrink(other, other.size - int(share))

    def _shrink(self, log: RawLog, excess: int) -> None:
        while excess > 0 and log.blocks:
            block = log.blocks.popleft()
            cut = _end_of_line(block, excess - 1)
            if cut < len(block):
                log.blocks.appendleft(block[cut:])
            excess -= cut
            log.start += cut
            log.size -= cut
            self._size -= cut
        log.evicted = True


def _start_of_line(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _end_of_line(text: str, position: int) -> int:
    """Just after the newline of the line at this position, or else the end of the text."""
    newline = text.find("\n", position)
    return len(text) if newline == -1 else newline + 1
