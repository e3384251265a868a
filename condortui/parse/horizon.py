"""Keeps one stamp that is far in the future from becoming the present, which would resolve every problem."""

import time

from condortui.model.lengths import DAY
from condortui.parse.stamps import Stamp

_SLACK = 2 * DAY  # More than any two zones differ by.


class Horizon:
    """The latest stamp of one log that is believed without a second line to bear it out."""

    def __init__(self) -> None:
        self.seconds = time.time() + _SLACK
        self.was_crossed = False  # Whether a stamp has been replaced.

    def checked(self, stamp: Stamp, before: Stamp | None, after: Stamp | None) -> Stamp:
        """For a stamp beyond the horizon, given those of the records beside it. A clock that is wrong stays wrong."""
        self.seconds = max(self.seconds, time.time() + _SLACK)
        if stamp.seconds <= self.seconds:
            return stamp
        neighbours = [neighbour for neighbour in (before, after) if neighbour]
        if not neighbours or any(neighbour.seconds > stamp.seconds - _SLACK for neighbour in neighbours):
            self.seconds = stamp.seconds + _SLACK
            return stamp
        self.was_crossed = True
        return neighbours[0]
