"""Limits the logins in progress at one sshd, which drops new connections when it has too many."""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from condortui.sources.ssh.transport.connection import PastFailure, SshError

_AT_ONCE = 8  # sshd's default MaxStartups begins to drop connections at 10.


class Gate:
    """The limit is per sshd, so a dead host holds up only those that share its address."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._doors: defaultdict[Hashable, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(_AT_ONCE))
        self._timeouts: dict[Hashable, PastFailure] = {}

    @contextmanager
    def entering(self, sshd: Hashable) -> Iterator[None]:
        with self._lock:
            door = self._doors[sshd]
        arrived = time.monotonic()
        with door:
            timeout = self._timeouts.get(sshd)
            if timeout and timeout.at > arrived:
                raise timeout.error  # The sshd timed out while we waited for our turn, so do not wait for it again.
            try:
                yield
            except SshError as failure:
                if isinstance(failure.__cause__, TimeoutError):
                    self._timeouts[sshd] = PastFailure(time.monotonic(), failure)
                raise
