"""One notice for each new root error."""

import time

from condortui.model.kinds import Severity
from condortui.ui.state import State

_SETTLE = 1.5  # A symptom looks like a root until the host with its cause has delivered.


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
        """What was already wrong when the logs were first read is on the screen, and is no news."""
        state, now = self._state, time.monotonic()
        errors = {
            f.id: f for f in state.pool.findings if f.caused_by is None and f.active and f.severity is Severity.ERROR
        }
        self._first_seen = {key: self._first_seen.get(key, now) for key in errors}
        if not self._loaded:
            self._told = set(errors)
            self._loaded = not state.is_loading and state.engine.has_reviewed_all_hosts
            return None
        fresh = [key for key, since in self._first_seen.items() if key not in self._told and now - since >= _SETTLE]
        self._told.update(fresh)
        return errors[fresh[0]].summary + f" (and {len(fresh) - 1} more)" * (len(fresh) > 1) if fresh else None
