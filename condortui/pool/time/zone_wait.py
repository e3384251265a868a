"""When to wait for the evidence of a host's zone, so that its lines are not first shown at the wrong time."""

from condortui.pool.hosts.host import Host
from condortui.pool.time.clock import ZoneSource

LONGEST_WAIT = 5.0
"""Seconds. If logs take longer than this to load, the best guess is better than an empty screen."""


class ZoneWait:
    """Any log that is still to come may show a zone, so a wait lasts until all are read and the clocks are set."""

    def __init__(self) -> None:
        self.guesses = 0  # How many hosts have given their first lines with no zone.
        self._guesses_checked = 0
        self._began: float | None = None
        self._has_given_up = False

    @property
    def is_on(self) -> bool:
        """Whether some lines have only a guessed zone, and a better one is near."""
        return self.guesses > self._guesses_checked and not self._has_given_up

    def first_lines_of(self, host: Host, now: float) -> None:
        if host.clock.source in (ZoneSource.GIVEN, ZoneSource.HOST):
            return
        self.guesses += 1
        if self._began is None:
            self._began = now

    def has_time_left(self, now: float) -> bool:
        return self.is_on and self._began is not None and now - self._began < LONGEST_WAIT

    def needs_clocks(self, is_loading: bool) -> bool:
        """After giving up, the clocks are set at their usual pace, and once more when loading ends."""
        return self.is_on or (self._has_given_up and not is_loading)

    def clocks_were_set(self, is_loading: bool, guesses: int) -> None:
        """The arguments are as they were when that work began, because more lines arrive between its steps."""
        if not is_loading:
            self._has_given_up = False
        elif guesses > self._guesses_checked:
            self._has_given_up = True
        self._guesses_checked = guesses
        if guesses == self.guesses:
            self._began = None
