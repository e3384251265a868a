"""Writes the pool to its journal. A journal that cannot be used costs only its entries, and is tried again later."""

from math import inf
from sqlite3 import Connection

from condortui.alerts.tracker import has_read_history
from condortui.engine import Engine
from condortui.journal import journal as entries
from condortui.journal.database import JournalFault
from condortui.journal.journal import Journal
from condortui.journal.problems import note_missed, note_open
from condortui.journal.sampling import estimates, sample_of, sample_of_vitals
from condortui.model.lengths import HOUR
from condortui.model.logs.kinds import Severity
from condortui.model.past import Sample
from condortui.views.problems.comparison import open_problems
from condortui.views.slots.capacity import Capacity
from condortui.views.steps import Steps

# All in seconds.
_LOOK_EVERY = 5  # A symptom looks like a root until its cause arrives, so a new problem must be there twice.
_SAMPLE_EVERY = 10
_SAMPLE_A_BIG_POOL_EVERY = 60
_WAIT_FOR_HOSTS = 30

_MANY_JOBS = 10_000
_MOST_PROBLEMS = 200  # At one time. They are ranked.


class Recorder:
    def __init__(self, engine: Engine, journal: Journal) -> None:
        self.journal = journal
        self.fault: str | None = None
        self.version = 0  # Goes up with each entry.
        self.last_look: float | None = None  # The console sets it.
        self._engine = engine
        self._began: float | None = None
        self._pool_version = -1
        self._looked_at = self._sampled_at = self._thinned_at = -inf
        self._noticed: dict[str, float] = {}  # When each open problem was first there.
        self._entered: set[str] = set()
        self._missed: set[tuple[str, float | None]] = set()

    @property
    def is_due(self) -> bool:
        engine = self._engine
        if engine.intake.finished():
            return engine.is_settled and self._pool_version != engine.pool.version
        self._began = self._began or engine.now
        is_ready = has_read_history(engine) or engine.now - self._began >= _WAIT_FOR_HOSTS
        is_ready = is_ready and engine.intake.mode != "saved" and not engine.awaits_zones
        return is_ready and abs(engine.now - self._looked_at) >= _LOOK_EVERY

    @property
    def wants_a_sample(self) -> bool:
        is_big = len(self._engine.pool.jobs.by_id) > _MANY_JOBS
        return abs(self._engine.now - self._sampled_at) >= (_SAMPLE_A_BIG_POOL_EVERY if is_big else _SAMPLE_EVERY)

    def recording(self, capacity: Capacity | None) -> Steps[None]:
        """The capacity must be up to date. Without it, no sample is taken."""
        pool, now = self._engine.pool, self._engine.now
        is_last = self._engine.intake.finished()  # As for a snapshot, which cannot wait to see what lasts.
        self._looked_at, self._pool_version, sample = now, pool.version, None
        if capacity and (is_last or self.wants_a_sample):
            self._sampled_at, sample = now, (yield from sample_of(pool, capacity, now))
        now_open = open_problems(pool.findings)[:_MOST_PROBLEMS]
        before, self._noticed = self._noticed, {one.root.id: self._noticed.get(one.root.id, now) for one in now_open}
        lasting = {key: since for key, since in self._noticed.items() if is_last or key in before}
        if sample is None and lasting.keys() == self._entered:
            return
        over = [one for one in pool.findings if not (one.caused_by or one.active or one.severity is Severity.INFO)]
        missed = [one for one in over[:_MOST_PROBLEMS] if (one.id, one.last_seen) not in self._missed]
        try:
            with self.journal.transaction(is_writing=True) as db:
                note_open(db, now_open, lasting, pool, now)
                note_missed(db, missed, pool)
                if sample:
                    self._note(db, sample)
        except JournalFault as fault:
            self.fault = str(fault)
        else:
            self.fault, self._entered, self._missed = None, set(lasting), {(one.id, one.last_seen) for one in over}
            self.version += 1

    def _note(self, db: Connection, sample: Sample) -> None:
        pool = self._engine.pool
        is_whole = any("collector" in host.daemons() for host in pool.visited.values())
        if sample.figures and not entries.has_samples(db):
            entries.note_samples(db, estimates(pool, sample.time), is_whole)
        entries.note_samples(db, [sample], is_whole)
        entries.note_vitals(db, sample_of_vitals(pool, sample.time))
        if self.last_look:
            entries.note_look(db, self.last_look)
        if sample.time - self._thinned_at >= HOUR:
            self._thinned_at = sample.time
            entries.thin(db, sample.time)
