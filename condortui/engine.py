"""Takes deliveries and advances everything. It has one owner, and never blocks unless asked to."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from condortui.diagnose.diagnosis import Diagnosis
from condortui.model.intake import Chunk, Delivery, HostReport, Intake, Link, Older, Prompt
from condortui.model.settings import Settings
from condortui.parse.logs import Parsers
from condortui.pool.host import Host
from condortui.pool.pool import Pool

_REVIEW_EVERY = 0.15
_CLOCKS_EVERY = 3.0
_TRIM_EVERY = 2000  # Events.


class Engine:
    def __init__(
        self,
        intake: Intake,
        settings: Settings,
        raw_cap: float = 0,
        everything: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.intake = intake
        self.pool = Pool(settings, raw_cap, everything)
        self.prompts: deque[Prompt] = deque()
        self.characters = 0
        self.version = 0  # Goes up whenever there may be something new to show.
        self._clock = clock
        self._parsers = Parsers(settings.time_format, everything)
        self._diagnosis = Diagnosis(self.pool)
        self._review: Iterator[None] | None = None
        self._reviewed = self._found = -1
        self._reported = self._trimmed = 0
        self._review_due = self._clocks_due = 0.0
        self._clocks_stale = False
        self._sources: set[str] = set()  # Hosts whose files held only other hosts' logs.

    @property
    def now(self) -> float:
        """For saved logs, the present is their last line."""
        return self._clock() if self.intake.mode == "live" or not self.pool.latest else self.pool.latest

    @property
    def has_reviewed_all_hosts(self) -> bool:
        """Whether the findings take in everything up to the last time that a host came or went."""
        return self._found >= self._reported

    @property
    def is_settled(self) -> bool:
        return self._review is None and self._reviewed == self.pool.version

    def advance(self, budget: float, wait: float = 0) -> bool:
        """Works for about `budget` seconds, half of it on intake. Returns whether more is waiting."""
        delivery = self.intake.take(wait if self._review is None else 0)
        began = time.monotonic()
        while delivery is not None:
            self.accept(delivery)
            if time.monotonic() - began > budget / 2:
                break
            delivery = self.intake.take(0)
        stale = self._reviewed != self.pool.version or (self._clocks_stale and began >= self._clocks_due)
        if self._review is None and stale and began >= self._review_due:
            self._review = self._reviewing()
        deadline = max(began + budget, time.monotonic() + budget / 4)
        for _ in self._review or ():
            if time.monotonic() > deadline:
                return True
        self._review = None
        return delivery is not None

    def read_all(self, between: Callable[[], None] = lambda: None) -> None:
        """Until every source has ended. Nothing is joined before the end, so nothing is done twice."""
        while (delivery := self.intake.take(0.002)) is not None or not self.intake.finished():
            if delivery is not None:
                self.accept(delivery)
                _exhaust(self.pool.evict_events())
            between()
        self.settle()

    def settle(self) -> None:
        _exhaust(self._review or iter(()))
        self._review = None
        self._reviewed = self.pool.version
        _exhaust(self.pool.settle())
        _exhaust(self._diagnosis.update())
        self._found = self._reviewed
        self.version += 1

    def accept(self, delivery: Delivery) -> None:
        if isinstance(delivery, Chunk):
            self._take(delivery)
        elif isinstance(delivery, HostReport):
            self._report(delivery)
        elif isinstance(delivery, Older):
            self.pool.raw.add_older(*delivery)
        else:
            self.prompts.append(delivery)
        self.version += 1

    def _take(self, chunk: Chunk) -> None:
        self.characters += len(chunk.text)
        for tidy in self._parsers.tidy(chunk):
            host = self.pool.host(tidy.host)
            parser = self._parsers.parser(tidy.host, tidy.file)
            if host.report.link is Link.LIVE and (hour := _second_pass(host, tidy.written)):
                parser.stamps.repeated = hour
            self.pool.raw.add(tidy.host, tidy.file, tidy.text, tidy.written)
            events = parser.feed(tidy)
            self.pool.add(events)
            host.has_lines = host.has_lines or bool(events) or parser.stamps.last is not None
            if tidy.host != chunk.host:
                self._sources.add(chunk.host)
        if count := self._parsers.not_understood(chunk.host, chunk.file):
            self.pool.host(chunk.host).not_understood[chunk.file] = count

    def _report(self, report: HostReport) -> None:
        host = self.pool.host(report.host)
        if report.link is Link.SAVED and not host.has_lines and not report.error and not report.zone:
            if report.host in self._sources:
                host.is_shown = False
            else:
                error = (
                    "no HTCondor log lines were found. If this site sets DEBUG_TIME_FORMAT, give it as "
                    "time_format in the config file"
                )
                report = replace(report, link=Link.FAILED, error=error)
        self.pool.report(report)
        self._reported = self.pool.version

    def _reviewing(self) -> Iterator[None]:
        pool, began = self.pool, time.monotonic()
        self._reviewed = pool.version
        clocks = began >= self._clocks_due
        self._clocks_stale = not clocks
        yield from pool.settle(clocks)
        if clocks:
            unplaced = len(pool.hosts) < 20 and any(host.clock.source == "assumed" for host in pool.hosts.values())
            self._clocks_due = began + (_REVIEW_EVERY if unplaced else max(_CLOCKS_EVERY, len(pool.hosts) / 50))
        yield from pool.trim_runs()
        yield from self._diagnosis.update()
        self._found = self._reviewed
        if pool.store.added - self._trimmed >= min(_TRIM_EVERY, pool.store.cap // 20):
            self._trimmed = pool.store.added
            yield from pool.trim()
        self.version += 1
        self._review_due = time.monotonic() + _REVIEW_EVERY


def _exhaust(steps: Iterator[None]) -> None:
    for _ in steps:
        pass


def _second_pass(host: Host, written: float) -> tuple[float, float] | None:
    """If the host is now in its repeated hour, that hour. A quiet log never shows the step back itself."""
    moment = datetime.fromtimestamp(written, host.clock.zone)
    if not moment.fold:
        return None
    face = written + host.clock.offset_at(written)
    return max(face - face % 3600, face - 120), face - face % 3600 + 3600
