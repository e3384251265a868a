"""What rules produce, and what they are."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.model.answer import Excerpt
from condortui.model.condor.codes import Errno
from condortui.model.finding import Downtime, Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Job, Run
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import counted

Topic = Hashable
"""One of the types in `topics.py`."""

PLANNED_AFTERMATH = 20
"""Seconds after a planned stop has ended in which peers may still feel it."""

Key = TypeVar("Key", bound=Hashable)


class Standing(Enum):
    """When a sign is worth reporting."""

    ALONE = auto()
    ONLY_AS_CAUSE = auto()  # Only if something hangs beneath it.
    ONLY_AS_SYMPTOM = auto()  # Only if something explains it.
    ONLY_AS_ROOT = auto()  # Only if nothing does, because it would add nothing to what is told there.
    NOT_FOR_A_JOBS_FAULT = auto()  # It blames a host, so it is dropped if a job's own fault explains it.


class Vagueness(Enum):
    """How little a problem tells. It ranks the lower for that."""

    NONE = auto()
    UNFAMILIAR = auto()  # We cannot tell how much it matters.
    BARE_SYMPTOM = auto()  # It may follow from any other problem.


@dataclass(slots=True, eq=False)
class Sign(Generic[Key]):
    """One occurrence of a fault, or one burst of them.

    Its key holds all that the story asserts, other than the hosts, jobs and counts that it adds up. Signs whose keys
    have one identity, and that have the same cause, become one finding.
    """

    key: Key
    evidence: Sequence[Event]
    severity: Severity = Severity.ERROR
    host: str | None = None  # Where the fault is.
    peers: Sequence[str] = ()  # Other hosts that it involves.
    job: Job | None = None
    run: Run | None = None
    count: int = 1  # 0 if another sign already counts the same occurrences.
    inferred: bool = False  # No line says so outright.
    detail: str = ""  # The daemon's own words, to quote as an example.
    before: float = 30  # For how many seconds before and after its own lines it can explain others.
    after: float = 60
    first: float = 0.0  # The diagnosis takes these two from the evidence, unless the rule sets them.
    last: float = 0.0
    # It keeps roots of one identity apart, as by host. Beneath a cause they are one.
    incident: str | tuple[str | None, ...] | None = None
    answers: Sequence[Excerpt] = ()  # Evidence that came from asking. A sign needs some evidence, of either sort.
    like_jobs: Sequence[Job] = ()  # Jobs that it stands for, besides `job`.
    like_runs: Sequence[Run] = ()  # Runs that went as `run` did, and that no rule has looked at. See `streaks.py`.
    cores: int = 0  # Those that it keeps from work, where the rule has measured them.
    is_current: bool = False  # It is a state that still holds, so time alone does not resolve it.
    # Someone meant it. Whatever happens wholly within its time and follows from it is no fault.
    is_planned: bool = False
    standing: Standing = Standing.ALONE
    downtime: Downtime | None = None  # Set if it belongs to an orderly stop that is over.

    @property
    def may_be_older(self) -> bool:
        """It was so when we first looked, and nothing says since when."""
        return self.before == inf

    @property
    def all_evidence(self) -> list[Event | Excerpt]:
        return [*self.evidence, *self.answers]

    @property
    def all_runs(self) -> list[Run]:
        return [self.run, *self.like_runs] if self.run else []

    @property
    def all_jobs(self) -> list[Job]:
        return [self.job, *self.like_jobs] if self.job else list(self.like_jobs)


AnySign = Sign[Any]
OwnSign = TypeVar("OwnSign", bound=AnySign)


class Story(NamedTuple):
    """What a rule has to say. It becomes a finding's text once, in `tell/`, and nothing reads that text back."""

    what: str  # What is wrong. With `why` it makes the summary, which should fit a line of 80 columns.
    cause: str  # Sentences that hold only what the evidence shows.
    advice: str  # An `Advice`, if it has commands. A plain string is all text.
    why: str | None = None  # The reason in a few words, to follow a colon.
    is_a_mystery: bool = False  # No line says why. The finding admits that, unless something is tied to the fault.
    knobs: tuple[str, ...] = ()  # Those that it names. The finding gives their values, files and lines.
    errno: Errno | None = None  # The system's own reason, if it gives one.
    names_the_owners: bool = False  # If it does not, a finding that is theirs to mend adds them.

    @property
    def summary(self) -> str:
        return f"{self.what}: {self.why}" if self.why else self.what


