"""What rules produce, and what they are."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from condortui.diagnose.scene import Scene
from condortui.model.event import Event
from condortui.model.job import Job, Run
from condortui.model.kinds import Severity

Topic = tuple[Hashable, ...]
"""Something that one sign can explain and another can ask about, such as ("down", "ep2")."""


@dataclass(slots=True, eq=False)
class Sign:
    """One occurrence, or one burst of them. Signs with the same key and cause fold into a finding."""

    key: Hashable
    evidence: Sequence[Event]
    severity: Severity = Severity.ERROR
    host: str | None = None  # Where the fault is.
    peers: Sequence[str] = ()
    job: Job | None = None
    run: Run | None = None
    count: int = 1
    inferred: bool = False
    detail: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    explains: Sequence[Topic] = ()
    asks: Sequence[Topic] = ()  # Most telling first. A sign of a run also asks about that run, before these.
    before: float = 30  # How long before and after its own lines it can explain others.
    after: float = 60
    first: float = 0.0
    last: float = 0.0


class Story(NamedTuple):
    summary: str
    cause: str
    advice: str


class Rule:
    """One kind of finding. The subclass's docstring is its entry in docs/findings.md."""

    kind: ClassVar[str]
    symptom: ClassVar[tuple[str, str]]  # How a count of them reads beneath their cause: one, and many.

    def of_job(self, job: Job, scene: Scene) -> Iterable[Sign]:
        """Called for jobs with any trouble, and again only when that job changes."""
        return ()

    def of_pool(self, scene: Scene) -> Iterable[Sign]:
        return ()

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        """The signs are in time order."""
        raise NotImplementedError

    def mended(self, sign: Sign, scene: Scene) -> bool:
        """Whether something has since succeeded. Silence is not success."""
        if sign.job and sign.job.id:
            return scene.job_recovered(sign.job, sign.run.start if sign.run else sign.last)
        return scene.ran_well(sign.host, sign.last)


def run_topic(run: Run) -> Topic:
    return "run", run.accounts[0]
