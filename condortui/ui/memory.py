"""The console's use of the journal: it writes to it, and knows what came and went while nobody was at the keys."""

from collections.abc import Callable
from typing import TypeVar

from condortui.engine import Engine
from condortui.journal.database import JournalFault
from condortui.journal.journal import Journal
from condortui.journal.recorder import Recorder
from condortui.model.lengths import HOUR
from condortui.model.past import NO_PAST, Figure, PastProblem
from condortui.model.words import duration
from condortui.views.slots.capacity import Capacity
from condortui.views.steps import Steps
from condortui.views.trends.plots import sparkline
from condortui.views.trends.trend import trend_of
from condortui.views.work.recent_use import RecentUse

_SPARKLINE_COLUMNS = 12
_MOST_MISSED = 100

_Read = TypeVar("_Read")


class Memory:
    def __init__(self, engine: Engine, journal: Journal) -> None:
        self._engine, self._journal, self._recorder = engine, journal, Recorder(engine, journal)
        self._read_fault: str | None = None
        self.recent_use = RecentUse(engine.pool)
        self.small_trend = ""  # Of the cores in use.
        self.missed: list[PastProblem] = []
        self.last_look = self.read(Journal.last_look, None) or engine.now

    @property
    def version(self) -> int:
        return self._recorder.version

    @property
    def fault(self) -> str | None:
        return self._recorder.fault or self._read_fault

    def read(self, reading: Callable[[Journal], _Read], otherwise: _Read) -> _Read:
        try:
            self._read_fault = None
            return reading(self._journal)
        except JournalFault as fault:
            self._read_fault = str(fault)
            return otherwise

    def note_key(self) -> None:
        """What was missed stays on the first screen until History has been opened."""
        if not self.missed and self.version:
            self.note_all_seen()

    def note_all_seen(self) -> None:
        self.missed, self.last_look = [], self._engine.now

    def updating(self, capacity: Capacity | None) -> Steps[None]:
        if not self._recorder.is_due:
            return
        version, wants_a_sample, self._recorder.last_look = self.version, self._recorder.wants_a_sample, self.last_look
        yield from self._recorder.recording(capacity)
        if wants_a_sample:
            yield from self.recent_use.updating()
        if self.version != version:
            self._read_the_latest()

    def _read_the_latest(self) -> None:
        now = self._engine.now
        past = self.read(lambda journal: journal.past(now - HOUR, now), NO_PAST)
        trend = trend_of(past, now - HOUR, now, _SPARKLINE_COLUMNS) if len(past.samples) > 1 else None
        if trend and any(values := trend.values(Figure.IN_USE)):
            self.small_trend = (
                f"in use {sparkline(values, trend.latest.get(Figure.CPUS))} {duration(now - trend.start)}"
            )
        else:
            self.small_trend = ""
        if self._engine.intake.mode == "live":
            problems: list[PastProblem] = self.read(
                lambda journal: journal.problems(self.last_look, most=_MOST_MISSED), []
            )
            self.missed = [one for one in problems if one.resolved and one.opened > self.last_look]
