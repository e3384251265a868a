"""Which problems the user has yet to see."""

from enum import IntEnum

from condortui.engine import Engine
from condortui.model.finding import Finding
from condortui.model.logs.kinds import Severity
from condortui.ui.backlog import Backlog
from condortui.views.problems.problems import is_wrong_now


class _Urgency(IntEnum):
    NONE = 0  # Resolved, gone, or only information.
    SILENCED = 1
    WARNING = 2
    ERROR = 3


class News:
    """A problem is new when it opens, opens again, grows from a warning to an error, or comes out of its silence."""

    def __init__(self, engine: Engine) -> None:
        self.unseen: set[str] = set()  # Ids. One that is resolved before it was seen stays here.
        self._backlog = Backlog(engine)
        self._urgencies: dict[str, _Urgency] = {}

    def see(self, finding_id: str) -> None:
        self.unseen.discard(finding_id)

    def update(self, roots: list[Finding]) -> None:
        self.unseen &= {root.id for root in roots if not root.silenced}
        self.unseen |= {root.id for root in roots if self._has_just_come(root)}
        self._urgencies = {root.id: _urgency(root) for root in roots}
        self._backlog.note_hosts_read()

    def _has_just_come(self, root: Finding) -> bool:
        before, now = self._urgencies.get(root.id), _urgency(root)
        if now < _Urgency.WARNING or (before is not None and now <= before):
            return False
        return before is _Urgency.SILENCED or not self._backlog.holds(root, is_back=before is _Urgency.NONE)


def _urgency(root: Finding) -> _Urgency:
    if not is_wrong_now(root):
        return _Urgency.NONE
    if root.silenced:
        return _Urgency.SILENCED
    return _Urgency.ERROR if root.severity is Severity.ERROR else _Urgency.WARNING
