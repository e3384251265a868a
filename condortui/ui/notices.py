"""One notice for each new root error."""

import time

from condortui.model.finding import Finding
from condortui.model.kinds import Severity
from condortui.ui.state import State

_SETTLE = 1.5  # Seconds to wait, because a symptom looks like a root cause until the real cause's log arrives.


class Notices:
    def __init__(self, state: State) -> None:
        self._state = state
        self._told: set[str] = set()
        self._first_seen: dict[str, float] = {}
        self._loaded = False

    @property
    def is_waiting(self) -> bool:
        return not self._first_seen.keys() <= self._told

    def next(self) -> str | None:
        """The text of a notice, if one is due. Errors from before the logs were first read get none."""
        state, now = self._state, time.monotonic()
        errors = {finding.id: finding for finding in state.pool.findings if _is_root_error(finding)}
        self._first_seen = {key: self._first_seen.get(key, now) for key in errors}
        if not self._loaded:
            self._told = set(errors)
            self._loaded = not state.is_loading and state.engine.has_reviewed_all_hosts
            return None
        fresh = [key for key, since in self._first_seen.items() if key not in self._told and now - since >= _SETTLE]
        if not fresh:
            return None
        self._told.update(fresh)
        worst, *others = (errors[key].summary for key in fresh)
        return f"{worst} (and {len(others):,} more)" if others else worst


def _is_root_error(finding: Finding) -> bool:
    return finding.caused_by is None and finding.active and finding.severity is Severity.ERROR
