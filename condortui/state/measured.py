"""What every measure of the pool has. A subclass adds its own figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from condortui.model.answer import Excerpt
from condortui.model.jobs.job import Job


@dataclass(frozen=True, kw_only=True)
class Measured:
    host: str | None
    excerpt: Excerpt  # What HTCondor said.
    subject: tuple[str, ...] = ()  # Names, never figures. Those with one subject are one problem, on all their hosts.
    part: str = ""  # It tells apart those of one host and subject, as a job's id does.
    since: float | None = None  # When it came to be so, if HTCondor says.
    is_first: bool = False  # The first answer of its kind, which may come after several rounds of the others.
    jobs: Sequence[Job] = ()  # That it stops or spoils.
    cores: int = 0  # That it keeps from work.
