"""An expectation is a measure, a condition and a patience. A rule here is only a table of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, Generic, NamedTuple

from condortui.diagnose.detect.expectations.patience import AnyMeasured
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.tell.who import Who
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Severity
from condortui.state.measured import Measured


def always(measured: Measured, scene: Scene) -> bool:
    """The condition for a measure that gives only what is amiss."""
    return True


def a_warning(measured: Measured) -> Severity:
    return Severity.WARNING


def information(measured: Measured) -> Severity:
    return Severity.INFO


def a_warning_if_jobs_wait(measured: Measured) -> Severity:
    return Severity.WARNING if measured.jobs else Severity.INFO


@dataclass(frozen=True, eq=False)
class Expectation(Generic[AnyMeasured]):
    variant: str  # Of its identity, so it never changes.
    measure: Callable[[Scene], Iterable[AnyMeasured]]  # It leaves out what could not be measured.
    is_broken: Callable[[AnyMeasured, Scene], bool]
    story: Callable[[list[AnyMeasured], Who, Scene], Story]  # Of all those that have one subject.
    patience: float = 0  # Negotiation cycles for which it must be broken.
    seconds: float = 0  # And seconds, for what the negotiator has no part in.
    recovery: float = 0  # Cycles for which it must hold again, where a measure may hover about its limit.
    severity: Callable[[AnyMeasured], Severity] = a_warning
    scope: Scope = Scope.POOL


class Breached(NamedTuple):
    expectation: Expectation[Any]
    subject: tuple[str, ...]


@dataclass(kw_only=True, slots=True, eq=False)
class Breach(Sign[Breached]):
    measured: Measured


class ExpectationRule(Rule[Breach]):
    expectations: ClassVar[tuple[Expectation[Any], ...]]
    standing: ClassVar[Standing] = Standing.ALONE

    def of_pool(self, scene: Scene) -> Iterator[Breach]:
        cycle, sampled_at = scene.matchmaking.cycle, scene.sampled_at
        for expectation in self.expectations:
            broken = (one for one in expectation.measure(scene) if expectation.is_broken(one, scene))
            waits = expectation.patience * cycle + expectation.seconds, expectation.recovery * cycle
            told = set()  # Thousands of hosts may share one list of jobs.
            for one, since, first_answer in scene.patience.overdue(expectation, broken, sampled_at, scene.now, waits):
                yield Breach(
                    key=Breached(expectation, one.subject),
                    evidence=(),
                    answers=[one.excerpt],
                    # Where no queue is known, jobs may well wait.
                    severity=expectation.severity(one)
                    if scene.can_measure or not scene.census.is_pasted
                    else Severity.WARNING,
                    host=one.host,
                    like_jobs=() if (one.subject, id(one.jobs)) in told else one.jobs,
                    cores=one.cores,
                    first=min(since or first_answer, one.excerpt.at),
                    last=scene.now,
                    before=30 if since else inf,
                    is_current=True,
                    standing=self.standing,
                    measured=one,
                )
                told.add((one.subject, id(one.jobs)))

    def identity(self, key: Breached) -> Identity:
        return Identity(self.kind, key.expectation.variant, key.subject)

    def scope(self, signs: list[Breach]) -> Scope:
        return signs[0].key.expectation.scope

    def story(self, signs: list[Breach], scene: Scene) -> Story:
        return signs[0].key.expectation.story([sign.measured for sign in signs], Who(signs, scene), scene)

    def mended(self, sign: Breach, scene: Scene) -> bool:
        return False  # Once the measure is good again, there is no sign.
