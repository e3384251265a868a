"""The admin's word that a problem is known, and need not page anyone for a while."""

from collections.abc import Iterable
from dataclasses import dataclass

from condortui.model.logs.kinds import Severity


@dataclass(frozen=True, slots=True)
class Silence:
    """Two pools can give a problem the same id, so a silence also names the pool and the hosts."""

    id: str  # Of a root finding.
    until: float
    reason: str
    pool: str | None = None  # None stands for the first pool that has the problem.
    hosts: tuple[str, ...] | None = None  # Those that the problem had when it was silenced. None until it is met.
    summary: str = ""
    central_manager: str | None = None  # What people call a pool that only the path of an SSH config file names.
    severity: Severity | None = None  # That of the problem when it was silenced. None until it is met.
    former_id: str | None = None  # The id that it had in a file of format 1.

    @property
    def awaits_its_id(self) -> bool:
        """No problem has an id of format 1, so it covers nothing until its problem is recognised."""
        return self.id == self.former_id

    def is_outgrown_by(self, severity: Severity) -> bool:
        """To know of a warning is not to know of the error that it becomes."""
        return self.severity is not None and severity.rank < self.severity.rank

    def new_hosts(self, hosts: Iterable[str]) -> list[str]:
        """Those to which the problem has spread."""
        known = set(self.hosts or ())
        return [host for host in hosts if host not in known]

    def is_about(self, problem_id: str, pool: str | None, hosts: tuple[str, ...] | None) -> bool:
        """Whether that is its problem, even if it has since spread. On other hosts altogether it is another one."""
        if (self.id, self.pool) != (problem_id, pool):
            return False
        return not self.hosts or not hosts or not set(self.hosts).isdisjoint(hosts)
