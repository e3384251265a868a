"""Keeps handshakes with one sshd under its default MaxStartups."""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from condortui.sources.ssh.connection import SshError

_AT_ONCE = 8


class Gate:
    """The limit is per sshd, so a dead host holds up only those that share its address."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._doors: defaultdict[Hashable, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(_AT_ONCE))
        self._silent: dict[Hashable, tuple[float, SshError]] = {}

    @contextmanager
    def entering(self, sshd: Hashable) -> Iterator[None]:
        with self._lock:
            door, arrived = self._doors[sshd], time.monotonic()
        with door:
            failed_at, error = self._silent.get(sshd, (0.0, None))
            if error and failed_at > arrived:
                raise error
            try:
                yield
            except SshError as failure:
                if isinstance(failure.__cause__, TimeoutError):
                    self._silent[sshd] = time.monotonic(), failure
                raise
