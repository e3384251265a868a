"""Runs `on_problem` while the console is open."""

import time

from condortui.alerts.change import ChangeReason
from condortui.alerts.on_problem import OnProblem
from condortui.alerts.tracker import Tracker
from condortui.engine import Engine


class Alerts:
    def __init__(self, engine: Engine) -> None:
        self._tracker = Tracker(engine)
        self._on_problem = OnProblem(engine)

    def update(self) -> list[str]:
        """Returns what has failed. Opening the console is no reason to tell everyone of the known problems again."""
        if not self._on_problem.is_wanted:
            return []
        clock = time.monotonic()
        news = [change for change in self._tracker.update(clock) if change.reason is not ChangeReason.ALREADY_OPEN]
        return self._on_problem.update(news, clock)

    def close(self) -> list[str]:
        return self._on_problem.close()
