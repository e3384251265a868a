"""A clock for the questions that a host is asked. It moves only when told to, so no test of a slow tool has to wait."""

import os
import time
from math import inf

_LOOK_EVERY = 0.02


class Stopwatch:
    """Stands in for the module `time`."""

    time = staticmethod(time.time)

    def __init__(self, folder):
        self.now = 1000.0
        self._delays, self._gate = folder / "delays", folder / "gate"
        self._delays.touch()
        self._unread = self._delays.open()
        os.mkfifo(self._gate)
        self._latch = os.open(self._gate, os.O_RDWR)

    def monotonic(self):
        return self.now

    def delay(self, seconds=inf):
        """A shell command that takes this long by our clock."""
        return f"{{ echo {seconds} >> {self._delays}; read _ < {self._gate}; }}"

    def pass_a_delay(self, timeout):
        """Moves on to the end of a delay that has begun, or to the timeout if that comes first."""
        if begun := self._unread.readline():
            self.now += min(float(begun), timeout)
            if float(begun) > timeout:
                raise TimeoutError
            os.write(self._latch, b"\n")

    def close(self):
        """Ends every delay."""
        self._gate.unlink()
        os.close(self._latch)
        self._unread.close()


class TimedPipe:
    """A real pipe, whose timeout goes by the stopwatch. The host must have printed something before a delay."""

    def __init__(self, pipe, stopwatch):
        self._pipe, self._stopwatch = pipe, stopwatch
        self.sendall, self.close = pipe.sendall, pipe.close
        self._has_spoken = False

    def settimeout(self, seconds):
        self._timeout = seconds

    def recv(self, size):
        self._pipe.settimeout(_LOOK_EVERY)
        while True:
            try:
                data = self._pipe.recv(size)
            except TimeoutError:
                if self._has_spoken:
                    self._stopwatch.pass_a_delay(self._timeout)
            else:
                self._has_spoken = True
                return data
