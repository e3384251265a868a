"""What a rule may ask while it looks at one job.

A job's signs are kept until the job is rebuilt, which a new line of its own, a new zone or a new name brings about. So
whatever else a rule learns of the pool goes through `ask`, and the job is looked at again when an answer changes.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from condortui.model.jobs.job import Ending, Run
from condortui.model.logs.address import is_loopback, peer_name
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.pool.pool import Pool

_SETTLED = 60  # Seconds. A run this old with no trouble counts as a success.

Answer = TypeVar("Answer")
Asked = dict[tuple[Any, ...], Any]
"""Answers, each under the function that gave it and its arguments."""


class JobScene:
    def __init__(self, pool: Pool) -> None:
        self.settings = pool.settings
        self.thresholds = pool.settings.thresholds
        self.time = pool.time
        self.resolve = pool.resolve
        self.host_of = pool.jobs.host_of
        self.asked: Asked = {}  # Since it was last emptied.
        self._answers: Asked = {}
        self._pool = pool

    def ask(self, question: Callable[..., Answer], *arguments: Hashable) -> Answer:
        """Calls `question(pool, *arguments)`, once in each pass."""
        key = question, *arguments
        if key not in self._answers:
            self._answers[key] = question(self._pool, *arguments)
        answer: Answer = self._answers[key]
        self.asked[key] = answer
        return answer

    def still_answers(self, asked: Asked) -> bool:
        """Whether each of those questions has the same answer in this pass."""
        return all(self.ask(*key) == answer for key, answer in asked.items())

    @property
    def now(self) -> float:
        return self.ask(_now)

    def has_log(self, host: str | None, daemon: str) -> bool:
        """Whether that daemon's log on that host was read."""
        return self.ask(_has_log, host, daemon)

    def peer(self, event: Event, *fields: str) -> str | None:
        """The host named by the first of these fields that the event has."""
        for field in fields:
            if text := event.fields.get(field):
                name = peer_name(text)
                if name is None:
                    return None
                return event.log.host if is_loopback(name) else self.resolve(name)
        return None

    def went_well(self, run: Run) -> bool:
        """Whether the run completed, or is going with no trouble. To remove such a job does not undo that."""
        if run.ending not in (None, Ending.REMOVED):
            return run.ending is Ending.COMPLETED
        is_executing = any(event.log.daemon == "starter" for event in run.events(Kind.JOB_EXECUTING))
        return not run.troubled and (is_executing or (run.end or self.now) - run.start > _SETTLED)


def _now(pool: Pool) -> float:
    return pool.now


def _has_log(pool: Pool, host: str | None, daemon: str) -> bool:
    return host in pool.hosts and pool.hosts[host].writes(daemon)
