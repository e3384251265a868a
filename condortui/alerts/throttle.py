"""Decides when `on_problem` runs, so that neither a storm nor a flapping problem floods it."""

from dataclasses import dataclass, replace

from condortui.alerts.change import ProblemChange, What
from condortui.model.finding import Finding, Scope

BURST = 10  # Runs that may follow each other at once.
SECONDS_PER_RUN = 60.0  # After a burst.
CALM_AFTER = 600.0  # Seconds. A problem that opens again sooner than this after its resolution is flapping.


@dataclass
class _Flapping:
    told: ProblemChange  # Its last opening that was passed on.
    resolution: ProblemChange | None = None  # It is held until the problem has been calm for long enough.
    resolved_at: float = 0.0
    spared: int = 0


class Throttle:
    """It is a flapping problem's resolution that is held, so that the last word is never a false all clear."""

    def __init__(self) -> None:
        self._ready: list[ProblemChange] = []
        self._resolved_at: dict[str, float] = {}
        self._flapping: dict[str, _Flapping] = {}
        self._runs_left = float(BURST)
        self._counted_at: float | None = None

    def add(self, change: ProblemChange, clock: float) -> None:
        self._pass_time(clock)
        key = change.finding.id
        flapping = self._flapping.get(key)
        if flapping is None:
            if change.what is What.RESOLVED:
                self._resolved_at[key] = clock
            elif key in self._resolved_at:
                self._flapping[key] = _Flapping(change)
            self._ready.append(change)
        elif change.what is What.RESOLVED:
            flapping.resolution, flapping.resolved_at = change, clock
        elif flapping.resolution and _is_nothing_new(change.finding, flapping.told.finding):
            flapping.resolution = None
            flapping.spared += 2  # That resolution, and this opening.
        else:  # It has got worse or spread, or its silence has ended.
            if flapping.resolution:
                flapping.spared += 1
            flapping.told, flapping.resolution = change, None
            self._ready.append(change)

    def forget(self, key: str) -> None:
        """For a problem whose changes are no longer added, so that a held resolution may have become untrue."""
        self._flapping.pop(key, None)

    def next_run(self, clock: float) -> list[ProblemChange]:
        """The changes for one run, if it is time for one. The last run of a burst takes all that are waiting."""
        self._pass_time(clock)
        if not self._ready or self._runs_left < 1:
            return []
        self._runs_left -= 1
        count = 1 if self._runs_left >= 1 else len(self._ready)
        run, self._ready = self._ready[:count], self._ready[count:]
        return run

    def everything(self) -> list[ProblemChange]:
        """All that is waiting or held, for one last run."""
        for key in list(self._flapping):
            self._release(key)
        run, self._ready = self._ready, []
        return run

    def _pass_time(self, clock: float) -> None:
        if clock == self._counted_at:
            return
        if self._counted_at is not None:
            self._runs_left = min(BURST, self._runs_left + (clock - self._counted_at) / SECONDS_PER_RUN)
        self._counted_at = clock
        self._resolved_at = {key: at for key, at in self._resolved_at.items() if clock - at < CALM_AFTER}
        for key, flapping in list(self._flapping.items()):
            if flapping.resolution and clock - flapping.resolved_at >= CALM_AFTER:
                self._release(key)

    def _release(self, key: str) -> None:
        flapping = self._flapping.pop(key)
        if flapping.resolution:
            self._ready.append(replace(flapping.resolution, held_back=flapping.spared))


def _is_nothing_new(finding: Finding, told: Finding) -> bool:
    has_spread = finding.scope is Scope.POOL and not set(told.hosts).issuperset(finding.hosts)
    return finding.severity.rank >= told.severity.rank and not has_spread
