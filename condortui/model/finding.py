"""A diagnosis, with the lines that support it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from condortui.model.answer import Excerpt
from condortui.model.condor.host_config import HostSetting
from condortui.model.identity import Identity
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.model.silence import Silence
from condortui.model.words import counted


class Scope(StrEnum):
    """Who has to act."""

    POOL = "pool"  # The admin.
    JOB = "job"  # The job's owner.


class Harm(NamedTuple):
    """What a finding costs now, with all that it led to. None is unknown."""

    cores: int | None = None
    jobs: int | None = None
    users: int | None = None

    @property
    def words(self) -> str:
        """As in "8 cores and 105 jobs of 3 users". Empty if it costs nothing that we know of."""
        cores = counted(self.cores, "core") if self.cores else ""
        jobs = counted(self.jobs, "job") if self.jobs else ""
        users = f" of {self.users:,} users" if self.users and self.users > 1 else ""
        return " and ".join(filter(None, (cores, jobs))) + users

    @property
    def chief_words(self) -> str:
        """Only the greater of the two, where there is little room."""
        return (Harm(cores=self.cores) if (self.cores or 0) > (self.jobs or 0) else Harm(jobs=self.jobs)).words


UNKNOWN_HARM = Harm()


class Downtime(NamedTuple):
    """From a daemon's exit to its next start."""

    host: str
    began: float
    ended: float

    @property
    def seconds(self) -> float:
        return self.ended - self.began


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    kind: str
    severity: Severity
    confidence: str  # seen | inferred
    caused_by: str | None
    active: bool
    count: int
    first_seen: float | None
    last_seen: float | None
    summary: str
    cause: str
    advice: str
    hosts: tuple[str, ...]
    jobs: tuple[str, ...]
    evidence: tuple[Event, ...]
    tally: str  # How it reads beneath its cause: "6 claims failed".
    led_to: tuple[str, ...] = ()  # A tally for each kind of symptom beneath it.
    verdict: str = ""  # How one of its jobs met it, where the summary would not read well: "it ran out of memory".
    answers: tuple[Excerpt, ...] = ()  # Evidence that came from asking a host. `evidence` has only log lines.
    config: tuple[HostSetting, ...] = ()  # The knobs that the story names, where we know how they are set.
    scope: Scope = Scope.POOL
    silenced: bool = False  # A silence covers it, or the problem that it hangs beneath.
    silence: Silence | None = None  # It stays set, with `silenced` false, on a problem that has outgrown it.
    identity: Identity | None = None  # What its id is made from. The warnings of `watch` alone have none.
    clues: tuple[str, ...] = ()  # What happened nearby, and may be unrelated. Each is a sentence.
    downtimes: tuple[Downtime, ...] = ()  # Those that are over.
    harm: Harm = UNKNOWN_HARM
    may_be_a_symptom: bool = False  # It cannot say why, and a cause that is yet to be read may take its place.
    may_be_older: bool = False  # Than `first_seen`, which is then only when we first looked.


def families(findings: list[Finding]) -> list[list[Finding]]:
    """Each root with everything beneath it. Findings come in that order."""
    found: list[list[Finding]] = []
    for finding in findings:
        if finding.caused_by is None:
            found.append([])
        found[-1].append(finding)
    return found
