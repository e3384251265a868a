"""The text of the logs as it was read, for showing a line among its neighbours and for bundles."""

from collections import deque
from dataclasses import dataclass, field
from itertools import accumulate


@dataclass(slots=True)
class RawLog:
    written: float
    blocks: deque[str] = field(default_factory=deque)
    start: int = 0  # The `seq` of the first character kept; negative once older lines are fetched.
    size: int = 0
    evicted: bool = False
    exhausted: bool = False  # The source has no older lines.

    @property
    def text(self) -> str:
        return "".join(self.blocks)

    def lines(self, start: int, end: int) -> list[tuple[int, str]]:
        """The whole lines between two positions, each with its own."""
        at, first, parts = self.start, None, []
        for block in self.blocks:
            if at + len(block) > start and at < end:
                skip = block.rfind("\n", 0, max(0, start - at)) + 1
                first = at + skip if first is None else first
                parts.append(block[skip : block.find("\n", end - at) + 1 or None])
            at += len(block)
        lines = "".join(parts).split("\n")[:-1]
        return list(zip(accumulate((len(line) + 1 for line in lines), initial=first or 0), lines, strict=False))


class RawLogs:
    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.logs: dict[tuple[str, str], RawLog] = {}
        self._size = 0

    def add(self, host: str, file: str, text: str, written: float) -> None:
        if self.cap and text:
            log = self.logs.setdefault((host, file), RawLog(written))
            if log.blocks and len(log.blocks[-1]) < 4096:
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

    def _grew(self, log: RawLog, size: int) -> None:
        log.size += size
        self._size += size
        if self._size <= self.cap:
            return
        # The biggest logs pay, so a quiet one keeps the line that matters.
        share = float(max(other.size for other in self.logs.values()))
        while self._size > self.cap * 0.9:
            share *= 0.8
            for other in self.logs.values():
                if other.size > share:
                    self._shrink(other, other.size - int(share))

    def _shrink(self, log: RawLog, excess: int) -> None:
        while excess > 0 and log.blocks:
            block = log.blocks.popleft()
            cut = block.find("\n", excess - 1) + 1 or len(block)
            if cut < len(block):
                log.blocks.appendleft(block[cut:])
            excess -= cut
            log.start += cut
            log.size -= cut
            self._size -= cut
        log.evicted = True
