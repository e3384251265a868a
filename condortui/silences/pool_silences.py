"""One pool's silences, kept in step with the file."""

import time
from collections.abc import Callable
from dataclasses import replace

from condortui.model.finding import Finding
from condortui.model.intake import InputError
from condortui.model.silence import Silence
from condortui.silences import reported
from condortui.silences.file import SilenceFile
from condortui.silences.migration import with_todays_ids

_REMEMBER_AGAIN = 600  # Seconds after which problems that have not changed are written down again.


class PoolSilences:
    """A silence ends by the real clock, even when the logs are old."""

    def __init__(self, pool: str, clock: Callable[[], float] = time.time, central_manager: str | None = None) -> None:
        self.current: list[Silence] = []
        self.fault: str | None = None  # Why the file cannot be used.
        self._pool = pool
        self._central_manager = central_manager
        self._clock = clock
        self._file = SilenceFile()
        self._remembered_for: object = None

    def refresh(self, findings: list[Finding], is_whole: bool) -> bool:
        """Returns whether `current` or `fault` has changed. `is_whole` is false while hosts are still being read."""
        now, before = self._clock(), (self.current, self.fault)
        self._remember(findings, now)
        self.current, self.fault = [], None
        try:
            silences = self._file.load(now)
        except InputError as error:
            self.fault = f"nothing is silenced: {error}"
        else:
            if is_whole:
                silences = self._meet(silences, findings, now)
            # A silence of format 1 holds even while hosts are being read, or if the file cannot be written.
            silences = with_todays_ids(silences, self._pool, findings)
            self.current = [silence for silence in silences if silence.pool == self._pool]
        return (self.current, self.fault) != before

    def add(self, root: Finding, seconds: float, reason: str) -> None:
        now = self._clock()
        self._file.add(self._placed(Silence(root.id, round(now + seconds), reason), root), now)

    def lift(self, root: Finding) -> None:
        ids = {root.id, root.silence.former_id or root.id} if root.silence else {root.id}
        self._file.remove(lambda one: any(one.is_about(key, self._pool, root.hosts) for key in ids), self._clock())

    def _placed(self, silence: Silence, root: Finding) -> Silence:
        return replace(
            silence,
            pool=self._pool,
            hosts=root.hosts,
            summary=root.summary,
            severity=root.severity,
            central_manager=self._central_manager,
        )

    def _remember(self, findings: list[Finding], now: float) -> None:
        inputs = ({finding.id: (finding.hosts, finding.severity) for finding in findings}, now // _REMEMBER_AGAIN)
        if findings and inputs != self._remembered_for:
            self._remembered_for = inputs
            reported.remember(self._pool, findings, now, self._central_manager)

    def _meet(self, silences: list[Silence], findings: list[Finding], now: float) -> list[Silence]:
        """A silence that was made before its problem was reported takes the hosts that the problem first has."""
        roots = {finding.id: finding for finding in findings if finding.caused_by is None and finding.active}

        def met(silence: Silence) -> Silence:
            root = roots.get(silence.id)
            if root is None or silence.hosts is not None or silence.pool not in (None, self._pool):
                return silence
            return self._placed(silence, root)

        def all_met(unmet: list[Silence]) -> list[Silence]:
            return [met(silence) for silence in with_todays_ids(unmet, self._pool, findings)]

        if all_met(silences) == silences:
            return silences
        try:
            return all_met(self._file.change(all_met, now))
        except InputError as error:
            if any(met(silence) != silence for silence in silences):
                self.fault = f"a new silence does not hold: {error}"
            return silences
