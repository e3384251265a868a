"""One notice for each new root error."""

import time

from condortui.model.finding import Finding
from condortui.model.logs.kinds import Severity
from condortui.ui.state import ConsoleState

_SETTLE = 1.5  # Seconds to wait, because a symptom looks like a root cause until the real cause's log arrives.


class Notices:
    def __init__(self, state: ConsoleState) -> None:
        self._state = state
        self._told: set[str] = set()
        self._first_seen: dict[str, float] = {}
        self._silence_fault: str | None = None

    @property
    def is_waiting(self) -> bool:
        return not self._first_seen.keys() <= self._told

    def next(self) -> str | None:
        """The text of a notice, if one is due. A problem that comes and goes gets no second one until it is seen."""
        unseen, now = self._state.news.unseen, time.monotonic()
        roots = (problem.root for problem in self._state.problems)
        errors = {root.id: root for root in roots if root.id in unseen and _is_active_error(root)}
        self._first_seen = {key: self._first_seen.get(key, now) for key in errors}
        self._told &= unseen
        fresh = [key for key, since in self._first_seen.items() if key not in self._told and now - since >= _SETTLE]
        if not fresh:
            return None
        self._told.update(fresh)
        worst, *others = (errors[key].summary for key in fresh)
        return f"{worst} (and {len(others):,} more)" if others else worst

    def new_silence_fault(self) -> str | None:
        """Why the silences cannot be used, if that has not been said yet."""
        before, self._silence_fault = self._silence_fault, self._state.pool.silence_fault
        return self._silence_fault if self._silence_fault != before else None


def _is_active_error(finding: Finding) -> bool:
    return finding.active and finding.severity is Severity.ERROR
