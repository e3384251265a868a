"""Connects the sources' threads to the engine. Deliveries go to the engine, and requests come back."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from condortui.model.intake import Attach, AttachOnly, Delivery, FetchOlder, HostReport, Link, Older, Request
from condortui.sources.unexpected import ADVICE, note_bug

_QUEUE_LENGTH = 64
_CHECK_FOR_CLOSING_EVERY = 0.5  # Seconds, while a source waits for room in the queue.


class Closed(BaseException):
    """Ends a source's thread when the user has quit. `except Exception` does not catch it."""


class Hub:
    def __init__(self, label: str, mode: str) -> None:
        self.label = label
        self.mode = mode
        self.closing = threading.Event()
        self.fetchers: dict[str, Callable[[FetchOlder], None]] = {}  # Who fetches older lines, by host.
        self.attach: Callable[[str], None] | None = None  # Starts to follow one more host.
        self.attach_only: Callable[[frozenset[str]], None] = lambda hosts: None  # It must not wait.
        # Deliveries from sources that never wait. `take` reads these itself, which is faster than using a thread.
        self.fed: Iterator[Delivery] | None = None
        self._queue: queue.Queue[Delivery] = queue.Queue(_QUEUE_LENGTH)
        self._lock = threading.Lock()
        self._unfinished_threads = 0
        self._has_begun = False
        self._held_threads: list[threading.Thread] = []
        self._give_way_until = 0.0
        self._closers: list[Callable[[], object]] = []

    @property
    def can_attach(self) -> bool:
        return self.attach is not None

    def start(self, name: str, work: Callable[[], None]) -> None:
        """Runs `work` in a thread, but not before the first `take`, so that the first screen is drawn quickly."""
        thread = threading.Thread(target=self._run, args=(name, work), name=name, daemon=True)
        with self._lock:
            self._unfinished_threads += 1
            if not self._has_begun:
                self._held_threads.append(thread)
                return
        thread.start()

    def on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)

    def put(self, delivery: Delivery) -> None:
        """Waits while the queue is full, so a source cannot read faster than the engine works."""
        wait = self._give_way_until - time.monotonic()
        if wait > 0:
            self.pause(wait)
        while not self.closing.is_set():
            with suppress(queue.Full):
                self._queue.put(delivery, timeout=_CHECK_FOR_CLOSING_EVERY)
                return
        raise Closed

    def put_all(self, deliveries: Iterable[Delivery]) -> None:
        for delivery in deliveries:
            self.put(delivery)

    def pause(self, seconds: float) -> None:
        """Sleeps, but raises `Closed` as soon as the user quits."""
        if self.closing.wait(seconds):
            raise Closed

    def take(self, timeout: float) -> Delivery | None:
        if not self._has_begun:
            self._begin()
        if self.fed is not None and self._queue.empty():
            delivery = next(self.fed, None)
            if delivery is not None:
                return delivery
            self.fed = None
        try:
            return self._queue.get(block=timeout > 0, timeout=timeout)
        except queue.Empty:
            return None

    def request(self, request: Request) -> None:
        if isinstance(request, Attach):
            if self.attach is not None:
                self.start(request.host, partial(self.attach, request.host))
        elif isinstance(request, AttachOnly):
            self.attach_only(request.hosts)
        elif fetch := self.fetchers.get(request.host):
            fetch(request)
        else:
            # This host has no older lines. A thread says so, because `put` may wait and the caller must not.
            self.start(request.host, partial(self.put, Older(request.host, request.file, "")))

    def give_way(self, seconds: float) -> None:
        """Makes each source wait before its next delivery, because a busy thread halves the speed of the screen."""
        self._give_way_until = time.monotonic() + seconds

    def finished(self) -> bool:
        return self.fed is None and self._unfinished_threads == 0 and self._queue.empty()

    def close(self) -> None:
        self.closing.set()
        for closer in self._closers:
            closer()

    def _begin(self) -> None:
        with self._lock:
            self._has_begun = True
        while self._held_threads:
            self._held_threads.pop(0).start()

    def _run(self, name: str, work: Callable[[], None]) -> None:
        with suppress(Closed):
            try:
                work()
            except Exception as error:  # Without a report, a bug in a source would look like a quiet host.
                self.put(HostReport(name, Link.FAILED, f"{note_bug(error)}. {ADVICE}"))
        with self._lock:
            self._unfinished_threads -= 1
