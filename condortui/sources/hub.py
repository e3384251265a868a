"""The meeting point of every source's thread and the engine: deliveries one way, requests the other."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from condortui.model.intake import Attach, Delivery, FetchOlder, HostReport, Link, Older, Request

_QUEUE = 64


class Closed(BaseException):
    """Unwinds a source's thread when the user has quit."""


class Hub:
    def __init__(self, label: str, mode: str) -> None:
        self.label, self.mode = label, mode
        self.closing = threading.Event()
        self.fetchers: dict[str, Callable[[FetchOlder], None]] = {}
        self.attach: Callable[[str], None] | None = None
        self._queue: queue.Queue[Delivery] = queue.Queue(_QUEUE)
        # For a source that never waits: the taker runs it, which spares the switching between threads.
        self.fed: Iterator[Delivery] | None = None
        self._working = 0
        self._waiting: list[threading.Thread] | None = []  # Until the first take, so that the first screen comes first.
        self._resume = 0.0
        self._lock = threading.Lock()
        self._closers: list[Callable[[], object]] = []

    @property
    def can_attach(self) -> bool:
        return self.attach is not None

    def start(self, name: str, work: Callable[[], None]) -> None:
        def run() -> None:
            with suppress(Closed):
                try:
                    work()
                except Exception as error:  # One source's bug must not pass for a quiet host.
                    self.put(HostReport(name, Link.FAILED, f"stopped reading: {error!r}"))
            with self._lock:
                self._working -= 1

        thread = threading.Thread(target=run, name=name, daemon=True)
        with self._lock:
            self._working += 1
            if self._waiting is not None:
                self._waiting.append(thread)
                return
        thread.start()

    def on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)

    def put(self, delivery: Delivery) -> None:
        """Waits while the queue is full, which stops the source reading."""
        if (wait := self._resume - time.monotonic()) > 0:
            self.pause(wait)
        while not self.closing.is_set():
            with suppress(queue.Full):
                return self._queue.put(delivery, timeout=0.5)
        raise Closed

    def pause(self, seconds: float) -> None:
        if self.closing.wait(seconds):
            raise Closed

    def take(self, timeout: float) -> Delivery | None:
        if self._waiting is not None:
            with self._lock:
                waiting, self._waiting = self._waiting, None
            for thread in waiting:
                thread.start()
        if self.fed and self._queue.empty():
            if (delivery := next(self.fed, None)) is not None:
                return delivery
            self.fed = None
        try:
            return self._queue.get(timeout > 0, timeout)
        except queue.Empty:
            return None

    def request(self, request: Request) -> None:
        if isinstance(request, Attach):
            if attach := self.attach:
                self.start(request.host, lambda: attach(request.host))
        elif fetch := self.fetchers.get(request.host):
            fetch(request)
        else:
            self.start(request.host, lambda: self.put(Older(request.host, request.file, "")))

    def give_way(self, seconds: float) -> None:
        """Holds each source at its next delivery, since a busy thread slows the screen's by half."""
        self._resume = time.monotonic() + seconds

    def finished(self) -> bool:
        return not self.fed and not self._working and self._queue.empty()

    def close(self) -> None:
        self.closing.set()
        for closer in self._closers:
            closer()