class Rule(Generic[OwnSign]):
    """One kind of finding. The first paragraph of its docstring is its entry in docs/reference/findings.md."""

    kind: ClassVar[str]
    symptom: ClassVar[tuple[str, str]]  # How a count of them reads beneath their cause: one, and many.
    is_only_a_line: ClassVar[bool] = False  # Beneath a cause, it is resolved when that is.
    is_about_a_dag: ClassVar[bool] = False  # It names the nodes.
    needs_a_new_submit: ClassVar[bool] = False  # So it keeps a job's own fault open after the job has left the queue.
    needs: ClassVar[tuple[Kind, ...]] = ()  # If it has any, `of_job` sees only the jobs that tell of one of them.
    # Whether a few of a job's alike runs will do for all. Each sign must be of one run, and explain no other's lines.
    takes_samples: ClassVar[bool] = False

    def of_job(self, job: Job, scene: JobScene) -> Iterable[OwnSign]:
        """Called for jobs with any trouble, and again when the job, or an answer from `scene.ask`, changes."""
        return ()

    def of_pool(self, scene: Scene) -> Iterable[OwnSign]:
        """Called on every pass."""
        return ()

    def identity(self, key: Any) -> Identity:
        """This will do for a key that is None or a string, such as a `StrEnum`. Silences rest on it."""
        return Identity(self.kind, key or "")

    def explains(self, sign: OwnSign, scene: Scene) -> Iterable[Topic]:
        """What this sign can be the cause of. Name the topics in the return type, where a test reads them."""
        return ()

    def asks(self, sign: OwnSign, scene: Scene) -> Iterable[Topic]:
        """What could have caused this sign, most telling first. Name the topics in the return type here too."""
        return ()

    def story(self, signs: list[OwnSign], scene: Scene) -> Story:
        """The signs have one identity, though their keys may differ. They are in time order."""
        raise NotImplementedError

    def is_unexplained(self, signs: list[OwnSign]) -> bool:
        """Whether the story says what is wrong but not why. If so, last words and config are searched."""
        return False

    def vagueness(self, signs: list[OwnSign]) -> Vagueness:
        return Vagueness.NONE

    def scope(self, signs: list[OwnSign]) -> Scope:
        return Scope.POOL

    def can_be_a_race(self, sign: OwnSign) -> bool:
        """Whether healthy pools have such a sign now and then. They lose a run now and then too, by any rule."""
        return False

    def is_a_policy(self, signs: list[OwnSign]) -> bool:
        """Whether it is the site's policy at work. Then it is the admin's only if it strikes many jobs."""
        return False

    def verdict(self, signs: list[OwnSign], scene: Scene) -> str | None:
        """The cause as one of its jobs met it, such as "it ran out of memory". None if the summary will do."""
        return None

    def aftermath(self, signs: list[OwnSign], scene: Scene) -> str:
        """A sentence for the story of their cause, if a tally would leave out how the two are linked."""
        return ""

    def tally(self, signs: list[OwnSign]) -> str:
        """How these signs read beneath their cause."""
        return counted(max(1, sum(sign.count for sign in signs)), *self.symptom)

    def mended(self, sign: OwnSign, scene: Scene) -> bool:
        """Whether the fault is resolved, because something has since succeeded.

        A sign that is not `is_current` is also resolved when it has not come back for an hour.
        """
        if sign.job and sign.job.id:
            return scene.job_recovered(sign.job, sign.run.start if sign.run else sign.last)
        return scene.ran_well(sign.host, sign.last)


def jobs_by_id(signs: Iterable[AnySign]) -> dict[str, Job]:
    """The jobs that any of the signs stands for."""
    jobs: dict[str, Job] = {}
    for sign in signs:
        if sign.job and sign.job.id:
            jobs[sign.job.id] = sign.job
        for job in sign.like_jobs:
            if job.id:
                jobs[job.id] = job
    return jobs
