"""Decides when to take deliveries from the sources, and when to bring the pool and its findings up to date.

Only one thread uses an engine, and it never waits unless it is asked to. A review is one pass that rebuilds jobs and
findings from the events so far. It is a generator, so that the console can stop it between steps to answer a key.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator

from condortui.attachments import Attachments
from condortui.diagnose.detect.rules import RULES
from condortui.diagnose.diagnosis import Diagnosis
from condortui.ingest import LONGEST_DELIVERY_DELAY, Ingest
from condortui.model.answer import Answer, Question
from condortui.model.finding import Finding
from condortui.model.intake import ARRIVING, Delivery, Intake, Link, Prompt
from condortui.model.settings import Settings
from condortui.pool.pool import Pool
from condortui.pool.time.clock import ZoneSource
from condortui.pool.time.zone_wait import ZoneWait
from condortui.silences.covering import with_silences
from condortui.silences.pool_silences import PoolSilences

# All times are in seconds.
_REVIEW_EVERY = 0.15
_REVIEW_WHEN_SILENT = 30
# A diagnosis goes through every troubled job, however little has changed. With very many, reviews come less often.
_REST_FACTOR = 4
_LONGEST_REST = 5.0
# Many hosts say which daemons they run several times a second between them, so one review waits for several of those.
_PROCESS_LISTS_WAIT = 4.0
_WAIT_FOR_DELIVERY = 0.02  # Each time that we wake, a thread that reads a long answer has to stop for us.
_SILENCES_EVERY = 1.0  # Another program may change their file, and each of them ends.
_INTAKE_SHARE = 0.5  # The part of a time budget that may go to taking deliveries.
_LEAST_REVIEW_SHARE = 0.25  # The part that a review gets, even if a slow delivery has used up the budget.

# Comparing the hosts' clocks is slow, so a review does it only now and then, and less often in a big pool.
_CLOCKS_EVERY = 3.0
_HOST_CLOCKS_PER_SECOND = 50
_SMALL_POOL = 20  # Hosts.

# Old events are dropped after this many new ones, or sooner if the store is small.
_TRIM_AFTER_EVENTS = 2000
_LEAST_TRIMS_PER_FULL_STORE = 20

FINDING_KINDS = tuple(rule.kind for rule in RULES)


class Engine:
    def __init__(
        self,
        intake: Intake,
        settings: Settings,
        raw_cap: float = 0,
        everything: bool = False,
        clock: Callable[[], float] = time.time,
        silences: PoolSilences | None = None,
        browsable: bool = True,
    ) -> None:
        """Without `browsable`, only the events of jobs, slots and findings are kept."""
        self.intake = intake
        self.silences = silences
        self.pool = Pool(settings, raw_cap, everything, browsable)
        self.attachments = Attachments(self.pool, intake)
        self.prompts: deque[Prompt] = deque()
        self.version = 0  # Goes up whenever there may be something new to show.
        self._clock = clock
        self._zone_wait = ZoneWait()
        self._ingest = Ingest(self.pool, self._zone_wait, clock, everything)
        self.parsers = self._ingest.parsers
        self._diagnosis = Diagnosis(self.pool)
        self._diagnosed: list[Finding] = []  # The findings before any is silenced.
        self._silences_due = 0.0
        self._review: Iterator[None] | None = None  # The review in progress.
        # These two hold values of `pool.version`.
        self._version_at_review_start = -1
        self._version_diagnosed = -1
        self._process_lists = 0  # How many of the changes since the last review began are answers of `ps`.
        self._events_at_last_trim = 0
        self._review_due = 0.0
        self._clocks_due = 0.0
        self._clocks_stale = False  # The last review left the clocks out.

    @property
    def now(self) -> float:
        """For saved logs, the present is their last line or answer."""
        if self.intake.mode == "live":
            return self._clock()
        return self.pool.now or max(map(self.pool.time, self._ingest.last_lines()), default=self._clock())

    @property
    def characters(self) -> int:
        """How much log text has been taken."""
        return self._ingest.characters

    @property
    def has_reviewed_all_hosts(self) -> bool:
        """Whether the findings take in everything up to the last time that a host came or went."""
        return self._version_diagnosed >= self._ingest.version_at_last_report

    @property
    def awaits_zones(self) -> bool:
        """Whether times are about to change. Meanwhile no review runs, and nothing new should be shown by its time."""
        return self._zone_wait.is_on

    @property
    def is_settled(self) -> bool:
        return self._review is None and self._version_at_review_start == self.pool.version

    def advance(self, budget: float, wait: float = 0) -> bool:
        """Waits up to `wait` seconds for a delivery, then works for about `budget`. Returns whether work is left."""
        delivery = self.intake.take(wait if self._review is None else 0)
        began = time.monotonic()
        while delivery is not None:
            self.accept(delivery)
            if time.monotonic() - began > budget * _INTAKE_SHARE:
                break
            delivery = self.intake.take(0)
        if began >= self._silences_due:
            self.refresh_silences()
        if self._review is None and self._needs_review(began):
            self._review = self._reviewing()
        if self._review is not None:
            deadline = max(began + budget, time.monotonic() + budget * _LEAST_REVIEW_SHARE)
            for _ in self._review:
                if time.monotonic() > deadline:
                    return True
            self._review = None
        return delivery is not None

    def read_all(self, between: Callable[[], None] = lambda: None) -> None:
        """Reads until every source has ended. It reviews only at the end, so that no work is done twice.

        In a big pool it then reads the hosts that the findings point to. Their logs may point to more, which are read
        too unless the SSH timeout has passed.
        """
        self._read_to_the_end(between)
        self.settle(may_attach=True)
        deadline = time.monotonic() + self.pool.settings.ssh.timeout
        while not self.intake.finished():
            self._read_to_the_end(between)
            self.settle(may_attach=time.monotonic() < deadline)

    def _read_to_the_end(self, between: Callable[[], None]) -> None:
        while True:
            delivery = self.intake.take(_WAIT_FOR_DELIVERY)
            if delivery is not None:
                self.accept(delivery)
                _exhaust(self.pool.evict_events())
            elif self.intake.finished():
                break
            between()

    def settle(self, may_attach: bool = False) -> None:
        """Brings jobs and findings fully up to date, however long that takes."""
        if self._review is not None:
            _exhaust(self._review)
        self._review = None
        self._begin_review()
        _exhaust(self.pool.settle())
        self._zone_wait.clocks_were_set(self._is_loading(), self._zone_wait.guesses)
        _exhaust(self._diagnose())
        if may_attach:
            self.attachments.review(self.now)
        self.refresh_silences()
        self.version += 1

    def refresh_silences(self) -> None:
        """Reads their file again. If anything has changed, the findings show it at once."""
        self._silences_due = time.monotonic() + _SILENCES_EVERY
        is_reading = any(host.report.link in ARRIVING for host in self.pool.visited.values())
        is_whole = (
            self.has_reviewed_all_hosts and not is_reading and not self.attachments.awaits(self.attachments.hosts)
        )
        if self.silences and self.silences.refresh(self._diagnosed, is_whole):
            self.pool.silence_fault = self.silences.fault
            self._apply_silences()
            self.version += 1

    def accept(self, delivery: Delivery) -> None:
        if isinstance(delivery, Prompt):
            self.prompts.append(delivery)
        else:
            self._ingest.take(delivery)
        if isinstance(delivery, Answer) and delivery.reply.question is Question.PROCESSES:
            self._process_lists += 1  # What it changes is shown after the review.
        else:
            self.version += 1

    def _is_loading(self) -> bool:
        if self.intake.mode == "saved":
            return not self.intake.finished()
        return any(host.report.link is Link.LOADING for host in self.pool.visited.values())

    def _needs_review(self, now: float) -> bool:
        if self._zone_wait.is_on:
            # Only a review keeps the store within its cap, so a full one ends the wait too.
            can_wait = self._zone_wait.has_time_left(now) and not self.pool.store.is_over
            return not (can_wait and self._is_loading())
        changes = self.pool.version - self._version_at_review_start
        can_wait = changes == self._process_lists and len(self.pool.visited) >= _SMALL_POOL
        pool_has_changed = changes > 0 and not (can_wait and now < self._review_due + _PROCESS_LISTS_WAIT)
        clocks_are_due = self._clocks_stale and now >= self._clocks_due
        # Findings also change with time alone, as when one has lasted its hour.
        time_has_passed = self.intake.mode == "live" and now >= self._review_due + _REVIEW_WHEN_SILENT
        return (pool_has_changed or clocks_are_due or time_has_passed) and now >= self._review_due

    def _begin_review(self) -> None:
        self._version_at_review_start = self.pool.version
        self._process_lists = 0
        self._move_the_clock()

    def _move_the_clock(self) -> None:
        """A folder may be a copy that has stopped growing. Its silence must not resolve a problem, or raise one."""
        if self._knows_the_time():
            self.pool.not_before = self._clock() - LONGEST_DELIVERY_DELAY

    def _knows_the_time(self) -> bool:
        """Whether this machine's clock has been compared with a host's."""
        return self.intake.mode == "live" and any(host.report.skew is not None for host in self.pool.visited.values())

    def _reviewing(self) -> Iterator[None]:
        pool = self.pool
        began = time.monotonic()
        self._begin_review()
        is_loading, guesses = self._is_loading(), self._zone_wait.guesses
        with_clocks = began >= self._clocks_due or self._zone_wait.needs_clocks(is_loading)
        self._clocks_stale = not with_clocks
        yield from pool.settle(with_clocks)
        if with_clocks:
            self._clocks_due = began + self._time_between_clock_checks()
            self._zone_wait.clocks_were_set(is_loading, guesses)
        yield from pool.trim_runs()
        diagnosis_began = time.monotonic()
        yield from self._diagnose()
        rest = min(_LONGEST_REST, _REST_FACTOR * (time.monotonic() - diagnosis_began))
        self.attachments.review(self.now)
        new_events = pool.store.added - self._events_at_last_trim
        if new_events >= min(_TRIM_AFTER_EVENTS, pool.store.cap // _LEAST_TRIMS_PER_FULL_STORE):
            self._events_at_last_trim = pool.store.added
            yield from pool.trim()
            self._ingest.forget_quiet_logs()
        self.version += 1
        self._review_due = time.monotonic() + max(_REVIEW_EVERY, rest)

    def _diagnose(self) -> Iterator[None]:
        """There is no step between the new findings and their silences, so nobody sees the one without the other."""
        if self._knows_the_time():
            # One line with a wrong time, or read in a wrong zone, must not age everything on the other hosts.
            self.pool.now = min(self.pool.now, self._clock())
        yield from self._diagnosis.update()
        self._version_diagnosed = self._version_at_review_start
        self._diagnosed = self.pool.findings
        self._apply_silences()

    def _apply_silences(self) -> None:
        self.pool.findings = with_silences(self._diagnosed, self.silences.current if self.silences else ())

    def _time_between_clock_checks(self) -> float:
        hosts = self.pool.visited.values()
        if len(hosts) < _SMALL_POOL and any(host.clock.source == ZoneSource.ASSUMED for host in hosts):
            return _REVIEW_EVERY  # A host's zone is still a guess, and checking a small pool costs little.
        return max(_CLOCKS_EVERY, len(hosts) / _HOST_CLOCKS_PER_SECOND)


def _exhaust(steps: Iterator[None]) -> None:
    for _ in steps:
        pass
